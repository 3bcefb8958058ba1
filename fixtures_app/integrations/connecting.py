"""Connecting a project to a repository, or replacing its token."""

from django.db import transaction
from django.db.models import QuerySet

from fixtures_app.integrations import encryption, outbox
from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.outbound import DeliveryError, parse_address
from fixtures_app.models import Delivery, Integration, Project
from fixtures_app.models.deliveries import STATUS_NAME


class AddressNeededError(Exception):
    """The address must be given. Assuming github.com could send a private server's token there."""


def address_of(integration: Integration) -> str:
    """A forge's API. Empty if it cannot be read, and for a webhook, whose address is secret."""
    if integration.kind not in FORGES:
        return ""
    try:
        return encryption.decrypt(integration.encrypted).url
    except DeliveryError:
        return ""


def _may_be_same(first: str, second: str) -> bool:
    """Whether two addresses name one API. One that cannot be read may be any."""
    return not first or not second or _server(first) == _server(second)


def _server(address: str) -> tuple[str, int | None, str]:
    parts = parse_address(address)
    port = None if parts.port in (80, 443) else parts.port
    return parts.hostname or "", port, parts.path.rstrip("/").lower()


@transaction.atomic
def connect(
    project: Project, kind: str, repository: str, address: str, token: str, site: str
) -> Integration:
    # One row that all projects lock, so that two of them cannot both be the first.
    Project.objects.select_for_update(no_key=True).order_by("pk").first()
    namesakes = Integration.objects.filter(kind=kind, label__iexact=repository).order_by("pk")
    # The same row, so that its comments and issues are edited rather than doubled.
    integration = namesakes.filter(project=project).first() or Integration(
        project=project, kind=kind, label=repository
    )
    before = address_of(integration)
    address = address or before or _public_api(project, kind, namesakes)
    if any(
        other.status_name == integration.status_name and _may_be_same(address, address_of(other))
        for other in namesakes.exclude(project=project)
    ):
        integration.status_name = f"{STATUS_NAME}/{project.slug}"
    integration.encrypted, integration.site_url = encryption.encrypt(address, token), site
    integration.last_failure = ""
    integration.save()
    if not _may_be_same(before, address):
        _forget_what_was_sent(integration)
    outbox.retry(integration)
    return integration


def _public_api(project: Project, kind: str, namesakes: QuerySet[Integration]) -> str:
    public = FORGES[kind].public_api
    related = namesakes | project.integrations.filter(kind=kind)
    if any(address_of(each) != public for each in related):
        raise AddressNeededError(
            f"Give the API's address, since this may not be the public one. That is {public}."
        )
    return public


def _forget_what_was_sent(integration: Integration) -> None:
    """At another address the ids name other people's comments. Ours are found by their marker."""
    for delivery in integration.deliveries.exclude(remote={}):
        delivery.remote |= {"sent": None, "id": None}
        if delivery.topic == Delivery.Topic.ISSUE:
            delivery.remote["creating"] = True
        delivery.save(update_fields=["remote"])
