"""Running a suite that overwrites its cassettes, and leaving them as they were."""

import filecmp
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import walk, write_atomically
from promptreview.results import RERECORDING, Results, ResultStore

_STOP_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]
_SECONDS_TO_STOP = 5


class Rerecorded(NamedTuple):
    status: int
    folder: Path
    # Where each file that the command wrote has been put, by the path that it had.
    files: dict[str, Path]
    # What it deleted and did not write again.
    deleted: set[str]
    # What the pytest plugin saw meanwhile. Empty for any other runner.
    tests: Results


def rerecord(workspace: Workspace, command: list[str]) -> Rerecorded:
    store, started = ResultStore(workspace.root), time.time_ns()
    folder = store.folder("rerecord")
    originals, fresh = folder / "originals", folder / "fresh"
    if originals.exists():
        raise PromptReviewError(
            "an earlier rerecord was killed, or is still running. "
            "The fixtures as they were before it are in "
            f"{originals}; copy back what you need (or use `git restore`), then delete that folder"
        )
    shutil.rmtree(folder)
    stamps = {}
    (folder / "copying").mkdir(parents=True)
    for file in workspace.fixture_files():
        path = file.relative_to(workspace.root).as_posix()
        _copy(file, folder / "copying" / path)
        stamps[path] = file.stat().st_mtime_ns
    with _signals_deferred() as received:
        (folder / "copying").rename(originals)
        try:
            status = _run(command, received)
            deleted = {path for path in stamps if not (workspace.root / path).exists()}
        finally:
            _restore(workspace, stamps, originals, fresh)
    if received:
        raise PromptReviewError(
            "interrupted; the cassettes are as they were, and nothing was uploaded"
        )
    tests = store.load(since=started)
    return Rerecorded(status, fresh, {path: fresh / path for path in walk(fresh)}, deleted, tests)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source, target)


def _restore(workspace: Workspace, stamps: dict[str, int], originals: Path, fresh: Path) -> None:
    for file in list(workspace.fixture_files()):
        path = file.relative_to(workspace.root).as_posix()
        if (
            path not in stamps
            or file.stat().st_mtime_ns != stamps[path]
            or not filecmp.cmp(file, originals / path, shallow=False)
        ):
            _copy(file, fresh / path)
            if path not in stamps:
                file.unlink()
    for path in stamps:
        file = workspace.root / path
        if (fresh / path).exists() or not file.exists():
            write_atomically(file.resolve(), (originals / path).read_bytes())
            shutil.copystat(originals / path, file)
    shutil.rmtree(originals)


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
