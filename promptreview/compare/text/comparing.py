"""The findings about one text: where it first differs, each edit, and its lanes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Block, Comparison
from promptreview.compare.text.diff import Hunk, common_prefix
from promptreview.compare.text.edits import edit_of, join_rewrites, runs_of
from promptreview.compare.text.invisible import name_invisible
from promptreview.compare.text.lanes import block_of, blocks_of, lane_sizes, lane_texts, one_sided
from promptreview.compare.text.sections import section_blocks, sections_of_one_side
from promptreview.compare.text.sentences import Stretch
from promptreview.formats.documents import Span, spans_of
from promptreview.wording import count

SHARED_BEFORE = 40
WINDOW = 70


def compare_text(
    result: Comparison,
    where: str,
    old: str,
    new: str,
    *,
    scope: str,
    lane: str | None = None,
    kind: Kind = Kind.TEXT_CHANGED,
    name: str = "",
    sections: bool = False,
) -> list[Block]:
    """Reports how two texts differ, and returns the blocks that show it.

    `scope` names the text without its position, such as "user message". Equal changes in one scope
    are one edit, titled `name` if that is given. `lane` is set if the whole text is one lane. With
    `sections`, a text that declares no lanes gets them from its headings and tags.
    """
    old_spans, new_spans = spans_of(old), spans_of(new)
    new_lanes = lane_sizes(new_spans)
    derives = sections and not (new_lanes or lane_sizes(old_spans))
    blocks = (derives and section_blocks(old, new)) or blocks_of(old_spans, new_spans)
    for block in blocks:
        _prepare(result, where, block)
    is_edited = old != new and any(block.hunks or block.moved for block in blocks)
    if is_edited:
        _report_text(result, kind, where, old, new, blocks, lane)
    if blocks[0].derived:
        _report_sections(result, kind, where, blocks, scope, new)
    else:
        _report_lanes(result, where, old_spans, new_spans, blocks)
        for index, block in enumerate(blocks):
            # A lane that is gone is one edit, whatever text it carried.
            is_gone = block.new is None and block.lane not in new_lanes
            block.separator = _is_lanes_separator(block, blocks[max(index - 1, 0) : index + 2])
            if not is_gone and not block.separator:
                own_scope = f"lane {block.lane}" if block.lane else scope
                note_edits(result, kind, block, own_scope, where, "" if block.lane else name)
    if lane and (blocks[0].derived or (len(blocks) == 1 and blocks[0].lane is None)):
        blocks[0].lane = blocks[0].lane or lane
        if is_edited and len(old) != len(new):
            report_resized(result, where, lane, len(old), len(new))
    return blocks


def text_block(result: Comparison, where: str, old: str, new: str) -> Block:
    """For a caller that reports the edits itself."""
    return _prepare(result, where, block_of(None, old, new))


def report_edited(result: Comparison, where: str, block: Block) -> None:
    old, new, lane = block.old or "", block.new or "", block.lane or ""
    _report_text(result, Kind.TEXT_CHANGED, where, old, new, [block], lane)
    if len(old) != len(new):
        report_resized(result, where, lane, len(old), len(new))


def _prepare(result: Comparison, where: str, block: Block) -> Block:
    _hide_masked(result, where, block)
    if not block.masked_hunks:
        block.hunks = join_rewrites(block.old or "", block.hunks)
    return block


def text_alone(text: str, *, added: bool, sections: bool = True) -> list[Block]:
    spans = spans_of(text)
    if sections and not lane_sizes(spans):
        return sections_of_one_side(text, added=added)
    return one_sided(spans, added=added)


def _report_sections(
    result: Comparison, kind: Kind, where: str, blocks: list[Block], scope: str, new: str
) -> None:
    ahead = None
    for index, block in enumerate(blocks):
        lane, place = block.lane or "", f"{where}, lane {block.lane}"
        own = _without_separator(block, blocks[index + 1 : index + 2])
        block.separator = bool(block.hunks) and not own.hunks
        if block.new is None and (block.old or "").strip() in new:
            note_edits(result, kind, own, scope, where, title=f"{block.path}, a second copy")
        elif block.new is None:
            report_removed(result, place, lane, block.old or "", (lane,), f"section {block.path}")
        elif block.old is None:
            name, text = f"section {block.path}", block.new.strip()
            report_added(result, place, lane, len(block.new), (lane, text), name, text, block.path)
        else:
            note_edits(result, kind, own, scope, where)
        if block.moved and not block.moved_with_parent:
            _report_moved(result, place, lane, f"section {block.path}", ahead)
        ahead = ahead if block.new is None else block.lane


def _without_separator(block: Block, following: list[Block]) -> Block:
    """Blank lines at its end belong to the edit of the next section, if that came or went."""
    if block.status != "changed" or all(
        each.status not in ("added", "removed") for each in following
    ):
        return block
    old, new = block.old or "", block.new or ""
    old_end, new_end = len(old.rstrip()), len(new.rstrip())
    hunks = [each for each in block.hunks if each.old_start < old_end or each.new_start < new_end]
    if any(each.old_end > old_end or each.new_end > new_end for each in hunks):
        return replace(block, hunks=hunks)
    return replace(block, new=new[:new_end] + old[old_end:], hunks=hunks)


def _hide_masked(result: Comparison, where: str, block: Block) -> None:
    old, new = block.old, block.new
    if old is None or new is None or not block.hunks:
        return
    kept: list[Hunk]
    if block.machine:
        kept, reason = [], "supplied by the machine"
    elif result.rules.same_when_masked(old, new):
        kept, reason = [], "masked"
    else:
        old_masks, new_masks = result.rules.masked_spans(old), result.rules.masked_spans(new)
        kept = [hunk for hunk in block.hunks if not _is_masked(hunk, old_masks, new_masks)]
        reason = "masked"
    block.masked_hunks = sorted(set(block.hunks) - set(kept))
    for hunk in block.masked_hunks:
        place = f"{where}, lane {block.lane}" if block.lane else where
        result.hide(
            place, reason, old[hunk.old_start : hunk.old_end], new[hunk.new_start : hunk.new_end]
        )
    block.hunks, block.hidden_because = kept, "" if kept else reason


def _is_masked(hunk: Hunk, old: list[tuple[int, int]], new: list[tuple[int, int]]) -> bool:
    hunk = hunk.refined()
    return any(start <= hunk.old_start and hunk.old_end <= end for start, end in old) and any(
        start <= hunk.new_start and hunk.new_end <= end for start, end in new
    )


def _report_text(
    result: Comparison,
    kind: Kind,
    where: str,
    old: str,
    new: str,
    blocks: list[Block],
    lane: str | None,
) -> None:
    edits: list[dict[str, Any]] = [
        edit | {"lane": edit["lane"] or lane} for block in blocks for edit in _edits(block)
    ]
    offset = old_offset = common_prefix(old, new)
    if offset < edits[0]["offset"] and (
        result.hidden or any(block.hidden_because for block in blocks)
    ):
        offset, old_offset = edits[0]["offset"], edits[0]["recorded_offset"]
    finding = Finding.of(
        kind,
        where,
        f"differs at char {offset} of {len(new)} (recorded {len(old)})",
        offset=offset,
        now_length=len(new),
        recorded_length=len(old),
        shared=new[max(offset - SHARED_BEFORE, 0) : offset],
        now=new[offset : offset + WINDOW],
        recorded=old[old_offset : old_offset + WINDOW],
        edits=edits,
        lane=lane,
        coarse=any(block.coarse for block in blocks),
    )
    result.report(finding, None)


def _edits(block: Block) -> Iterator[dict[str, Any]]:
    old, new = block.old or "", block.new or ""
    for hunk in [Hunk(0, len(old), 0, len(new))] if block.moved else block.hunks:
        exact = hunk.refined()
        yield {
            "offset": block.new_start + exact.new_start,
            "recorded_offset": block.old_start + exact.old_start,
            "removed": old[exact.old_start : exact.old_end],
            "added": new[exact.new_start : exact.new_end],
            "word_start": new[hunk.new_start : exact.new_start],
            "word_end": new[exact.new_end : hunk.new_end],
            "lane": block.lane,
            "moved": block.moved,
            "invisible": [] if block.moved else invisible_in(block, hunk),
        }


def invisible_in(block: Block, hunk: Hunk) -> list[str]:
    old, new = block.old or "", block.new or ""
    if hunk.size > 10_000 or not (block.lane or (old and new)):
        return []
    return name_invisible(
        old[hunk.old_start : hunk.old_end],
        new[hunk.new_start : hunk.new_end],
        ends_line=new[hunk.new_end : hunk.new_end + 1] in ("", "\n", "\r"),
    )


def _report_lanes(
    result: Comparison, where: str, old: Sequence[Span], new: Sequence[Span], blocks: list[Block]
) -> None:
    old_sizes, new_sizes = lane_sizes(old), lane_sizes(new)
    edited = {block.lane for block in blocks if block.hunks} | (
        {*new_sizes} if len(blocks) == 1 else set()
    )
    moved = {block.lane for block in blocks if block.moved}
    old_machine, new_machine = ({s.lane for s in side if s.machine} for side in (old, new))
    old_texts, ahead = lane_texts(old), dict(zip(new_sizes, (None, *new_sizes), strict=False))
    for lane in old_sizes | new_sizes:
        place = f"{where}, lane {lane}"
        if lane not in new_sizes:
            report_removed(result, place, lane, old_texts[lane], (lane,), f"lane {lane}")
        elif lane not in old_sizes:
            report_added(result, place, lane, new_sizes[lane], (lane,), f"lane {lane}")
        elif lane in edited and old_sizes[lane] != new_sizes[lane]:
            report_resized(result, place, lane, old_sizes[lane], new_sizes[lane])
        if lane in moved:
            _report_moved(result, place, lane, f"lane {lane}", ahead[lane])
        if (
            lane in old_sizes
            and lane in new_sizes
            and (lane in old_machine) != (lane in new_machine)
        ):
            message = "is now supplied by the machine, so its text goes unchecked"
            message = message if lane in new_machine else "is no longer supplied by the machine"
            finding = Finding.of(Kind.LANE_REDECLARED, place, message, lane=lane)
            result.report(finding, (lane, lane in new_machine), title=f"lane {lane} {message}")


def _report_moved(result: Comparison, where: str, lane: str, name: str, ahead: str | None) -> None:
    title = f"{name}: moved " + (f"behind {ahead}" if ahead else "to the start")
    finding = Finding.of(Kind.LANE_MOVED, where, "moved", lane=lane)
    result.report(finding, (lane,), title=title, name=_bare(name), place=f"{lane} {ahead}")


def _bare(name: str) -> str:
    return name.removeprefix("section ").rpartition(" › ")[2]


def report_removed(
    result: Comparison,
    where: str,
    lane: str,
    text: str,
    facts: tuple[object, ...],
    name: str,
    shown: str = "",
) -> None:
    """`shown` is for a card, if that needs more than `text`, such as a message's name."""
    message = f"removed (was {count(len(text), 'char')})"
    finding = Finding.of(Kind.LANE_REMOVED, where, message, lane=lane, recorded_length=len(text))
    result.report(
        finding,
        facts,
        title=f"{name}: removed",
        name=_bare(name),
        place=name,
        removed=shown or text,
    )


