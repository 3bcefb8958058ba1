"""What has reached the forge for a run, and which integrations fail. Any member may see it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.kinds import title_of
from fixtures_app.integrations.outbox import GATING_EVENTS
from fixtures_app.models import Delivery, Integration, Run
from promptreview.hashing import fingerprint

Topic = Delivery.Topic


@dataclass(frozen=True)
class Health:
    """As `api.answers.RunOut` describes these two."""

    statuses: list[dict[str, Any]]
    failing_integrations: list[dict[str, str]]

    @property
    def version(self) -> str:
        return fingerprint(self.failing_integrations)[:8]


def of_run(run: Run) -> Health:
    """At most two queries, however many integrations and deliveries there are."""
    integrations = list(Integration.objects.filter(project=run.project_id).order_by("pk"))
    about_run = (
        Q(topic=Topic.STATUS, target__in=[run.commit, run.head_commit])
        | Q(topic=Topic.COMMENT, target=str(run.pull_request))
        | Q(topic=Topic.NOTICE, target=run.series)
    )
    deliveries = list(Delivery.objects.filter(about_run, integration__in=integrations))
    health = Health([], [])
    for integration in integrations:
        own = [each for each in deliveries if each.integration_id == integration.pk]
        causes = (each.cause for each in own if each.error)
        if cause := next(causes, integration.last_failure):
            health.failing_integrations.append({"title": title_of(integration), "cause": cause})
        if integration.kind in FORGES and run.event in GATING_EVENTS:
            health.statuses.append(_status(run, integration, own))
    return health


def _status(run: Run, integration: Integration, deliveries: list[Delivery]) -> dict[str, Any]:
    wanted = (Topic.STATUS, getattr(run, FORGES[integration.kind].status_commit))
    delivery = next((each for each in deliveries if (each.topic, each.target) == wanted), None)
    shown = delivery.remote if delivery and delivery.remote.get("sent") else {}
    return {
        "forge": integration.kind,
        "name": integration.status_name,
        "gate": shown.get("gate"),
        "pipeline_id": shown.get("pipeline_id"),
        "queued": bool(delivery and delivery.due_at),
    }
