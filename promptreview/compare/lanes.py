"""One text against another, lane by lane, so that no edit strays into its neighbour."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from promptreview.compare.align import Item, Pair, align
from promptreview.compare.result import Block
from promptreview.compare.textdiff import Edit, diff_lines, diff_text
from promptreview.formats.documents import Span


def lane_sizes(spans: Sequence[Span]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for span in spans:
        if span.lane is not None:
            sizes[span.lane] += len(span.text)
    return sizes


def block_of(lane: str | None, recorded: str | None, now: str | None) -> Block:
    edits, coarse = diff_text(recorded or "", now or "")
    return Block(lane, recorded, now, edits=edits, coarse=coarse)


class _Side:
    """A text as its lanes, and the unmarked text before each lane and after the last."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.lanes: list[Span] = []
        self.gaps = [""]
        for span in spans:
            if span.lane is None:
                self.gaps[-1] += span.text
            else:
                self.lanes.append(span)
                self.gaps.append("")
        steps = (
            len(gap) + len(lane.text) for gap, lane in zip(self.gaps, self.lanes, strict=False)
        )
        self.gap_starts = list(accumulate(steps, initial=0))

    def start(self, lane: int) -> int:
        return self.gap_starts[lane] + len(self.gaps[lane])


def blocks_of(old: Sequence[Span], new: Sequence[Span]) -> list[Block]:
    """Blocks in reading order. A moved lane stands once, at its new place."""
    left, right = _Side(old), _Side(new)
    if not left.lanes or not right.lanes:
        return _without_common_lanes(old, new)
    pairs = align(*([Item(lane.lane, lane.text) for lane in side.lanes] for side in (left, right)))
    blocks: list[Block] = []
    unsettled: list[Pair] = []
    first = (0, 0)
    for pair in (*pairs, Pair(len(left.lanes), len(right.lanes))):
        if pair.old is None or pair.new is None or pair.moved:
            unsettled.append(pair)
            continue
        gaps = range(first[0], pair.old + 1), range(first[1], pair.new + 1)
        blocks += _between(left, right, *gaps, unsettled)
        if pair.old < len(left.lanes):
            blocks.append(_lane_block(left, right, pair))
        first, unsettled = (pair.old + 1, pair.new + 1), []
    return blocks


def one_sided(spans: Sequence[Span], *, added: bool) -> list[Block]:
    blocks, start = [], 0
    for lane, run in groupby(spans, key=lambda span: span.lane):
        text = "".join(span.text for span in run)
        block = block_of(lane, None, text) if added else block_of(lane, text, None)
        block.recorded_start, block.now_start = (0, start) if added else (start, 0)
        blocks.append(block)
        start += len(text)
    return blocks


def _without_common_lanes(old: Sequence[Span], new: Sequence[Span]) -> list[Block]:
    recorded, now = ("".join(span.text for span in side) for side in (old, new))
    if bool(recorded) != bool(now) and lane_sizes(old or new):
        return one_sided(old if recorded else new, added=not recorded)
    return [block_of(None, recorded, now)]


def _lane_block(left: _Side, right: _Side, pair: Pair) -> Block:
    old = None if pair.old is None else left.lanes[pair.old]
    new = None if pair.new is None else right.lanes[pair.new]
    either = new or old
    assert either is not None
    block = block_of(either.lane, old and old.text, new and new.text)
    block.moved = pair.moved
    block.machine = all(span.machine for span in (old, new) if span)
    block.recorded_start = 0 if pair.old is None else left.start(pair.old)
    block.now_start = 0 if pair.new is None else right.start(pair.new)
    return block


def _between(
    left: _Side, right: _Side, old_gaps: range, new_gaps: range, lanes: list[Pair]
) -> Iterator[Block]:
    """The unmarked text between two lanes that stayed, cut wherever a lane came or went."""
    old = "".join(left.gaps[index] for index in old_gaps)
    new = "".join(right.gaps[index] for index in new_gaps)
    edits = diff_text(old, new).edits if len(old_gaps) + len(new_gaps) > 2 else []
    mirrored = [Edit(e.new_start, e.new_end, e.old_start, e.old_end) for e in edits]
    old_cuts = list(accumulate(len(left.gaps[index]) for index in old_gaps))
    new_cuts = list(accumulate(len(right.gaps[index]) for index in new_gaps))
    removed = {pair.old: pair for pair in lanes if pair.new is None}
    arrived = {pair.new: pair for pair in lanes if pair.new is not None}
    old_at = new_at = old_lane = new_lane = 0
    old_start, new_start = left.gap_starts[old_gaps[0]], right.gap_starts[new_gaps[0]]
    while True:
        old_to, new_to = old_cuts[old_lane], new_cuts[new_lane]
        old_done, new_done = old_lane == len(old_cuts) - 1, new_lane == len(new_cuts) - 1
        from_old = not old_done and (new_done or _counterpart(old_to, edits) <= new_to)
        if from_old:
            new_to = min(max(_counterpart(old_to, edits), new_at), new_to)
        elif not new_done:
            old_to = min(max(_counterpart(new_to, mirrored), old_at), old_to)
        if old_to > old_at or new_to > new_at:
            gap = block_of(None, old[old_at:old_to], new[new_at:new_to])
            gap.recorded_start, gap.now_start = old_start, new_start
            yield gap
        old_start, new_start = old_start + old_to - old_at, new_start + new_to - new_at
        old_at, new_at = old_to, new_to
        if from_old:
            if pair := removed.get(old_gaps[old_lane]):
                block = _lane_block(left, right, pair)
                block.now_start = new_start
                yield block
            old_start += len(left.lanes[old_gaps[old_lane]].text)
            old_lane += 1
        elif not new_done:
            block = _lane_block(left, right, arrived[new_gaps[new_lane]])
            if block.recorded is None:
                block.recorded_start = old_start
            yield block
            new_start += len(block.now or "")
            new_lane += 1
        else:
            return


def _counterpart(position: int, edits: list[Edit]) -> int:
    shift = 0
    for edit in edits:
        if position <= edit.old_start:
            break
        if position < edit.old_end:
            return edit.new_start
        shift = edit.new_end - edit.old_end
    return position + shift


def block_of_lines(lane: str | None, recorded: str, now: str) -> Block:
    edits, coarse = diff_lines(recorded, now)
    return Block(lane, recorded, now, edits=edits, coarse=coarse)
