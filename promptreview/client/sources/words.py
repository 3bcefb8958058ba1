"""Finding the changed source lines that hold an edit's words.

Texts are compared as pairs of neighbouring words: "Be very brief" is (be, very) and (very, brief).
So quotes, escapes, placeholders and line breaks do not matter, and no language needs a parser.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from promptreview.client.sources.changed_lines import UNDECODED, ChangedLines
from promptreview.compare.matching.words import words_in
from promptreview.reporting.sources import CodeLine, Question, Source
from promptreview.sources.folders import is_aside

# One word, or two or three in a row.
Phrase = tuple[str, ...]

# In a script without spaces, each character is a word.
# Syntax that would stick to a word: an escape such as \n or \u00e9, or the f of f"…".
_CODE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]|(?<![\w'])[fFrRbu]{1,2}(?=[\"'])")
# A file explains an edit if it has half of the edit's word pairs. If the changed lines have over a
# fifth of them, the edit is not called unexplained either.
_ENOUGH = 0.5
_SOME = 0.2
# Unrelated prose has up to this share of a long text's word triples.
_BY_CHANCE = 0.03
# In f"These are the latest orders: {orders}", the line has few of the edit's words, but most of the
# line is in the edit. Such a line counts as the source from this many word pairs on.
_PAIRS_OF_A_TEMPLATE = 3
# Those pairs must be this close to the start or the end of the edit, around the filled-in value.
_PAIRS_BESIDE_A_TEMPLATE = 10
_FEW_WORDS = 3
_MOST_FILES = 3


class _Change(NamedTuple):
    """The phrases that one text has more often than the other."""

    lost: set[Phrase]
    gained: set[Phrase]


class _Side:
    """The removed lines, or the added ones."""

    def __init__(self) -> None:
        self.counts: Counter[Phrase] = Counter()
        # For each phrase, the lines that have it and the numbers of their hunks.
        self.places: dict[Phrase, list[tuple[CodeLine, int]]] = defaultdict(list)
        self.pairs_in: Counter[CodeLine] = Counter()

    def add(self, hunk: int, own: list[tuple[Phrase, CodeLine]], other: Counter[Phrase]) -> None:
        counts = Counter(phrase for phrase, _ in own)
        self.counts.update(counts)
        for phrase, line in own:
            if counts[phrase] > other[phrase]:
                self.places[phrase].append((line, hunk))
                self.pairs_in[line] += len(phrase) == 2


class ChangedWords:
    def __init__(self, hunks: Iterable[ChangedLines]) -> None:
        self._removed, self._added = _Side(), _Side()
        # Every pair in the added lines, changed or not.
        self._around: dict[Phrase, list[CodeLine]] = defaultdict(list)
        self._has_undecoded = False
        for number, hunk in enumerate(hunks):
            self._has_undecoded |= any(UNDECODED in text for side in hunk for _, text in side)
            old, new = _phrases_in_code(hunk.removed), _phrases_in_code(hunk.added)
            self._removed.add(number, old, Counter(phrase for phrase, _ in new))
            self._added.add(number, new, Counter(phrase for phrase, _ in old))
            for phrase, line in new:
                if len(phrase) == 2:
                    self._around[phrase].append(line)

    def source_of(self, edit: Question) -> Source | None:
        old, new = (_words(edit.before + text + edit.after) for text in (edit.removed, edit.added))
        old_phrases, new_phrases = Counter(_phrases(old)), Counter(_phrases(new))
        change = _Change(set(old_phrases - new_phrases), set(new_phrases - old_phrases))
        if old == new:
            # Only spaces or punctuation changed. That can come from a line with no words, such as
            # "\n".join(parts), so the edit is never called unexplained.
            return _best(self._holding_sentence(_telling(set(pairwise(new)))))
        lines = (
            self._holding(change.gained, new, self._added, self._removed)
            or self._swapping(change)
            or self._holding(change.lost, old, self._removed, self._added)
        )
        if lines:
            return _best(lines)
        if self._has_undecoded and not "".join(old + new).isascii():
            return None  # The words may be there, in a legacy encoding.
        sides = (
            (change.lost, self._removed, self._added),
            (change.gained, self._added, self._removed),
        )
        return None if any(_has_trace(*each) for each in sides) else Source()

    def _holding(
        self, phrases: set[Phrase], words: list[str], side: _Side, other: _Side
    ) -> list[CodeLine]:
        pairs = _telling(_of_length(2, phrases))
        held = _held(pairs, side, other)
        in_order = [pair for pair in pairwise(words) if pair in pairs]
        at_ends = {
            line: held[line] & {*in_order[:reach], *in_order[-reach:]}
            for line in _mostly_held(held, side)
            for reach in [side.pairs_in[line] + _PAIRS_BESIDE_A_TEMPLATE]
        }
        templates = _mostly_held(at_ends, side)
        if len(pairs) == 1:
            # One pair can occur anywhere by chance, so its line must have little else that changed.
            return [line for line in held if side.pairs_in[line] <= 2]
        return _best_of_each_file(held, max(len(pairs) * _ENOUGH, 2)) or sorted(templates)[:1]

    def _swapping(self, change: _Change) -> list[CodeLine]:
        """The line where a few words replaced others, as `DAYS = 90` replaced `DAYS = 30`."""
        lost, gained = (_of_length(1, each) for each in change)
        if not lost or not gained or max(len(lost), len(gained)) > _FEW_WORDS:
            return []
        wanted = [(word, self._removed) for word in lost] + [(word, self._added) for word in gained]
        hunks = set.intersection(
            *({hunk for _, hunk in side.places.get(word, ())} for word, side in wanted)
        )
        places = self._added.places.get(min(gained), ())
        lines = list(dict.fromkeys(line for line, hunk in places if hunk in hunks))
        return lines if len(lines) <= _MOST_FILES else []

    def _holding_sentence(self, pairs: set[Phrase]) -> list[CodeLine]:
        held: dict[CodeLine, set[Phrase]] = defaultdict(set)
        for pair in pairs:
            for line in self._around.get(pair, ()):
                held[line].add(pair)
        return _best_of_each_file(held, max(len(pairs) * _ENOUGH, 2))


def _held(pairs: set[Phrase], side: _Side, other: _Side) -> dict[CodeLine, set[Phrase]]:
    """Which of `pairs` each line has. Pairs that only moved within the code are left out."""
    held: dict[CodeLine, set[Phrase]] = defaultdict(set)
    for pair in pairs:
        if side.counts[pair] > other.counts[pair]:
            for line, _ in side.places.get(pair, ()):
                held[line].add(pair)
    return held


def _mostly_held(held: dict[CodeLine, set[Phrase]], side: _Side) -> list[CodeLine]:
    return [
        line
        for line, own in held.items()
        if len(own) >= max(_PAIRS_OF_A_TEMPLATE, _ENOUGH * side.pairs_in[line])
    ]


def _has_trace(phrases: set[Phrase], side: _Side, other: _Side) -> bool:
    """Do the changed lines have enough of these words that "unexplained" might be wrong?"""
    words, pairs, triples = (_of_length(length, phrases) for length in (1, 2, 3))
    if len(words) <= _FEW_WORDS and any(word in side.places for word in words):
        return True
    if _mostly_held(_held(_telling(pairs), side, other), side):
        return True
    return any(
        sum(phrase in side.places for phrase in some) > len(some) * share
        for some, share in ((pairs, _SOME), (triples, _BY_CHANCE))
    )


def _telling(pairs: set[Phrase]) -> set[Phrase]:
    """Without very short pairs such as (a, 2), which occur in any code."""
    return {pair for pair in pairs if len("".join(pair).encode()) > 3}


def _best_of_each_file(held: dict[CodeLine, set[Phrase]], needed: float) -> list[CodeLine]:
    """The best line of each file that has `needed` pairs, the file with most pairs first."""
    by_file: dict[str, list[CodeLine]] = defaultdict(list)
    for line in sorted(held):
        by_file[line.path].append(line)
    shares = {
        max(lines, key=lambda line: len(held[line])): len(
            {pair for line in lines for pair in held[line]}
        )
        for lines in by_file.values()
    }
    return sorted((line for line in shares if shares[line] >= needed), key=lambda x: -shares[x])


def _best(lines: list[CodeLine]) -> Source | None:
    """A test or a changelog that repeats the words is named only if nothing else holds them."""
    lines = [line for line in lines if not is_aside(line.path)] or lines
    return Source(lines[:_MOST_FILES], max(len(lines) - _MOST_FILES, 0)) if lines else None


def _of_length(length: int, phrases: set[Phrase]) -> set[Phrase]:
    return {phrase for phrase in phrases if len(phrase) == length}


def _words(text: str) -> list[str]:
    """Used for source lines and for fixtures' texts, since both may hold escapes."""
    plain = _CODE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)
    return words_in(plain.casefold())


def _phrases(words: list[str]) -> list[Phrase]:
    return [phrase for phrase, _ in _phrases_at(words)]


def _phrases_at(words: list[str]) -> list[tuple[Phrase, int]]:
    """Each run of one, two or three words, with the position of its last word."""
    return [
        (phrase, end)
        for length in (1, 2, 3)
        for end, phrase in enumerate(
            zip(*(words[skip:] for skip in range(length)), strict=False), length - 1
        )
    ]


def _phrases_in_code(lines: list[tuple[CodeLine, str]]) -> list[tuple[Phrase, CodeLine]]:
    found = [(word, line) for line, text in lines for word in _words(text)]
    return [(phrase, found[end][1]) for phrase, end in _phrases_at([word for word, _ in found])]
