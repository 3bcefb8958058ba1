"""Which interactions of each VCR.py cassette a test played."""

import sys
from pathlib import Path
from typing import Any

from promptreview.config import Workspace


class PlayCounter:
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

    def take(self) -> dict[str, list[bool]]:
        """For the cassettes opened since the last call, except those that were being recorded."""
        opened, self._opened = self._opened, []
        named = {
            self._workspace.name(Path(each._path)): each
            for each in opened
            if len(each) and not each.dirty
        }
        return {
            path: [cassette.play_counts[index] > 0 for index in range(len(cassette))]
            for path, cassette in named.items()
            if self._workspace.settings.is_fixture(path)
        }
