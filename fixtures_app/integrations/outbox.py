"""Marking things as out of date. This runs in the transaction that changed them."""

from collections.abc import Iterable

from django.db.models import F
from django.utils import timezone

from fixtures_app.integrations import drift_issues
from fixtures_app.integrations.forges import FORGES
from fixtures_app.models import Comment, Delivery, Event, Integration, Project, Run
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
    with_nights = set(
        project.runs.nights().filter(superseded=False).values_list("branch", flat=True)
    )
    about_drift = any(run.landed or run.branch in with_nights for run in current)
    for integration in integrations:
        forge = FORGES.get(integration.kind)
        if forge is None:
            _mark(integration, Topic.NOTICE, {run.series for run in current})
            continue
        # A superseded commit's status matters too: somebody may go back to it, or deploy it.
        _mark(integration, Topic.STATUS, {getattr(run, forge.status_commit) for run in gating})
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
            still_open = {each.target for each in known if each.remote.get("open", True)}
            _mark(integration, Topic.ISSUE, drift_issues.wanted(project).keys() | still_open)


def enqueue_comment(comment: Comment) -> None:
    """For Slack. A forge gets it in the run's summary."""
    for integration in comment.project.integrations.filter(kind="slack"):
        _mark(integration, Topic.MESSAGE, {str(comment.pk)})


def move_issue(project: Project, old_key: str, new_key: str) -> None:
    """After an upgrade gave a drift another key, so that its issue is kept and not opened anew."""
    issues = Delivery.objects.filter(integration__project=project, topic=Topic.ISSUE)
    taken = issues.filter(target=new_key).values("integration")
    for delivery in issues.filter(target=old_key).exclude(integration__in=taken):
        delivery.target = new_key
        delivery.remote.setdefault("first_target", old_key)
        delivery.save(update_fields=["target", "remote"])


def _mark(integration: Integration, topic: Topic, targets: set[str]) -> None:
    now = timezone.now()
    for batch in batches(targets):
        rows = [Delivery(integration=integration, topic=topic, target=target) for target in batch]
        Delivery.objects.bulk_create(rows, ignore_conflicts=True)
        integration.deliveries.filter(topic=topic, target__in=batch).update(
            revision=F("revision") + 1, due_at=now
        )


def retry(integration: Integration) -> None:
    """For the "Try again" button. It also ends a pause that the forge asked for."""
    now = timezone.now()
    Integration.objects.filter(pk=integration.pk).update(
        paused_until=now, statuses_paused_until=now
    )
    integration.deliveries.exclude(error="").update(
        revision=F("revision") + 1, due_at=now, attempts=1
    )
