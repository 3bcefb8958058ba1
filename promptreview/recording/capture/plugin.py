"""The pytest hooks of capture: they collect each test's requests, and check them at its end.

They run in every project that has promptreview installed, so slow imports are made late.
"""

import os
import shlex
import sys
from collections.abc import Generator
from contextlib import ExitStack
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from promptreview.config import Workspace
from promptreview.recording.capture import assert_prompt, stops
from promptreview.recording.capture.collected import Collected, fixture_folder
from promptreview.recording.capture.summary import FRAMEWORKS
from promptreview.recording.record import marks
from promptreview.results import RERECORDING
from promptreview.wording import some_of

if TYPE_CHECKING:
    from promptreview.recording.capture.checking import Checked, Checker
    from promptreview.recording.capture.fake_models.calls import ModelCall
    from promptreview.recording.capture.http_clients import SentRequest


def name_of(node: Any, workspace: Workspace) -> str:
    """Like its node id, but the same from any folder and under any plugin."""
    chain = node.listchain()
    modules = [at for at, each in enumerate(chain) if isinstance(each, pytest.Module)]
    inside = [each.name for each in chain[modules[0] + 1 :]] if modules else []
    return "::".join([workspace.name(node.path) if node.parent else ".", *inside])


def _attach(report: Any, checked: list["Checked"], **more: list[str]) -> None:
    """For `CaptureSummary`."""
    files = [(each.path, each.verdict and asdict(each.verdict), each.written) for each in checked]
    vars(report)["promptreview_captured"] = {"checked": files, **more}


