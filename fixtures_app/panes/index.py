"""The lane table. Each lane stands once, however many entries or requests have it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fixtures_app.panes.layout import Panes, Placed
from fixtures_app.panes.repeats import is_quiet

_MOST_ROWS = 150
_DEEPEST = 3


class LaneRow(NamedTuple):
    name: str
    depth: int
    status: str = "around"
    # The lane's first block. None for a heading that is listed only as another lane's parent.
    placed: Placed | None = None
    old_size: int | None = None
    new_size: int | None = None
    times: int = 1
    on_page: bool = False

    @property
    def growth(self) -> int:
        return (self.new_size or 0) - (self.old_size or 0)


class IndexRow(NamedTuple):
    number: int
    title: str
    is_changed: bool
    own_edits: int


@dataclass
class Index:
    panes: Panes

    @cached_property
    def changed(self) -> list[LaneRow]:
        """Removed lanes come first."""
        removed = [each for each in self._lanes if each[0].status == "removed"]
        others = [each for each in self._lanes if each[0].status not in ("removed", "same")]
        return [*_nested(removed), *_nested(others)][:_MOST_ROWS]

    @cached_property
    def unchanged(self) -> list[LaneRow]:
        return list(_nested([each for each in self._lanes if each[0].status == "same"]))[
            :_MOST_ROWS
        ]

    @property
    def unchanged_count(self) -> int:
        return sum(row.status == "same" for row, _ in self._lanes)

    @cached_property
    def entries(self) -> list[IndexRow]:
        """Those with edits of their own come first."""
        sections, own = self.panes.sections, self.panes.repeats.own_edits
        entries = (
            IndexRow(at, each.title, not all(map(is_quiet, each.blocks)), own[at])
            for at, each in enumerate(sections)
        )
        return sorted(entries, key=lambda each: (not each.own_edits, not each.is_changed))

    @property
    def changed_entries(self) -> int:
        return sum(each.is_changed for each in self.entries)

    @property
    def odd_entries(self) -> int:
        """The entries with an edit of their own, if most others have only shared edits."""
        odd = sum(bool(each.own_edits) for each in self.entries)
        return odd if 2 * odd < self.changed_entries else 0

    @cached_property
    def _lanes(self) -> list[tuple[LaneRow, tuple[str, ...]]]:
        """Each row, with the names of its parent lanes."""
        panes = self.panes
        on_page = {line.placed.number for line in panes.page.lines if line.kind == "lane"}
        pieces: dict[tuple[int, tuple[str, ...], str], list[Placed]] = defaultdict(list)
        for placed in panes.visible:
            if placed.is_text and (path := self._path(placed)):
                block = placed.block
                whole = block.status if block.status in ("added", "removed", "moved") else ""
                pieces[placed.section, path, whole].append(placed)
        lanes: dict[tuple[tuple[str, ...], str], LaneRow] = {}
        for (_, path, fate), parts in pieces.items():
            first = next((each for each in parts if not is_quiet(each.block)), None)
            status = fate or ("changed" if first else "same")
            first = first or parts[0]
            row = LaneRow(
                path[-1],
                min(len(path) - 1, _DEEPEST),
                status if panes.has_two_sides else "same",
                first,
                None if fate == "added" else sum(len(each.block.old or "") for each in parts),
                None if fate == "removed" else sum(len(each.block.new or "") for each in parts),
                on_page=first.number in on_page,
            )
            known = lanes.get((path, status))
            lanes[path, status] = known._replace(times=known.times + 1) if known else row
        touched = {path for path, status in lanes if status != "same"}
        return [
            (row, path[:-1])
            for (path, status), row in lanes.items()
            if status != "same" or path not in touched
        ]

    def _path(self, placed: Placed) -> tuple[str, ...]:
        block, section = placed.block, self.panes.sections[placed.section]
        if block.lane:
            part = [block.part] if block.part and block.part != block.lane else []
            return (*part, *block.parents, block.lane)
        if len(section.blocks) == 1:
            return (section.title,)
        return (placed.unnamed,) if not (is_quiet(block) or block.separator) else ()


def _nested(lanes: list[tuple[LaneRow, tuple[str, ...]]]) -> Iterator[LaneRow]:
    """Lanes under their parents, with each parent listed once."""
    order: dict[tuple[str, ...], int] = {}

    def position(lane: tuple[LaneRow, tuple[str, ...]]) -> list[int]:
        path = (*lane[1], lane[0].name)
        return [order.setdefault(path[: depth + 1], len(order)) for depth in range(len(path))]

    listed: set[tuple[str, ...]] = set()
    for row, around in sorted(lanes, key=position):
        for depth, name in enumerate(around):
            if around[: depth + 1] not in listed:
                listed.add(around[: depth + 1])
                yield LaneRow(name, min(depth, _DEEPEST))
        listed.add((*around, row.name))
        yield row
