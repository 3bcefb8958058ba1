"""The work that is done between requests, by `serve` or by `worker`."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import close_old_connections

from fixtures_app.content.giving_way import watch_requests
from fixtures_app.integrations.dispatch import Dispatcher
from fixtures_app.models import Project
from fixtures_app.review import unread
from fixtures_app.review.upgrading import refresh_project
from fixtures_app.summaries import overview
from promptreview.compare.version import COMPARISON_VERSION

logger = logging.getLogger(__name__)


def start() -> None:
    indexed: set[tuple[int, int | None, int | None]] = set()
    watch_requests()
    _repeat("upgrade", _refresh_projects, idle_seconds=2)
    _repeat("outbox", Dispatcher().start_senders, idle_seconds=0.5)
    _repeat("new files", unread.read_some, idle_seconds=2)
    _repeat("readings", lambda: _read_ahead(indexed), idle_seconds=60)


def _repeat(name: str, work: Callable[[], bool], idle_seconds: float) -> None:
    def loop() -> None:
        busy = False
        while True:
            time.sleep(0 if busy else idle_seconds)
            try:
                busy = work()
            except Exception:
                logger.exception("The %s thread failed, and will try again", name)
                busy = False
                time.sleep(5)
            close_old_connections()

    threading.Thread(target=loop, name=name, daemon=True).start()


def _refresh_projects() -> bool:
    for project in Project.objects.exclude(comparison_version=COMPARISON_VERSION):
        refresh_project(project)
    return False


def _read_ahead(indexed: set[tuple[int, int | None, int | None]]) -> bool:
    """Parse what was accepted, so that no page and no upload has to wait for it."""
    for project in Project.objects.filter(has_baseline=True):
        if (state := (project.pk, project.head_id, project.baseline_id)) not in indexed:
            overview.readings_of(project, overview.accepted(project), seconds=float("inf"))
            indexed.add(state)
    return False
