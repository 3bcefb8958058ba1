"""Two bars, recorded and now, with the lanes to scale and the edits marked."""

from dataclasses import dataclass
from typing import NamedTuple

from promptreview.compare.result import Block
from promptreview.compare.text.diff import common_prefix

_COLOURS = 6
_MOST_MARKS = 60
_MOST_SEGMENTS = 60
# In percent of the bar: the least that can be seen and clicked.
_THINNEST = 0.6


class Segment(NamedTuple):
    x: float
    width: float
    block: int
    label: str
    title: str
    colour: str


class Bar(NamedTuple):
    size: int
    segments: list[Segment]
    marks: list[Segment]


@dataclass(frozen=True)
class Picture:
    title: str
    bars: list[Bar]
    # How much of the start is unchanged, which is what a provider's cache can still serve.
    prefix: int
    percent: int


def picture_of(title: str, blocks: dict[int, Block]) -> Picture:
    lanes = dict.fromkeys(block.lane for block in blocks.values() if block.lane)
    colours = {lane: f"c{index % _COLOURS}" for index, lane in enumerate(lanes)}
    in_old_order = list(blocks.items())
    if len({block.part for block in blocks.values()}) == 1:
        in_old_order.sort(key=lambda item: (item[1].old_start, item[1].old is not None))
    old = "".join(block.old or "" for _, block in in_old_order)
    new = "".join(block.new or "" for block in blocks.values())
    scale = 100 / max(len(old), len(new), 1)
    bars = [
        _bar(in_old_order, colours, scale, is_new=False),
        _bar(list(blocks.items()), colours, scale, is_new=True),
    ]
    prefix = common_prefix(old, new)
    if any(block.moved and block.part for block in blocks.values()):
        before_move = next(n for n, block in blocks.items() if block.moved)
        prefix = min(
            prefix, sum(len(block.new or "") for n, block in blocks.items() if n < before_move)
        )
    return Picture(title, bars, prefix, 100 * prefix // max(len(new), 1))


def _bar(
    blocks: list[tuple[int, Block]],
    colours: dict[str, str],
    scale: float,
    *,
    is_new: bool,
) -> Bar:
    segments, marks, position = [], dict[int, Segment](), 0
    for index, block in blocks:
        text = block.new if is_new else block.old
        if text is None:
            continue
        lane, width = block.lane or "", len(text) * scale

        title = f"{lane or 'unmarked text'}: {len(text):,} chars"
        segments.append(
            Segment(position * scale, width, index, lane, title, colours.get(lane, "gap"))
        )
        for hunk in block.hunks:
            start, end = (
                (hunk.new_start, hunk.new_end) if is_new else (hunk.old_start, hunk.old_end)
            )
            x = min((position + start) * scale, 100 - _THINNEST)
            mark = Segment(x, max((end - start) * scale, _THINNEST), index, "", "edit", "mark")
            marks.setdefault(int(x * _MOST_MARKS / 100), mark)
        position += len(text)
    widest = sorted(segments, key=lambda segment: -segment.width)[:_MOST_SEGMENTS]
    return Bar(position, widest, list(marks.values()))
