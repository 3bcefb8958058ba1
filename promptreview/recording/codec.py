"""Python values as JSON, and back as what they were.

Decoding imports nothing and runs no constructor or validator: a class must be loaded already,
and its instance is filled in field by field.
"""

import base64
import dataclasses
import math
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from types import MemberDescriptorType
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from promptreview import limits
from promptreview.errors import PromptReviewError
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact
from promptreview.recording.registry import find_loaded, name_of

_DEEPEST = limits.NESTING // 4
_FACTORIES = {each.__name__: each for each in (list, dict, set, int, float, str)}
_COLLECTIONS: dict[str, Any] = {"$tuple": tuple, "$set": set, "$frozenset": frozenset}
_MAPPINGS: dict[str, Any] = {"$dict": dict, "$ordered_dict": OrderedDict, "$counter": Counter}


def _spell_datetime(moment: datetime) -> str:
    return moment.isoformat() + (
        f"[{moment.tzinfo.key}]" if isinstance(moment.tzinfo, ZoneInfo) else ""
    )


def _parse_datetime(text: str) -> datetime:
    spelled, _, zone = text.removesuffix("]").partition("[")
    moment = datetime.fromisoformat(spelled)
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


# For each tag: the type, how to spell a value, and how to read it back.
_SCALARS: dict[str, tuple[type, Callable[[Any], Json], Callable[[Any], object]]] = {
    "$datetime": (datetime, _spell_datetime, _parse_datetime),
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


def _is_model(kind: type) -> bool:
    return any(
        base.__name__ == "BaseModel" and base.__module__ == "pydantic.main" for base in kind.__mro__
    )


def _is_named_tuple(kind: type) -> bool:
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
    if _is_model(kind):
        return {name: getattr(value, name) for name in value.__class__.model_fields} | (
            value.model_extra or {}
        )
    return value._asdict() if _is_named_tuple(kind) else None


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


class Encoder:
    """With `plain`, for outputs, which are compared and never rebuilt, so classes are left out."""

    def __init__(
        self, clean: Callable[[str], str], *, plain: bool = False, ignore: tuple[str, ...] = ()
    ) -> None:
        self._clean, self._plain, self._ignore = clean, plain, ignore

    def encode(self, value: Any, where: str, depth: int = 0) -> Json:
        kind = type(value)
        if where in self._ignore:
            return None
        if kind is str or (self._plain and isinstance(value, str) and not isinstance(value, Enum)):
            return self._clean(str(value))
        if value is None or kind in (bool, int) or (kind is float and math.isfinite(value)):
            return value
        if depth > _DEEPEST:
            raise UnrecordableError(f"{where[:80]} is nested too deeply, or refers to itself")
        if isinstance(value, Enum):
            spelled = self.encode(value.value, where, depth + 1)
            return (
                spelled
                if self._plain
                else {"$enum": self._class_name(kind, where), "value": spelled}
            )
        if (fields := fields_of(value)) is not None:
            return (
                self._fields(fields, where, depth)
                if self._plain
                else self.instance(value, where, depth)
            )
        if isinstance(value, dict):
            return self._mapping(value, where, depth)
        if kind in (list, tuple, set, frozenset, deque):
            return self._collection(value, where, depth)
        if kind in (bytes, bytearray):
            return self._bytes(value)
        for tag, (scalar, spell, _) in _SCALARS.items():
            if isinstance(value, scalar):
                return {tag: self.encode(spell(value), "", depth)}
        raise self._refusal(kind, where)

    def instance(self, value: Any, where: str, depth: int = 0) -> Json:
        kind = type(value)
        encoded: dict[str, Json] = {"$object": self._class_name(kind, where)}
        if _is_model(kind):
            encoded["fields"] = self._fields(fields_of(value) or {}, where, depth)
            encoded["given"] = sorted(value.model_fields_set)
            if value.__pydantic_private__:
                encoded["private"] = self._fields(value.__pydantic_private__, where, depth)
            return encoded
        # Attributes as well as fields: `__post_init__` may have set some, and is not run again.
        fields = value._asdict() if _is_named_tuple(kind) else attributes_of(value)
        fields = {name: item for name, item in fields.items() if name != "__orig_class__"}
        return encoded | {"fields": self._fields(fields, where, depth)}

    def _fields(self, fields: dict[str, Any], where: str, depth: int) -> Json:
        return {
            name: self.encode(item, f"{where}.{name}", depth + 1) for name, item in fields.items()
        }

    def _mapping(self, value: dict[Any, Any], where: str, depth: int) -> Json:
        kind = dict if self._plain else type(value)
        pairs = [
            [
                self.encode(key, f"a key of {where}", depth + 1),
                self.encode(item, f"{where}[{self._clean(repr(key))[:40]}]", depth + 1),
            ]
            for key, item in list(value.items())
        ]
        has_plain_keys = all(
            isinstance(key, str) and (key != "$text" if self._plain else key[:1] != "$")
            for key, _ in pairs
        )
        if kind is dict and has_plain_keys:
            return dict(pairs)
        if (
            isinstance(value, defaultdict)
            and kind is defaultdict
            and value.default_factory in _FACTORIES.values()
        ):
            return {
                "$defaultdict": pairs,
                "factory": getattr(value.default_factory, "__name__", ""),
            }
        for tag, mapping in _MAPPINGS.items():
            if kind is mapping:
                return {tag: pairs}
        raise self._refusal(kind, where)

    def _collection(self, value: Any, where: str, depth: int) -> Json:
        items = [
            self.encode(item, f"{where}[{index}]", depth + 1)
            for index, item in enumerate(list(value))
        ]
        if isinstance(value, set | frozenset):
            items.sort(key=compact)
        if self._plain or isinstance(value, list):
            return items
        return (
            {"$deque": items, "maxlen": value.maxlen}
            if isinstance(value, deque)
            else {f"${type(value).__name__}": items}
        )

    def _bytes(self, value: bytes | bytearray) -> Json:
        # Cleaned as text first, or base64 would carry a secret or a path past the scrubber.
        text = self._clean(value.decode("utf-8", "surrogateescape"))
        data = text.encode("utf-8", "surrogateescape")
        readable = "\0" not in text and data.decode("utf-8", "replace") == text
        form = {"text": text} if readable else {"base64": base64.b64encode(data).decode()}
        return {f"${type(value).__name__}": form}

    def _class_name(self, kind: type, where: str) -> str:
        if "<locals>" in kind.__qualname__ or "[" in kind.__qualname__:
            raise UnrecordableError(
                f"{where} is a {kind.__qualname__}, which replay could not find. Define it at module level"
            )
        return name_of(kind)

    def _refusal(self, kind: type, where: str) -> UnrecordableError:
        remedy = "Use plain data, a dataclass or a pydantic model"
        if not self._plain:
            name = where.partition("[")[0]
            remedy += (
                f', or, if the prompt does not depend on it, pass ignore=["{name}"] to @record'
            )
        return UnrecordableError(
            f"{where} is a {kind.__name__}, which cannot be recorded. {remedy}"
        )


class Decoder:
    def __init__(self, restore: Callable[[str], str]) -> None:
        self._restore = restore

    def decode(self, value: Json) -> Any:
        if isinstance(value, str):
            return self._restore(str(value))
        if isinstance(value, list):
            return [self.decode(item) for item in value]
        if not isinstance(value, dict):
            return value
        tag = next((key for key in value if key.startswith("$")), None)
        if tag is None:
            return {self._restore(key): self.decode(item) for key, item in value.items()}
        if tag == "$object":
            kind = loaded_class(value[tag])
            if not (dataclasses.is_dataclass(kind) or _is_model(kind) or _is_named_tuple(kind)):
                raise UnrecordableError(
                    f"{value[tag]} is no dataclass, pydantic model or named tuple"
                )
            return self.instance(kind, value)
        return self._tagged(tag, self.decode(value[tag]), value)

    def instance(self, kind: Any, value: dict[str, Json]) -> Any:
        fields = {name: self.decode(item) for name, item in value["fields"].items()}
        if _is_named_tuple(kind):
            return tuple.__new__(
                kind,
                [
                    fields[name] if name in fields else kind._field_defaults[name]
                    for name in kind._fields
                ],
            )
        instance = object.__new__(kind)
        if _is_model(kind):
            declared = kind.model_fields
            added = {
                name: field.get_default(call_default_factory=True)
                for name, field in declared.items()
                if name not in fields and not field.is_required()
            }
            extra = {name: fields.pop(name) for name in list(fields) if name not in declared}
            vars(instance).update(fields | added)
            fields = {
                "__pydantic_fields_set__": set(value.get("given", ())),
                "__pydantic_extra__": extra if kind.model_config.get("extra") == "allow" else None,
                "__pydantic_private__": self.decode(value.get("private")),
            }
        elif any(name.startswith("__") for name in fields):
            raise UnrecordableError("a field's name cannot start with two underscores")
        elif dataclasses.is_dataclass(kind):
            # A field added since the recording gets its default, as it would for any caller.
            for field in dataclasses.fields(kind):
                if field.name not in fields and field.default_factory is not dataclasses.MISSING:
                    fields[field.name] = field.default_factory()
                elif field.default is not dataclasses.MISSING:
                    fields.setdefault(field.name, field.default)
        for name, item in fields.items():
            if isinstance(getattr(kind, name, None), MemberDescriptorType):
                object.__setattr__(instance, name, item)
            else:
                vars(instance)[name] = item  # Past any property, whose setter would be code to run.
        return instance

    def _tagged(self, tag: str, content: Any, value: dict[str, Json]) -> Any:
        if tag in _SCALARS:
            return _SCALARS[tag][2](content)
        if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](content)
        if tag in _MAPPINGS:
            return _MAPPINGS[tag](dict(content))
        if tag == "$defaultdict":
            return defaultdict(_FACTORIES[value["factory"]], content)
        if tag == "$deque":
            return deque(content, value["maxlen"])
        if tag in ("$bytes", "$bytearray"):
            data = (
                content["text"].encode()
                if "text" in content
                else base64.b64decode(content["base64"])
            )
            return data if tag == "$bytes" else bytearray(data)
        if tag == "$enum" and issubclass(kind := loaded_class(content), Enum):
            return kind(self.decode(value["value"]))
        raise UnrecordableError(f"unknown value {tag}")


def loaded_class(name: str) -> type:
    kind = find_loaded(name)
    if not isinstance(kind, type):
        raise UnrecordableError(
            f"the class {name} is not loaded. If it exists, add its module to `builders` in the settings"
        )
    return kind
