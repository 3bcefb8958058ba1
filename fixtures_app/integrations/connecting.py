"""Connecting a project to a repository or a webhook, or replacing its token."""

from itertools import count

from django.db import transaction

from fixtures_app.integrations import encryption, outbox
from fixtures_app.integrations.encryption import Credentials
from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.notices import NOTIFIERS
from fixtures_app.integrations.outbound import DeliveryError, parse_address
from fixtures_app.models import Delivery, Integration, Project
from fixtures_app.models.deliveries import STATUS_NAME

_ADVICE = {
    401: "The token is wrong, or has expired.",
    403: "The token may not read this repository.",
    404: "Check the address and the repository's name, and that the token can see it.",
}


class ConnectingError(Exception):
    pass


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


def add_notifier(
    project: Project, kind: str, name: str, credentials: Credentials, site: str
) -> Integration:
    taken = set(project.integrations.filter(kind=kind).values_list("label", flat=True))
    name = name or parse_address(credentials.url).hostname or ""
    labels = (f"{name} ({number})" if number > 1 else name for number in count(1))
    return project.integrations.create(
        kind=kind,
        label=next(label for label in labels if label not in taken),
        encrypted=encryption.encrypt(credentials.url, credentials.secret),
        site_url=site,
    )


def usual_address(project: Project, kind: str, repository: str) -> str:
    """For a form that gives none. Assuming github.com could send a private token there."""
    namesakes = Integration.objects.filter(kind=kind, label__iexact=repository)
    own = namesakes.filter(project=project).first()
    if own and (address := address_of(own)):
        return address
    if not (public := FORGES[kind].public_api):
        raise ConnectingError("Give the API's address: https://HOST/api/v1.")
    if any(
        address_of(each) != public for each in namesakes | project.integrations.filter(kind=kind)
    ):
        raise ConnectingError(
            f"Give the API's address, since this may not be the public one. That is {public}."
        )
    return public


def try_out(kind: str, repository: str, credentials: Credentials) -> list[str]:
    """Returns the permissions that only comments and issues lack, and raises for anything worse."""
    try:
        if kind in NOTIFIERS:
            NOTIFIERS[kind].try_out(credentials.url)
            return []
        missing = FORGES[kind](credentials, repository, lambda: None).missing_permissions()
    except DeliveryError as error:
        advice = _ADVICE.get(error.status, "") if kind in FORGES and not error.pause else ""
        raise ConnectingError(f"That did not work: {error.cause}. {advice}".strip()) from None
    if needed := missing.get(Delivery.Topic.STATUS):
        raise ConnectingError(f"The token may not post a status. It needs: {needed}.")
    return sorted(set(missing.values()))


def _forget_what_was_sent(integration: Integration) -> None:
    """At another address the ids name other people's comments. Ours are found by their marker."""
    for delivery in integration.deliveries.exclude(remote={}):
        delivery.remote |= {"sent": None, "id": None}
        if delivery.topic == Delivery.Topic.ISSUE:
            delivery.remote["creating"] = True
        delivery.save(update_fields=["remote"])
