"""A text as its sentences and list items."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from promptreview.compare.text.diff import Hunk
from promptreview.compare.text.lead_ins import (
    LIST_ITEM,
    SENTENCE_END,
    condition_at,
    indent_of,
    lead_in,
)

_LINE_WITH_BLANKS_AFTER = re.compile(r"[^\n]*\n(?:[ \t\r]*\n)*|[^\n]+")
_NAMED_VALUE = re.compile(r"\s*[\w.-]+\s?[:=]")
# Characters. No search for a sentence's end goes further.
_REACH = 4000


class Stretch(NamedTuple):
    """Where an edit stands in two texts. `place` names them alike in every fixture."""

    place: str
    old: str
    new: str
    span: Hunk


class Rewrite(NamedTuple):
    """Whole sentences or list items, before and after. One side is "" if they came or went."""

    old: str
    new: str
    # As much of what introduces them as it takes to tell this edit from the same words elsewhere.
    lead: str
    # See `condition_at`.
    condition: str
    # Another edit stands in the same sentence or list item.
    is_shared: bool


def rewrites_in(stretch: Stretch) -> Iterator[Rewrite]:
    """The same however a differ cuts the edit into hunks."""
    _, old, new, span = stretch
    old_cuts, new_cuts = _cuts(old), _cuts(new)
    left = right = 0
    # Twice, because reaching a sentence's end on one side may lead into a sentence on the other.
    for cuts, start, end in ((old_cuts, *span[:2]), (new_cuts, *span[2:4])) * 2:
        left = min(start - cuts[bisect_right(cuts, max(start - left, 0)) - 1], _REACH)
        right = min(cuts[bisect_left(cuts, min(end + right, cuts[-1]))] - end, _REACH)
    old_at, old_units = _units(old, old_cuts, span.old_start - left, span.old_end + right)
    new_at, new_units = _units(new, new_cuts, span.new_start - left, span.new_end + right)
    is_shared = (old[old_at[0] : span.old_start], old[span.old_end : old_at[-1]]) != (
        new[new_at[0] : span.new_start],
        new[span.new_end : new_at[-1]],
    )
    for gone, come in _differing(old_units, new_units):
        text, at = (new, new_at[come[0]]) if come else (old, old_at[gone[0]])
        was, now = "".join(old_units[n] for n in gone), "".join(new_units[n] for n in come)
        condition = condition_at(text, at)
        # A rewritten sentence marks its own place, unless the text has it twice.
        is_placed = was.strip() and now.strip() and _times(old)[was.strip()] < 2
        yield Rewrite(was, now, condition if is_placed else lead_in(text, at), condition, is_shared)


def _units(text: str, cuts: list[int], start: int, end: int) -> tuple[list[int], list[str]]:
    start, end = max(start, 0), min(end, len(text))
    at = sorted({start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end})
    return at, [text[first:last] for first, last in pairwise(at)]


def _differing(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """One by one where that is possible, so that a neighbour's edit makes no difference."""
    old_at = new_at = 0
    for same in Indel.opcodes(old, new).as_matching_blocks():
        gone, come = range(old_at, same.a), range(new_at, same.b)
        if gone and come and len(gone) != len(come):
            yield gone, come
        else:
            yield from ((gone[n : n + 1], come[n : n + 1]) for n in range(len(gone or come)))
        old_at, new_at = same.a + same.size, same.b + same.size


@lru_cache(maxsize=2)
def _cuts(text: str) -> list[int]:
    """Where each sentence starts, and the text's end. A list item is not cut."""
    cuts = {0, len(text)}
    for start, end in _statements(text):
        cuts.add(start)
        if not LIST_ITEM.match(text, start):
            cuts.update(match.end() for match in SENTENCE_END.finditer(text, start, end))
    return sorted(cuts)


@lru_cache(maxsize=1)
def _times(text: str) -> Counter[str]:
    return Counter(text[start:end].strip() for start, end in pairwise(_cuts(text)))


def _statements(text: str) -> Iterator[tuple[int, int]]:
    """Each line, with the lines that it was wrapped onto."""
    start, first, previous = 0, "", ""
    for match in _LINE_WITH_BLANKS_AFTER.finditer(text):
        line = match[0]
        if not (previous and _goes_on(first, previous, line)):
            if previous:
                yield start, match.start()
            start, first = match.start(), line
        previous = line
    yield start, len(text)


def _goes_on(first: str, previous: str, line: str) -> bool:
    if previous.count("\n") > 1 or LIST_ITEM.match(line):
        return False
    is_item, last = LIST_ITEM.match(first), previous.rstrip()[-1:]
    if is_item and indent_of(line) > indent_of(first):
        return True
    is_prose = (is_item or first.lstrip()[:1].isupper()) and " " in previous.strip()
    starts_small = line.lstrip()[:1].islower() and not _NAMED_VALUE.match(line)
    return bool(is_prose and (last == "," or (starts_small and last not in ".!?:")))


def sentences_in(text: str) -> Iterator[tuple[int, str]]:
    """Each with its offset, and without list marks, quotes and its own white space."""
    for start, end in _statements(text):
        if text[start:end].lstrip().startswith("#"):
            continue
        start = mark.end() if (mark := LIST_ITEM.match(text, start)) else start
        ends = (match.end() for match in SENTENCE_END.finditer(text, start, end))
        for first, last in pairwise((start, *ends, end)):
            sentence = " ".join(text[first:last].split()).strip("\"',*")
            if any(map(str.isalnum, sentence)):
                yield first, sentence


def split_sentences(text: str) -> list[str]:
    """All of the text, cut where a sentence starts, within a list item too."""
    cuts = {0, len(text)}
    for start, end in _statements(text):
        first = mark.end() if (mark := LIST_ITEM.match(text, start)) else start
        cuts.update([start], (match.end() for match in SENTENCE_END.finditer(text, first, end)))
    return [text[start:end] for start, end in pairwise(sorted(cuts))]
