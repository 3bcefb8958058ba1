"""One call of a builder as a fixture: its input at entry, its outputs, and its bytes."""

import inspect
import json
import os
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from promptreview import credentials, formats
from promptreview.config import Workspace
from promptreview.errors import FormatError
from promptreview.files import check_size
from promptreview.formats import jsontext, prompt
from promptreview.formats.documents import Json, Span, map_spans
from promptreview.formats.jsontext import compact
from promptreview.hashing import sha256
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.frameworks import MadeUp
from promptreview.recording.codec.kinds import UnrecordableError, fields_of
from promptreview.recording.givens import GivenLog
from promptreview.recording.marks import Capture, current_shape
from promptreview.recording.placing import place_lanes
from promptreview.recording.registry import Builder, name_of
from promptreview.recording.saving import save_recording
from promptreview.recording.scrubbing import Scrubber
from promptreview.recording.state import read_state

RECORDER = "python"


@lru_cache(maxsize=8)
def _workspace_at(folder: Path, _home: str | None) -> tuple[Workspace, Scrubber]:
    workspace = Workspace.find(folder)
    return workspace, Scrubber.for_this_machine(workspace.root)


def current_workspace() -> tuple[Workspace, Scrubber]:
    return _workspace_at(Path.cwd(), os.environ.get("HOME"))


def is_generator(builder: Builder) -> bool:
    return inspect.isgeneratorfunction(builder.function) or inspect.isasyncgenfunction(
        builder.function
    )


def self_parameter(builder: Builder) -> str | None:
    """The name of a method's `self` or `cls`."""
    first = next(iter(inspect.signature(builder.function).parameters), None)
    return first if first in ("self", "cls") and "." in builder.function.__qualname__ else None


def outputs_of(
    result: Any,
    items: list[Json] | None,
    capture: Capture,
    clean: Callable[[str], str],
    made_up: MadeUp,
) -> dict[str, Json]:
    """`items` are what a generator yielded, already encoded."""
    encoder = Encoder(clean, plain=True, made_up=made_up)
    if items is None:
        named = made_up.without(type(result), fields_of(result) or {}) or result
        is_named = isinstance(named, dict) and named and all(isinstance(key, str) for key in named)
        outputs = {
            name: encoder.encode(item, f"the output {name}")
            for name, item in (named if is_named else {"output": result}).items()
        }
    else:
        # Cleaned again as a whole: a path or a key may have been split between two chunks.
        outputs = {
            "output": clean("".join(items))
            if all(isinstance(item, str) for item in items)
            else items
        }
        if result is not None:
            outputs["returned"] = encoder.encode(result, "the returned value")
    lanes = [
        Span(clean(str(text)), str(name), machine) for name, text, machine in capture.lanes if text
    ]
    return place_lanes(outputs, lanes)


def fixture_bytes(content: dict[str, Json]) -> bytes:
    """A fixture's bytes. The same content gives the same bytes on every machine."""
    text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
    return text.encode("utf-8", "backslashreplace")


def with_checksum(fixture: dict[str, Json]) -> bytes:
    order = ("builder", "shape", "label", "input", "state", "outputs")
    content = {"promptreview": prompt.VERSION, "recorder": RECORDER}
    content |= {
        key: prompt.split_texts(fixture[key])
        for key in order
        if fixture.get(key) or key in ("input", "outputs")
    }
    # A later version may have written more.
    content |= {key: fixture[key] for key in fixture if key not in (*content, *order, "checksum")}
    return fixture_bytes(content | {"checksum": prompt.checksum(content)})


def load_fixture(data: bytes) -> dict[str, Json]:
    """All that a prompt fixture holds, in the form that `with_checksum` takes."""
    value = jsontext.loads(formats.text_of(data).removeprefix("\ufeff"))
    if not isinstance(value, dict) or "outputs" not in value or not prompt.read(value):
        raise FormatError("no prompt fixture")
    return {key: prompt.join_texts(item, {}) for key, item in value.items()}


def folder_for(workspace: Workspace, builder: str) -> Path:
    return workspace.root / workspace.settings.record_to / _slug(builder.replace(":", "."))


