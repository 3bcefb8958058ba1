"""Which interactions of each VCR.py cassette a test played, and under which settings."""

import sys
from pathlib import Path
from typing import Any

from promptreview.config import Workspace
from promptreview.recording.audit.vcr_matchers import includes_body
from promptreview.results import Opened


class CassetteWatcher:
    """VCR.py has no hook for this, so its context manager is wrapped while the tests run."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # By the context manager that opened it.
        self._open: dict[Any, Any] = {}
        self._used: list[Any] = []
        self._originals: Any = None

    def watch(self) -> None:
        module = sys.modules.get("vcr.cassette")
        if module is None or self._originals is not None:
            return
        manager = module.CassetteContextDecorator
        self._originals = enter, leave = manager.__enter__, manager.__exit__

        def entering(context: Any) -> Any:
            cassette = self._open[context] = enter(context)
            self._used.append(cassette)
            return cassette

        def leaving(context: Any, *error: Any) -> Any:
            self._open.pop(context, None)
            return leave(context, *error)

        manager.__enter__, manager.__exit__ = entering, leaving

    def stop(self) -> None:
        if self._originals is not None:
            manager = sys.modules["vcr.cassette"].CassetteContextDecorator
            manager.__enter__, manager.__exit__ = self._originals
            self._originals = None

    def take(self) -> dict[str, Any]:
        """The cassettes that were open at any time since the last call, by path."""
        opened, self._used = self._used, list(self._open.values())
        named = {self._workspace.name(Path(each._path)): each for each in opened}
        return {
            path: each for path, each in named.items() if self._workspace.settings.is_fixture(path)
        }


def plays_of(cassettes: dict[str, Any]) -> dict[str, list[bool]]:
    """Which interactions were played. Leaves out cassettes that VCR.py is about to rewrite."""
    return {
        path: [cassette.play_counts[index] > 0 for index in range(len(cassette))]
        for path, cassette in cassettes.items()
        # Older versions of VCR.py have no such setting.
        if len(cassette) and not cassette.dirty and not vars(cassette).get("drop_unused_requests")
    }


def settings_of(cassette: Any) -> Opened:
    # The mode is a string or an enum of strings, and a matcher is any callable.
    mode = getattr(cassette.record_mode, "value", cassette.record_mode)
    matchers = (getattr(each, "__name__", "") for each in cassette._match_on)
    return Opened(str(mode), includes_body(matchers))
