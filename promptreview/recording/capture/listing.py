"""A pytest plugin that prints each file and test that it collects, for `orphans.py`."""

import json
from collections.abc import Generator
from typing import Any

import pytest

from promptreview.config import Workspace
from promptreview.recording.capture.orphans import MARK
from promptreview.recording.capture.plugin import name_of


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """This early, `-m` and `-k` have deselected nothing."""
    report = (yield).get_result()
    if report.passed and isinstance(collector, pytest.Module | pytest.Class):
        workspace = Workspace.find()
        for node in (collector, *report.result):
            print(f"\n{MARK}{json.dumps(name_of(node, workspace))}")
