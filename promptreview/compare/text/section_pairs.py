"""Pairing the sections of two texts, and finding those that were added or removed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Set
from functools import cache, cached_property
from itertools import pairwise

from promptreview.compare.align import Item, align
from promptreview.compare.text.structure import TextSection
from promptreview.wording import UNSPACED

# Scripts without spaces count one character as a word.
_WORD = re.compile(rf"[^\W{UNSPACED}]+|\w")
_NUMBERING = re.compile(r"^[\d.]+[.)]?\s+")
_MOST_CANDIDATES = 10_000
Phrases = Counter[tuple[str, str]]


class Side:
    def __init__(self, text: str, sections: list[TextSection]) -> None:
        self.text, self.sections = text, sections
        self.phrases_in = cache(lambda section: _phrases(self.body(section)))
        self.distinct_in = cache(lambda section: set(map(hash, self.phrases_in(section))))

    def body(self, section: TextSection) -> str:
        return self.text[section.body_start : section.end]

    @cached_property
    def phrases(self) -> Phrases:
        return _phrases(self.text)


def pair_sections(old: Side, new: Side) -> dict[TextSection, TextSection]:
    """Old to new. A reworded heading keeps its section."""
    pairs: dict[TextSection, TextSection] = {}

    def unpaired() -> tuple[list[TextSection], list[TextSection]]:
        taken = set(pairs.values())
        old_left = [each for each in old.sections if each not in pairs]
        return old_left, [each for each in new.sections if each not in taken]

    def pair_by(key: Callable[[TextSection], Hashable]) -> None:
        old_left, new_left = unpaired()
        old_items = [Item(key(each), old.body(each)) for each in old_left]
        new_items = [Item(key(each), new.body(each)) for each in new_left]
        for first, second, _ in align(old_items, new_items):
            if first is not None and second is not None:
                pairs[old_left[first]] = new_left[second]

    pair_by(lambda section: tuple(map(_plain_name, (*section.ancestors, section))))
    old_left, new_left = unpaired()
    if len(old_left) * len(new_left) <= _MOST_CANDIDATES:
        scores = {(a, b): _likeness(old, a, new, b) for a in old_left for b in new_left}
        _pair_best({pair: score for pair, score in scores.items() if score >= 0.5}, pairs)
    # Pair headings that have little text of their own by their paired subsections.
    shared: dict[tuple[TextSection, TextSection], float] = defaultdict(float)
    for first, second in pairs.items():
        if first.parent and second.parent:
            shared[first.parent, second.parent] += first.end - first.start
    _pair_best(
        {pair: size for pair, size in shared.items() if size > len(old.body(pair[0]))}, pairs
    )
    # Last, pair by name alone, but only under parents that stayed: the "Examples" of a removed
    # section are not the "Examples" of an added one.
    stayed = {None, *pairs, *pairs.values()}
    pair_by(lambda section: _plain_name(section) if section.parent in stayed else section)
    return pairs


def only_in(side: Side, other: Side, paired: set[TextSection]) -> set[TextSection]:
    """The sections whose heading the other side lacks, and most of whose text it lacks too."""
    unpaired = [each for each in side.sections if each not in paired]
    lacking = side.phrases - other.phrases if unpaired else Counter()
    alone: set[TextSection] = set()
    children_alone: dict[TextSection | None, list[bool]] = defaultdict(list)
    for section in reversed(side.sections):
        if section not in paired and not _is_tag_kept(section, side, other):
            own, children = side.phrases_in(section), children_alone[section]
            if 2 * (own & lacking).total() > own.total() if own else children and all(children):
                alone.add(section)
        children_alone[section.parent].append(section in alone)
    return alone


def _is_tag_kept(section: TextSection, side: Side, other: Side) -> bool:
    """Does the other side still have this tag, perhaps with other attributes or on one line?"""
    closing = f"</{section.name.partition(' ')[0]}>"
    return section.level is None and other.text.count(closing) >= side.text.count(closing)


def _pair_best(
    scores: dict[tuple[TextSection, TextSection], float], pairs: dict[TextSection, TextSection]
) -> None:
    taken = set(pairs.values())
    for first, second in sorted(scores, key=lambda pair: -scores[pair]):
        if first not in pairs and second not in taken:
            pairs[first] = second
            taken.add(second)


def _likeness(old: Side, first: TextSection, new: Side, second: TextSection) -> float:
    names = (set(_WORD.findall(_plain_name(each))) for each in (first, second))
    return _overlap(old.distinct_in(first), new.distinct_in(second)) + 0.4 * _overlap(*names)


def _overlap(first: Set[Hashable], second: Set[Hashable]) -> float:
    return 2 * len(first & second) / max(len(first) + len(second), 1)


def _plain_name(section: TextSection) -> str:
    return _NUMBERING.sub("", section.name).casefold()


def _phrases(text: str) -> Phrases:
    """Pairs of words within a line. Unrelated texts share many words, and few pairs."""
    lines = (_WORD.findall(line) for line in text.casefold().splitlines() if line[:2] != "</")
    return Counter(pair for words in lines if words for pair in pairwise(("", *words)))
