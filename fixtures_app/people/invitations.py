"""Links that let one person in, once."""

from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from fixtures_app.models import AuditEvent, Invitation, Project, Role, User
from fixtures_app.models.people import digest_of, new_secret

VALID_FOR = timedelta(days=7)
SESSION_KEY = "invitation"


def invite(
    project: Project | None,
    role: int = Role.ADMIN,
    note: str = "",
    by: User | None = None,
    secret: str = "",
) -> str:
    """The path of a new invitation link."""
    secret = secret or new_secret()
    Invitation.objects.create(
        digest=digest_of(secret),
        project=project,
        role=role,
        note=note,
        expires_at=timezone.now() + VALID_FOR,
        created_by=by,
    )
    return reverse("join", args=[secret])


def find(digest: str) -> Invitation | None:
    invitation = Invitation.objects.filter(digest=digest, expires_at__gt=timezone.now()).first()
    return invitation if invitation and _still_holds(invitation) else None


def _still_holds(invitation: Invitation) -> bool:
    if invitation.project is None:
        return not User.objects.filter(is_superuser=True).exists()
    # An account can also lose its rights away from the members' page, such as by being disabled.
    maker = invitation.created_by
    return maker is None or maker.role_in(invitation.project) == Role.ADMIN


def pending(request: HttpRequest) -> Invitation | None:
    return find(request.session.get(SESSION_KEY, ""))


@transaction.atomic
def redeem(invitation: Invitation, user: User) -> None:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        return  # Somebody else was first.
    if invitation.project is None:
        user.is_superuser = True
        user.save(update_fields=["is_superuser"])
        return
    membership, _ = user.memberships.get_or_create(
        project=invitation.project, defaults={"role": invitation.role}
    )
    membership.role = max(membership.role, invitation.role)
    membership.save()
    AuditEvent.log(
        invitation.project,
        user,
        "member",
        f"{user} joined as {membership.get_role_display().lower()}",
    )
