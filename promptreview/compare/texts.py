"""The findings about one text: where it first differs, each edit, and its lanes."""

from collections.abc import Iterator, Sequence
from typing import Any

from promptreview.compare.findings import DistinctEdit
from promptreview.compare.invisible import name_invisible
from promptreview.compare.lanes import blocks_of, lane_sizes
from promptreview.compare.result import Block, Comparison
from promptreview.compare.textdiff import Edit, common_prefix
from promptreview.formats.documents import Span, spans_of
from promptreview.hashing import fingerprint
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
    kind: str = "text_changed",
) -> list[Block]:
    """`scope` names the text alike in every fixture; `lane` is set if it is a lane itself."""
    blocks = blocks_of(spans_of(old), spans_of(new))
    for block in blocks:
        _excuse(result, where, block)
    if old != new and any(block.edits or block.moved for block in blocks):
        _report_text(result, kind, where, old, new, blocks, lane)
    _report_lanes(result, where, spans_of(old), spans_of(new), blocks)
    for index, block in enumerate(blocks):
        # A lane that stopped firing is one edit, whatever text it carried.
        stopped = block.now is None and block.lane not in lane_sizes(spans_of(new))
        block.separator = _is_lanes_separator(block, blocks[max(index - 1, 0) : index + 2])
        if not stopped and not block.separator:
            note_edits(result, kind, block, f"lane {block.lane}" if block.lane else scope)
    if lane and len(blocks) == 1 and blocks[0].lane is None:
        blocks[0].lane = lane
        if blocks[0].edits and len(old) != len(new):
            report_resized(result, where, lane, len(old), len(new))
    return blocks


def _excuse(result: Comparison, where: str, block: Block) -> None:
    old, new = block.recorded, block.now
    if old is None or new is None or not block.edits:
        return
    kept: list[Edit]
    if block.machine:
        kept, reason = [], "supplied by the machine"
    elif result.rules.same_when_masked(old, new):
        kept, reason = [], "masked"
    else:
        old_masks, new_masks = result.rules.masked_spans(old), result.rules.masked_spans(new)
        kept = [edit for edit in block.edits if not _is_masked(edit, old_masks, new_masks)]
        reason = "masked"
    block.masked_edits = sorted(set(block.edits) - set(kept))
    for edit in block.masked_edits:
        place = f"{where}, lane {block.lane}" if block.lane else where
        result.hide(
            place, reason, old[edit.old_start : edit.old_end], new[edit.new_start : edit.new_end]
        )
    block.edits, block.excuse = kept, "" if kept else reason


def _is_masked(edit: Edit, old: list[tuple[int, int]], new: list[tuple[int, int]]) -> bool:
    edit = edit.refined()
    return any(start <= edit.old_start and edit.old_end <= end for start, end in old) and any(
        start <= edit.new_start and edit.new_end <= end for start, end in new
    )


def _report_text(
    result: Comparison,
    kind: str,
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
    if offset < edits[0]["offset"] and (result.hidden or any(block.excuse for block in blocks)):
        offset, old_offset = edits[0]["offset"], edits[0]["recorded_offset"]
    result.report(
        kind,
        "review",
        where,
        f"differs at char {offset} of {len(new)} (recorded {len(old)})",
        None,
        offset=offset,
        now_length=len(new),
        recorded_length=len(old),
        shared=new[max(offset - SHARED_BEFORE, 0) : offset],
        now=new[offset : offset + WINDOW],
        recorded=old[old_offset : old_offset + WINDOW],
        edits=edits,
        coarse=any(block.coarse for block in blocks),
    )


def _edits(block: Block) -> Iterator[dict[str, Any]]:
    old, new = block.recorded or "", block.now or ""
    for edit in [Edit(0, len(old), 0, len(new))] if block.moved else block.edits:
        exact = edit.refined()
        yield {
            "offset": block.now_start + exact.new_start,
            "recorded_offset": block.recorded_start + exact.old_start,
            "removed": old[exact.old_start : exact.old_end],
            "added": new[exact.new_start : exact.new_end],
            "word_start": new[edit.new_start : exact.new_start],
            "word_end": new[exact.new_end : edit.new_end],
            "lane": block.lane,
            "moved": block.moved,
            "invisible": [] if block.moved else invisible_in(block, edit),
        }


def invisible_in(block: Block, edit: Edit) -> list[str]:
    old, new = block.recorded or "", block.now or ""
    if edit.size > 10_000 or not (block.lane or (old and new)):
        return []
    return name_invisible(
        old[edit.old_start : edit.old_end],
        new[edit.new_start : edit.new_end],
        ends_line=new[edit.new_end : edit.new_end + 1] in ("", "\n", "\r"),
    )


def _report_lanes(
    result: Comparison, where: str, old: Sequence[Span], new: Sequence[Span], blocks: list[Block]
) -> None:
    before, after = lane_sizes(old), lane_sizes(new)
    edited = {block.lane for block in blocks if block.edits} | (
        {*after} if len(blocks) == 1 else set()
    )
    moved = {block.lane for block in blocks if block.moved}
    machine_before, machine_after = ({s.lane for s in side if s.machine} for side in (old, new))
    for lane in before | after:
        place = f"{where}, lane {lane}"
        if lane not in after:
            report_removed(result, place, lane, before[lane], (lane,))
        elif lane not in before:
            report_added(result, place, lane, after[lane], (lane,))
        elif lane in edited and before[lane] != after[lane]:
            report_resized(result, place, lane, before[lane], after[lane])
        if lane in moved:
            result.report("lane_moved", "review", place, "moved", (lane,), lane=lane)
        if lane in before and lane in after and (lane in machine_before) != (lane in machine_after):
            message = "is now supplied by the machine, so its text goes unchecked"
            message = message if lane in machine_after else "is no longer supplied by the machine"
            result.report("lane_redeclared", "review", place, message, (lane, message), lane=lane)


def report_removed(
    result: Comparison, where: str, lane: str, size: int, identity: tuple[object, ...]
) -> None:
    message = f"removed (was {count(size, 'char')})"
    result.report(
        "lane_removed", "urgent", where, message, identity, lane=lane, recorded_length=size
    )


def report_added(
    result: Comparison, where: str, lane: str, size: int, identity: tuple[object, ...] | None
) -> None:
    message = f"added ({count(size, 'char')})"
    result.report("lane_added", "review", where, message, identity, lane=lane, now_length=size)


def report_resized(result: Comparison, where: str, lane: str, old: int, new: int) -> None:
    message = f"resized from {old:,} to {new:,} chars ({new - old:+,})"
    result.report(
        "lane_resized", "info", where, message, None, lane=lane, recorded_length=old, now_length=new
    )


def _is_lanes_separator(block: Block, neighbours: list[Block]) -> bool:
    """Blank text that came or went with the lane beside it is part of that edit."""
    old, new = block.recorded or "", block.now or ""
    if block.lane or (old and new) or (old + new).strip():
        return False
    return any(each.status == ("added" if new else "removed") for each in neighbours)


def note_edits(result: Comparison, kind: str, block: Block, title: str) -> None:
    old, new = block.recorded or "", block.now or ""
    for edit in block.edits:
        removed, added = old[edit.old_start : edit.old_end], new[edit.new_start : edit.new_end]
        key = fingerprint(kind, title, removed, added)
        if key not in result.edits:
            before = new[max(edit.new_start - SHARED_BEFORE, 0) : edit.new_start]
            after = new[edit.new_end : edit.new_end + SHARED_BEFORE]
            result.note(DistinctEdit(key, kind, "review", title, before, removed, added, after))
