"""Two cassettes: requests byte for byte, responses by shape."""

from collections import defaultdict
from typing import NamedTuple

from promptreview.compare.drift import Drift
from promptreview.compare.echoes import Echoes
from promptreview.compare.pairing import endpoint, pair_interactions
from promptreview.compare.requests import body_alone, compare_requests
from promptreview.compare.responses import compare_responses
from promptreview.compare.result import Comparison, Section
from promptreview.formats.documents import Cassette, Interaction
from promptreview.formats.jsontext import compact

OWN_DOING = "the request changed too, so this may be your own doing"


class _Sighting(NamedTuple):
    drift: Drift
    number: int
    request_changed: bool


def compare_cassettes(result: Comparison, old: Cassette, new: Cassette) -> None:

    echoes = Echoes()
    sightings: dict[tuple[str, str, str], list[_Sighting]] = defaultdict(list)
    for step, (before, after, moved) in enumerate(
        pair_interactions(old.interactions, new.interactions)
    ):
        if before is not None and after is not None:
            for seen in _paired(
                result, after, old.interactions[before], new.interactions[after], echoes
            ):
                sightings[seen.drift.kind, seen.drift.path, seen.drift.message].append(seen)
            if moved:
                result.hide(
                    f"request {after + 1}",
                    "another order",
                    f"request {before + 1}",
                    f"request {after + 1}",
                )
        elif before is not None:
            _unpaired(result, before, old.interactions[before], new, added=False)
        elif after is not None:
            _unpaired(result, after, new.interactions[after], old, added=True)
        if before is not None:
            echoes.recorded.add(step, old.interactions[before])
        if after is not None:
            echoes.now.add(step, new.interactions[after])
    # One finding for each path, however many interactions show it.
    for each in sightings.values():
        kind, severity, path, message, details = each[0].drift
        details = details | {"interactions": sorted({seen.number for seen in each})}
        if all(seen.request_changed for seen in each):
            details["note"] = OWN_DOING
        result.report(kind, severity, path, message, (path, message), **details)


def _paired(
    result: Comparison, index: int, old: Interaction, new: Interaction, echoes: Echoes
) -> list[_Sighting]:
    number, reported = index + 1, len(result.findings)
    blocks = compare_requests(result, f"request {number}", old.request, new.request, echoes)
    result.sections.append(Section(title(index, new), blocks))
    drifts = compare_responses(result, f"response {number}", old.response, new.response)
    return [_Sighting(drift, number, len(result.findings) > reported) for drift in drifts]


def title(index: int, interaction: Interaction) -> str:
    return f"request {index + 1}: {endpoint(interaction.request)}"


def report_undecodable(result: Comparison, cassette: Cassette, side: str) -> None:
    for number, interaction in enumerate(cassette.interactions, 1):
        for name, message in (("request", interaction.request), ("response", interaction.response)):
            if message and message.body.kind == "undecodable":
                text = (
                    f"the {side} body cannot be decoded, so it was not compared: "
                    f"{message.body.problem}"
                )
                result.report(
                    "unreadable", "urgent", f"{name} {number}", text, (message.body.value,)
                )


def _unpaired(
    result: Comparison, index: int, interaction: Interaction, other: Cassette, *, added: bool
) -> None:
    request = interaction.request
    kind, verb = ("interaction_added", "added") if added else ("interaction_removed", "removed")
    repeats = any(
        (each.request.method, each.request.url, each.request.body)
        == (request.method, request.url, request.body)
        for each in other.interactions
    )
    status = interaction.response.status if interaction.response else "no response"
    message = f"{verb}: {endpoint(request)} ({status})" + (
        ", a repeated request" if repeats else ""
    )
    identity = (message, compact(request.body.value))
    result.report(kind, "info" if repeats else "review", f"request {index + 1}", message, identity)
    result.sections.append(
        Section(title(index, interaction), body_alone(request.body, added=added))
    )
