"""Marking things as out of date. This runs in the transaction that changed them."""

from collections.abc import Iterable

from django.db.models import F
from django.utils import timezone

from fixtures_app.integrations import drift_issues
from fixtures_app.models import Delivery, Event, Integration, Project, Run
from fixtures_app.models.fields import batches

Topic = Delivery.Topic
GATING_EVENTS = (Event.PUSH, Event.PULL_REQUEST, Event.MERGE_QUEUE)


def enqueue(project: Project, runs: Iterable[Run]) -> None:
    integrations = list(project.integrations.all())
    if not integrations:
        return
    runs = list(runs)
    gating = [run for run in runs if run.event in GATING_EVENTS]
    current = [run for run in runs if not run.superseded and run.event != Event.LOCAL]
    about_drift = any(run.event == Event.SCHEDULE or run.landed for run in current)
    for integration in integrations:
        if not integration.is_forge:
            _mark(integration, Topic.NOTICE, {run.line for run in current})
            continue
        # A superseded commit's status matters too: somebody may go back to it, or deploy it.
        _mark(integration, Topic.STATUS, {status_commit(integration, run) for run in gating})
        _mark(
            integration,
            Topic.COMMENT,
            {
                str(run.pull_request)
                for run in current
                if run.event == Event.PULL_REQUEST and run.pull_request
            },
        )
        if about_drift:
            known = integration.deliveries.filter(topic=Topic.ISSUE)
            still_open = {each.target for each in known if each.memory.get("open", True)}
            _mark(integration, Topic.ISSUE, drift_issues.wanted(project).keys() | still_open)


def status_commit(integration: Integration, run: Run) -> str:
    """GitHub looks for a status on the head. GitLab hangs it on the pipeline's own commit."""
    return run.commit if integration.kind == Integration.Kind.GITLAB else run.head_commit


def _mark(integration: Integration, topic: Topic, targets: set[str]) -> None:
    now = timezone.now()
    for batch in batches(targets):
        rows = [Delivery(integration=integration, topic=topic, target=target) for target in batch]
        Delivery.objects.bulk_create(rows, ignore_conflicts=True)
        integration.deliveries.filter(topic=topic, target__in=batch).update(
            revision=F("revision") + 1, due_at=now
        )