def entry_hash(fixture: dict[str, Json]) -> str:
    """What a recording's name ends in, so that a turn is recorded once."""
    entry = {key: fixture.get(key) or "" for key in ("builder", "shape")}
    entry |= {key: fixture.get(key) or {} for key in ("input", "state")}
    # Not sorted: the order of a dictionary can change the prompt.
    return sha256(json.dumps(entry).encode())[:12]


class Turn:
    def __init__(self, builder: Builder, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if "<locals>" in builder.name:
            raise UnrecordableError(
                "replay could not find a nested function. Define it at module level"
            )
        self._builder = builder
        self._workspace, self._scrubber = current_workspace()
        self._secrets: tuple[str, ...] = ()
        self.givens = GivenLog(self._scrubber)
        self._items: list[Json] | None = [] if is_generator(builder) else None
        self._at_default = _passed_at_default(builder, args, kwargs)
        # Encoded now, before the builder can change any of it.
        self._entry = self._at_entry(args, kwargs)
        if secrets := tuple(secret.value for secret in credentials.in_value("", self._entry)):
            self._secrets = secrets
            self._entry = self._at_entry(args, kwargs)
        self._made_up = MadeUp(lambda: compact([self._entry, self.givens.results()]))

    def add_item(self, item: object) -> None:
        assert self._items is not None
        encoder = Encoder(self._clean, plain=True, made_up=self._made_up)
        self._items.append(encoder.encode(item, "a yielded item"))

    def save(self, result: object, capture: Capture) -> None:
        entry = self._entry | {"state": self._entry["state"] | self.givens.as_state()}
        if entry != self._entry:
            # What one value shows to be a secret may stand in another, without a name.
            entry = map_spans(entry, lambda span: span._replace(text=self._clean(span.text)))
        outputs = outputs_of(result, self._items, capture, self._clean, self._made_up)
        data = with_checksum(entry | {"label": str(capture.label), "outputs": outputs})
        check_size("the recording", len(data))
        words = _slug(" ".join(filter(None, (entry["shape"], str(capture.label))))).lower()[:60]
        save_recording(
            data,
            builder=self._builder.name,
            folder=folder_for(self._workspace, self._builder.name),
            words=words or "turn",
            entry_hash=entry_hash(entry),
            at_default=self._at_default,
            most=self._workspace.settings.max_recordings,
        )

    def _clean(self, text: str) -> str:
        return self._scrubber.clean(text, (*self._secrets, *self.givens.secrets))

    def _at_entry(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Json]:
        builder, signature = self._builder, inspect.signature(self._builder.function)
        arguments = signature.bind(*args, **kwargs).arguments
        for name, parameter in signature.parameters.items():
            # A mutable default keeps state between calls, so it is recorded. Others are just code.
            if isinstance(parameter.default, dict | list | set):
                arguments.setdefault(name, parameter.default)
        encoder, receiver = Encoder(self._clean, ignore=builder.ignore), self_parameter(builder)

        def encode(name: str, value: Any) -> Json:
            if name != receiver or name in builder.ignore:
                return encoder.encode(value, name)
            return (
                {"$class": name_of(value)}
                if isinstance(value, type)
                else encoder.instance(value, name)
            )

        return {
            "builder": builder.name,
            "shape": current_shape.get(),
            "input": {
                name: encode(name, arguments[name])
                for name in signature.parameters
                if name in arguments
            },
            "state": {
                name: encoder.encode(value, name) for name, value in read_state(builder).items()
            },
        }


def _passed_at_default(builder: Builder, args: tuple[Any, ...], kwargs: dict[str, Any]) -> set[str]:
    """The arguments that the caller could have left out."""

    def is_default(value: object, default: object) -> bool:
        if type(value) is type(default) and isinstance(default, str | int | float):
            return value == default
        return value is default and not isinstance(default, dict | list | set)

    signature = inspect.signature(builder.function)
    return {
        name
        for name, value in signature.bind(*args, **kwargs).arguments.items()
        if is_default(value, signature.parameters[name].default)
    }


def _slug(text: str) -> str:
    return re.sub(r"[^\w.]+", "-", text).strip("-.")