class CapturePlugin:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Where requests go now: to the test, or a shared fixture while it is set up or torn down.
        self._current: Collected | None = None
        # What is checked when the test function or its teardown ends.
        self._open: list[Collected] = []
        self._shared: list[Collected] = []
        # How the test has fared so far, and what is reported when it is over.
        self._outcome = "passed"
        self._checked: list[Checked] = []
        self._missed: set[str] = set()
        self._steps: list[str] = []
        self._marked_on_import: list[marks.Mark] = []
        self._watching = ExitStack()
        if workspace.settings.capture_fake_models:
            from promptreview.recording.capture import fake_models

            fake_models.watch_frameworks()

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
        self._outcome = "passed"
        if isinstance(item, pytest.Function):
            self._start(item, is_teardown=False)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, Any, None]:
        """Which test sets up a shared fixture depends on their order, so it has its own file."""
        outer = self._current
        if outer is None or request.scope == "function":
            yield
            return
        parameter = f"[{request.param_index}]" if hasattr(request, "param") else ""
        name = f"{name_of(request.node, self._workspace)}::{fixturedef.argname}{parameter}"
        teardown = self._new(name, is_test=False, is_teardown=True)
        before_teardown: list[Collected | None] = []

        def enter_teardown() -> None:
            before_teardown.append(self._current)
            self._current = teardown
            self._shared.append(teardown)

        def leave_teardown() -> None:
            if before_teardown:
                self._current = before_teardown.pop()

        # Finalizers run last to first, so these two enclose the fixture's own.
        fixturedef.addfinalizer(leave_teardown)
        shared = self._current = self._new(name, is_test=False)
        outcome = yield
        self._current = outer
        if outcome.excinfo is None:
            self._shared.append(shared)
            fixturedef.addfinalizer(enter_teardown)
        elif shared.refused_by:
            self._open.append(shared)

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> None:
        """Runs after the test function, unless that raised."""
        # A failed unittest case does not raise; pytest stores its error here.
        if not getattr(item, "_excinfo", None):
            self._fail_on_difference(item)

    @pytest.hookimpl(hookwrapper=True, specname="pytest_runtest_teardown")
    def pytest_runtest_teardown_start(self, item: pytest.Item) -> Generator[None, Any, None]:
        if self._open:  # As with --setup-only, the test function was never called.
            self._outcome = "skipped"
            self._finish(item, "skipped")
        self._start(item, is_teardown=True)
        yield

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """Runs after the fixtures' teardown, unless that raised."""
        self._fail_on_difference(item)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, Any, None]:
        report = (yield).get_result()
        # A test that only capture failed has run to its end, and has been checked.
        if not report.passed and self._current:
            self._outcome = report.outcome
            snapshot = stops.failed_snapshot(item, call.excinfo)
            if lines := self._finish(item, report.outcome, snapshot):
                report.sections.append(("promptreview", "\n".join(lines)))
        if report.when == "teardown":
            more = {"missed": sorted(self._missed), "steps": self._steps}
            if isinstance(item, pytest.Function) and RERECORDING not in os.environ:
                more["frameworks"] = [it for name, it in FRAMEWORKS.items() if name in sys.modules]
            _attach(report, self._checked, **more)
            self._checked, self._missed, self._steps = [], set(), []

    def _start(self, item: pytest.Item, *, is_teardown: bool) -> None:
        settings, watch = self._workspace.settings, self._watching.enter_context
        self._current = self._new(name_of(item, self._workspace), is_teardown=is_teardown)
        self._open = [self._current]
        watch(marks.collecting(self._on_mark))
        watch(assert_prompt.receiving(self._on_asserted))
        if stops.uses_vcr(item):
            watch(stops.noting_refusals(self._on_refused))
        if settings.capture:
            from promptreview.recording.capture.http_clients import listening

            watch(listening(self._on_sent))
        if settings.capture_fake_models:
            from promptreview.recording.capture import fake_models

            watch(fake_models.listening(self._on_handed))

    def _fail_on_difference(self, item: pytest.Item) -> None:
        if lines := self._finish(item, "passed"):
            pytest.fail("\n".join(lines), pytrace=False)

    def _finish(
        self, item: pytest.Item, outcome: str, snapshot: stops.Stop | None = None
    ) -> list[str]:
        """`outcome` is that of the phase that has just ended."""
        self._watching.close()
        ended = [(each, self._outcome) for each in self._open]
        ended += [(each, outcome if each.is_teardown else "passed") for each in self._shared]
        self._current, self._open, self._shared = None, [], []
        if RERECORDING in os.environ:
            return []  # Later requests repeat the live model's answers, which differ every time.
        refused_by = sorted({path for each, _ in ended for path in each.refused_by})
        stop = stops.refusal(item.config) if refused_by else snapshot
        stop = stop if outcome == "failed" else None
        checked = [
            self._check(item, collected, its_outcome, stop)
            for collected, its_outcome in ended
            if collected.requests or self._has_fixture(collected)
        ]
        self._checked += checked
        lines = [line for each in checked for line in each.lines]
        return [*lines, *self._advice(item, stop, refused_by)] if stop else lines

    def _check(
        self, item: pytest.Item, collected: Collected, outcome: str, stop: stops.Stop | None
    ) -> "Checked":
        if outcome == "passed":
            return self._checker.check(collected, self._argument_for(item))
        if stop:
            return self._checker.check_so_far(collected, stop)
        checked = self._checker.leave_alone(collected, skipped=outcome == "skipped")
        if collected.is_teardown:
            checked.lines = []  # The failure that has been reported is what made it differ.
        if not checked.verdict:
            self._missed.add("those of a test that did not pass")
        return checked

    def _advice(self, item: pytest.Item, stop: stops.Stop, refused_by: list[str]) -> list[str]:
        self._steps.append(stop.reason)
        test = shlex.quote(self._argument_for(item))
        lines = [f"{some_of(refused_by)}: {stop.cause}" if refused_by else stop.cause]
        if refused_by and not self._workspace.settings.capture:
            lines.append(
                "To review a changed request with no provider key, set `capture = true` and "
                "commit the fixtures of a run that passes."
            )
        return [*lines, f"Next: if this is intended, {stop.step(test)}."]

    def _argument_for(self, item: pytest.Item) -> str:
        file = os.path.relpath(item.path, item.config.invocation_params.dir)
        return f"{file}::{name_of(item, self._workspace).partition('::')[2]}"

    def _has_fixture(self, collected: Collected) -> bool:
        workspace = self._workspace
        return (workspace.root / collected.path_in(workspace.settings.record_to)).is_file()

    def _new(self, owner: str, *, is_test: bool = True, is_teardown: bool = False) -> Collected:
        return Collected(owner, is_test, is_teardown, lanes=list(self._marked_on_import))

    def _on_mark(self, mark: marks.Mark) -> None:
        if collected := self._current:
            collected.lanes.append(mark)

    def _on_sent(self, sent: "SentRequest") -> None:
        from promptreview.recording.capture.model_requests import missed_endpoint, model_request

        if (collected := self._current) and (request := model_request(sent)):
            collected.requests.append(request)
        elif endpoint := missed_endpoint(sent):
            self._missed.add(endpoint)

    def _on_handed(self, call: "ModelCall") -> None:
        from promptreview.formats.captured import without_endpoint

        if call.body is None:
            self._missed.add(f"a call of {call.model}")
        elif collected := self._current:
            collected.requests.append(without_endpoint(call.body))

    def _on_refused(self, cassette: Path) -> None:
        if collected := self._current:
            collected.refused_by.append(self._workspace.name(cassette))

    def _on_asserted(self, value: object) -> None:
        from promptreview.recording.capture.model_requests import asserted_request

        if collected := self._current:
            collected.requests.append(asserted_request(value))
