"""Where two JSON values differ."""

from collections.abc import Iterator
from typing import NamedTuple

from promptreview.compare.align import Item, align
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact
from promptreview.wording import shorten

ABSENT: Json = type("Absent", (), {"__repr__": lambda _: "(absent)"})()


class Difference(NamedTuple):
    path: str
    key: str
    old: Json
    new: Json

    @property
    def summary(self) -> str:
        return f"{show(self.old)} → {show(self.new)}"


def spell(value: Json) -> str:
    return repr(value) if value is ABSENT else compact(value)


def show(value: Json) -> str:
    return shorten(spell(value), 120)


def child_path(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def differences(old: Json, new: Json, path: str = "", key: str = "") -> Iterator[Difference]:
    """Key order and 1 against 1.0 are no difference; true against 1 is one."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            before, after = old.get(name, ABSENT), new.get(name, ABSENT)
            yield from differences(before, after, child_path(path, name), name)
    elif isinstance(old, list) and isinstance(new, list):
        for index, before, after in _elements(old, new):
            yield from differences(before, after, f"{path}[{index}]", key)
    elif isinstance(old, bool) != isinstance(new, bool) or (
        old != new and spell(old) != spell(new)
    ):
        yield Difference(path, key, old, new)


def _elements(old: list[Json], new: list[Json]) -> Iterator[tuple[int, Json, Json]]:
    if len(old) == len(new):
        yield from zip(range(len(new)), old, new, strict=True)
        return
    items = ([Item(None, compact(value)) for value in side] for side in (old, new))
    for before, after, moved in align(*items, roams=lambda _: False):
        if before is not None and after is not None and not moved:
            yield after, old[before], new[after]
            continue
        if before is not None:
            yield before, old[before], ABSENT
        if after is not None:
            yield after, ABSENT, new[after]
