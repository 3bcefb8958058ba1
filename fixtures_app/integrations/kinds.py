"""Every kind of integration, by the name that is stored."""

from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.notices import NOTIFIERS
from fixtures_app.models import Integration

TITLES = {
    **{name: forge.title for name, forge in FORGES.items()},
    **{name: notifier.title for name, notifier in NOTIFIERS.items()},
}


def title_of(integration: Integration) -> str:
    return f"{TITLES.get(integration.kind, integration.kind)}: {integration.label}"
