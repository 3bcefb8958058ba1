"""Two cassettes: requests byte for byte, responses by shape."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from promptreview.compare.findings import Finding
from promptreview.compare.http.echoes import Echoes
from promptreview.compare.http.pairing import endpoint, pair_interactions, route
from promptreview.compare.http.requests import (
    body_alone,
    compare_requests,
    request_line,
    request_texts,
)
from promptreview.compare.http.responses import compare_responses
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Block, Comparison, Section
from promptreview.formats.documents import Cassette, Interaction
from promptreview.providers import KNOWN

REQUEST_CHANGED_TOO = "the request changed too, so this may be your own doing"
_FACT_NAMES = ("recorded", "now", "value", "renamed_to")


class _Seen(NamedTuple):
    finding: Finding
    number: int
    request_changed: bool


class _Sent:
    """What one cassette's requests hold. It is worked out only if a request came or went."""

    def __init__(self, cassette: Cassette) -> None:
        self._requests = [each.request for each in cassette.interactions]

    @cached_property
    def texts(self) -> set[str]:
        return {text for request in self._requests for text in request_texts(request)}

    @cached_property
    def requests(self) -> set[tuple[str, ...]]:
        return {(request_line(request), *request_texts(request)) for request in self._requests}


def compare_cassettes(result: Comparison, old: Cassette, new: Cassette) -> None:
    echoes = Echoes()
    old_sent, new_sent = _Sent(old), _Sent(new)
    seen_in: dict[tuple[str, tuple[object, ...]], list[_Seen]] = defaultdict(list)
    for step, (old_index, new_index, moved) in enumerate(
        pair_interactions(old.interactions, new.interactions)
    ):
        if old_index is not None and new_index is not None:
            for seen in _paired(
                result, new_index, old.interactions[old_index], new.interactions[new_index], echoes
            ):
                seen_in[seen.finding.kind, _facts(seen.finding)].append(seen)
            if moved:
                result.hide(
                    f"request {new_index + 1}",
                    "another order",
                    f"request {old_index + 1}",
                    f"request {new_index + 1}",
                )
        elif old_index is not None:
            _unpaired(result, old_index, old.interactions[old_index], new_sent, added=False)
        elif new_index is not None:
            _unpaired(result, new_index, new.interactions[new_index], old_sent, added=True)
        if old_index is not None:
            echoes.old.add(step, old.interactions[old_index])
        if new_index is not None:
            echoes.new.add(step, new.interactions[new_index])
    # One finding for each path, however many interactions show it.
    for (_, facts), each in seen_in.items():
        finding = each[0].finding
        details = finding.details | {"interactions": sorted({seen.number for seen in each})}
        if all(seen.request_changed for seen in each):
            details["note"] = REQUEST_CHANGED_TOO
        path = answer_path(finding.where)
        # An event's own name would make it another edit in each event.
        name = path if finding.where.startswith("[") else finding.where
        title = f"{name}: {finding.message}"
        facts = tuple(answer_path(each) if isinstance(each, str) else each for each in facts)
        result.report(replace(finding, details=details), facts, title=title, name=name)


def _paired(
    result: Comparison, index: int, old: Interaction, new: Interaction, echoes: Echoes
) -> list[_Seen]:
    number, reported = index + 1, len(result.findings)
    blocks = compare_requests(result, f"request {number}", old.request, new.request, echoes)
    result.sections.append(request_section(index, new, blocks))
    statuses = {each.response and each.response.status for each in (old, new)}
    if route(old.request) != route(new.request) and len(statuses) == 1:
        result.hide(f"response {number}", "the answer of another endpoint")
        return []
    findings = compare_responses(result, f"response {number}", old.response, new.response)
    return [_Seen(each, number, len(result.findings) > reported) for each in findings]


def answer_path(path: str) -> str:
    """Where a stream's field stands when the same answer is not streamed."""
    for start, replacement in KNOWN.answer_paths:
        path = re.sub(f"^(?:{start})", replacement, path)
    return path


def _facts(finding: Finding) -> tuple[object, ...]:
    """What makes a response's finding the same one in another response, and on another night."""
    return finding.where, *(finding.details.get(name) for name in _FACT_NAMES)


def request_section(index: int, interaction: Interaction, blocks: list[Block]) -> Section:
    return Section(f"request {index + 1}", blocks, detail=endpoint(interaction.request))


def report_undecodable(result: Comparison, cassette: Cassette, side: str) -> None:
    for number, interaction in enumerate(cassette.interactions, 1):
        for name, message in (("request", interaction.request), ("response", interaction.response)):
            if message and message.body.kind == "undecodable":
                text = (
                    f"the {side} body cannot be decoded, so it was not compared: "
                    f"{message.body.problem}"
                )
                finding = Finding.of(Kind.UNREADABLE, f"{name} {number}", text)
                result.report(finding, (message.body.value,))


def _unpaired(
    result: Comparison, index: int, interaction: Interaction, other: _Sent, *, added: bool
) -> None:
    request = interaction.request
    kind, verb = (
        (Kind.INTERACTION_ADDED, "added") if added else (Kind.INTERACTION_REMOVED, "removed")
    )
    line, texts = request_line(request), request_texts(request)
    repeats = (line, *texts) in other.requests
    code = interaction.response.status if interaction.response else None
    message = f"{verb}: {line} ({code or 'no response'})" + ", a repeated request" * repeats
    finding = Finding.of(kind, f"request {index + 1}", message, "info" if repeats else None)
    # A later request of a conversation sends all the earlier ones again.
    own = [text for text in texts if text not in other.texts]
    shown = "" if repeats else "\n".join(own or texts)
    result.report(
        finding, (line, code, repeats), title=f"request {message}", name=line, **{verb: shown}
    )
    blocks = body_alone(request.body, added=added)
    result.sections.append(request_section(index, interaction, blocks))
