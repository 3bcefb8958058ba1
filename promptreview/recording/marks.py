"""What a builder can say about its own work. Outside recording and replay these do nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass
class Capture:
    """One call of a builder."""

    parent: "Capture | None" = None
    replaying: bool = False
    label: str = ""
    # Name, text, and whether the machine supplies it.
    lanes: list[tuple[str, str, bool]] = field(default_factory=list)


class PreconditionMissing(BaseException):
    """Not an `Exception`, so that the builder's own handlers let it through."""


current: ContextVar[Capture | None] = ContextVar("promptreview.capture", default=None)
current_shape: ContextVar[str] = ContextVar("promptreview.shape", default="")


def lane(name: str, text: str, *, machine: bool = False) -> str:
    """Mark `text` as coming from the source `name`, and return it.

    A lane that the `machine` supplies, such as today's date, only has to be present on replay.
    """
    capture = current.get()
    while capture is not None:
        capture.lanes.append((name, text, machine))
        capture = capture.parent
    return text


def label(way: str) -> None:
    """Name the way that the builder took, such as "cache hit". Replay must take it too."""
    if (capture := current.get()) is not None:
        capture.label = way


def require(condition: object, reason: str) -> None:
    """On replay, skip the fixture with this reason unless `condition` is true."""
    if not condition and (capture := current.get()) is not None and capture.replaying:
        raise PreconditionMissing(reason)


@contextmanager
def shape(name: str) -> Iterator[None]:
    """Name the kind of turn that is recorded inside this block, such as "voice"."""
    token = current_shape.set(name)
    try:
        yield
    finally:
        current_shape.reset(token)
