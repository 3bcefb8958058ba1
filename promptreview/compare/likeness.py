"""Pairing deleted files with added ones by their words, in near-linear time.

Words that most files have come from a template, and cannot tell files apart. So a word counts for
more the fewer files have it, and a file is compared only with those that share its rarest words. A
"term" is the hash of a word or of two neighbouring words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from heapq import nsmallest
from itertools import chain, pairwise
from math import fsum
from sys import intern
from typing import NamedTuple
from zlib import crc32

ALIKE = 0.5
# Two files are not paired if their questions overlap less than this, however alike the rest is.
_SAME_QUESTION = 1 / 3
_SENTENCE_END = re.compile(r"[\n。！？]|(?<=[.!?]) ")
# An id or a time is one word. So is each character of a script that has no spaces.
_WORD = re.compile(r"[\u2e80-\ud7ff]|[^\W\u2e80-\ud7ff]+(?:[-:][^\W\u2e80-\ud7ff]+)*")
# These bound the work for one file.
_MOST_TERMS = 2000
_RAREST_TERMS = 24
_MOST_HOLDERS = 16
_MOST_CANDIDATES = 5
_ROUNDS = 3


class Profile(NamedTuple):
    """A file's sentences. Only files of one kind are paired."""

    kind: str
    outputs: frozenset[str]
    asked: frozenset[str]


def sentences(texts: Iterable[str]) -> frozenset[str]:
    pieces = (piece.strip() for text in texts for piece in _SENTENCE_END.split(text))
    return frozenset(map(intern, filter(None, pieces)))


def likeness(one: Iterable[str], other: Iterable[str]) -> float:
    """From 0 to 1: how many of their words and pairs of words two sets of texts share."""
    first, second = (set(chain.from_iterable(map(_terms, side))) for side in (one, other))
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def _hash(text: str) -> int:
    return crc32(text.encode("utf-8", "surrogatepass"))


def _terms(sentence: str) -> list[int]:
    words = _WORD.findall(sentence)
    return [*map(_hash, chain(words, map(" ".join, pairwise(words))))]


class _Texts:
    """The terms of one aspect of all files, such as their outputs. Side 0 is old, and 1 is new."""

    def __init__(self, *sides: Mapping[str, Collection[str]]) -> None:
        self._sentences = [Counter(chain.from_iterable(side.values())) for side in sides]
        self._terms_in = cache(_terms)
        found = [{path: self._terms_of(each) for path, each in side.items()} for side in sides]
        self.counts = old, new = [Counter(chain.from_iterable(side.values())) for side in found]
        # Rare terms weigh more. A term is dropped if over half of a side's files, and at least two,
        # have it.
        self._weights = {
            term: 1 / max(old[term], new[term])
            for term in old.keys() | new.keys()
            if not any(
                counts[term] > max(len(side) / 2, 1)
                for counts, side in zip(self.counts, sides, strict=True)
            )
        }
        self.terms = [
            {path: frozenset(filter(self._weights.get, terms)) for path, terms in side.items()}
            for side in found
        ]

    def _terms_of(self, own: Collection[str]) -> set[int]:
        old, new = self._sentences
        terms: set[int] = set()
        for sentence in sorted(own, key=lambda each: (max(old[each], new[each]), each)):
            # A sentence that several old and several new files have is boilerplate. Counting it as
            # one term saves splitting it into words.
            is_stock = old[sentence] > 1 and new[sentence] > 1
            terms.update([_hash(sentence)] if is_stock else self._terms_in(sentence))
            if len(terms) >= _MOST_TERMS:
                break
        return terms

    def _weigh(self, old_path: str, new_path: str) -> list[float]:
        old, new = self.terms[0][old_path], self.terms[1][new_path]
        return [fsum(map(self._weights.__getitem__, terms)) for terms in (old & new, old, new)]

    def alike(self, old_path: str, new_path: str) -> float:
        shared, old, new = self._weigh(old_path, new_path)
        return 2 * shared / (old + new) if shared else 0

    def contained(self, old_path: str, new_path: str) -> float:
        """How much of the shorter text is in the longer one, which may have gained a parameter."""
        shared, old, new = self._weigh(old_path, new_path)
        return shared / min(old, new) if old and new else float(not old and not new)

    def lasting(self, side: int, path: str) -> frozenset[int]:
        """A file's terms that are about as common on both sides, so were not edited."""
        old, new = self.counts
        return frozenset(
            term for term in self.terms[side][path] if new[term] / 2 < old[term] < new[term] * 2
        )


