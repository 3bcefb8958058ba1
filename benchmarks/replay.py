"""Replay against syrupy, and what `@record` costs while it is off."""

import os
import sys
import time
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import promptreview
from benchmarks.measuring import COMMAND, Row, medians, process

_CALLS = 20_000
_BUILDER = """
from promptreview import lane, record

@record
def build(number):
    base = "".join(f"Rule {n}: answer briefly and say when you do not know.\\n" for n in range(40))
    return lane("base", base) + "\\n" + lane("memory", f"Customer {number} owns a kettle.")
"""
_SYRUPY_TEST = """
import pytest
from app import build

@pytest.mark.parametrize("number", range(1000))
def test_prompt(number, snapshot):
    assert build(number) == snapshot
"""


def run(folder: Path) -> Iterator[Row]:
    (folder / "app.py").write_text(_BUILDER)
    (folder / "test_app.py").write_text(_SYRUPY_TEST)
    (folder / "promptreview.toml").write_text('builders = ["app"]\nmax_recordings = 1000')
    process(
        [sys.executable, "-c", "import app; list(map(app.build, range(1000)))"],
        folder,
        {"PROMPTREVIEW_RECORD": "1"},
    )
    pytest, only_named = (
        [sys.executable, "-m", "pytest", "-q", "-p"],
        {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
    )
    process([*pytest, "syrupy", "test_app.py", "--snapshot-update"], folder, only_named)
    command, syrupy = medians(
        lambda: process([*COMMAND, "replay"], folder),
        lambda: process([*pytest, "syrupy", "test_app.py"], folder, only_named),
        repeats=3,
    )
    yield Row("`replay` of 1,000 fixtures", command, "syrupy", syrupy)

    def plain(number: int) -> int:
        return number

    timers = [timeit.Timer(partial(each, 1)) for each in (plain, promptreview.record(plain))]
    timers.append(timeit.Timer(partial(os.environ.get, "UNSET")))
    bare, recorded, lookup = (
        seconds / _CALLS
        for seconds in medians(
            *(partial(each.timeit, _CALLS) for each in timers), repeats=41, clock=time.process_time
        )
    )
    yield Row(
        "`@record` while it is off, added to a call", recorded - bare, "`os.environ.get`", lookup, 2
    )
