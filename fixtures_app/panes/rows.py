"""One block as rows that line up across the two panes, with unchanged stretches folded."""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Literal

from fixtures_app.panes.markup import Piece
from promptreview.compare.result import Block
from promptreview.compare.text.comparing import invisible_in
from promptreview.compare.text.diff import Hunk, diff_text

_CONTEXT = 160
_FEW_LINES = 5
_AROUND = 400
_WORTH_FOLDING = 240
_LONGEST_ROW = 1500
# One row of text: a line, or a piece of a long line that ends after a space if it can.
_LINE = re.compile(r"[^\n]{0,600}\n|[^\n]{1,600}\Z|[^\n]{300,599} |[^\n]{1,600}")


@dataclass
class Row:
    """Offsets count from the block's start. A fold stands for `size` characters."""

    kind: Literal["same", "change", "fold"]
    old_at: int
    new_at: int
    old: list[Piece] = field(default_factory=list)
    new: list[Piece] = field(default_factory=list)
    size: int = 0
    # Where each edit starts in the new text, and the names of its invisible characters.
    starts: list[int] = field(default_factory=list)
    invisible: list[str] = field(default_factory=list)

    @property
    def weight(self) -> int:
        """Roughly its bytes of HTML."""
        return 250 + sum(len(piece.text) + 25 for piece in (*self.old, *self.new))

    @property
    def new_end(self) -> int:
        return self.new_at + (self.size or sum(len(piece.text) for piece in self.new))


def plain_rows(text: str, old_at: int, new_at: int) -> Iterator[Row]:
    for line in _LINE.finditer(text):
        pieces = [Piece(line[0])]
        yield Row("same", old_at + line.start(), new_at + line.start(), pieces, pieces)


def rows_of(block: Block, *, unfolded: bool) -> Iterator[Row]:
    if block.old is None or block.new is None:
        yield from _one_sided(block)
        return
    new = block.new
    hunks = sorted([*block.hunks, *block.masked_hunks]) or diff_text(block.old, new).hunks
    reported = set(block.hunks)
    row: Row | None = None
    old_at = new_at = 0
    for hunk in (*hunks, None):
        shared = new[new_at : hunk.new_start if hunk else None]
        ends_line = all(
            at == 0 or text[at - 1] == "\n" for text, at in ((block.old, old_at), (new, new_at))
        )
        start = _tail(shared) if row and not ends_line else 0
        end = _head(shared) if hunk else len(shared)
        if row and hunk and start > end and row.weight < 3 * _LONGEST_ROW:
            _share(row, shared)
        else:
            start = min(start, len(shared))
            if row:
                _share(row, shared[:start])
                yield row
            end = max(start, end)
            yield from _stretch(
                shared[start:end], old_at + start, new_at + start, unfolded, bool(row), bool(hunk)
            )
            row = Row("same", old_at + end, new_at + end)
            _share(row, shared[end:])
        if hunk is None:
            return
        row = yield from _add_edit(row, block, hunk, reported=hunk in reported)
        old_at, new_at = hunk.old_end, hunk.new_end


def _share(row: Row, text: str) -> None:
    row.old.append(Piece(text))
    row.new.append(Piece(text))


def _tail(shared: str) -> int:
    """How much of the shared text finishes the edit's line. Past the end if the line goes on."""
    newline = shared.find("\n", 0, 2 * _CONTEXT)
    if newline >= 0:
        return newline + 1
    if len(shared) <= 2 * _CONTEXT:
        return len(shared) + 1
    return shared.rfind(" ", 0, _CONTEXT) + 1 or _CONTEXT


def _head(shared: str) -> int:
    """Where the line of the next edit begins."""
    newline = shared.rfind("\n", max(len(shared) - 2 * _CONTEXT, 0))
    if newline >= 0 or len(shared) <= 2 * _CONTEXT:
        return newline + 1
    return shared.find(" ", len(shared) - _CONTEXT) + 1 or len(shared) - _CONTEXT


