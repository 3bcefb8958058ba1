"""Working off the outbox. Any number of processes may do so at once."""

import logging
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from fixtures_app.integrations.outbound import DeliveryError
from fixtures_app.integrations.sending import Sender
from fixtures_app.models import Delivery, Integration
from promptreview.compare.invisible import printable

logger = logging.getLogger(__name__)
# Renewed before each request. After a crash, this is how long the delivery waits.
LEASE = timedelta(seconds=30)
_LONGEST_PAUSE = 3600
# About three days. After that a person has to press "Try again".
_MOST_ATTEMPTS = 80
# GitHub asks for a second between requests that create content.
_BETWEEN_ISSUES = 1


class _Lease:
    """Only its holder sends a delivery, which is what keeps two processes in order."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery

    @property
    def row(self) -> QuerySet[Delivery]:
        return Delivery.objects.filter(pk=self.delivery.pk, leased_until=self.delivery.leased_until)

    def renew(self) -> None:
        until = timezone.now() + LEASE
        if not self.row.update(leased_until=until, memory=self.delivery.memory):
            raise _LeaseLostError
        self.delivery.leased_until = until


class _LeaseLostError(Exception):
    pass


def deliver_next() -> bool:
    """False if nothing is due."""
    now = timezone.now()
    due = Delivery.objects.filter(
        due_at__lte=now, leased_until__lte=now, integration__paused_until__lte=now
    )
    # Statuses first, because they block merges.
    delivery = due.select_related("integration__project").order_by("-topic", "due_at").first()
    if delivery is None:
        return False
    lease = _Lease(delivery)
    try:
        lease.renew()
        Sender(delivery, lease.renew).send()
    except _LeaseLostError:
        pass
    except DeliveryError as error:
        _failed(lease, error)
    except Exception as error:
        logger.exception("Delivery %s failed", delivery.pk)
        _failed(lease, DeliveryError(f"unexpected {type(error).__name__}; see the server's log"))
    else:
        _succeeded(lease)
    return True


def _succeeded(lease: _Lease) -> None:
    delivery, now = lease.delivery, timezone.now()
    # If the state changed while it was being sent, the revision has moved and it stays due.
    lease.row.filter(revision=delivery.revision).update(due_at=None)
    lease.row.update(
        leased_until=now,
        memory=delivery.memory,
        attempts=0,
        error="",
        sent_at=now if delivery.memory else None,
    )
    if delivery.topic == Delivery.Topic.ISSUE:
        _pause(delivery, _BETWEEN_ISSUES)


def _failed(lease: _Lease, error: DeliveryError) -> None:
    delivery, now = lease.delivery, timezone.now()
    attempts = delivery.attempts + 1
    wait = timedelta(seconds=min(2**attempts, _LONGEST_PAUSE))
    due_at = now + wait if attempts < _MOST_ATTEMPTS else None
    lease.row.update(
        leased_until=now,
        memory=delivery.memory,
        attempts=attempts,
        error=printable(str(error)),
        due_at=due_at,
    )
    if error.pause:
        _pause(delivery, min(error.pause, _LONGEST_PAUSE))


def _pause(delivery: Delivery, seconds: float) -> None:
    Integration.objects.filter(pk=delivery.integration_id).update(
        paused_until=timezone.now() + timedelta(seconds=seconds)
    )
