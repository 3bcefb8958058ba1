"""The hunks in which two texts differ: found word by word, refined to characters.

Long texts are first cut at stretches that occur exactly once on each side, which costs a few
substring searches. Only the small pieces in between get a longest common subsequence.
"""

import re
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from promptreview.wording import UNSPACED

# Scripts without spaces count one character as a word; combining marks stay with their letter.
_WORD_CHARACTER = rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])"
_TOKEN = re.compile(rf"{_WORD_CHARACTER}++|\r\n|.", re.DOTALL)
_INSIDE_WORD = re.compile(rf"{_WORD_CHARACTER}{{2}}|\r\n")

_SMALL = 600  # Characters, both sides together, below which cutting saves nothing.
_ANCHOR = 32
_PROBES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)
_LONGEST_WORD = 40
_SLIDE = 200
# These limits count work, not time, so that a diff is the same on every machine.
_SEARCH_BUDGET = 120_000_000  # Characters searched for anchors.
_TOKEN_BUDGET = 400_000  # Characters split into words, plus lines.
_MOST_AT_ONCE = 100_000  # Characters in one comparison of words; its table grows as the square.
_MOST_LINES_AT_ONCE = 30_000


class Hunk(NamedTuple):
    """Whole words replaced. The first `head` and last `tail` characters are on both sides."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int
    head: int = 0
    tail: int = 0

    def refined(self) -> "Hunk":
        head, tail = self.head, self.tail
        return Hunk(
            self.old_start + head, self.old_end - tail, self.new_start + head, self.new_end - tail
        )

    @property
    def size(self) -> int:
        return max(self.old_end - self.old_start, self.new_end - self.new_start)


class TextDiff(NamedTuple):
    hunks: list[Hunk]
    coarse: bool = False


def diff_text(old: str, new: str) -> TextDiff:
    if old == new:
        return TextDiff([])
    differ = _Differ(old, new)
    hunks = differ.run()
    return TextDiff([_refine(old, new, hunk) for hunk in _tidy(old, new, hunks)], differ.coarse)


def diff_lines(old: str, new: str) -> TextDiff:
    """For laid-out JSON, where words match across lines by chance."""
    hunks = _Differ(old, new).by_lines(Hunk(0, len(old), 0, len(new)))
    return TextDiff([_refine(old, new, hunk) for hunk in hunks]) if hunks else diff_text(old, new)


def common_prefix(old: str, new: str) -> int:
    return Prefix.similarity(old, new)


def _shared_after(old: str, new: str, old_at: int, new_at: int, most: int) -> int:
    return Prefix.similarity(old[old_at : old_at + most], new[new_at : new_at + most])


def _shared_before(old: str, new: str, old_at: int, new_at: int, most: int) -> int:
    return Postfix.similarity(old[old_at - most : old_at], new[new_at - most : new_at])


def _splits_word(text: str, at: int) -> bool:
    return at > 0 and _INSIDE_WORD.match(text, at - 1) is not None


class _Differ:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        self.coarse = False
        self._searches = _SEARCH_BUDGET
        self._tokens = _TOKEN_BUDGET

    def run(self) -> list[Hunk]:
        hunks = []
        regions = [(Hunk(0, len(self.old), 0, len(self.new)), True)]
        while regions:
            region, may_cut = regions.pop()
            region = self._trim(region)
            old_size, new_size = (
                region.old_end - region.old_start,
                region.new_end - region.new_start,
            )
            size = old_size + new_size
            if not old_size or not new_size:
                hunks += [region] if size else []
            elif may_cut and size > _SMALL and (halves := self._cut(region)):
                regions += [(half, True) for half in reversed(halves)]
            elif size <= min(_MOST_AT_ONCE, self._tokens):
                self._tokens -= size
                hunks += self._by_tokens(region, *map(_TOKEN.findall, self._texts(region)))
            elif may_cut and (pieces := self.by_lines(region)):
                regions += [(piece, False) for piece in reversed(pieces)]
            else:
                self.coarse = True
                hunks.append(region)
        return hunks

    def _texts(self, region: Hunk) -> tuple[str, str]:
        return self.old[region.old_start : region.old_end], self.new[
            region.new_start : region.new_end
        ]

    def _trim(self, region: Hunk) -> Hunk:
        old, new = self.old, self.new
        old_start, old_end, new_start, new_end = region[:4]
        most = min(old_end - old_start, new_end - new_start)
        head = _shared_after(old, new, old_start, new_start, most)
        head = self._whole_words(head, old_start, new_start, 1)
        tail = _shared_before(old, new, old_end, new_end, most - head)
        tail = self._whole_words(tail, old_end, new_end, -1)
        return Hunk(old_start + head, old_end - tail, new_start + head, new_end - tail)

    def _whole_words(self, shared: int, old_at: int, new_at: int, direction: int) -> int:
        """Shortens a shared prefix or suffix until it splits no word on either side."""
        for length in range(shared, max(shared - _LONGEST_WORD, -1), -1):
            distance = direction * length
            if not (
                _splits_word(self.old, old_at + distance)
                or _splits_word(self.new, new_at + distance)
            ):
                return length
        return shared

    def _cut(self, region: Hunk) -> tuple[Hunk, Hunk] | None:
        old_start, old_end, new_start, new_end = region[:4]
        anchors = []
        for fraction in _PROBES:
            at = old_start + int((old_end - old_start - _ANCHOR) * fraction)
            if at < old_start or self._searches <= 0:
                break
            self._searches -= new_end - new_start
            probe = self.old[at : at + _ANCHOR]
            found = self.new.find(probe, new_start, new_end)
            if found < 0 or self.new.find(probe, found + 1, new_end) >= 0:
                continue
            self._searches -= old_end - old_start
            if self.old.count(probe, old_start, old_end) == 1:
                anchors.append((found - at, at))
                if len(anchors) == 3:
                    break
        if not anchors:
            return None
        # Take the anchor with the median shift. One inside a moved paragraph would misalign the
        # rest.
        shift, at = sorted(anchors)[len(anchors) // 2]
        at += next((n for n in range(1, _ANCHOR) if not _splits_word(self.old, at + n)), 1)
        return Hunk(old_start, at, new_start, at + shift), Hunk(at, old_end, at + shift, new_end)

    def by_lines(self, region: Hunk) -> list[Hunk]:
        old, new = self._texts(region)
        lines = old.count("\n") + new.count("\n")
        if lines > min(_MOST_LINES_AT_ONCE, self._tokens):
            return []
        self._tokens -= lines
        return self._by_tokens(region, old.splitlines(True), new.splitlines(True))

    @staticmethod
    def _by_tokens(region: Hunk, old: list[str], new: list[str]) -> list[Hunk]:
        # Numbered, because rapidfuzz would compare longer strings by their hashes.
        numbers = {token: number for number, token in enumerate(dict.fromkeys(old + new))}
        old_at = list(accumulate(map(len, old), initial=region.old_start))
        new_at = list(accumulate(map(len, new), initial=region.new_start))
        operations = Indel.opcodes(
            [numbers[token] for token in old], [numbers[token] for token in new]
        )
        hunks: list[Hunk] = []
        for tag, old_from, old_to, new_from, new_to in operations.as_list():
            if tag == "equal":
                continue
            hunk = Hunk(old_at[old_from], old_at[old_to], new_at[new_from], new_at[new_to])
            if hunks and hunks[-1].old_end == hunk.old_start:
                hunk = _join(hunks.pop(), hunk)
            hunks.append(hunk)
        return hunks


def _join(first: Hunk, second: Hunk) -> Hunk:
    return Hunk(first.old_start, second.old_end, first.new_start, second.new_end)


def _tidy(old: str, new: str, hunks: list[Hunk]) -> list[Hunk]:
    """Join hunks that only a space or a chance word keeps apart, then slide each into place."""
    joined: list[Hunk] = []
    for hunk in hunks:
        if joined and (together := _slid_together(old, new, joined[-1], hunk)):
            joined[-1] = together
            continue
        while joined and _matches_by_chance(
            old[joined[-1].old_end : hunk.old_start], joined[-1], hunk
        ):
            hunk = _join(joined.pop(), hunk)
        joined.append(hunk)
    for index, hunk in enumerate(joined):
        first = joined[index - 1].old_end + 1 if index else 0
        last = joined[index + 1].old_start - 1 if index + 1 < len(joined) else len(old)
        joined[index] = _slide(old, new, hunk, hunk.old_start - first, last - hunk.old_end)
    return joined


def _slid_together(old: str, new: str, first: Hunk, second: Hunk) -> Hunk | None:
    """A new line before a blank one may come as two hunks: its words, and a later line break."""
    gap = old[first.old_end : second.old_start]
    removed, added = old[second.old_start : second.old_end], new[second.new_start : second.new_end]
    text = removed or added
    if (removed and added) or not gap.isspace() or not (gap + text).endswith(gap):
        return None
    return first._replace(old_end=second.old_end - len(gap), new_end=second.new_end - len(gap))


def _matches_by_chance(shared: str, before: Hunk, after: Hunk) -> bool:
    if len(shared) > 12 or "\n" in shared:
        return False
    return len(shared) <= 1 or 2 * len(shared) < min(before.size, after.size)


def _slide(old: str, new: str, hunk: Hunk, room_before: int, room_after: int) -> Hunk:
    """An insertion often fits several places. Take the one that reads as lines or sentences.

    That also makes one inserted line the same edit in every fixture, whatever follows it.
    """
    if hunk.old_start == hunk.old_end:
        text, start, end = new, hunk.new_start, hunk.new_end
    elif hunk.new_start == hunk.new_end:
        text, start, end = old, hunk.old_start, hunk.old_end
    else:
        return hunk
    back = _shared_before(text, text, start, end, min(room_before, _SLIDE))
    forth = _shared_after(text, text, start, end, min(room_after, _SLIDE))
    shift = max(
        range(forth, -back - 1, -1),
        key=lambda by: _boundary_score(text, start + by) + _boundary_score(text, end + by),
    )
    return Hunk(*(position + shift for position in hunk[:4]))


def _boundary_score(text: str, at: int) -> int:
    if at in (0, len(text)) or text[at - 1] == "\n":
        return 4
    if _splits_word(text, at):
        return -4
    if text[at - 1] == " ":
        return 3 if text[at - 2 : at - 1] in (".", "!", "?") else 1
    return 3 if text[at] == "\n" else 0


def _refine(old: str, new: str, hunk: Hunk) -> Hunk:
    most = min(hunk.old_end - hunk.old_start, hunk.new_end - hunk.new_start)
    head = _shared_after(old, new, hunk.old_start, hunk.new_start, most)
    tail = _shared_before(old, new, hunk.old_end, hunk.new_end, most - head)
    return Hunk(*hunk[:4], head, tail)
