"""All blocks of a comparison as one page of rows, with the lane table beside it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from django.utils.safestring import SafeString

from fixtures_app.panes import unfolding
from fixtures_app.panes.markup import draw_pieces
from fixtures_app.panes.options import Options
from fixtures_app.panes.picture import Picture, picture_of
from fixtures_app.panes.rows import Row, mark_target, plain_rows, rows_of
from promptreview.compare.result import Block, Section

_PAGE_WEIGHT = 55_000
_MOST_PICTURES = 3
_MOST_LANE_ROWS = 80
# A run of unchanged lanes folds as a whole beside an edit, or if there are more than this.
_FEW_LANES = 12
_QUIET = ("same", "hidden")


class Placed(NamedTuple):
    number: int
    section: int
    # Which of the fixture's texts its offsets count in.
    text: int
    block: Block
    # An outline of paths and types is not: its offsets would point at nothing.
    is_text: bool


@dataclass
class Line:
    """What the template draws: a heading, a row, or a fold of whole blocks up to `last`."""

    kind: Literal["section", "lane", "row", "blocks"]
    placed: Placed
    title: str = ""
    row: Row | None = None
    last: int = 0
    whitespace: bool = False
    is_target: bool = False

    @property
    def has_offsets(self) -> bool:
        block = self.placed.block
        return self.placed.is_text and block.recorded is not None and block.now is not None

    @property
    def old_html(self) -> SafeString:
        return draw_pieces(self.row.old if self.row else [], "del", whitespace=self.whitespace)

    @property
    def new_html(self) -> SafeString:
        return draw_pieces(self.row.new if self.row else [], "ins", whitespace=self.whitespace)

    @property
    def old_offset(self) -> int:
        return self.placed.block.recorded_start + (self.row.old_at if self.row else 0)

    @property
    def new_offset(self) -> int:
        return self.placed.block.now_start + (self.row.new_at if self.row else 0)

    @property
    def edit_offsets(self) -> list[int]:
        return [
            self.placed.block.now_start + start for start in (self.row.starts if self.row else [])
        ]


@dataclass
class Page:
    lines: list[Line] = field(default_factory=list)
    start: int = 0
    next_start: int | None = None


class LaneRow(NamedTuple):
    placed: Placed
    recorded: int | None
    now: int | None
    growth: int
    on_page: bool


class Panes:
    def __init__(
        self, sections: list[Section], options: Options, *, unfolded: bool = False
    ) -> None:
        self.sections, self.options, self._unfolded = sections, options, unfolded
        self.texts: list[str] = []
        self.blocks: list[Placed] = []
        for number, section in enumerate(sections):
            for part, blocks in groupby(section.blocks, key=lambda block: block.part):
                self.texts.append(
                    f"{section.title.partition(': ')[0]}, {part}" if part else section.title
                )
                for block in blocks:
                    shown = unfolding.unfolded(block) if options.unfold_json else block
                    self.blocks.append(
                        Placed(
                            len(self.blocks),
                            number,
                            len(self.texts) - 1,
                            shown,
                            section.kind != "shape",
                        )
                    )

    @cached_property
    def has_edits(self) -> bool:
        return any(placed.block.status not in _QUIET for placed in self.blocks)

    @cached_property
    def holds_json(self) -> bool:
        return self.options.unfold_json or any(
            unfolding.holds_json(each.block) for each in self.blocks
        )

    @cached_property
    def coarse(self) -> bool:
        return any(placed.block.coarse for placed in self.blocks)

    @cached_property
    def target(self) -> Placed | None:
        """The block that holds the offset which the URL points at."""
        at = self.options.at
        within = [
            each
            for each in self.blocks
            if each.text == self.options.text and each.block.now is not None
        ]
        if at is None:
            return None
        return next((each for each in reversed(within) if each.block.now_start <= at), None)

    @cached_property
    def page(self) -> Page:
        return self._paged(self._lines(self.blocks), seek=not self.options.start)

    @cached_property
    def pictures(self) -> list[Picture]:
        pictures = []
        for number, placed in groupby(self.blocks, key=lambda each: each.section):
            blocks = {each.number: each.block for each in placed}
            prompt = [block for block in blocks.values() if block.lane != "parameters"]
            if self.sections[number].kind == "prompt" and any(
                b.status not in _QUIET for b in prompt
            ):
                pictures.append(picture_of(self.sections[number].title, blocks))
            if len(pictures) == _MOST_PICTURES:
                break
        return pictures

    @cached_property
    def lanes(self) -> list[tuple[str, list[LaneRow]]]:
        on_page = {line.placed.number for line in self.page.lines if line.kind == "lane"}
        named = (each for each in self.blocks if each.block.lane or self._is_whole_text(each))
        shown = [each for each in named if self.sections[each.section].kind != "shape"]
        if len(shown) > _MOST_LANE_ROWS:
            shown = sorted(
                sorted(shown, key=lambda each: each.block.status in _QUIET)[:_MOST_LANE_ROWS]
            )
        return [
            (
                self.sections[number].title,
                [_lane_row(each, each.number in on_page) for each in placed],
            )
            for number, placed in groupby(shown, key=lambda each: each.section)
        ]

    def stretch(self, index: int, old_at: int, new_at: int, size: int) -> Page:
        """The rows behind one fold."""
        placed = self.blocks[index]
        rows = plain_rows((placed.block.now or "")[new_at : new_at + size], old_at, new_at)
        page = self._paged(self._line(placed, row) for row in rows)
        if page.next_start and (last := page.lines[-1].row):
            done = last.new_end - new_at
            rest = Row("fold", old_at + done, new_at + done, size=size - done)
            return Page([*page.lines, self._line(placed, rest)])
        return page

    def opened(self) -> Page:
        """The rows behind a fold of whole blocks."""
        opened = self.options.opened
        lines = self._lines(self.blocks[opened.start : opened.stop])
        return self._paged(line for line in lines if line.kind != "section")

    def _is_whole_text(self, placed: Placed) -> bool:
        return len(self.sections[placed.section].blocks) == 1

    def _is_open(self, placed: Placed) -> bool:
        return placed.number in self.options.opened or placed == self.target

    def _lines(self, blocks: list[Placed]) -> Iterator[Line]:
        many = sum(bool(each.block.lane) for each in self.blocks) > _FEW_LANES
        crowded = not self._unfolded and (many or self.has_edits)

        def folds(each: Placed) -> bool:
            quiet = each.block.status == "hidden" or (crowded and each.block.status == "same")
            return quiet and not self._is_open(each)

        for number, in_section in groupby(blocks, key=lambda each: each.section):
            members = list(in_section)
            yield Line("section", members[0], self.sections[number].title)
            for folded, run in groupby(members, key=folds):
                placed = list(run)
                if not folded:
                    for each in placed:
                        yield from self._block_lines(each)
                elif named := [
                    each.block
                    for each in placed
                    if each.block.lane or each.block.excuse or (each.block.now or "").strip()
                ]:
                    yield Line("blocks", placed[0], _fold_title(named), last=placed[-1].number)

    def _block_lines(self, placed: Placed) -> Iterator[Line]:
        block = placed.block
        is_blank = not block.lane and block.status == "same" and not (block.now or "").strip()
        is_separator = is_blank or block.separator
        if is_separator and not self._is_open(placed) and not self.options.whitespace:
            return
        yield Line(
            "lane", placed, block.lane or ("" if self._is_whole_text(placed) else "unmarked text")
        )
        wanted = (self.options.at or 0) - block.now_start if placed == self.target else None
        for row in rows_of(block, unfolded=self._is_open(placed) or self._unfolded):
            line = self._line(placed, row)
            if wanted is not None and (wanted < row.new_end or row.new_end == len(block.now or "")):
                mark_target(row, wanted)
                line.is_target, wanted = True, None
            yield line

    def _line(self, placed: Placed, row: Row) -> Line:
        return Line("row", placed, row=row, whitespace=self.options.whitespace)

    def _paged(self, lines: Iterable[Line], *, seek: bool = False) -> Page:
        """With `seek`, the page is the one that has what the URL points at."""
        page, weight = Page(start=self.options.start), 0
        found = not seek or (self.target is None and self.options.block is None)
        for number, line in enumerate(lines):
            if number < page.start:
                continue
            if weight > _PAGE_WEIGHT:
                if found:
                    page.next_start = number
                    break
                page, weight = Page(start=number), 0
            page.lines.append(line)
            weight += line.row.weight if line.row else 300
            found = (
                found
                or line.is_target
                or (self.target is None and line.placed.number == self.options.block)
            )
        return page


def _lane_row(placed: Placed, on_page: bool) -> LaneRow:
    old, new = (
        None if side is None else len(side) for side in (placed.block.recorded, placed.block.now)
    )
    return LaneRow(placed, old, new, (new or 0) - (old or 0), on_page)


def _fold_title(blocks: list[Block]) -> str:
    names = [block.lane for block in blocks if block.lane] or ["text"]
    listed = ", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}"
    reasons = dict.fromkeys(block.excuse or "unchanged" for block in blocks)
    return f"{listed} ({'; '.join(reasons)})"
