"""Pairing the sections of two texts, and finding those that were added or removed."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import cached_property
from itertools import pairwise

from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.names import without_numbers
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.matching.words import words_in
from promptreview.compare.text.structure import TextSection

Phrases = Counter[tuple[str, str]]


class Side:
    def __init__(self, text: str, sections: list[TextSection]) -> None:
        self.text, self.sections = text, sections

    def body(self, section: TextSection) -> str:
        return self.text[section.body_start : section.end]

    @cached_property
    def lines(self) -> Counter[str]:
        return Counter(map(str.strip, self.text.splitlines()))

    @cached_property
    def phrases(self) -> Phrases:
        return _phrases(self.text)


def pair_sections(old: Side, new: Side) -> dict[TextSection, TextSection]:
    """Old to new. A reworded heading keeps its section."""
    bodies = {each: side.body(each).strip() for side in (old, new) for each in side.sections}
    traits = Traits[TextSection](
        content=bodies.__getitem__,
        names=[lambda section: tuple(map(_plain_name, (*section.ancestors, section)))],
        profile=lambda each: Profile.of([_plain_name(each), bodies[each]], label=each.name),
    )
    pairing = Pairing(old.sections, new.sections, traits)
    # A heading that has little text of its own goes where its subsections went.
    shared: Counter[tuple[TextSection, TextSection]] = Counter()
    for first, second in pairing.pairs():
        if first.parent and second.parent:
            shared[first.parent, second.parent] += first.end - first.start
    heirs = {a: b for (a, b), size in shared.most_common()[::-1] if size > len(bodies[a])}
    pairing.by_name(lambda section: heirs.get(section, section))
    # Last, pair by name alone, but only under parents that stayed: the "Examples" of a removed
    # section are not the "Examples" of an added one.
    stayed: set[Hashable] = {None, *(each for pair in pairing.pairs() for each in pair)}
    pairing.by_name(lambda section: _plain_name(section) if section.parent in stayed else None)
    return dict(pairing.pairs())


def only_in(side: Side, other: Side, paired: set[TextSection]) -> set[TextSection]:
    """The sections whose heading the other side lacks, and most of whose text it lacks too."""
    unpaired = [each for each in side.sections if each not in paired]
    lacking = side.phrases - other.phrases if unpaired else Counter()
    alone: set[TextSection] = set()
    children_alone: dict[TextSection | None, list[bool]] = defaultdict(list)
    for section in reversed(side.sections):
        if section not in paired and not _is_tag_kept(section, side, other):
            own, children = _phrases(side.body(section)), children_alone[section]
            if 2 * (own & lacking).total() > own.total() if own else children and all(children):
                alone.add(section)
        children_alone[section.parent].append(section in alone)
    return alone


def _is_tag_kept(section: TextSection, side: Side, other: Side) -> bool:
    """Does the other side still have this tag, perhaps with other attributes or on one line?"""
    closing = f"</{section.name.partition(' ')[0]}>"
    return section.level is None and other.text.count(closing) >= side.text.count(closing)


def _plain_name(section: TextSection) -> str:
    return without_numbers(section.name).casefold()


def _phrases(text: str) -> Phrases:
    """Pairs of words within a line. Unrelated texts share many words, and few pairs."""
    lines = (words_in(line) for line in text.casefold().splitlines() if line[:2] != "</")
    return Counter(pair for words in lines if words for pair in pairwise(("", *words)))
