"""Failures that a changed prompt causes in other libraries, and the step that mends each."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from traceback import walk_tb
from typing import Any, NamedTuple

import pytest

# By the package that compares a test's snapshots.
_UPDATE_FLAGS = {
    "syrupy": "--snapshot-update",
    "pytest_snapshot": "--snapshot-update",
    "pytest_regressions": "--force-regen",
    "inline_snapshot": "--inline-snapshot=fix",
}


class Stop(NamedTuple):
    cause: str
    # The flag of pytest that mends it.
    flag: str
    # Follows the command.
    caution: str = ""

    @property
    def reason(self) -> str:
        """For the verdict, and so for the card. It is the same for every test."""
        return f"{self.cause}. Next: {self.step()}"

    def step(self, test: str = "") -> str:
        command = " ".join(filter(None, ("pytest", self.flag, test)))
        return f"run `{command}`{self.caution}"


def refusal(config: pytest.Config) -> Stop:
    cause = "a cassette refused the request, so the answer has yet to be recorded again"
    for option, flag in (
        ("record_mode", "--record-mode=rewrite"),
        ("vcr_record", "--vcr-record=all"),
    ):
        if hasattr(config.option, option):
            return Stop(cause, f"{flag} --promptreview-update", " with a provider key")
    return Stop(cause, "--promptreview-update", " with a provider key, after deleting the cassette")


@contextmanager
def noting_refusals(note: Callable[[Path], None]) -> Iterator[None]:
    """VCR.py's error is seen where it is made, since SDKs replace it and products catch it."""
    from vcr.errors import CannotOverwriteExistingCassetteException

    error: Any = CannotOverwriteExistingCassetteException
    original = error.__init__

    def made(self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        note(Path(self.cassette._path))

    error.__init__ = made
    try:
        yield
    finally:
        error.__init__ = original


def uses_vcr(item: pytest.Item) -> bool:
    """pytest-recording imports it only when a marked test is set up."""
    is_marked = item.get_closest_marker("vcr") and "pytest_recording" in sys.modules
    return bool(is_marked) or "vcr.errors" in sys.modules


def failed_snapshot(item: pytest.Item, error: pytest.ExceptionInfo[Any] | None) -> Stop | None:
    for package in _comparing(item, error) if error else ():
        if flag := _UPDATE_FLAGS.get(package):
            name = package.replace("_", "-")
            return Stop(f"a snapshot of {name} differs", flag)
    return None


def _comparing(item: pytest.Item, error: pytest.ExceptionInfo[Any]) -> Iterator[str]:
    """The packages that may have made an assertion fail."""
    if not error.errisinstance((AssertionError, pytest.fail.Exception)):
        return
    modules = [frame.f_globals for frame, _ in walk_tb(error.tb)]
    yield from (_package(each.get("__name__")) for each in modules)
    # These two only answer `==`, so the error comes from the test's own line.
    for value in getattr(item, "funcargs", {}).values():
        if _package(type(value).__module__) == "syrupy" and not all(
            each.success for each in getattr(value, "executions", {}).values()
        ):
            yield "syrupy"
    inline = modules[-1].get("snapshot")
    if inline is not None and "snapshot(" in _statement(error):
        yield _package(getattr(inline, "__module__", ""))


def _statement(error: pytest.ExceptionInfo[Any]) -> str:
    entry = error.traceback[-1]
    return str(entry.statement) if entry.frame.code.fullsource else ""


def _package(module: object) -> str:
    return str(module).partition(".")[0]