class Matcher:
    """Give it all deleted and added files, even paired ones: they show which words are common."""

    def __init__(self, old: Mapping[str, Profile], new: Mapping[str, Profile]) -> None:
        self._old, self._new = old, new
        sides = (old, new)
        self._outputs = _Texts(*({path: side[path].outputs for path in side} for side in sides))
        self._asked = _Texts(*({path: side[path].asked for path in side} for side in sides))
        self._names = _Texts(*({path: [re.sub(r"[\W_]", " ", path)] for path in s} for s in sides))

    def pair(self, deleted: Iterable[str], added: Iterable[str]) -> dict[str, str]:
        """New path to old path, the most alike first."""
        old, new = set(deleted), set(added)
        pairs: dict[str, str] = {}
        for _ in range(_ROUNDS):
            candidates = set(self._candidates(sorted(old), sorted(new)))
            ranked = sorted((rank, *each) for each in candidates if (rank := self._rank(*each)))
            for _, old_path, new_path in ranked:
                if old_path in old and new_path in new:
                    pairs[new_path] = old_path
                    old.remove(old_path)
                    new.remove(new_path)
            if not ranked:
                break
        return pairs

    def _candidates(self, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
        if len(old) <= _MOST_CANDIDATES:
            yield from ((old_path, new_path) for old_path in old for new_path in new)
            return
        # Among 20 customers who each ask the same 20 questions, only the combination is rare. So
        # first try files whose unedited terms are all equal.
        for texts in ([self._outputs, self._asked], [self._outputs], [self._asked]):
            families: dict[object, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
            for side, paths in enumerate((old, new)):
                for path in paths:
                    families[tuple(each.lasting(side, path) for each in texts)][side].append(path)
            for members in families.values():
                yield from zip(*members, strict=False)
        for each in (self._outputs, self._asked, self._names):
            yield from _sharing_rare_terms(each, old, new)

    def _rank(self, old_path: str, new_path: str) -> tuple[float, ...] | None:
        """The lowest is the best. None if they are not the same fixture."""
        old, new = self._old[old_path], self._new[new_path]
        if old.kind != new.kind or not old.outputs:
            return None
        alike, asked = (each.alike(old_path, new_path) for each in (self._outputs, self._asked))
        if old.outputs != new.outputs:
            question = self._asked.contained(old_path, new_path)
            if old.asked and new.asked and question < _SAME_QUESTION:
                return None
            is_same_question = bool(old.asked) and question == 1
            if alike < ALIKE and not (
                is_same_question and likeness(old.outputs, new.outputs) >= ALIKE
            ):
                return None
        return old.outputs != new.outputs, -alike - asked, -self._names.alike(old_path, new_path)


def _sharing_rare_terms(texts: _Texts, old: list[str], new: list[str]) -> Iterator[tuple[str, str]]:
    holders: dict[int, list[str]] = defaultdict(list)
    for path in old:
        for term in texts.terms[0][path]:
            holders[term].append(path)
    for path in new:
        known = ((len(holders[term]), term) for term in texts.terms[1][path] if term in holders)
        votes: dict[str, float] = defaultdict(float)
        for number, term in nsmallest(_RAREST_TERMS, known):
            for holder in holders[term] if number <= _MOST_HOLDERS else ():
                votes[holder] -= 1 / number
        yield from ((each, path) for each in nsmallest(_MOST_CANDIDATES, votes, votes.__getitem__))
