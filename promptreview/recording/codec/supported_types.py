"""The kinds of value that a recording can hold."""

import dataclasses
from collections import Counter, OrderedDict
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from promptreview.errors import PromptReviewError
from promptreview.formats.documents import Json

RAISED = "$raised"
FACTORIES = {each.__name__: each for each in (list, dict, set, int, float, str)}
COLLECTIONS: dict[str, Any] = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}
MAPPINGS: dict[str, Any] = {"$dict": dict, "$ordered_dict": OrderedDict, "$counter": Counter}


def _format_datetime(moment: datetime) -> str:
    return moment.isoformat() + (
        f"[{moment.tzinfo.key}]" if isinstance(moment.tzinfo, ZoneInfo) else ""
    )


def _parse_datetime(text: str) -> datetime:
    text_without_zone, _, zone = text.removesuffix("]").partition("[")
    moment = datetime.fromisoformat(text_without_zone)
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


# For each tag: the type, how to write a value, and how to read it back.
SCALARS: dict[str, tuple[type, Callable[[Any], Json], Callable[[Any], object]]] = {
    "$datetime": (datetime, _format_datetime, _parse_datetime),
    "$date": (date, date.isoformat, date.fromisoformat),
    "$time": (time, time.isoformat, time.fromisoformat),
    "$timedelta": (
        timedelta,
        lambda d: [d.days, d.seconds, d.microseconds],
        lambda d: timedelta(*d),
    ),
    "$decimal": (Decimal, str, Decimal),
    "$uuid": (UUID, str, UUID),
    "$float": (float, repr, float),
    "$path": (Path, PurePath.as_posix, Path),
    "$posix_path": (PurePosixPath, str, PurePosixPath),
    "$windows_path": (PureWindowsPath, str, PureWindowsPath),
}


class UnrecordableError(PromptReviewError):
    pass


def is_model(kind: type) -> bool:
    return any(
        base.__name__ == "BaseModel" and base.__module__ == "pydantic.main" for base in kind.__mro__
    )


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def fields_of(value: Any) -> dict[str, Any] | None:
    """The fields of a dataclass, pydantic model or named tuple."""
    kind = type(value)
    if dataclasses.is_dataclass(kind):
        return {
            field.name: getattr(value, field.name)
            for field in dataclasses.fields(kind)
            if hasattr(value, field.name)
        }
    if is_model(kind):
        return {name: getattr(value, name) for name in value.__class__.model_fields} | (
            value.model_extra or {}
        )
    return value._asdict() if is_named_tuple(kind) else None


def attributes_of(value: object) -> dict[str, Any]:
    slots = (
        name
        for base in type(value).__mro__
        for name in getattr(base, "__slots__", ())
        if not name.startswith("__")
    )
    return {name: getattr(value, name) for name in slots if hasattr(value, name)} | getattr(
        value, "__dict__", {}
    )
