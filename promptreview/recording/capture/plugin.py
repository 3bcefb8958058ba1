"""The pytest hooks of capture: they collect each test's requests, and check them at its end.

They run in every project that has promptreview installed, so slow imports are made late.
"""

import os
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pytest

from promptreview.config import Workspace
from promptreview.recording.capture import assert_prompt
from promptreview.recording.capture.collected import Collected, fixture_folder, fixture_path
from promptreview.recording.record import marks
from promptreview.results import RERECORDING

if TYPE_CHECKING:
    from promptreview.recording.capture.checking import Checked, Checker
    from promptreview.recording.capture.http_clients import SentRequest


def name_of(node: Any, workspace: Workspace) -> str:
    """Like its node id, but the same from any folder and under any plugin."""
    chain = node.listchain()
    modules = [at for at, each in enumerate(chain) if isinstance(each, pytest.Module)]
    inside = [each.name for each in chain[modules[0] + 1 :]] if modules else []
    return "::".join([workspace.name(node.path) if node.parent else ".", *inside])


def _attach(report: Any, checked: list["Checked"]) -> None:
    vars(report)["promptreview_captured"] = [
        (each.path, each.verdict and asdict(each.verdict), each.written) for each in checked
    ]


class CapturePlugin:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._test: Collected | None = None
        # Where requests go now: to the test, or a shared fixture while it is set up.
        self._current: Collected | None = None
        self._shared: list[Collected] = []
        self._checked: list[Checked] = []
        self._marked_on_import: list[marks.Mark] = []
        self._watching = ExitStack()

    @cached_property
    def _checker(self) -> "Checker":
        from promptreview.recording.capture.checking import Checker

        return Checker(self._workspace, update=os.environ.get("PROMPTREVIEW_UPDATE") == "1")

    # `hookwrapper`, because `wrapper` needs pluggy 1.1.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection(self) -> Generator[None, Any, None]:
        with marks.collecting(self._marked_on_import.append):
            yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        """A module that skips itself, as with `importorskip`, has no tests to report that."""
        report = (yield).get_result()
        if report.skipped and isinstance(collector, pytest.Module):
            workspace = self._workspace
            folder = fixture_folder(workspace.settings.record_to, workspace.name(collector.path))
            files = (workspace.root / folder).glob("*.json")
            _attach(report, [self._checker.skipped(workspace.name(file)) for file in files])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not isinstance(item, pytest.Function):
            return
        self._test = self._current = self._new(name_of(item, self._workspace))
        self._watching.enter_context(marks.collecting(self._on_mark))
        self._watching.enter_context(assert_prompt.receiving(self._on_asserted))
        if self._workspace.settings.capture:
            from promptreview.recording.capture.http_clients import listening

            self._watching.enter_context(listening(self._on_sent))

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        """Which test sets up a shared fixture depends on their order, so it has its own file."""
        outer = self._current
        if outer is None or request.scope == "function":
            yield
            return
        parameter = f"[{request.param_index}]" if hasattr(request, "param") else ""
        name = f"{name_of(request.node, self._workspace)}::{fixturedef.argname}{parameter}"
        shared = self._current = self._new(name, is_test=False)
        outcome = yield
        self._current = outer
        if outcome.excinfo is None:
            self._shared.append(shared)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        """Runs after the test function, unless that raised."""
        # A failed unittest case does not raise; pytest stores its error here.
        if getattr(item, "_excinfo", None):
            return
        if lines := self._finish(item, "passed"):
            pytest.fail("\n".join(lines), pytrace=False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed and (lines := self._finish(item, report.outcome)):
            report.sections.append(("promptreview", "\n".join(lines)))
        if report.when == "teardown":
            self._finish(item, "skipped")  # As with --setup-only, the test may never have run.
            _attach(report, self._checked)
            self._checked = []

    def _finish(self, item: pytest.Item, outcome: str) -> list[str]:
        self._watching.close()
        test, shared = self._test, self._shared
        self._test, self._current, self._shared = None, None, []
        if RERECORDING in os.environ:
            return []  # Later requests repeat the live model's answers, which differ every time.
        checked = [
            self._checker.check(collected, self._argument_for(item))
            if outcome == "passed" or not collected.is_test
            else self._checker.leave_alone(collected, skipped=outcome == "skipped")
            for collected in filter(None, (*shared, test))
            if collected.requests or self._has_fixture(collected)
        ]
        self._checked += checked
        return [line for each in checked for line in each.lines]

    def _argument_for(self, item: pytest.Item) -> str:
        file = os.path.relpath(item.path, item.config.invocation_params.dir)
        return f"{file}::{name_of(item, self._workspace).partition('::')[2]}"

    def _has_fixture(self, collected: Collected) -> bool:
        path = fixture_path(self._workspace.settings.record_to, collected.owner)
        return (self._workspace.root / path).is_file()

    def _new(self, owner: str, *, is_test: bool = True) -> Collected:
        return Collected(owner, is_test, lanes=list(self._marked_on_import))

    def _on_mark(self, mark: marks.Mark) -> None:
        if collected := self._current:
            collected.lanes.append(mark)

    def _on_sent(self, sent: "SentRequest") -> None:
        from promptreview.recording.capture.model_requests import model_request

        if (collected := self._current) and (request := model_request(sent)):
            collected.requests.append(request)

    def _on_asserted(self, value: object) -> None:
        from promptreview.recording.capture.model_requests import asserted_request

        if collected := self._current:
            collected.requests.append(asserted_request(value))
