"""What a builder can say about its own work. In production these do nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from promptreview.recording.givens import GivenLog

# A lane's name, its text, and whether the machine supplies it.
Mark: TypeAlias = tuple[str, str, bool]


@dataclass(eq=False)
class Capture:
    """One call of a builder."""

    parent: "Capture | None" = None
    replaying: bool = False
    label: str = ""
    lanes: list[Mark] = field(default_factory=list)
    # Only while it is recorded.
    givens: "GivenLog | None" = None

    def chain(self) -> Iterator["Capture"]:
        """This call, and the calls that it is nested in."""
        yield self
        if self.parent is not None:
            yield from self.parent.chain()


class PreconditionMissing(BaseException):
    """Not an `Exception`, so that the builder's own handlers let it through."""


current: ContextVar[Capture | None] = ContextVar("promptreview.capture", default=None)
current_shape: ContextVar[str] = ContextVar("promptreview.shape", default="")
# Not a context variable: a test's marks count from whatever thread.
_collectors: list[Callable[[Mark], None]] = []


@contextmanager
def collecting(collector: Callable[[Mark], None]) -> Iterator[None]:
    _collectors.append(collector)
    try:
        yield
    finally:
        _collectors.remove(collector)


def lane(name: str, text: str, *, machine: bool = False) -> str:
    """Mark `text` as coming from the source `name`, and return it.

    A lane that the `machine` supplies, such as today's date, only has to be present on replay.
    """
    for collect in _collectors:
        collect((name, text, machine))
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