def report_added(
    result: Comparison,
    where: str,
    lane: str,
    size: int,
    facts: tuple[object, ...] | None,
    name: str,
    text: str = "",
    place: str = "",
) -> None:
    """Leave `text` out if the caller reports the lane's text as a separate edit."""
    message = f"added ({count(size, 'char')})"
    finding = Finding.of(Kind.LANE_ADDED, where, message, lane=lane, now_length=size)
    result.report(finding, facts, title=f"{name}: added", name=_bare(name), place=place, added=text)


def report_resized(result: Comparison, where: str, lane: str, old: int, new: int) -> None:
    message = f"resized from {old:,} to {new:,} chars ({new - old:+,})"
    sizes = {"recorded_length": old, "now_length": new}
    result.report(Finding.of(Kind.LANE_RESIZED, where, message, None, lane=lane, **sizes), None)


def _is_lanes_separator(block: Block, neighbours: list[Block]) -> bool:
    """Blank text that came or went with the lane beside it is part of that edit."""
    old, new = block.old or "", block.new or ""
    if block.lane or (old and new) or (old + new).strip():
        return False
    return any(each.status == ("added" if new else "removed") for each in neighbours)


def note_edits(
    result: Comparison,
    kind: Kind,
    block: Block,
    scope: str,
    where: str,
    name: str = "",
    title: str = "",
) -> None:
    old, new = block.old or "", block.new or ""
    place = f"{scope} {block.path if block.derived else title or name}"
    name = (block.lane or f"start of the {scope}") if block.derived else name or scope
    title = title or (block.path if block.parents else name)
    for run in runs_of(old, block.hunks):
        is_heading = block.was and "\n" not in old[: run[0].old_start].lstrip()
        edit = edit_of(kind, old, new, run, scope)
        edit = replace(edit, title=f"{title}, renamed" if is_heading else title, name=name)
        span = Hunk(run[0].old_start, run[-1].old_end, run[0].new_start, run[-1].new_end)
        result.note(edit, where, Stretch(place, old, new, span))
