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
    values = [value]
    for step in _steps(path):
        if isinstance(step, str):
            values = [
                found
                for each in values
                if isinstance(each, dict) and (found := each.get(step)) is not None
            ]
        else:
            values = [found for each in values for found in step(each) if found is not None]
        if not values:
            break
    return values


def pick_all(values: Iterable[Json], paths: Iterable[str]) -> list[Json]:
    return [found for value in values for path in paths for found in pick(value, path)]


@cache
def _steps(path: str) -> list[str | _Step]:
    """A key stays a string, which is quicker to look up than through a function."""
    return [key or _elements(inside) for inside, key in _STEP.findall(path)]


def _elements(inside: str) -> _Step:
    if not inside:
        return lambda value: value if isinstance(value, list) else []
    condition = _CONDITION.fullmatch("index!=[1-9].*" if inside == "0" else inside)
    assert condition is not None
    path, operator, pattern = condition[1], condition[2], re.compile(condition[3], re.DOTALL)

    def holds(value: Json) -> bool:
        for each in pick(value, path):
            if not isinstance(each, (dict, list)) and pattern.fullmatch(
                str(each).lower() if isinstance(each, bool) else str(each)
            ):
                return operator == "="
        return operator != "="

    return lambda value: list(filter(holds, value if isinstance(value, list) else [value]))
