"""Python runs one thread at a time, so reading files in the background slows every request."""

import threading
import time

from django.core.signals import request_finished, request_started

# So that the reading goes on, slowly, on a server that is never idle.
_LONGEST_WAIT = 0.5
_serving: set[int] = set()


def watch_requests() -> None:
    request_started.connect(_started)
    request_finished.connect(_finished)


def give_way() -> None:
    """Waits for the requests under way, unless this thread serves one itself."""
    deadline = time.monotonic() + _LONGEST_WAIT
    while _serving and threading.get_ident() not in _serving and time.monotonic() < deadline:
        time.sleep(0.01)


def _started(**_: object) -> None:
    _serving.add(threading.get_ident())


def _finished(**_: object) -> None:
    _serving.discard(threading.get_ident())
