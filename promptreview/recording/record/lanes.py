"""Finding each marked lane in the outputs."""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from promptreview.formats.documents import Json, LanedText, Span, map_spans, spans_of
from promptreview.formats.jsontext import strings

UNPLACED = "(lanes that are in no output)"
_MOST_OCCURRENCES = 200


class _Claim(NamedTuple):
    """The part of a text that a lane was found in."""

    start: int
    end: int
    # The lane's index. In lane("a", lane("b", …)), the inner one has the lower index.
    order: int


def place_lanes(outputs: dict[str, Json], lanes: list[Span]) -> dict[str, Json]:
    texts = [text for _, text in strings(outputs)]
    claims: list[list[_Claim]] = [[] for _ in texts]
    unplaced = []
    # Long lanes first: a short one, such as "yes", may also occur in unrelated text.
    for order, lane in sorted(enumerate(lanes), key=lambda each: -len(each[1].text)):
        places = (
            place
            for form in _forms(lane.text)
            for place in sorted(_places(form, order, texts, claims))
        )
        if best := next(places, None):
            claims[best[-2]].append(best[-1])
        else:
            unplaced.append(order)
    marked = iter([_marked(text, own, lanes) for text, own in zip(texts, claims, strict=True)])
    placed: dict[str, Json] = _replace_strings(outputs, marked)
    if unplaced:
        placed[UNPLACED] = LanedText.of([lanes[order] for order in sorted(unplaced)])
    return placed


def keep_machine_text(recorded: Json, now: Json) -> Json:
    """Puts the recorded text back into machine lanes, so that every machine writes equal bytes."""
    texts: dict[str | None, deque[str]] = defaultdict(deque)
    for _, text in strings(recorded):
        for span in spans_of(text):
            if span.machine:
                texts[span.lane].append(span.text)
    return map_spans(
        now,
        lambda span: (
            span._replace(text=texts[span.lane].popleft())
            if span.machine and texts[span.lane]
            else span
        ),
    )


def _forms(text: str) -> Iterator[str]:
    """Builders often strip a lane, or put it into JSON."""
    yield text
    others = (text.strip(), json.dumps(text, ensure_ascii=False)[1:-1], json.dumps(text)[1:-1])
    yield from (form for form in dict.fromkeys(others) if form and form != text)


def _places(
    form: str, order: int, texts: list[str], claims: list[list[_Claim]]
) -> Iterator[tuple[bool, bool, int, int, _Claim]]:
    """Where `form` occurs. Sorting prefers whole words, then unclaimed text, then whole lines."""
    for index, text in enumerate(texts):
        for start in islice(_occurrences(text, form), _MOST_OCCURRENCES):
            end = start + len(form)
            overlapped = [
                claim for claim in claims[index] if claim.start < end and start < claim.end
            ]
            if all(
                each.start <= start and end <= each.end and each.order > order
                for each in overlapped
            ):
                edges = (text[start - 1 : start] if start else "", text[end : end + 1])
                in_word = (edges[0].isalnum() and form[0].isalnum()) or (
                    edges[1].isalnum() and form[-1].isalnum()
                )
                looseness = (
                    sum({"": 0, "\n": 1}.get(edge, 2) for edge in edges) if len(form) < 40 else 0
                )
                yield in_word, bool(overlapped), looseness, index, _Claim(start, end, order)


def _occurrences(text: str, form: str) -> Iterator[int]:
    start = text.find(form)
    while start >= 0:
        yield start
        start = text.find(form, start + 1)


def _marked(text: str, claims: list[_Claim], lanes: list[Span]) -> str:
    if not claims:
        return text
    spans = []
    for start, end in pairwise(
        sorted({0, len(text), *(edge for claim in claims for edge in claim[:2])})
    ):
        innermost = min(
            (each.order for each in claims if each.start <= start < each.end), default=None
        )
        spans.append(
            Span(text[start:end])
            if innermost is None
            else lanes[innermost]._replace(text=text[start:end])
        )
    return LanedText.of(spans)


def _replace_strings(value: Json, replacements: Iterator[str]) -> Json:
    if isinstance(value, str):
        return next(replacements)
    if isinstance(value, dict):
        return {key: _replace_strings(item, replacements) for key, item in value.items()}
    return (
        [_replace_strings(item, replacements) for item in value]
        if isinstance(value, list)
        else value
    )
