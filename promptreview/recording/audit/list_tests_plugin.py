"""A pytest plugin that prints each file and test that it collects, for `deleted_tests.py`."""

import json
from collections.abc import Generator
from typing import Any

import pytest

from promptreview.config import Workspace
from promptreview.recording.audit.deleted_tests import MARK
from promptreview.recording.capture.plugin import name_of


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, None]:
    """This hook runs before `-m` and `-k` deselect any test."""
    report = (yield).get_result()
    if report.passed and isinstance(collector, pytest.Module | pytest.Class):
        workspace = Workspace.find()
        for node in (collector, *report.result):
            print(f"\n{MARK}{json.dumps(name_of(node, workspace))}")
