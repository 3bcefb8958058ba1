"""Recording one call of a builder: its input when it starts, and its outputs when it ends."""

import inspect
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from promptreview import credentials
from promptreview.config import Workspace
from promptreview.files import check_size
from promptreview.formats.documents import Json, Span, map_spans
from promptreview.formats.jsontext import compact
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.frameworks import IdAndTimeMasker
from promptreview.recording.codec.names import name_of
from promptreview.recording.codec.supported_types import UnrecordableError, fields_of
from promptreview.recording.record.builders import Builder, is_generator, self_parameter
from promptreview.recording.record.fixture_files import entry_hash, folder_for, slug, with_checksum
from promptreview.recording.record.given_log import GivenLog
from promptreview.recording.record.lanes import place_lanes
from promptreview.recording.record.marks import BuilderCall, current_shape
from promptreview.recording.record.saving import save_recording
from promptreview.recording.record.scrubbing import Scrubber
from promptreview.recording.record.state import read_state


@lru_cache(maxsize=8)
def _workspace_at(folder: Path, _home: str | None) -> tuple[Workspace, Scrubber]:
    workspace = Workspace.find(folder)
    return workspace, Scrubber.for_this_machine(workspace.root)


def current_workspace() -> tuple[Workspace, Scrubber]:
    return _workspace_at(Path.cwd(), os.environ.get("HOME"))


def outputs_of(
    result: Any,
    items: list[Json] | None,
    call: BuilderCall,
    clean: Callable[[str], str],
    masker: IdAndTimeMasker,
) -> dict[str, Json]:
    """`items` are what a generator yielded, already encoded."""
    encoder = Encoder(clean, plain=True, masker=masker)
    if items is None:
        named = masker.mask(type(result), fields_of(result) or {}) or result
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
        Span(clean(str(text)), str(name), machine) for name, text, machine in call.lanes if text
    ]
    return place_lanes(outputs, lanes)


class CallRecorder:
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
        self._masker = IdAndTimeMasker(lambda: compact([self._entry, self.givens.results()]))

    def add_item(self, item: object) -> None:
        assert self._items is not None
        encoder = Encoder(self._clean, plain=True, masker=self._masker)
        self._items.append(encoder.encode(item, "a yielded item"))

    def save(self, result: object, call: BuilderCall) -> None:
        entry = self._entry | {"state": self._entry["state"] | self.givens.as_state()}
        if entry != self._entry:
            # A secret found in a given's `api_key` may also be in an argument, under no such name.
            entry = map_spans(entry, lambda span: span._replace(text=self._clean(span.text)))
        outputs = outputs_of(result, self._items, call, self._clean, self._masker)
        data = with_checksum(entry | {"label": str(call.label), "outputs": outputs})
        check_size("the recording", len(data))
        words = slug(" ".join(filter(None, (entry["shape"], str(call.label))))).lower()[:60]
        save_recording(
            data,
            builder=self._builder.name,
            root=self._workspace.root,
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
            # A mutable default keeps state between calls, so it is recorded as input.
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
