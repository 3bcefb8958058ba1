"""A thread for each integration that has something due, so that a slow one holds up no other."""

import logging
import threading
import time
from collections import Counter

from django.db import connection
from django.db.models import Min

from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.worker import deliver_next, due

logger = logging.getLogger(__name__)
# Each thread holds a database connection, so there is a limit. Forges and webhooks, working and
# failing, are four groups with a limit each: no number of dead webhooks can delay a status.
_THREADS_IN_GROUP = 6
# After this long, a thread makes way for the integration that has waited longest.
_TURN_SECONDS = 5


class Dispatcher:
    def __init__(self) -> None:
        self._running: dict[int, tuple[threading.Thread, tuple[bool, bool]]] = {}

    def start_senders(self) -> bool:
        self._running = {pk: each for pk, each in self._running.items() if each[0].is_alive()}
        busy = Counter(group for _, group in self._running.values())
        waiting = (
            due()
            .exclude(integration__in=list(self._running))
            .values_list("integration", "integration__kind", "integration__last_failure")
            .annotate(since=Min("due_at"))
            .order_by("since")
        )
        for pk, kind, failure, _ in waiting:
            group = (kind in FORGES, bool(failure))
            if busy[group] < _THREADS_IN_GROUP:
                busy[group] += 1
                thread = threading.Thread(target=_send, args=(pk,), name="sender", daemon=True)
                thread.start()
                self._running[pk] = thread, group
        return False


def _send(integration_id: int) -> None:
    until = time.monotonic() + _TURN_SECONDS
    try:
        while time.monotonic() < until and deliver_next(integration_id):
            pass
    except Exception:
        logger.exception("Sending to integration %s failed, and will go on", integration_id)
        time.sleep(_TURN_SECONDS)
    finally:
        connection.close()
