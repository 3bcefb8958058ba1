"""Sending what is in the outbox. Any number of processes may do so at once."""

import logging
from datetime import datetime, timedelta

from django.db.models import Case, DateTimeField, Q, QuerySet, Value, When
from django.utils import timezone

from fixtures_app.integrations.outbound import DeliveryError
from fixtures_app.integrations.sending import Sender
from fixtures_app.models import Delivery, Integration
from promptreview.compare.text.invisible import printable
from promptreview.compare.version import COMPARISON_VERSION

logger = logging.getLogger(__name__)
# Renewed before each request. After a crash, this is how long the delivery waits.
LEASE = timedelta(seconds=30)
_LONGEST_PAUSE = 3600
# About three days. After that a person has to press "Try again".
_MOST_ATTEMPTS = 80
# GitHub asks for a second between requests that create content.
_BETWEEN_ISSUES = 1
STATUSES = Q(topic=Delivery.Topic.STATUS)
PAUSED_UNTIL = Case(
    When(STATUSES, then="integration__statuses_paused_until"), default="integration__paused_until"
)
_FORGE_SHOWS_A_PASS = Q(remote__contains='"gate":"passed"')


class _Lease:
    """Only its holder sends a delivery, which is what keeps two processes in order."""

    def __init__(self, delivery: Delivery) -> None:
        self.delivery = delivery

    @property
    def row(self) -> QuerySet[Delivery]:
        return Delivery.objects.filter(pk=self.delivery.pk, leased_until=self.delivery.leased_until)

    def renew(self) -> None:
        until = timezone.now() + LEASE
        if not self.row.update(leased_until=until, remote=self.delivery.remote):
            raise _LeaseLostError
        self.delivery.leased_until = until

    def end(self, due_at: datetime | None, **outcome: object) -> None:
        """In one statement, or a job could find its status neither queued nor sent."""
        # After a newer state or a person's "Try again", the revision has moved and it stays due.
        is_current = When(revision=self.delivery.revision, then=Value(due_at, DateTimeField()))
        self.row.update(
            due_at=Case(is_current, default="due_at"),
            leased_until=timezone.now(),
            remote=self.delivery.remote,
            **outcome,
        )


class _LeaseLostError(Exception):
    pass


def due() -> QuerySet[Delivery]:
    now = timezone.now()
    return Delivery.objects.alias(paused_until=PAUSED_UNTIL).filter(
        due_at__lte=now,
        leased_until__lte=now,
        paused_until__lte=now,
        # After an upgrade, nothing is sent until the project's reviews are refreshed.
        integration__project__comparison_version=COMPARISON_VERSION,
    )


def deliver_next(integration_id: int | None = None, *, among: Q | None = None) -> bool:
    """False if nothing is due."""
    waiting = due().filter(among or Q()).select_related("integration__project")
    waiting = waiting.filter(integration=integration_id) if integration_id else waiting
    # While a forge shows a pass that no longer holds, somebody can merge.
    urgency = Case(When(_FORGE_SHOWS_A_PASS, then=0), When(STATUSES, then=1), default=2)
    delivery = waiting.order_by(urgency, "due_at").first()
    if delivery is None:
        return False
    lease = _Lease(delivery)
    try:
        lease.renew()
        sender = Sender(delivery, lease.renew)
        sender.send()
    except _LeaseLostError:
        pass
    except DeliveryError as error:
        _failed(lease, error)
    except Exception as error:
        logger.exception("Delivery %s failed", delivery.pk)
        _failed(lease, DeliveryError(f"unexpected {type(error).__name__}; see the server's log"))
    else:
        _succeeded(lease)
        if sender.has_written:
            _integration(delivery).exclude(last_failure="").update(last_failure="")
    return True


def _succeeded(lease: _Lease) -> None:
    delivery = lease.delivery
    sent_at = timezone.now() if delivery.remote else None
    lease.end(due_at=None, attempts=0, error="", cause="", sent_at=sent_at)
    if delivery.topic == Delivery.Topic.ISSUE:
        _pause(delivery, _BETWEEN_ISSUES)


def _failed(lease: _Lease, error: DeliveryError) -> None:
    delivery, now = lease.delivery, timezone.now()
    attempts = delivery.attempts + 1
    wait = timedelta(seconds=min(2**attempts, _LONGEST_PAUSE))
    due_at = now + wait if attempts < _MOST_ATTEMPTS else None
    _integration(delivery).update(last_failure=printable(error.cause))
    lease.end(due_at, attempts=attempts, error=printable(str(error)), cause=printable(error.cause))
    if error.pause:
        _pause(delivery, min(error.pause, _LONGEST_PAUSE))


def _pause(delivery: Delivery, seconds: float) -> None:
    until = timezone.now() + timedelta(seconds=seconds)
    _integration(delivery).update(paused_until=until)
    if delivery.topic == Delivery.Topic.STATUS:
        _integration(delivery).update(statuses_paused_until=until)


def _integration(delivery: Delivery) -> QuerySet[Integration]:
    """Empty if the token was replaced meanwhile, so the old one's failure is not shown."""
    return Integration.objects.filter(
        pk=delivery.integration_id, encrypted=delivery.integration.encrypted
    )
