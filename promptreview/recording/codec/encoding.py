"""Python values as JSON."""

import base64
import logging
import math
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any

from promptreview import limits
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact
from promptreview.formats.prompt import TEXT_KEY
from promptreview.recording.codec.frameworks import IdAndTimeMasker, data_fields
from promptreview.recording.codec.names import name_of
from promptreview.recording.codec.supported_types import (
    FACTORIES,
    MAPPINGS,
    RAISED,
    SCALARS,
    UnrecordableError,
    attributes_of,
    fields_of,
    is_model,
    is_named_tuple,
)

_DEEPEST = limits.NESTING // 4


class Encoder:
    """`plain` leaves out class names. It is for outputs, which are compared but never rebuilt."""

    def __init__(
        self,
        clean: Callable[[str], str],
        *,
        plain: bool = False,
        ignore: tuple[str, ...] = (),
        remedy: str = "",
        masker: IdAndTimeMasker | None = None,
    ) -> None:
        self._clean, self._plain, self._ignore, self._remedy = clean, plain, ignore, remedy
        self._masker = masker or IdAndTimeMasker()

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
            value_json = self.encode(value.value, where, depth + 1)
            return (
                value_json
                if self._plain
                else {"$enum": self._class_name(kind, where), "value": value_json}
            )
        if (fields := fields_of(value)) is not None:
            return (
                self._fields(self._masker.mask(kind, fields), where, depth)
                if self._plain
                else self.instance(value, where, depth)
            )
        if isinstance(value, dict):
            return self._mapping(value, where, depth)
        if kind in (list, tuple, set, frozenset, deque):
            return self._collection(value, where, depth)
        if isinstance(value, logging.Logger) and not self._plain:
            return {"$logger": value.name}
        if kind in (bytes, bytearray):
            return self._bytes(value)
        for tag, (scalar, to_json, _) in SCALARS.items():
            if isinstance(value, scalar):
                return {tag: self.encode(to_json(value), "", depth)}
        raise self._refusal(kind, where)

    def instance(self, value: Any, where: str, depth: int = 0) -> Json:
        kind = type(value)
        encoded: dict[str, Json] = {"$object": self._class_name(kind, where)}
        if is_model(kind):
            encoded["fields"] = self._fields(fields_of(value) or {}, where, depth)
            encoded["given"] = sorted(value.model_fields_set)
            if value.__pydantic_private__:
                encoded["private"] = self._fields(value.__pydantic_private__, where, depth)
            return encoded
        # Attributes as well as fields: `__post_init__` may have set some, and is not run again.
        fields = value._asdict() if is_named_tuple(kind) else attributes_of(value)
        fields = {name: item for name, item in fields.items() if name != "__orig_class__"}
        try:
            return encoded | {"fields": self._fields(fields, where, depth)}
        except UnrecordableError:
            if not (names := data_fields(kind)):
                raise
        data = {name: fields[name] for name in names if name in fields}
        return encoded | {"fields": self._fields(data, where, depth), "partial": True}

    def error(self, error: Exception, where: str) -> Json:
        """Keeps the message, and drops what cannot be recorded, such as a connection."""
        # An OSError keeps its file's name out of `args`.
        arguments = error.__reduce__()[1] if isinstance(error, OSError) else error.args
        encoded = {RAISED: self._class_name(type(error), where), "args": [self._clean(str(error))]}
        with suppress(UnrecordableError):
            encoded["args"] = self.encode(list(arguments), where)
        fields = {}
        for name, item in vars(error).items():
            with suppress(UnrecordableError):
                fields[name] = self.encode(item, where)
        return encoded | {"fields": fields}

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
            isinstance(key, str) and (key != TEXT_KEY if self._plain else key[:1] != "$")
            for key, _ in pairs
        )
        if kind is dict and has_plain_keys:
            return dict(pairs)
        if (
            isinstance(value, defaultdict)
            and kind is defaultdict
            and value.default_factory in FACTORIES.values()
        ):
            return {
                "$defaultdict": pairs,
                "factory": getattr(value.default_factory, "__name__", ""),
            }
        for tag, mapping in MAPPINGS.items():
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
        # Cleaned as text first, or base64 would hide a secret or a path from the scrubber.
        text = self._clean(value.decode("utf-8", "surrogateescape"))
        data = text.encode("utf-8", "surrogateescape")
        readable = "\0" not in text and data.decode("utf-8", "replace") == text
        form = {"text": text} if readable else {"base64": base64.b64encode(data).decode()}
        return {f"${type(value).__name__}": form}

    def _class_name(self, kind: type, where: str) -> str:
        if "<locals>" in kind.__qualname__ or "[" in kind.__qualname__:
            raise UnrecordableError(
                f"{where} is a {kind.__qualname__}, which replay could not find. "
                "Define it at module level"
            )
        return name_of(kind)

    def _refusal(self, kind: type, where: str) -> UnrecordableError:
        remedy = "Use plain data, a dataclass or a pydantic model"
        if not self._plain:
            name = where.partition("[")[0]
            remedy += (
                f'. Or pass ignore=["{name}"] to @record, and read what the builder needs of it '
                "inside promptreview.given(name, function). Or set `capture = true` to pin the "
                "request that is sent"
            )
        return UnrecordableError(
            f"{where} is a {kind.__name__}, which cannot be recorded. {self._remedy or remedy}"
        )
