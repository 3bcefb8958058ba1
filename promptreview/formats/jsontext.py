"""JSON in and out, within the nesting limit."""

import base64
import json
import re
from collections.abc import Iterable
from itertools import repeat

from promptreview import limits
from promptreview.errors import FormatError, LimitError
from promptreview.formats.documents import Json

TOO_DEEP = f"nested more than {limits.NESTING} levels deep"
TOO_MANY = f"more than {limits.VALUES:,} values"
_STRING = re.compile(r'"(?>[^"\\]++|\\.)*+"')
_decode = json.JSONDecoder(strict=False).decode


def loads(text: str) -> Json:
    # Counted before parsing, because `[{},{},…` takes thirty times its size in memory.
    if len(text) > limits.VALUES and _count(text) > limits.VALUES < _count(_STRING.sub("", text)):
        raise LimitError(TOO_MANY)
    try:
        value = _decode(text)
    except json.JSONDecodeError as error:
        raise FormatError(f"not JSON: {error.msg} (column {error.colno})", error.lineno) from None
    except ValueError:
        raise FormatError("a number has too many digits") from None
    except RecursionError:
        raise LimitError(TOO_DEEP) from None
    if text.count("[") + text.count("{") > limits.NESTING:
        _check_depth(value)
    return value


def loads_one_or_many(text: str) -> Json:
    """One JSON value, or the list of values in JSON Lines."""
    try:
        return loads(text)
    except LimitError:
        raise
    except FormatError as error:
        if not text.strip():
            raise
        return loads_lines(text, error)


def loads_lines(text: str, otherwise: FormatError | None = None) -> list[Json]:
    values: list[Json] = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                values.append(loads(line))
        except FormatError as error:
            raise (
                otherwise if otherwise and not values else type(error)(error.cause, number)
            ) from None
    return values


def unfold(value: Json) -> Json:
    """The object or array that a string holds as JSON, or the value as it came."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return loads(value)
        except FormatError:
            pass
    return value


def compact(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=_bytes_as_text)


def pretty(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True, default=_bytes_as_text, indent=2)


def strings(value: Json) -> list[tuple[str, str]]:
    """Every string in a value, in order, with the key that it stands under."""
    found: list[tuple[str, str]] = []

    def walk(items: Iterable[tuple[str, Json]]) -> None:
        for key, item in items:
            if isinstance(item, str):
                found.append((key, item))
            elif type(item) is dict:
                walk(item.items())
            elif type(item) is list:
                walk(zip(repeat(key), item))

    walk([("", value)])
    return found


def _count(text: str) -> int:
    return text.count(",") + text.count("{") + text.count("[")


def _bytes_as_text(value: bytes) -> str:
    return "base64:" + base64.b64encode(value).decode()


def _check_depth(value: Json) -> None:
    level = [value]
    for _ in range(limits.NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child
            for item in containers
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise LimitError(TOO_DEEP)
