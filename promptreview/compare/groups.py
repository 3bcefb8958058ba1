"""Same edit, one decision: a run's changes grouped by what changed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from promptreview.compare.findings import Edit
from promptreview.compare.kinds import SEVERITIES, Kind, Severity
from promptreview.compare.matching.words import words_in
from promptreview.compare.text.lead_ins import ends_open

Member = TypeVar("Member", bound=Hashable)
# An edit gets a card for each sentence that it stands in, up to this many. More sentences than that
# probably come from one template, filled with different data.
_FEW = 3


@dataclass(frozen=True)
class SharedEdit:
    """One edit with each of its distinct contexts, the rarest first."""

    variants: list[Edit]

    @property
    def usual(self) -> Edit:
        return self.variants[-1]

    @property
    def times(self) -> int:
        return sum(variant.times for variant in self.variants)

    @property
    def fixtures(self) -> int:
        return self.usual.fixtures

    @property
    def severity(self) -> Severity:
        return min((variant.severity for variant in self.variants), key=SEVERITIES.index)

    @property
    def is_refactoring(self) -> bool:
        return bool(self.usual.refactoring)


@dataclass(frozen=True)
class Group(Generic[Member]):
    """One card: the edits that exactly the same fixtures have.

    All edits of a refactoring share one card too, and so do all of severity "info".
    """

    edits: list[SharedEdit]
    members: tuple[Member, ...]

    @property
    def severity(self) -> Severity:
        return self.edits[0].severity


@dataclass
class _Variant:
    """An edit in one context, and the positions of the members that have it."""

    edit: Edit
    owners: list[int] = field(default_factory=list)

    def add(self, edit: Edit, owner: int) -> None:
        if self.owners:
            above = edit.above if edit.above == self.edit.above else ""
            self.edit = replace(self.edit, above=above, times=self.edit.times + edit.times)
        if edit.refactoring == "with edits":
            self.edit = replace(self.edit, refactoring=edit.refactoring)
        self.owners.append(owner)


def group_edits(edits: Mapping[Member, Iterable[Edit]]) -> list[Group[Member]]:
    """Each edit stands in one group. Urgent groups come first, then the large ones."""
    members = list(edits)
    by_card: dict[Hashable, tuple[list[SharedEdit], set[int]]] = defaultdict(lambda: ([], set()))
    for shared, owners in _shared(edits.values()):
        card = _card_of(shared, owners)
        by_card[card][0].append(shared)
        by_card[card][1].update(owners)
    groups = [
        Group(sorted(shared, key=reading_order), tuple(members[owner] for owner in sorted(owners)))
        for shared, owners in by_card.values()
    ]
    return sorted(groups, key=urgent_first)


def _card_of(edit: SharedEdit, owners: tuple[int, ...]) -> Hashable:
    if edit.is_refactoring:
        return "refactoring"
    return "info" if edit.severity == "info" else owners


def urgent_first(group: Group[Member]) -> tuple[int, ...]:
    """As its first edit is read, and then by size."""
    return *reading_order(group.edits[0])[:3], -len(group.members)


def reading_order(edit: SharedEdit) -> tuple[int, ...]:
    """By severity. Edits to prompts come before a refactoring, and words before white space."""
    kind = SEVERITIES.index(edit.severity), edit.is_refactoring, edit.usual.is_white_space
    return *kind, -edit.fixtures, -edit.times


def _shared(edits: Iterable[Iterable[Edit]]) -> Iterator[tuple[SharedEdit, tuple[int, ...]]]:
    """Each distinct edit, with the positions of the members that have it."""
    by_key: dict[tuple[str, bool], dict[tuple[str, ...], _Variant]] = defaultdict(dict)
    for position, own in enumerate(edits):
        for edit in own:
            variants = by_key[edit.key, bool(edit.refactoring)]
            variants.setdefault(edit.shown, _Variant(edit)).add(edit, position)
    for variants in by_key.values():
        under_each_lead = _by_lead(list(variants.values()))
        for same in (same for each in under_each_lead for same in _by_sentence(each)):
            owners = tuple(sorted({owner for variant in same for owner in variant.owners}))
            rarest_first = sorted((variant.edit for variant in same), key=lambda edit: edit.times)
            yield SharedEdit([replace(edit, fixtures=len(owners)) for edit in rarest_first]), owners


def _by_lead(variants: list[_Variant]) -> list[list[_Variant]]:
    """Splits an edit by what introduces it: a line under "You may:" is not one under "Never:"."""
    split: dict[str, list[_Variant]] = defaultdict(list)
    for variant in variants:
        split[variant.edit.lead if ends_open(variant.edit.lead) else ""].append(variant)
    return list(split.values()) if len(split) <= _FEW else [variants]


def _by_sentence(variants: list[_Variant]) -> list[list[_Variant]]:
    """Splits an edit by its sentence.

    Removing "not" from two different sentences is two edits. If the sentences differ only in a
    customer's name, it is one.
    """
    if len(variants) == 1 or variants[0].edit.kind == Kind.FIXTURE_RENAMED:
        return [variants]
    sentences: list[list[_Variant]] = []
    others: list[_Variant] = []
    for variant in sorted(variants, key=lambda each: -each.edit.times):
        alike = next((each for each in sentences if _are_alike(each[0].edit, variant.edit)), None)
        if alike is not None:
            alike.append(variant)
        elif len(sentences) < _FEW:
            sentences.append([variant])
        else:
            others.append(variant)
    if others:
        # Too many sentences for a card each. Only one that most fixtures have gets its own.
        usual = max(sentences, key=_times)
        rest = others + [
            each for sentence in sentences if sentence is not usual for each in sentence
        ]
        if _times(usual) < _times(rest):
            return [variants]
        return [*_by_neighbours(usual), rest]
    return [same for sentence in sentences for same in _by_neighbours(sentence)]


def _by_neighbours(variants: list[_Variant]) -> list[list[_Variant]]:
    """Splits an edit by the words next to it: "90 days" is not "90 percent"."""
    split: dict[tuple[str, ...], list[_Variant]] = defaultdict(list)
    for variant in variants:
        before, after = (words_in(text) for text in (variant.edit.before, variant.edit.after))
        split["".join(before[-1:]), "".join(after[:1])].append(variant)
    return list(split.values()) if len(split) < _FEW else [variants]


def _times(variants: list[_Variant]) -> int:
    return sum(variant.edit.times for variant in variants)


def _are_alike(first: Edit, second: Edit) -> bool:
    one, other = (set(words_in(f"{edit.before} {edit.after}")) for edit in (first, second))
    return 2 * len(one & other) >= max(len(one), len(other))
