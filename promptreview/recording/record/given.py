"""`given`: keeps what a builder reads from outside, such as a query's result, for replay."""

import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from promptreview.recording.record.marks import BuilderCall, current_call

T = TypeVar("T")

# Neither is a context variable, since a thread that a builder starts has a context of its own.
_recording: dict[BuilderCall, threading.Thread] = {}
_replaying: list[Callable[[str], Any]] = []


def given(name: str, function: Callable[[], T]) -> T:
    """Return `function()`, such as a query or the clock, and keep the result in the recording.

    On replay, return the kept result without calling `function`.
    """
    if _replaying:
        return cast(T, _replaying[-1](str(name)))
    if not _recording:
        return function()
    with _kept(str(name)) as keep:
        return keep(function())


async def agiven(name: str, function: Callable[[], Awaitable[T]]) -> T:
    """`given` for a function whose result has to be awaited."""
    if _replaying:
        return cast(T, _replaying[-1](str(name)))
    if not _recording:
        return await function()
    with _kept(str(name)) as keep:
        return keep(await function())


def is_replaying() -> bool:
    return bool(_replaying)


@contextmanager
def replaying(result_of: Callable[[str], Any]) -> Iterator[None]:
    _replaying.append(result_of)
    try:
        yield
    finally:
        _replaying.remove(result_of)


@contextmanager
def recording(call: BuilderCall) -> Iterator[None]:
    if call.givens is not None:
        _recording[call] = threading.current_thread()
    try:
        yield
    finally:
        _recording.pop(call, None)


@contextmanager
def _kept(name: str) -> Iterator[Callable[[T], T]]:
    caller = current_call.get() or _owner_of_this_thread(name)
    # Replaying an outer builder calls the inner one too, so both recordings need the result.
    logs = [each.givens for each in (caller.chain() if caller else ()) if each.givens is not None]
    calls = [(log, log.begin(name)) for log in logs]

    def keep(result: T) -> T:
        for log, call in calls:
            log.returned(call, result)
        return result

    # Replay skips the function, so the marks made inside it must not count for the builder.
    token = current_call.set(BuilderCall())
    try:
        yield keep
    except Exception as error:
        for log, call in calls:
            log.raised(call, error)
        raise
    finally:
        current_call.reset(token)


def _owner_of_this_thread(name: str) -> BuilderCall | None:
    """For a thread that has no call in its context: the running call, if there is just one."""
    here = threading.current_thread()
    if here is threading.main_thread():
        return None
    calls = {call for call, thread in _recording.copy().items() if thread is not here}
    innermost = calls - {outer for call in calls if call.parent for outer in call.parent.chain()}
    if len(innermost) > 1:
        for call in calls:
            assert call.givens is not None
            call.givens.refuse(
                f"given({name!r}) ran in a thread that may belong to any of several calls. "
                "Run that thread in contextvars.copy_context()"
            )
    return innermost.pop() if len(innermost) == 1 else None
