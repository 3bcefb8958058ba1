"""One text against another, lane by lane, so that no edit spans two lanes."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from promptreview.compare.matching.order import Pair
from promptreview.compare.matching.pairing import Item, align
from promptreview.compare.result import Block
from promptreview.compare.text.diff import Hunk, diff_lines, diff_text
from promptreview.formats.documents import Span


def lane_sizes(spans: Sequence[Span]) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for span in spans:
        if span.lane is not None:
            sizes[span.lane] += len(span.text)
    return sizes


def lane_texts(spans: Sequence[Span]) -> dict[str, str]:
    pieces: dict[str, list[str]] = defaultdict(list)
    for span in spans:
        if span.lane is not None:
            pieces[span.lane].append(span.text)
    return {lane: "".join(each) for lane, each in pieces.items()}


def block_of(lane: str | None, old: str | None, new: str | None) -> Block:
    hunks, coarse = diff_text(old or "", new or "")
    return Block(lane, old, new, hunks=hunks, coarse=coarse)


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
    old_side, new_side = _Side(old), _Side(new)
    if not old_side.lanes or not new_side.lanes:
        return _without_common_lanes(old, new)
    pairs = align(
        *([Item(lane.lane, lane.text) for lane in side.lanes] for side in (old_side, new_side))
    )
    blocks: list[Block] = []
    between: list[Pair] = []
    first = (0, 0)
    for pair in (*pairs, Pair(len(old_side.lanes), len(new_side.lanes))):
        if pair.old is None or pair.new is None or pair.moved:
            between.append(pair)
            continue
        gaps = range(first[0], pair.old + 1), range(first[1], pair.new + 1)
        blocks += _between(old_side, new_side, *gaps, between)
        if pair.old < len(old_side.lanes):
            blocks.append(_lane_block(old_side, new_side, pair))
        first, between = (pair.old + 1, pair.new + 1), []
    return blocks


def one_sided(spans: Sequence[Span], *, added: bool) -> list[Block]:
    blocks, start = [], 0
    for lane, run in groupby(spans, key=lambda span: span.lane):
        text = "".join(span.text for span in run)
        block = block_of(lane, None, text) if added else block_of(lane, text, None)
        block.old_start, block.new_start = (0, start) if added else (start, 0)
        blocks.append(block)
        start += len(text)
    return blocks


def _without_common_lanes(old: Sequence[Span], new: Sequence[Span]) -> list[Block]:
    old_text, new_text = ("".join(span.text for span in side) for side in (old, new))
    if bool(old_text) != bool(new_text) and lane_sizes(old or new):
        return one_sided(old if old_text else new, added=not old_text)
    return [block_of(None, old_text, new_text)]


def _lane_block(old_side: _Side, new_side: _Side, pair: Pair) -> Block:
    old = None if pair.old is None else old_side.lanes[pair.old]
    new = None if pair.new is None else new_side.lanes[pair.new]
    either = new or old
    assert either is not None
    block = block_of(either.lane, old and old.text, new and new.text)
    block.moved = pair.moved
    block.machine = all(span.machine for span in (old, new) if span)
    block.old_start = 0 if pair.old is None else old_side.start(pair.old)
    block.new_start = 0 if pair.new is None else new_side.start(pair.new)
    return block


def _between(
    old_side: _Side, new_side: _Side, old_gaps: range, new_gaps: range, lanes: list[Pair]
) -> Iterator[Block]:
    """The unmarked text between two lanes that stayed, cut wherever a lane came or went."""
    old = "".join(old_side.gaps[index] for index in old_gaps)
    new = "".join(new_side.gaps[index] for index in new_gaps)
    hunks = diff_text(old, new).hunks if len(old_gaps) + len(new_gaps) > 2 else []
    mirrored = [Hunk(e.new_start, e.new_end, e.old_start, e.old_end) for e in hunks]
    old_cuts = list(accumulate(len(old_side.gaps[index]) for index in old_gaps))
    new_cuts = list(accumulate(len(new_side.gaps[index]) for index in new_gaps))
    removed = {pair.old: pair for pair in lanes if pair.new is None}
    arrived = {pair.new: pair for pair in lanes if pair.new is not None}
    old_at = new_at = old_lane = new_lane = 0
    old_start, new_start = old_side.gap_starts[old_gaps[0]], new_side.gap_starts[new_gaps[0]]
    while True:
        old_to, new_to = old_cuts[old_lane], new_cuts[new_lane]
        old_done, new_done = old_lane == len(old_cuts) - 1, new_lane == len(new_cuts) - 1
        from_old = not old_done and (new_done or counterpart(old_to, hunks) <= new_to)
        if from_old:
            new_to = min(max(counterpart(old_to, hunks), new_at), new_to)
        elif not new_done:
            old_to = min(max(counterpart(new_to, mirrored), old_at), old_to)
        if old_to > old_at or new_to > new_at:
            gap = block_of(None, old[old_at:old_to], new[new_at:new_to])
            gap.old_start, gap.new_start = old_start, new_start
            yield gap
        old_start, new_start = old_start + old_to - old_at, new_start + new_to - new_at
        old_at, new_at = old_to, new_to
        if from_old:
            if pair := removed.get(old_gaps[old_lane]):
                block = _lane_block(old_side, new_side, pair)
                block.new_start = new_start
                yield block
            old_start += len(old_side.lanes[old_gaps[old_lane]].text)
            old_lane += 1
        elif not new_done:
            block = _lane_block(old_side, new_side, arrived[new_gaps[new_lane]])
            if block.old is None:
                block.old_start = old_start
            yield block
            new_start += len(block.new or "")
            new_lane += 1
        else:
            return


def counterpart(position: int, hunks: list[Hunk]) -> int:
    before = bisect_left(hunks, position, key=lambda hunk: hunk.old_start)
    if not before:
        return position
    hunk = hunks[before - 1]
    return hunk.new_start if position < hunk.old_end else position + hunk.new_end - hunk.old_end


def block_of_lines(lane: str | None, old: str, new: str) -> Block:
    hunks, coarse = diff_lines(old, new)
    return Block(lane, old, new, hunks=hunks, coarse=coarse)
