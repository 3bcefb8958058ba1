"""Connecting an integration and playing the worker, in process."""

from django.utils import timezone

from fixtures_app.integrations.delivering import deliver_next
from fixtures_app.models import Delivery, Integration
from fixtures_app.views.forms import IntegrationForm
from tests.support.forges import TOKEN


def connect(project, kind, url, repository="team/shop"):
    form = IntegrationForm({"kind": kind, "url": url, "repository": repository, "secret": TOKEN})
    assert form.is_valid(), form.errors
    return form.save(project, "https://review.test")


def deliver():
    """Sends what is due, without sitting out the pause between two issues."""
    while deliver_next():
        if not Delivery.objects.exclude(error="").exists():
            Integration.objects.update(paused_until=timezone.now())


def later():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    Integration.objects.update(paused_until=timezone.now(), statuses_paused_until=timezone.now())
    deliver()