def _stretch(
    text: str, old_at: int, new_at: int, unfolded: bool, follows_edit: bool, precedes_edit: bool
) -> Iterator[Row]:
    first = _context(text[:_CONTEXT].splitlines(True)[:-1]) if follows_edit else 0
    last = _context(text[-_CONTEXT:].splitlines(True)[:0:-1]) if precedes_edit else 0
    size = len(text) - first - last
    if unfolded or (size < _WORTH_FOLDING and text.count("\n", first, first + size) < _FEW_LINES):
        yield from plain_rows(text, old_at, new_at)
        return
    yield from plain_rows(text[:first], old_at, new_at)
    yield Row("fold", old_at + first, new_at + first, size=size)
    yield from plain_rows(text[first + size :], old_at + first + size, new_at + first + size)


def _context(lines: list[str]) -> int:
    return sum(map(len, lines[:2]))


def _add_edit(row: Row, block: Block, hunk: Hunk, *, reported: bool) -> Generator[Row, None, Row]:
    """Yields the rows that a long edit fills, and returns the one that is still open."""
    old, new, exact = block.old or "", block.new or "", hunk.refined()
    style: Literal["edit", "masked"] = "edit" if reported else "masked"
    if reported:
        row.kind = "change"
        row.starts.append(exact.new_start)
        row.invisible += [name for name in invisible_in(block, hunk) if name not in row.invisible]
    head, tail = (
        Piece(new[hunk.new_start : exact.new_start], "word"),
        Piece(new[exact.new_end : hunk.new_end], "word"),
    )
    row.old.append(head)
    row.new.append(head)
    old_at, new_at = exact.old_start, exact.new_start
    chunks = zip_longest(
        _chunks(old, old_at, exact.old_end), _chunks(new, new_at, exact.new_end), fillvalue=""
    )
    for number, (removed, added) in enumerate(chunks):
        if number:
            yield row
            row = Row(row.kind, old_at, new_at)
        row.old.append(Piece(removed, style))
        row.new.append(Piece(added, style))
        old_at, new_at = old_at + len(removed), new_at + len(added)
    row.old.append(tail)
    row.new.append(tail)
    return row


def _chunks(text: str, start: int, end: int) -> Iterator[str]:
    while start < end:
        stop = min(start + _LONGEST_ROW, end)
        if stop < end:
            stop = text.rfind("\n", start, stop) + 1 or stop
        yield text[start:stop]
        start = stop


def _one_sided(block: Block) -> Iterator[Row]:
    added = block.old is None
    for number, line in enumerate(_LINE.finditer(block.new or block.old or "")):
        row = Row("change", 0 if added else line.start(), line.start() if added else 0)
        (row.new if added else row.old).append(Piece(line[0]))
        row.starts = [] if number or block.hidden_because else [0]
        yield row


def opened_at(rows: Iterable[Row], block: Block, offset: int) -> Iterator[Row]:
    """The same rows, with a few lines taken out of the fold that hides `offset`."""
    text = block.new or ""
    offset = min(offset, len(text) - 1)
    for row in rows:
        if row.kind != "fold" or not row.new_at <= offset < row.new_end:
            yield row
            continue
        earliest, latest = max(offset - _AROUND, row.new_at), min(offset + _AROUND, row.new_end)
        start = (
            earliest
            if earliest == row.new_at
            else text.find("\n", earliest, offset) + 1 or earliest
        )
        end = latest if latest == row.new_end else text.rfind("\n", offset, latest) + 1 or latest
        shift = row.old_at - row.new_at
        if start > row.new_at:
            yield replace(row, size=start - row.new_at)
        yield from plain_rows(text[start:end], start + shift, start)
        if end < row.new_end:
            yield Row("fold", end + shift, end, size=row.new_end - end)


def mark_target(row: Row, offset: int) -> None:
    """Split the new side so that the character at `offset` stands alone."""
    position, pieces = row.new_at, []
    for piece in row.new:
        index = offset - position
        position += len(piece.text)
        if 0 <= index < len(piece.text) and piece.style != "edit":
            before, after = piece.text[:index], piece.text[index + 1 :]
            pieces += [
                Piece(before, piece.style),
                Piece(piece.text[index], "target"),
                Piece(after, piece.style),
            ]
        else:
            pieces.append(piece)
    row.new = pieces
