"""Running a suite that overwrites its cassettes, and leaving them as they were."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from promptreview.client.originals import Changes, Originals
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.results import RERECORDING, Results, ResultStore

_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_SECONDS_TO_STOP = 5


class Rerecorded(NamedTuple):
    status: int
    changes: Changes
    # What the pytest plugin saw meanwhile. Empty for any other runner.
    tests: Results


def rerecord(workspace: Workspace, command: list[str]) -> Rerecorded:
    originals, started, tests = Originals(workspace), time.time_ns(), Results()
    with _signals_deferred() as received:
        originals.copy()
        try:
            status = 0 if received else _run(command, received)
            tests = ResultStore(workspace.root).load(since=started)
        finally:
            changes = originals.put_back(tests.opened)
    if received:
        raise PromptReviewError(
            "interrupted; the cassettes are as they were, and nothing was uploaded. "
            f"What was in their place is in {changes.kept_in}"
        )
    return Rerecorded(status, changes, tests)


@contextmanager
def _signals_deferred() -> Iterator[list[int]]:
    """A second Ctrl-C must not cut the restoring short."""
    received: list[int] = []
    previous = {
        each: signal.signal(each, lambda number, _: received.append(number))
        for each in _STOP_SIGNALS
    }
    try:
        yield received
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)


def _run(command: list[str], received: list[int]) -> int:
    try:
        # A group of its own, so that no worker of the suite goes on writing after the restore.
        process = subprocess.Popen(
            command, start_new_session=True, env=os.environ | {RERECORDING: "1"}
        )
    except OSError as error:
        raise PromptReviewError(f"cannot run {command[0]}: {error.strerror}") from None
    while process.poll() is None and not received:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.1)
    if process.returncode is None:
        _signal_group(process, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_STOP)
    _signal_group(process, getattr(signal, "SIGKILL", signal.SIGTERM))
    return process.wait()


def _signal_group(process: "subprocess.Popen[bytes]", number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if hasattr(os, "killpg"):
            os.killpg(process.pid, number)
        else:
            process.terminate()
