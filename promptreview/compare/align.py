"""Pairing the items of an old and a new sequence, such as lanes, messages or calls."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

_MOST_CANDIDATES = 10_000
_SAMPLE = 1000


class Item(NamedTuple):
    """Only items of one `family`, such as one role's messages, can be versions of each other."""

    family: Hashable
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
    old: Sequence[Item], new: Sequence[Item], *, can_move: Callable[[Item], bool] = lambda _: True
) -> list[Pair]:
    """Pairs in reading order. An item that `can_move` is recognised even if edited and moved."""
    partners = dict(_in_order(old, new))
    gaps = _gaps(partners, len(old), len(new))
    _pair_equal(old, new, partners)
    taken = set(partners.values())
    for old_gap, new_gap in gaps:
        old_free = [index for index in old_gap if index not in partners]
        new_free = [index for index in new_gap if index not in taken]
        partners |= _pair_relatives(old, new, old_free, new_free)
    taken = set(partners.values())
    old_free = [index for index, item in enumerate(old) if index not in partners and can_move(item)]
    partners |= _pair_relatives(
        old, new, old_free, [index for index in range(len(new)) if index not in taken]
    )
    return in_reading_order(partners, len(old), len(new))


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


def _pair_relatives(
    old: Sequence[Item], new: Sequence[Item], old_free: list[int], new_free: list[int]
) -> dict[int, int]:
    families: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for index in old_free:
        families[old[index].family][0].append(index)
    for index in new_free:
        families[new[index].family][1].append(index)
    partners: dict[int, int] = {}
    for old_members, new_members in families.values():
        if (
            len(old_members) == len(new_members) == 1
            or len(old_members) * len(new_members) > _MOST_CANDIDATES
        ):
            partners |= zip(old_members, new_members, strict=False)
            continue
        # Rounded, so that among equally plausible partners the one in the same place wins.
        scored = sorted(
            (-round(similarity(old[a].text, new[b].text), 2), abs(a_rank - b_rank), a, b)
            for a_rank, a in enumerate(old_members)
            for b_rank, b in enumerate(new_members)
        )
        taken: set[int] = set()
        for _, _, a, b in scored:
            if a not in partners and b not in taken:
                partners[a] = b
                taken.add(b)
    return partners


def in_reading_order(partners: dict[int, int], old_size: int, new_size: int) -> list[Pair]:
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
