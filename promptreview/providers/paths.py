"""Looking up the paths that `answer_format.py` describes.

They are not JSONPath, because every event of every stream goes through them, and jsonpath-rfc9535
takes four times as long.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeAlias

Json: TypeAlias = Any
_Step: TypeAlias = Callable[[Json], list[Json]]
_STEP = re.compile(r"\[([^\]]*)\]|([^.\[]+)")
_CONDITION = re.compile(r"([\w.]+)(!?=)(.*)")


def pick(value: Json, path: str) -> list[Json]:
    """Every value at the path, apart from null."""
    return _pick([value], path)


def pick_all(values: list[Json], paths: Iterable[str]) -> list[Json]:
    """In the order of the values."""
    found = {path: own for path in paths if (own := _pick(values, path))}
    if len(found) < 2:
        return next(iter(found.values()), [])
    return [each for value in values for path in found for each in _pick([value], path)]


def _pick(values: list[Json], path: str) -> list[Json]:
    # Plain loops, since most lists have one item and a comprehension costs a call.
    for step in _steps(path):
        below = []
        for each in values:
            if not isinstance(step, str):
                below += step(each)
            elif isinstance(each, dict) and (found := each.get(step)) is not None:
                below.append(found)
        if not (values := below):
            break
    return values


@cache
def _steps(path: str) -> list[str | _Step]:
    """A key stays a string, which is quicker to look up than through a function."""
    return [key or _elements(inside) for inside, key in _STEP.findall(path)]


def _elements(inside: str) -> _Step:
    if not inside:
        return lambda value: (
            [it for it in value if it is not None] if isinstance(value, list) else []
        )
    condition = _CONDITION.fullmatch("index!=[1-9].*" if inside == "0" else inside)
    assert condition is not None
    keys, is_wanted = condition[1].split("."), condition[2] == "="
    matches = re.compile(condition[3], re.DOTALL).fullmatch

    def holds(value: Json) -> bool:
        # Not with `_pick`: this runs for each event of a stream, and needs only plain keys.
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is None or isinstance(value, (dict, list)):
            return False
        return bool(matches(str(value).lower() if isinstance(value, bool) else str(value)))

    def step(value: Json) -> list[Json]:
        elements = value if isinstance(value, list) else [value]
        return [each for each in elements if each is not None and holds(each) == is_wanted]

    return step
