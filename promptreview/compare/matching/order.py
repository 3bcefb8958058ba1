"""Paired things in the order that they are read, and which of them have moved."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel


class Pair(NamedTuple):
    old: int | None
    new: int | None
    moved: bool = False


def in_same_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The positions of the longest run of things that both have."""
    numbers = {item: number for number, item in enumerate(dict.fromkeys((*old, *new)))}
    matches = Indel.opcodes([numbers[item] for item in old], [numbers[item] for item in new])
    return [
        (block.a + step, block.b + step)
        for block in matches.as_matching_blocks()
        for step in range(block.size)
    ]


def gaps(anchors: Mapping[int, int], old_size: int, new_size: int) -> list[tuple[range, range]]:
    starts = [(-1, -1), *anchors.items()]
    ends = [*anchors.items(), (old_size, new_size)]
    return [
        (range(start[0] + 1, end[0]), range(start[1] + 1, end[1]))
        for start, end in zip(starts, ends, strict=True)
    ]


def in_reading_order(partners: Mapping[int, int], old_size: int, new_size: int) -> list[Pair]:
    origin = {new: old for old, new in partners.items()}
    by_old, by_new = sorted(partners), [origin[new] for new in sorted(origin)]
    anchors = {by_old[at]: partners[by_old[at]] for at, _ in in_same_order(by_old, by_new)}
    pairs: list[Pair] = []
    for old_gap, new_gap in gaps(anchors, old_size, new_size):
        pairs += [Pair(old, None) for old in old_gap if old not in partners]
        pairs += [Pair(origin.get(new), new, moved=new in origin) for new in new_gap]
        if old_gap.stop < old_size:
            pairs.append(Pair(old_gap.stop, new_gap.stop))
    return pairs
