"""`lane`, `label`, `require` and `shape`. In production they do nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from promptreview.recording.record.given_log import GivenLog

# A lane's name, its text, and whether the machine supplies it.
Mark: TypeAlias = tuple[str, str, bool]


@dataclass(eq=False)
class BuilderCall:
    """What has been marked during one call of a builder."""

    parent: "BuilderCall | None" = None
    replaying: bool = False
    label: str = ""
    lanes: list[Mark] = field(default_factory=list)
    # None unless the call is being recorded.
    givens: "GivenLog | None" = None

    def chain(self) -> Iterator["BuilderCall"]:
        """This call, and the calls that it is nested in."""
        yield self
        if self.parent is not None:
            yield from self.parent.chain()


class PreconditionMissing(BaseException):
    """Not an `Exception`, so that the builder's own handlers let it through."""


current_call: ContextVar[BuilderCall | None] = ContextVar("promptreview.call", default=None)
current_shape: ContextVar[str] = ContextVar("promptreview.shape", default="")
# Not a context variable: capture needs the marks from all of a test's threads.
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
    call = current_call.get()
    while call is not None:
        call.lanes.append((name, text, machine))
        call = call.parent
    return text


def label(way: str) -> None:
    """Name the way that the builder took, such as "cache hit". Replay must take it too."""
    if (call := current_call.get()) is not None:
        call.label = way


def require(condition: object, reason: str) -> None:
    """On replay, skip the fixture with this reason unless `condition` is true."""
    if not condition and (call := current_call.get()) is not None and call.replaying:
        raise PreconditionMissing(reason)


@contextmanager
def shape(name: str) -> Iterator[None]:
    """Name the kind of turn that is recorded inside this block, such as "voice"."""
    token = current_shape.set(name)
    try:
        yield
    finally:
        current_shape.reset(token)
