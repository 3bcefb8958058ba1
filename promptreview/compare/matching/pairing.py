"""Pairing old things with new ones: by content, then by name, then by likeness.

Where several fit, the most alike are paired, and among those the ones in the same place.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

from promptreview.compare.matching.likeness import Likeness, Profile
from promptreview.compare.matching.order import Pair, gaps, in_reading_order, in_same_order

T = TypeVar("T")
# Gives what two things must share to be paired. None pairs nothing.
Key = Callable[[T], Hashable]
_Family = tuple[list[int], list[int]]

# Content as short as "true" is no sign of a rename while the names can still be paired.
_SHORTEST_TELLING = 20
_ROUNDS = 3


@dataclass(frozen=True)
class Traits(Generic[T]):
    """How to tell one kind of thing. Each is asked only when it is needed."""

    content: Callable[[T], str]
    # The surest first.
    names: Sequence[Key[T]]
    profile: Callable[[T], Profile]
    # Only things of one kind are paired under different names.
    kind: Key[T] = lambda _: ""
    # Whether it is still recognised when it was both edited and moved.
    can_move: Callable[[T], bool] = lambda _: True
    # False for things such as files, whose order means nothing.
    is_ordered: bool = True
    # Tells that two things of one name are equal, if `content` is slow.
    text: Callable[[T], str] | None = None


class Pairing(Generic[T]):
    """`partners` leads from old positions to new ones."""

    def __init__(self, old: Sequence[T], new: Sequence[T], traits: Traits[T]) -> None:
        self.partners: dict[int, int] = {}
        self._things, self._traits = (old, new), traits
        self._free = dict.fromkeys(range(len(old))), dict.fromkeys(range(len(new)))
        if traits.is_ordered:
            for pair in in_same_order(*([*map(self._identity, side)] for side in self._things)):
                self._take(*pair)
        self._anchors = dict(self.partners)
        if traits.is_ordered:
            self._pair_equal(self._identity)
        self._pair_equal(lambda thing: self._content(thing, _SHORTEST_TELLING))
        # Those that are paired later still show which words are common.
        self._edited = [list(side) for side in self._free]
        for name in traits.names:
            self.by_name(name)
        self._pair_equal(lambda thing: self._content(thing, 1))
        for family in self._families(traits.kind):
            self._pair_best(family, only_alike=True)

    def by_name(self, name: Key[T]) -> None:
        """A caller may go on with a name that is a last resort."""
        for family in self._families(name):
            if len(family[0]) == len(family[1]) == 1:
                self._take(family[0][0], family[1][0])
                continue
            self._pair_best(family, only_alike=False)
            for pair in zip(*self._still_free(family), strict=False):
                self._take(*pair)

    def in_order(self) -> list[Pair]:
        return in_reading_order(self.partners, *map(len, self._things))

    def pairs(self) -> Iterator[tuple[T, T]]:
        old, new = self._things
        return ((old[first], new[second]) for first, second in self.partners.items())

    def _identity(self, thing: T) -> Hashable:
        return self._traits.names[0](thing), (self._traits.text or self._traits.content)(thing)

    def _content(self, thing: T, shortest: int) -> Hashable:
        content = self._traits.content(thing)
        if len(content) < shortest:
            return None
        # Files with equal bytes are of one kind, and need not be read to see that.
        return content, self._traits.is_ordered and self._traits.kind(thing)

    def _take(self, first: int, second: int) -> None:
        self.partners[first] = second
        del self._free[0][first], self._free[1][second]

    def _still_free(self, family: _Family) -> _Family:
        old, new = ([at for at in family[side] if at in self._free[side]] for side in (0, 1))
        return old, new

    def _grouped(self, key: Callable[[int, int], Hashable]) -> list[_Family]:
        groups: dict[Hashable, _Family] = defaultdict(lambda: ([], []))
        for side, positions in enumerate(self._free) if all(self._free) else ():
            for at in positions:
                if (found := key(side, at)) is not None:
                    groups[found][side].append(at)
        return list(filter(all, groups.values()))

    def _pair_equal(self, key: Key[T]) -> None:
        for family in self._grouped(lambda side, at: key(self._things[side][at])):
            for pair in zip(*family, strict=False):
                self._take(*pair)

    def _families(self, key: Key[T]) -> Iterator[_Family]:
        """First those between the same unchanged neighbours, and then those that can move."""

        def in_place(side: int, at: int) -> Hashable:
            found = key(self._things[side][at])
            return None if found is None else (found, self._gap_of[side][at])

        def anywhere(side: int, at: int) -> Hashable:
            thing = self._things[side][at]
            return key(thing) if self._traits.can_move(thing) else None

        yield from self._grouped(in_place)
        if self._anchors:
            yield from self._grouped(anywhere)

    @cached_property
    def _gap_of(self) -> list[dict[int, int]]:
        found = list(enumerate(gaps(self._anchors, *map(len, self._things))))
        return [{at: number for number, gap in found for at in gap[side]} for side in (0, 1)]

    @cached_property
    def _likeness(self) -> Likeness:
        sides = zip(self._things, self._edited, strict=True)
        profile = self._traits.profile
        return Likeness(*({at: profile(things[at]) for at in edited} for things, edited in sides))

    def _pair_best(self, family: _Family, *, only_alike: bool) -> None:
        for _ in range(_ROUNDS):
            old, new = self._still_free(family)
            old_place, new_place = ({at: n for n, at in enumerate(side)} for side in (old, new))
            ranked = sorted(
                (self._likeness.rank(a, b), abs(old_place[a] - new_place[b]), a, b)
                for a, b in set(self._likeness.candidates(old, new))
                if not only_alike or self._likeness.are_alike(a, b)
            )
            for *_, first, second in ranked:
                if first in self._free[0] and second in self._free[1]:
                    self._take(first, second)
            if not ranked:
                return


class Item(NamedTuple):
    """A thing that is never renamed, such as a declared lane or a call of a tool."""

    name: Hashable
    text: str = ""


def align(old: Sequence[Item], new: Sequence[Item], *, can_move: bool = True) -> list[Pair]:
    traits = Traits[Item](
        content=lambda item: item.text,
        names=[lambda item: (item.name,)],
        profile=lambda item: Profile.of([item.text]),
        kind=lambda item: (item.name,),
        can_move=lambda _: can_move,
    )
    return Pairing(old, new, traits).in_order()
