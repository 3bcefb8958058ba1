"""Writing many rows without keeping reviewers waiting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from fixtures_app.models import Project

ROWS_IN_A_TURN = 1000
# SQLite has no queue for its lock. A writer that waits looks again this often.
_SQLITE_POLL_SECONDS = 0.1


class PrunedError(Exception):
    """Between two turns, pruning or erasing may have removed what the next one needs."""


class Turns:
    """Takes the project's lock for one batch at a time, unless the caller holds it anyway."""

    def __init__(self, project: Project) -> None:
        self._project, self._pruned_at = project, project.pruned_at
        self._released_at = self._pause = 0.0

    @contextmanager
    def next(self) -> Iterator[None]:
        if self._project.is_locked:
            yield
            return
        if connection.vendor == "sqlite":
            time.sleep(max(self._released_at + self._pause - time.monotonic(), 0))
        started = time.monotonic()
        with self._project.locked():
            if self._project.pruned_at != self._pruned_at:
                raise PrunedError
            yield
        self._released_at = time.monotonic()
        self._pause = min(self._released_at - started, _SQLITE_POLL_SECONDS)
