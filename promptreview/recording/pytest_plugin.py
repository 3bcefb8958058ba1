"""The entry point that pytest loads by itself, in every project that has promptreview installed.

It must load even under pytest 6.2, so the other plugins are imported after the version check.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from promptreview.config import Workspace

_OLDEST_PYTEST = (7, 2)


class UnmatchedGlobs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        """After the tests, which may have written the first files that a glob matches."""
        from promptreview.files import walk
        from promptreview.unmatched import unmatched_globs

        for warning in unmatched_globs(self._workspace.settings, walk(self._workspace.root)):
            terminalreporter.write_line(f"promptreview: warning: {warning}")


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("promptreview")
    group.addoption(
        "--promptreview",
        action="store_true",
        help="replay all recorded fixtures, whatever paths are given",
    )
    group.addoption(
        "--promptreview-update",
        action="store_true",
        help="rewrite the fixtures and snapshots that differ",
    )


def pytest_configure(config: pytest.Config) -> None:
    from promptreview.config import Workspace
    from promptreview.errors import PromptReviewError

    try:
        workspace = Workspace.find(config.rootpath)
    except PromptReviewError as error:
        raise pytest.UsageError(f"promptreview: {error}") from None
    if config.getoption("promptreview_update"):
        os.environ["PROMPTREVIEW_UPDATE"] = "1"
    if getattr(pytest, "version_tuple", ()) < _OLDEST_PYTEST:
        # Otherwise the run would pass without having checked any fixture.
        if (
            workspace.settings.builders
            or workspace.settings.captures
            or config.getoption("promptreview")
        ):
            raise pytest.UsageError(
                "promptreview: capture and replay need pytest 7.2 or later. Upgrade it, or pass "
                "`-p no:promptreview` and run `promptreview replay`"
            )
        return
    from promptreview.recording.capture.plugin import CapturePlugin
    from promptreview.recording.pytest_session import ReplayPlugin

    config.addinivalue_line("markers", "promptreview: replays a recorded prompt fixture")
    config.pluginmanager.register(ReplayPlugin(workspace, config), "promptreview-session")
    config.pluginmanager.register(CapturePlugin(workspace), "promptreview-capture")
    config.pluginmanager.register(UnmatchedGlobs(workspace), "promptreview-globs")
