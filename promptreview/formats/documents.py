"""The plain documents that fixtures are read into.

`unread` holds the parts of the file that its reader had no use for, so that they are compared too.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

Json: TypeAlias = Any


class Span(NamedTuple):
    """A stretch of text and the lane it came from, if any."""

    text: str
    lane: str | None = None
    machine: bool = False


class LanedText(str):
    """A string that knows its lanes, so that it can sit anywhere in a JSON value."""

    spans: tuple[Span, ...]

    @classmethod
    def of(cls, spans: list[Span]) -> Self:
        text = cls("".join(span.text for span in spans))
        text.spans = tuple(spans)
        return text


def spans_of(text: str) -> tuple[Span, ...]:
    return text.spans if isinstance(text, LanedText) else (Span(text),)


def map_spans(value: Json, change: Callable[[Span], Span]) -> Json:
    """A copy of a JSON value with `change` applied to every span of every string."""
    if isinstance(value, LanedText):
        return LanedText.of([change(span) for span in value.spans])
    if isinstance(value, str):
        return change(Span(value)).text
    if isinstance(value, dict):
        return {key: map_spans(item, change) for key, item in value.items()}
    return [map_spans(item, change) for item in value] if isinstance(value, list) else value


@dataclass(frozen=True)
class Prompt:
    """Named outputs: what a builder returned, a snapshot's entries, or a file's whole text."""

    outputs: dict[str, Json]
    kind: Literal["prompt", "text"] = "prompt"
    builder: str = ""
    label: str = ""
    input: Json = None
    state: Json = None
    shape: str = ""
    # What a snapshot tool wrote above the text.
    header: str = ""
    # For a text: whether the outputs are its parts, and whether it is a program's source.
    is_parsed: bool = False
    is_code: bool = False
    # Whether it came with a checksum, and whether that fails.
    has_checksum: bool = False
    hand_edited: bool = False
    unread: dict[str, Json] = field(default_factory=dict)


BodyKind = Literal["empty", "json", "stream", "form", "multipart", "text", "binary", "undecodable"]


@dataclass(frozen=True)
class Body:
    """An HTTP body, unpacked and parsed, so that how it was stored makes no difference."""

    kind: BodyKind = "empty"
    value: Json = None
    event_names: tuple[str, ...] = ()
    problem: str = ""
    # Whether a stream ends with [DONE], which is no event.
    says_done: bool = False
    unread: dict[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    headers: dict[str, str]
    body: Body


@dataclass(frozen=True)
class Response:
    status: int
    headers: dict[str, str]
    body: Body


@dataclass(frozen=True)
class Interaction:
    request: Request
    response: Response | None
    unread: dict[str, Json] = field(default_factory=dict)
    # What a batch calls it.
    name: str = ""


@dataclass(frozen=True)
class Cassette:
    kind: ClassVar[str] = "cassette"
    interactions: tuple[Interaction, ...]
    unread: dict[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Captured(Cassette):
    """The requests that a test sent, with no responses."""

    kind: ClassVar[str] = "requests"
    # The test, or the pytest fixture, that sent them.
    test: str = ""
    shared_fixture: str = ""


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Json
    result: Json = None
    error: Json = None
    unread: dict[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Snapshot:
    """Tool calls in order, and what else the tool kept about the run."""

    kind: ClassVar[str] = "snapshot"
    calls: tuple[Call, ...]
    context: dict[str, Json] = field(default_factory=dict)
    unread: dict[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Unreadable:
    kind: ClassVar[str] = "unreadable"
    cause: str
    line: int | None = None


Document: TypeAlias = Prompt | Cassette | Snapshot | Unreadable
