"""Which item of one sequence is which item of another. Lanes, messages and calls all use it."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

_MOST_CANDIDATES = 10_000
_SAMPLE = 1000


class Item(NamedTuple):
    """Items of one `kin` may be each other's edited form; equal `text` makes them the same."""

    kin: Hashable
    text: str = ""


class Pair(NamedTuple):
    old: int | None
    new: int | None
    moved: bool = False


def similarity(old: str, new: str) -> float:
    """From 0 to 1, judged by the two ends of long texts."""
    if len(old) + len(new) > 4 * _SAMPLE:
        old, new = old[:_SAMPLE] + old[-_SAMPLE:], new[:_SAMPLE] + new[-_SAMPLE:]
    return Indel.normalized_similarity(old, new)


def align(
    old: Sequence[Item], new: Sequence[Item], *, roams: Callable[[Item], bool] = lambda _: True
) -> list[Pair]:
    """Pairs in reading order. An item that `roams` is recognised even if edited and moved."""
    partners = dict(_in_order(old, new))
    gaps = _gaps(partners, len(old), len(new))
    _pair_equal(old, new, partners)
    taken = set(partners.values())
    for old_gap, new_gap in gaps:
        left = [index for index in old_gap if index not in partners]
        right = [index for index in new_gap if index not in taken]
        partners |= _pair_kin(old, new, left, right)
    taken = set(partners.values())
    left = [index for index, item in enumerate(old) if index not in partners and roams(item)]
    partners |= _pair_kin(
        old, new, left, [index for index in range(len(new)) if index not in taken]
    )
    return _in_reading_order(partners, len(old), len(new))


def _in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    numbers = {item: number for number, item in enumerate(dict.fromkeys((*old, *new)))}
    matches = Indel.opcodes([numbers[item] for item in old], [numbers[item] for item in new])
    return [
        (block.a + step, block.b + step)
        for block in matches.as_matching_blocks()
        for step in range(block.size)
    ]


def _gaps(anchors: dict[int, int], old_size: int, new_size: int) -> list[tuple[range, range]]:
    starts = [(-1, -1), *anchors.items()]
    ends = [*anchors.items(), (old_size, new_size)]
    return [
        (range(start[0] + 1, end[0]), range(start[1] + 1, end[1]))
        for start, end in zip(starts, ends, strict=True)
    ]


def _pair_equal(old: Sequence[Item], new: Sequence[Item], partners: dict[int, int]) -> None:
    taken = set(partners.values())
    free: dict[Item, deque[int]] = defaultdict(deque)
    for index, item in enumerate(new):
        if index not in taken:
            free[item].append(index)
    for index, item in enumerate(old):
        if index not in partners and free[item]:
            partners[index] = free[item].popleft()


def _pair_kin(
    old: Sequence[Item], new: Sequence[Item], left: list[int], right: list[int]
) -> dict[int, int]:
    families: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index in left:
        families[old[index].kin][0].append(index)
    for index in right:
        families[new[index].kin][1].append(index)
    partners: dict[int, int] = {}
    for olds, news in families.values():
        if len(olds) == len(news) == 1 or len(olds) * len(news) > _MOST_CANDIDATES:
            partners |= zip(olds, news, strict=False)
            continue
        # Rounded, so that among equally plausible partners the one in the same place wins.
        scored = sorted(
            (-round(similarity(old[a].text, new[b].text), 2), abs(a_rank - b_rank), a, b)
            for a_rank, a in enumerate(olds)
            for b_rank, b in enumerate(news)
        )
        taken: set[int] = set()
        for _, _, a, b in scored:
            if a not in partners and b not in taken:
                partners[a] = b
                taken.add(b)
    return partners


def _in_reading_order(partners: dict[int, int], old_size: int, new_size: int) -> list[Pair]:
    origin = {new: old for old, new in partners.items()}
    by_old, by_new = sorted(partners), [origin[new] for new in sorted(origin)]
    in_place = {by_old[index] for index, _ in _in_order(by_old, by_new)}
    anchors = {old: partners[old] for old in by_old if old in in_place}
    pairs: list[Pair] = []
    for old_gap, new_gap in _gaps(anchors, old_size, new_size):
        pairs += [Pair(old, None) for old in old_gap if old not in partners]
        pairs += [Pair(origin.get(new), new, moved=new in origin) for new in new_gap]
        if old_gap.stop < old_size:
            pairs.append(Pair(old_gap.stop, new_gap.stop))
    return pairs
