"""How alike two things are, by their words, and which are worth comparing at all.

Words that most things have come from a template, and cannot tell them apart. So a word counts for
more the fewer things have it, and a thing is compared only with those that share its rarest words.
That keeps the work near-linear. A "term" is the hash of a word or of two neighbouring words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from heapq import nsmallest
from itertools import chain, pairwise, product
from math import fsum
from typing import NamedTuple
from zlib import crc32

from promptreview.compare.matching.words import sentences, words_in

ALIKE = 0.5
# Two things are not paired if their questions overlap less than this, however alike the rest is.
_SAME_QUESTION = 1 / 3
# A thing keeps the partner with its own label unless another is clearly more alike.
_SAME_LABEL = 0.2
# These bound the work for one thing.
_MOST_TERMS = 2000
_RAREST_TERMS = 24
_MOST_HOLDERS = 16
_MOST_CANDIDATES = 5


class Profile(NamedTuple):
    """What a thing says, what it was asked, and what it is called."""

    said: frozenset[str]
    asked: frozenset[str]
    label: str

    @classmethod
    def of(cls, said: Iterable[str], asked: Iterable[str] = (), label: str = "") -> "Profile":
        return cls(sentences(said), sentences(asked), label)


def likeness(one: Iterable[str], other: Iterable[str]) -> float:
    """From 0 to 1, for two sets of texts with nothing else beside them."""
    return _Texts({0: sentences(one)}, {0: sentences(other)}).alike(0, 0)


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))


def _terms(sentence: str) -> list[int]:
    words = words_in(sentence.casefold())
    return [*map(_hash, chain(words, map(" ".join, pairwise(words))))]


class _Texts:
    """The terms of one aspect of all things, such as their texts. Side 0 is old, and 1 is new."""

    def __init__(self, *sides: Mapping[int, Collection[str]]) -> None:
        self._sentences = [Counter(chain.from_iterable(side.values())) for side in sides]
        self._terms_in = cache(_terms)
        found = [{at: self._terms_of(each) for at, each in side.items()} for side in sides]
        self.counts = old, new = [Counter(chain.from_iterable(side.values())) for side in found]
        # Rare terms weigh more. One that several and most of a side's things have is dropped.
        self._weights = {
            term: 1 / max(old[term], new[term])
            for term in old.keys() | new.keys()
            if not any(
                counts[term] > max(len(side) / 2, 1)
                for counts, side in zip(self.counts, sides, strict=True)
            )
        }
        self.terms = [
            {at: frozenset(filter(self._weights.get, terms)) for at, terms in side.items()}
            for side in found
        ]

    def _terms_of(self, own: Collection[str]) -> set[int]:
        old, new = self._sentences
        terms: set[int] = set()
        for sentence in sorted(own, key=lambda each: (max(old[each], new[each]), each)):
            # A sentence that several old and several new things have is boilerplate. Counting it as
            # one term saves splitting it into words.
            is_stock = old[sentence] > 1 and new[sentence] > 1
            terms.update([_hash(sentence)] if is_stock else self._terms_in(sentence))
            if len(terms) >= _MOST_TERMS:
                break
        return terms

    def _weigh(self, first: int, second: int) -> list[float]:
        old, new = self.terms[0][first], self.terms[1][second]
        return [fsum(map(self._weights.__getitem__, terms)) for terms in (old & new, old, new)]

    def alike(self, first: int, second: int) -> float:
        shared, old, new = self._weigh(first, second)
        return 2 * shared / (old + new) if shared else 0

    def contained(self, first: int, second: int) -> float:
        """How much of the shorter text is in the longer one, which may have gained a parameter."""
        shared, old, new = self._weigh(first, second)
        return shared / min(old, new) if old and new else float(not old and not new)

    def lasting(self, side: int, at: int) -> frozenset[int]:
        """The terms that are about as common on both sides, so were not edited."""
        old, new = self.counts
        return frozenset(
            term for term in self.terms[side][at] if new[term] / 2 < old[term] < new[term] * 2
        )


class Likeness:
    """Among old and new things, which go by their positions."""

    def __init__(self, old: Mapping[int, Profile], new: Mapping[int, Profile]) -> None:
        self._old, self._new = sides = old, new
        self._said = _Texts(*({at: side[at].said for at in side} for side in sides))
        self._asked = _Texts(*({at: side[at].asked for at in side} for side in sides))
        self._labels = _Texts(
            *({at: [re.sub(r"[\W_]", " ", side[at].label)] for at in side} for side in sides)
        )

    def are_alike(self, first: int, second: int) -> bool:
        """Enough to be taken for one thing, whatever they are called."""
        old, new = self._old[first], self._new[second]
        if not old.said or old.said == new.said:
            return bool(old.said)
        question = self._asked.contained(first, second)
        if old.asked and new.asked and question < _SAME_QUESTION:
            return False
        return self._said.alike(first, second) >= ALIKE or (
            bool(old.asked) and question == 1 and likeness(old.said, new.said) >= ALIKE
        )

    def rank(self, first: int, second: int) -> tuple[float, ...]:
        """The lowest is the best. Rounded, so that order decides between near equals."""
        old, new = self._old[first], self._new[second]
        alike = self._said.alike(first, second) + self._asked.alike(first, second)
        alike += _SAME_LABEL * (old.label == new.label)
        return old.said != new.said, -round(alike, 2), -self._labels.alike(first, second)

    def candidates(self, old: Sequence[int], new: Sequence[int]) -> Iterator[tuple[int, int]]:
        if min(len(old), len(new)) <= _MOST_CANDIDATES:
            yield from product(old, new)
            return
        # Among 20 customers who each ask the same 20 questions, only the combination is rare. So
        # first try things whose unedited terms are all equal.
        for texts in ([self._said, self._asked], [self._said], [self._asked], [self._labels]):
            families: dict[object, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
            for side, positions in enumerate((old, new)):
                for at in positions:
                    families[tuple(each.lasting(side, at) for each in texts)][side].append(at)
            for members in families.values():
                yield from zip(*members, strict=False)
        for each in (self._said, self._asked, self._labels):
            yield from _sharing_rare_terms(each, old, new)


def _sharing_rare_terms(
    texts: _Texts, old: Sequence[int], new: Sequence[int]
) -> Iterator[tuple[int, int]]:
    holders: dict[int, list[int]] = defaultdict(list)
    for at in old:
        for term in texts.terms[0][at]:
            holders[term].append(at)
    for at in new:
        known = ((len(holders[term]), term) for term in texts.terms[1][at] if term in holders)
        votes: dict[int, float] = defaultdict(float)
        for number, term in nsmallest(_RAREST_TERMS, known):
            for holder in holders[term] if number <= _MOST_HOLDERS else ():
                votes[holder] -= 1 / number
        yield from ((each, at) for each in nsmallest(_MOST_CANDIDATES, votes, votes.__getitem__))
