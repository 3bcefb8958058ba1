"""One test for each recorded fixture, and VCR.py's play counts for `upload`."""

import os
import sys
from collections.abc import Generator, Iterator
from dataclasses import asdict
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from promptreview.compare.patterns import PROCESS_BUDGET
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.hashing import sha256
from promptreview.recording.audit.vcr_usage import CassetteWatcher, plays_of, settings_of
from promptreview.recording.capture.summary import CaptureSummary
from promptreview.results import Opened, Results, ResultStore, Verdict, keep_worst

if TYPE_CHECKING:
    from promptreview.recording.replay.replayer import Replayer


class RecordingFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        item = Replay.from_parent(self, name="replay")
        item.add_marker("promptreview")
        yield item


class Replay(pytest.Item):
    verdict: Verdict | None = None

    def runtest(self) -> None:
        session = self.config.pluginmanager.get_plugin("promptreview-session")
        assert isinstance(session, ReplayPlugin)
        try:
            outcome = session.replayer.replay(self.path)
        except PromptReviewError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self.verdict = session.replayer.verdict(outcome)
        if outcome.verdict == "skipped":
            raise pytest.skip.Exception(outcome.reason, _use_item_location=True)
        if outcome.verdict != "matched":
            pytest.fail("\n".join(outcome.lines()), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"replay {self.path.name}"


def _kept_from_running(file: Path, report: pytest.TestReport) -> Verdict:
    tested = sha256(file.read_bytes())
    if report.skipped:
        return Verdict("skipped", tested, "its test was skipped")
    return Verdict("error", tested, "its test failed")


class ReplayPlugin:
    """Results are attached to test reports, which xdist sends to the process that saves them."""

    def __init__(self, workspace: Workspace, config: pytest.Config) -> None:
        self._workspace, self._config = workspace, config
        self._results, self._cassettes = Results(), CassetteWatcher(workspace)
        self._captured = CaptureSummary(workspace.settings)
        self._summary: list[str] = []
        # What kept the running test from passing, in words.
        self._failure = ""

    @cached_property
    def replayer(self) -> "Replayer":
        from promptreview.recording.replay.replayer import Replayer

        return Replayer(self._workspace, update=self._config.getoption("promptreview_update"))

    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> RecordingFile | None:
        workspace = self._workspace
        if file_path.suffix != ".json" or not workspace.settings.builders:
            return None
        from promptreview.recording.replay.replayer import is_recording

        wanted = workspace.settings.is_fixture(workspace.name(file_path)) and is_recording(
            file_path, workspace
        )
        return RecordingFile.from_parent(parent, path=file_path) if wanted else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        """Adds the fixtures outside the folders that were named. `-k` and `-m` apply after it."""
        asked = self._config.getoption("promptreview")
        if not asked and not (self._workspace.settings.builders and self._runs_folders()):
            return
        from promptreview.recording.replay.replayer import find_recordings

        files, collected = find_recordings(self._workspace, []), {item.path for item in items}
        if asked and not files:
            pytest.exit("promptreview: no recorded fixtures found", returncode=2)
        for file in files:
            if file not in collected:
                # pytest has no name of its own for a file outside its root.
                name = Path(os.path.relpath(file, self._config.rootpath)).as_posix()
                items += session.genitems(
                    RecordingFile.from_parent(session, path=file, nodeid=name)
                )

    def _runs_folders(self) -> bool:
        """Someone who names only files or single tests does not wait for every replay."""
        config = self._config
        return config.args_source != pytest.Config.ArgsSource.ARGS or any(
            "::" not in each and (config.invocation_params.dir / each).is_dir()
            for each in config.args
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self._failure = ""
        if item.get_closest_marker("vcr") and find_spec("vcr"):
            import_module("vcr")  # pytest-recording imports it only after `watch` has run.
        self._cassettes.watch()

    # `hookwrapper`, because `wrapper` needs pluggy 1.1.
    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed and not self._failure:
            has_failed = report.failed or hasattr(report, "wasxfail")
            self._failure = f"{item.nodeid} {'failed' if has_failed else 'was skipped midway'}"
        if PROCESS_BUDGET.problem:
            item.session.shouldstop = f"promptreview: {PROCESS_BUDGET.problem}"
        if isinstance(item, Replay) and (report.when == "call" or not report.passed):
            verdict = item.verdict or _kept_from_running(item.path, report)
            vars(report)["promptreview_verdict"] = self._workspace.name(item.path), asdict(verdict)
        if report.when == "teardown" and (cassettes := self._cassettes.take()):
            opened = {path: asdict(settings_of(each)) for path, each in cassettes.items()}
            vars(report)["promptreview_opened"] = opened
            # A test that stopped early may have played, or recorded, only some interactions.
            if self._failure:
                vars(report)["promptreview_spoiled"] = dict.fromkeys(cassettes, self._failure)
            else:
                vars(report)["promptreview_played"] = plays_of(cassettes)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._results.cut_short |= report.failed
        self._captured.note(report)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # The test's setup failed, or its xdist worker crashed.
        self._results.cut_short |= report.failed and report.when not in ("call", "teardown")
        if report.failed and report.nodeid not in self._results.failed_tests:
            self._results.failed_tests.append(report.nodeid)
        for path, why in getattr(report, "promptreview_spoiled", {}).items():
            self._results.spoiled.setdefault(path, why)
        for path, opened in getattr(report, "promptreview_opened", {}).items():
            self._results.opened[path] = Opened(**opened)
        if result := getattr(report, "promptreview_verdict", None):
            keep_worst(self._results.verdicts, result[0], Verdict(**result[1]))
        self._captured.note(report)
        for path, played in getattr(report, "promptreview_played", {}).items():
            earlier = self._results.played.get(path, played)
            self._results.played[path] = [*map(any, zip(earlier, played, strict=False))]

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        self._cassettes.stop()
        if calls := sys.modules.get("promptreview.recording.record.tool_calls"):
            calls.save_verdicts()
        results = self._results
        if hasattr(self._config, "workerinput"):
            return
        stopped = exitstatus not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        results.cut_short |= stopped or bool(session.shouldfail)
        if stopped:
            unfinished = dict.fromkeys(
                self._cassettes.take(), "the tests stopped while it was open"
            )
            results.spoiled = unfinished | results.spoiled
        if results.verdicts:
            from promptreview.recording.replay.coverage import coverage_of, summary_of

            verdicts = list(results.verdicts.values())
            results.coverage = coverage_of(self._workspace, self.replayer.builders, verdicts)
            self._summary = [
                f"skipped {path}: {each.reason}"
                for path, each in results.verdicts.items()
                if each.verdict == "skipped"
            ]
            self._summary.append(summary_of(verdicts, results.coverage))
        self._summary += [*self._captured.lines(), *self._not_replayed()]
        results.verdicts |= self._captured.verdicts
        try:
            if results.verdicts or results.opened:
                ResultStore(self._workspace.root).save(results)
        except OSError as error:
            # As in a read-only checkout. `upload` reports the verdicts that are missing.
            self._summary.append(f"could not save the results: {error}")

    def _not_replayed(self) -> Iterator[str]:
        if self._results.verdicts or self._config.option.collectonly:
            return
        settings, said = self._workspace.settings, "the recorded fixtures were not replayed. Next:"
        if settings.builders:
            yield f"{said} run `promptreview replay`"
            return
        # Only files with the recorder's kind of name are read, since this runs in every project.
        folder = self._workspace.root / settings.record_to
        for file in folder.glob(f"*/*-{'[0-9a-f]' * 12}.json"):
            from promptreview.recording.replay.replayer import is_recording

            if is_recording(file, self._workspace):
                yield f"{said} name the modules of your @record functions in the setting `builders`"
                return

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        for line in self._summary:
            terminalreporter.write_line(f"promptreview: {line}")
