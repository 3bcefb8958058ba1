"""The edits between two texts: found word by word, refined to characters.

Long texts are first cut at stretches that occur exactly once on each side, which costs a few
substring searches. Only the small pieces in between get a longest common subsequence.
"""

import re
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

# Scripts without spaces count one character as a word; combining marks stay with their letter.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD_CHARACTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0dff])"
_TOKEN = re.compile(rf"{_WORD_CHARACTER}++|\r\n|.", re.DOTALL)
_INSIDE_WORD = re.compile(rf"{_WORD_CHARACTER}{{2}}|\r\n")

_SMALL = 600  # Characters, both sides together, below which cutting saves nothing.
_ANCHOR = 32
_PROBES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9)
_LONGEST_WORD = 40
_SLIDE = 200
# The budget is counted in work, not time, so that a diff is the same on every machine.
_SEARCH_BUDGET = 120_000_000  # Characters searched for anchors.
_TOKEN_BUDGET = 400_000  # Characters split into words, plus lines.
_MOST_AT_ONCE = 100_000  # Characters in one comparison of words; its table grows as the square.
_MOST_LINES_AT_ONCE = 30_000


class Edit(NamedTuple):
    """Whole words replaced. The first `head` and last `tail` characters are on both sides."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int
    head: int = 0
    tail: int = 0

    def refined(self) -> "Edit":
        head, tail = self.head, self.tail
        return Edit(
            self.old_start + head, self.old_end - tail, self.new_start + head, self.new_end - tail
        )

    @property
    def size(self) -> int:
        return max(self.old_end - self.old_start, self.new_end - self.new_start)


class TextDiff(NamedTuple):
    edits: list[Edit]
    coarse: bool = False


def diff_text(old: str, new: str) -> TextDiff:
    if old == new:
        return TextDiff([])
    differ = _Differ(old, new)
    edits = differ.run()
    return TextDiff([_refine(old, new, edit) for edit in _tidy(old, new, edits)], differ.coarse)


def diff_lines(old: str, new: str) -> TextDiff:
    """For laid-out JSON, where words match across lines by chance."""
    edits = _Differ(old, new).by_lines(Edit(0, len(old), 0, len(new)))
    return TextDiff([_refine(old, new, edit) for edit in edits]) if edits else diff_text(old, new)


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

    def run(self) -> list[Edit]:
        edits = []
        regions = [(Edit(0, len(self.old), 0, len(self.new)), True)]
        while regions:
            region, may_cut = regions.pop()
            region = self._trim(region)
            old_size, new_size = (
                region.old_end - region.old_start,
                region.new_end - region.new_start,
            )
            size = old_size + new_size
            if not old_size or not new_size:
                edits += [region] if size else []
            elif may_cut and size > _SMALL and (halves := self._cut(region)):
                regions += [(half, True) for half in reversed(halves)]
            elif size <= min(_MOST_AT_ONCE, self._tokens):
                self._tokens -= size
                edits += self._by_tokens(region, *map(_TOKEN.findall, self._texts(region)))
            elif may_cut and (pieces := self.by_lines(region)):
                regions += [(piece, False) for piece in reversed(pieces)]
            else:
                self.coarse = True
                edits.append(region)
        return edits

    def _texts(self, region: Edit) -> tuple[str, str]:
        return self.old[region.old_start : region.old_end], self.new[
            region.new_start : region.new_end
        ]

    def _trim(self, region: Edit) -> Edit:
        old, new = self.old, self.new
        old_start, old_end, new_start, new_end = region[:4]
        most = min(old_end - old_start, new_end - new_start)
        head = _shared_after(old, new, old_start, new_start, most)
        head = self._whole_words(head, old_start, new_start, 1)
        tail = _shared_before(old, new, old_end, new_end, most - head)
        tail = self._whole_words(tail, old_end, new_end, -1)
        return Edit(old_start + head, old_end - tail, new_start + head, new_end - tail)

    def _whole_words(self, shared: int, old_at: int, new_at: int, direction: int) -> int:
        """Give back shared characters until neither side is cut inside a word."""
        for length in range(shared, max(shared - _LONGEST_WORD, -1), -1):
            distance = direction * length
            if not (
                _splits_word(self.old, old_at + distance)
                or _splits_word(self.new, new_at + distance)
            ):
                return length
        return shared

    def _cut(self, region: Edit) -> tuple[Edit, Edit] | None:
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
        # The middle displacement: cutting inside a moved paragraph would tear up all the rest.
        shift, at = sorted(anchors)[len(anchors) // 2]
        at += next((n for n in range(1, _ANCHOR) if not _splits_word(self.old, at + n)), 1)
        return Edit(old_start, at, new_start, at + shift), Edit(at, old_end, at + shift, new_end)

    def by_lines(self, region: Edit) -> list[Edit]:
        old, new = self._texts(region)
        lines = old.count("\n") + new.count("\n")
        if lines > min(_MOST_LINES_AT_ONCE, self._tokens):
            return []
        self._tokens -= lines
        return self._by_tokens(region, old.splitlines(True), new.splitlines(True))

    @staticmethod
    def _by_tokens(region: Edit, old: list[str], new: list[str]) -> list[Edit]:
        # Numbered, because rapidfuzz would compare longer strings by their hashes.
        numbers = {token: number for number, token in enumerate(dict.fromkeys(old + new))}
        old_at = list(accumulate(map(len, old), initial=region.old_start))
        new_at = list(accumulate(map(len, new), initial=region.new_start))
        operations = Indel.opcodes(
            [numbers[token] for token in old], [numbers[token] for token in new]
        )
        edits: list[Edit] = []
        for tag, old_from, old_to, new_from, new_to in operations.as_list():
            if tag == "equal":
                continue
            edit = Edit(old_at[old_from], old_at[old_to], new_at[new_from], new_at[new_to])
            if edits and edits[-1].old_end == edit.old_start:
                edit = _join(edits.pop(), edit)
            edits.append(edit)
        return edits


def _join(first: Edit, second: Edit) -> Edit:
    return Edit(first.old_start, second.old_end, first.new_start, second.new_end)


def _tidy(old: str, new: str, edits: list[Edit]) -> list[Edit]:
    """Join edits that only a space or a chance word keeps apart, then settle the rest."""
    joined: list[Edit] = []
    for edit in edits:
        while joined and _is_chance(old[joined[-1].old_end : edit.old_start], joined[-1], edit):
            edit = _join(joined.pop(), edit)
        joined.append(edit)
    for index, edit in enumerate(joined):
        first = joined[index - 1].old_end + 1 if index else 0
        last = joined[index + 1].old_start - 1 if index + 1 < len(joined) else len(old)
        joined[index] = _slide(old, new, edit, edit.old_start - first, last - edit.old_end)
    return joined


def _is_chance(shared: str, before: Edit, after: Edit) -> bool:
    if len(shared) > 12 or "\n" in shared:
        return False
    return len(shared) <= 1 or 2 * len(shared) < min(before.size, after.size)


def _slide(old: str, new: str, edit: Edit, room_before: int, room_after: int) -> Edit:
    """An insertion often fits several places. Take the one that reads as lines or sentences.

    That also makes one inserted line the same edit in every fixture, whatever follows it.
    """
    if edit.old_start == edit.old_end:
        text, start, end = new, edit.new_start, edit.new_end
    elif edit.new_start == edit.new_end:
        text, start, end = old, edit.old_start, edit.old_end
    else:
        return edit
    back = _shared_before(text, text, start, end, min(room_before, _SLIDE))
    forth = _shared_after(text, text, start, end, min(room_after, _SLIDE))
    shift = max(
        range(forth, -back - 1, -1),
        key=lambda by: _cleanness(text, start + by) + _cleanness(text, end + by),
    )
    return Edit(*(position + shift for position in edit[:4]))


def _cleanness(text: str, at: int) -> int:
    if at in (0, len(text)) or text[at - 1] == "\n":
        return 4
    if _splits_word(text, at):
        return -4
    if text[at - 1] == " ":
        return 3 if text[at - 2 : at - 1] in (".", "!", "?") else 1
    return 3 if text[at] == "\n" else 0


def _refine(old: str, new: str, edit: Edit) -> Edit:
    most = min(edit.old_end - edit.old_start, edit.new_end - edit.new_start)
    head = _shared_after(old, new, edit.old_start, edit.new_start, most)
    tail = _shared_before(old, new, edit.old_end, edit.new_end, most - head)
    return Edit(*edit[:4], head, tail)
