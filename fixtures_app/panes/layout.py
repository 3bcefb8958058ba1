"""All blocks of a comparison as one page of rows, with each edit shown once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Literal, NamedTuple

from django.utils.safestring import SafeString

from fixtures_app.panes import unfolding
from fixtures_app.panes.answers import ShownAnswers, answers_of
from fixtures_app.panes.markup import draw_pieces
from fixtures_app.panes.options import Options
from fixtures_app.panes.picture import Picture, picture_of
from fixtures_app.panes.repeats import Repeats, is_quiet
from fixtures_app.panes.rows import Row, mark_target, opened_at, plain_rows, rows_of
from promptreview.compare.result import PARAMETERS, Block, Section

_PAGE_WEIGHT = 55_000
_LONGEST_REMOVED = 400
# Unchanged lanes in a row become one fold if there are more than this, or if an edit is near.
_FEW_LANES = 12


class Placed(NamedTuple):
    number: int
    section: int
    # Which of the fixture's texts its offsets count in.
    text: int
    block: Block
    # False for an outline of paths and types, whose offsets would point at nothing.
    is_text: bool

    @property
    def unnamed(self) -> str:
        """What to call it if it is no lane."""
        return "start of the text" if self.block.derived else "unmarked text"


@dataclass
class Line:
    """A heading, a row, or a fold. If a fold hides whole blocks, `last` is the last of them."""

    kind: Literal["section", "lane", "row", "blocks", "sections", "removed", "answers"]
    placed: Placed
    title: str = ""
    row: Row | None = None
    last: int = 0
    whitespace: bool = False
    is_target: bool = False
    # How many entries or requests have this edit.
    times: int = 0
    answers: ShownAnswers | None = None
    is_open: bool = False

    @property
    def weight(self) -> int:
        if self.answers:
            return 1000 + self.answers.length
        return self.row.weight if self.row else 300

    @property
    def has_offsets(self) -> bool:
        block = self.placed.block
        return self.placed.is_text and block.old is not None and block.new is not None

    @property
    def old_html(self) -> SafeString:
        return draw_pieces(self.row.old if self.row else [], "del", whitespace=self.whitespace)

    @property
    def new_html(self) -> SafeString:
        return draw_pieces(self.row.new if self.row else [], "ins", whitespace=self.whitespace)

    @property
    def old_offset(self) -> str:
        return self._offset(self.placed.block.old_start + (self.row.old_at if self.row else 0))

    @property
    def new_offset(self) -> str:
        return self._offset(self.placed.block.new_start + (self.row.new_at if self.row else 0))

    def _offset(self, offset: int) -> str:
        return str(offset) if self.placed.is_text else ""

    @property
    def stretch_query(self) -> str:
        """Names the text behind a fold."""
        row = self.row
        return f"old_at={row.old_at}&new_at={row.new_at}&size={row.size}" if row else ""

    @property
    def edit_offsets(self) -> list[int]:
        return [
            self.placed.block.new_start + start for start in (self.row.starts if self.row else [])
        ]


@dataclass
class Page:
    lines: list[Line] = field(default_factory=list)
    start: int = 0
    previous_start: int = 0
    next_start: int | None = None


class Panes:
    def __init__(
        self,
        sections: list[Section],
        options: Options,
        *,
        unfolded: bool = False,
        has_two_sides: bool = True,
    ) -> None:
        self.sections, self.options, self._unfolded = sections, options, unfolded
        self.has_two_sides = has_two_sides
        self.texts: list[str] = []
        self.blocks: list[Placed] = []
        for number, section in enumerate(sections):
            for part, blocks in groupby(section.blocks, key=lambda block: block.part):
                self.texts.append(f"{section.name}, {part}" if part else section.title)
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
    def visible(self) -> list[Placed]:
        return [each for each in self.blocks if self.options.only in (None, each.section)]

    @cached_property
    def repeats(self) -> Repeats:
        return Repeats(self.sections)

    @cached_property
    def answers(self) -> dict[int, ShownAnswers]:
        return answers_of(self.sections)

    @cached_property
    def has_edits(self) -> bool:
        return not all(is_quiet(placed.block) for placed in self.blocks)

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
            if each.text == self.options.text and each.block.new is not None
        ]
        if at is None:
            return None
        return next((each for each in reversed(within) if each.block.new_start <= at), None)

    @cached_property
    def page(self) -> Page:
        return self._paged(self._lines(self.visible), seek=not self.options.start)

    @cached_property
    def picture(self) -> Picture | None:
        """The bar of lanes for the first prompt that changed."""
        for number, placed in groupby(self.visible, key=lambda each: each.section):
            blocks = {each.number: each.block for each in placed if each.block.part != PARAMETERS}
            prompt = blocks.values()
            is_paired = any(block.old for block in prompt) and any(block.new for block in prompt)
            is_edited = any(block.hunks or block.moved for block in prompt)
            if self.sections[number].kind == "prompt" and is_paired and is_edited:
                return picture_of(self.sections[number].title, blocks)
        return None

    def stretch(self, index: int, old_at: int, new_at: int, size: int) -> Page:
        """The rows behind one fold."""
        placed = self.blocks[index]
        rows = plain_rows((placed.block.new or "")[new_at : new_at + size], old_at, new_at)
        page = self._paged(self._line(placed, row) for row in rows)
        if page.next_start and (last := page.lines[-1].row):
            done = last.new_end - new_at
            rest = Row("fold", old_at + done, new_at + done, size=size - done)
            return Page([*page.lines, self._line(placed, rest)])
        return page

    def opened(self, *, with_heading: bool) -> Page:
        """The rows behind a fold of whole blocks."""
        opened = self.options.opened
        blocks = self.blocks[opened.start : opened.stop]
        left_out = ("section", "answers") if with_heading else ("section", "answers", "lane")
        lines = self._lines(blocks)
        return self._paged(line for line in lines if line.kind not in left_out)

    def _is_whole_text(self, placed: Placed) -> bool:
        return len(self.sections[placed.section].blocks) == 1

    def _is_folded(self, placed: Placed) -> bool:
        if placed.number in self.options.opened or placed in (self.target, self._linked):
            return False
        if placed.number in self.repeats.repeated:
            return self.options.only is None and not self._unfolded
        is_hidden = placed.block.status == "hidden"
        return is_hidden or (self._folds_unchanged and is_quiet(placed.block))

    @cached_property
    def _folds_unchanged(self) -> bool:
        many = sum(bool(each.block.lane) for each in self.blocks) > _FEW_LANES
        return not self._unfolded and (many or self.has_edits)

    @cached_property
    def _linked(self) -> Placed | None:
        return next((each for each in self.blocks if each.number == self.options.block), None)

    def _lines(self, blocks: list[Placed]) -> Iterator[Line]:
        sections = (list(members) for _, members in groupby(blocks, key=lambda each: each.section))
        for folded, run in groupby(sections, key=self._is_section_folded):
            if folded and len(self.sections) > 1 and self.options.only is None:
                yield self._folded_sections(list(run))
            else:
                for members in run:
                    yield Line("section", members[0], self.sections[members[0].section].title)
                    yield from self._section_lines(members)
                    if answers := self.answers.get(members[0].section):
                        is_open = self._shows_answers(members[0].section)
                        yield Line("answers", members[-1], answers=answers, is_open=is_open)

    def _is_section_folded(self, members: list[Placed]) -> bool:
        return all(map(self._is_folded, members)) and not self._shows_answers(members[0].section)

    def _shows_answers(self, section: int) -> bool:
        """Beside an edit, a reworded answer to an unchanged request would only distract."""
        answers = self.answers.get(section)
        if answers is None:
            return False
        is_alone = self._unfolded or self.options.only is not None
        return is_alone or answers.needs_a_look or (answers.differ and not self.has_edits)

    def _folded_sections(self, sections: list[list[Placed]]) -> Line:
        first, last = (self.sections[each[0].section].name for each in (sections[0], sections[-1]))
        repeating = sum(
            any(each.number in self.repeats.repeated for each in members) for members in sections
        )
        state = {0: "unchanged", len(sections): "edits shown above"}.get(
            repeating, "unchanged, or edits shown above"
        )
        more = f", and {len(sections) - 1:,} more" if first != last else ""
        return Line("sections", sections[0][0], f"{first}{more} ({state})")

    def _section_lines(self, members: list[Placed]) -> Iterator[Line]:
        for folded, run in groupby(members, key=self._is_folded):
            placed = list(run)
            if not folded:
                for each in placed:
                    yield from self._block_lines(each)
            elif named := [each for each in placed if not _is_blank(each.block)]:
                yield Line("blocks", placed[0], self._fold_title(named), last=placed[-1].number)

    def _fold_title(self, folded: list[Placed]) -> str:
        names = list(dict.fromkeys(each.block.lane for each in folded if each.block.lane)) or [
            "text"
        ]
        listed = ", ".join(names) if len(names) <= 3 else f"{names[0]} to {names[-1]}"
        reasons = dict.fromkeys(
            "edits shown above"
            if each.number in self.repeats.repeated
            else each.block.hidden_because or "unchanged"
            for each in folded
        )
        return f"{listed} ({'; '.join(reasons)})"

    def _block_lines(self, placed: Placed) -> Iterator[Line]:
        block, is_open = placed.block, placed.number in self.options.opened
        is_separator = (_is_blank(block) and block.status == "same") or (
            block.separator and not block.derived
        )
        if is_separator and not (is_open or placed == self.target or self.options.whitespace):
            return
        title = block.lane or ("" if self._is_whole_text(placed) else placed.unnamed)
        yield Line("lane", placed, title, times=self.repeats.times.get(placed.number, 0))
        is_long_and_gone = block.new is None and len(block.old or "") > _LONGEST_REMOVED
        if is_long_and_gone and self.has_two_sides and not is_open:
            yield Line("removed", placed, last=placed.number)
            return
        wanted = (self.options.at or 0) - block.new_start if placed == self.target else None
        rows = rows_of(block, unfolded=is_open or self._unfolded)
        for row in rows if wanted is None else opened_at(rows, block, wanted):
            line = self._line(placed, row)
            if wanted is not None and (wanted < row.new_end or row.new_end == len(block.new or "")):
                mark_target(row, wanted)
                line.is_target, wanted = True, None
            yield line

    def _line(self, placed: Placed, row: Row) -> Line:
        return Line("row", placed, row=row, whitespace=self.options.whitespace)

    def _paged(self, lines: Iterable[Line], *, seek: bool = False) -> Page:
        """With `seek`, the page is the one that has what the URL points at."""
        page, weight = Page(), 0
        is_sought = seek and (self.target is not None or self.options.block is not None)
        found = not is_sought
        for number, line in enumerate(lines):
            if weight > _PAGE_WEIGHT:
                if found and number > self.options.start:
                    page.next_start = number
                    break
                page, weight = Page(start=number, previous_start=page.start), 0
            page.lines.append(line)
            weight += line.weight
            is_linked = self.target is None and line.placed.number == self.options.block
            found = found or line.is_target or is_linked
        return page


def _is_blank(block: Block) -> bool:
    return not (block.lane or block.hidden_because or (block.new or "").strip())
