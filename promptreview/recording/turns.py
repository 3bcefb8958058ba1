"""One call of a builder as a fixture: its input at entry, its outputs, and the file."""

import inspect
import json
import logging
import os
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from promptreview import credentials, formats
from promptreview.compare.fixtures import compare
from promptreview.config import Workspace
from promptreview.errors import FormatError, PromptReviewError
from promptreview.files import check_size, write_atomically
from promptreview.formats import jsontext, prompt
from promptreview.formats.documents import Json, Prompt, Span, map_spans
from promptreview.formats.jsontext import compact
from promptreview.hashing import sha256
from promptreview.recording.codec.encoding import Encoder
from promptreview.recording.codec.frameworks import MadeUp
from promptreview.recording.codec.kinds import UnrecordableError, fields_of
from promptreview.recording.givens import GivenLog
from promptreview.recording.marks import Capture, current_shape
from promptreview.recording.placing import place_lanes
from promptreview.recording.registry import Builder, name_of
from promptreview.recording.scrubbing import Scrubber
from promptreview.recording.state import read_state
from promptreview.recording.twins import Twins

RECORDER = "python"
logger = logging.getLogger("promptreview")
_writing = threading.Lock()
# The files that this process has seen a turn for.
_seen: set[Path] = set()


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
        settings = self._workspace.settings
        folder, name = folder_for(self._workspace, self._builder.name), entry_hash(entry)
        with _exclusively(folder):
            existing = [each for each in os.scandir(folder) if each.name.endswith(".json")]
            known = next(
                (each.name for each in existing if each.name.endswith(f"{name}.json")), None
            )
            if not known and _update_twin(existing, data, self._at_default):
                return
            if not known and len(existing) >= settings.max_recordings:
                raise PromptReviewError(
                    f"it has {settings.max_recordings} recordings already; "
                    "raise max_recordings for more"
                )
            words = _slug(" ".join(filter(None, (entry["shape"], str(capture.label))))).lower()[:60]
            _write(folder / (known or f"{words or 'turn'}-{name}.json"), data, self._builder)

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


def _update_twin(files: list[os.DirEntry[str]], data: bytes, at_default: set[str]) -> bool:
    """Whether one of the files is this turn but for chance. An outdated one is rewritten."""
    document = formats.read(data)
    if not isinstance(document, Prompt):
        return False
    twins = Twins(document, files, at_default)
    if (twin := twins.repeated()) is None:
        # One that this process has seen is as the code writes it now, so it took another branch.
        twin = next((file for file in twins.replaceable() if file not in _seen), None)
        if twin is None:
            return False
        write_atomically(twin, data)
    _seen.add(twin)
    return True


def _write(file: Path, data: bytes, builder: Builder) -> None:
    repeated = file in _seen
    _seen.add(file)
    if file.exists():
        before = file.read_bytes()
        document = formats.read(before, file.name)
        if before == data:
            return
        if isinstance(document, Prompt) and not document.hand_edited:
            findings = compare(file.name, before, data).findings
            if not findings:
                return
            if repeated:
                logger.warning(
                    "promptreview: %s is nondeterministic: for the input of %s, %s: %s. "
                    "Read what varies inside promptreview.given, or declare it with state=[…]",
                    builder.name,
                    file.name,
                    findings[0].where,
                    findings[0].message,
                )
                return
    write_atomically(file, data)


@contextmanager
def _exclusively(folder: Path) -> Iterator[None]:
    """Keeps the cap exact between threads, and between processes where folders can be locked."""
    folder.mkdir(parents=True, exist_ok=True)
    with _writing, ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
