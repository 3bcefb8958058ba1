"""Which interactions of each VCR.py cassette a test played, and under which settings."""

import sys
from pathlib import Path
from typing import Any

from promptreview.config import Workspace
from promptreview.recording.audit.vcr_matchers import includes_body
from promptreview.results import Opened


class CassetteWatcher:
    """VCR.py has no hook for this, so `Cassette.load` is wrapped while the tests run."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._opened: list[Any] = []
        self._original: Any = None

    def watch(self) -> None:
        module = sys.modules.get("vcr.cassette")
        if module is None or self._original is not None:
            return
        self._original = vars(module.Cassette)["load"]

        def load(cls: type, /, **options: Any) -> Any:
            self._opened.append(self._original.__func__(cls, **options))
            return self._opened[-1]

        module.Cassette.load = classmethod(load)

    def stop(self) -> None:
        if self._original is not None:
            sys.modules["vcr.cassette"].Cassette.load = self._original
            self._original = None

    def take(self) -> dict[str, Any]:
        """The cassettes opened since the last call, by path."""
        opened, self._opened = self._opened, []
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
