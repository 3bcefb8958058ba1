"""Two cassettes: requests byte for byte, responses by shape."""

from promptreview.compare.drift import Drift
from promptreview.compare.echoes import Answers, Echoes
from promptreview.compare.enums import held_by
from promptreview.compare.pairing import endpoint, pair_interactions
from promptreview.compare.requests import body_alone, compare_requests
from promptreview.compare.responses import compare_responses
from promptreview.compare.result import Comparison, Section
from promptreview.formats.documents import Cassette, Interaction
from promptreview.formats.jsontext import compact

OWN_DOING = "the request changed too, so this may be your own doing"


def compare_cassettes(result: Comparison, old: Cassette, new: Cassette) -> None:
    result.held = held_by(old, result.rules.settings)
    echoes = Echoes(Answers(), Answers())
    # One finding for each path, however many interactions show it.
    drifts: dict[tuple[str, str, str], tuple[Drift, list[int], bool]] = {}
    for before, after, moved in pair_interactions(old.interactions, new.interactions):
        if before is not None and after is not None:
            was, now = old.interactions[before], new.interactions[after]
            where, reported = f"request {after + 1}", len(result.findings)
            blocks = compare_requests(result, where, was.request, now.request, echoes)
            result.sections.append(Section(title(after, now), blocks))
            asked_otherwise = len(result.findings) > reported
            if moved:
                result.hide(where, "another order", f"request {before + 1}", where)
            place = f"response {after + 1}"
            for found in compare_responses(result, place, was.response, now.response):
                _, numbers, always = drifts.get(
                    key := (found.kind, found.path, found.message), (found, [], True)
                )
                drifts[key] = (
                    found,
                    [*dict.fromkeys([*numbers, after + 1])],
                    always and asked_otherwise,
                )
        elif before is not None:
            _unpaired(result, before, old.interactions[before], new, added=False)
        elif after is not None:
            _unpaired(result, after, new.interactions[after], old, added=True)
        if before is not None:
            echoes.recorded.add(old.interactions[before])
        if after is not None:
            echoes.now.add(new.interactions[after])
    for found, numbers, own_doing in drifts.values():
        notes = {"note": OWN_DOING} if own_doing else {}
        identity = (found.path, found.message)
        result.report(*found[:4], identity, **found.details, interactions=numbers, **notes)


def title(index: int, interaction: Interaction) -> str:
    return f"request {index + 1}: {endpoint(interaction.request)}"


def report_undecodable(result: Comparison, cassette: Cassette, side: str) -> None:
    for number, interaction in enumerate(cassette.interactions, 1):
        for name, message in (("request", interaction.request), ("response", interaction.response)):
            if message and message.body.kind == "undecodable":
                text = f"the {side} body cannot be decoded, so it was not compared: {message.body.problem}"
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
