"""Rebuilding Python values from JSON.

This imports nothing and runs no constructor or validator: a class must be loaded already, and
its instance is filled in field by field.
"""

import base64
import dataclasses
import logging
from collections import defaultdict, deque
from collections.abc import Callable
from enum import Enum
from types import MemberDescriptorType
from typing import Any

from promptreview.formats.documents import Json
from promptreview.recording.codec.frameworks import NotRecorded
from promptreview.recording.codec.names import find_loaded
from promptreview.recording.codec.supported_types import (
    COLLECTIONS,
    FACTORIES,
    MAPPINGS,
    RAISED,
    SCALARS,
    UnrecordableError,
    is_model,
    is_named_tuple,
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
            if not (dataclasses.is_dataclass(kind) or is_model(kind) or is_named_tuple(kind)):
                raise UnrecordableError(
                    f"{value[tag]} is no dataclass, pydantic model or named tuple"
                )
            return self.instance(kind, value)
        if tag == RAISED:
            return self._error(loaded_class(value[tag]), value)
        return self._tagged(tag, self.decode(value[tag]), value)

    def instance(self, kind: Any, value: dict[str, Json]) -> Any:
        fields = {name: self.decode(item) for name, item in value["fields"].items()}
        if is_named_tuple(kind):
            return tuple.__new__(
                kind,
                [
                    fields[name] if name in fields else kind._field_defaults[name]
                    for name in kind._fields
                ],
            )
        instance = object.__new__(kind)
        if is_model(kind):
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
        elif value.get("partial"):
            names = (field.name for field in dataclasses.fields(kind))
            fields = {name: NotRecorded(f"{kind.__name__}.{name}") for name in names} | fields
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
                vars(instance)[name] = item  # Not through a property, whose setter would run.
        return instance

    def _error(self, kind: type, value: dict[str, Json]) -> Exception:
        if not issubclass(kind, Exception):
            raise UnrecordableError(f"{value[RAISED]} is no exception")
        arguments = self.decode(value["args"])
        error = kind.__new__(kind, *arguments)
        error.args = error.args or tuple(arguments)
        vars(error).update({name: self.decode(item) for name, item in value["fields"].items()})
        return error

    def _tagged(self, tag: str, content: Any, value: dict[str, Json]) -> Any:
        if tag in SCALARS:
            return SCALARS[tag][2](content)
        if tag in COLLECTIONS:
            return COLLECTIONS[tag](content)
        if tag in MAPPINGS:
            return MAPPINGS[tag](dict(content))
        if tag == "$defaultdict":
            return defaultdict(FACTORIES[value["factory"]], content)
        if tag == "$logger":
            return logging.getLogger(content)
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
            f"the class {name} is not loaded. "
            "If it exists, add its module to `builders` in the settings"
        )
    return kind
