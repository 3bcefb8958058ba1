"""What ends when a member leaves a project or stops being its admin."""

from collections.abc import Collection, Iterable

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from fixtures_app.models import AuditEvent, Invitation, Membership, Project, Role, Token, User


def admins_of(project: Project) -> set[User]:
    is_admin = Q(is_superuser=True) | Q(memberships__project=project, memberships__role=Role.ADMIN)
    return set(User.objects.filter(is_admin, is_active=True))


def open_invitations(membership: Membership) -> QuerySet[Invitation]:
    return membership.project.invitations.filter(
        created_by=membership.user, expires_at__gt=timezone.now()
    )


def personal_tokens(membership: Membership) -> QuerySet[Token]:
    return _live_tokens(membership.project).filter(owner=membership.user)


def upload_tokens(membership: Membership) -> QuerySet[Token]:
    """The tokens that this member made, and those whose maker is unknown."""
    makers = Q(created_by=membership.user) | Q(created_by=None)
    return _live_tokens(membership.project).filter(makers, owner=None).select_related("created_by")


def _live_tokens(project: Project) -> QuerySet[Token]:
    tokens = project.tokens.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())
    return tokens.order_by("pk")


@transaction.atomic
def remove(membership: Membership, by: User, upload_token_ids: Collection[str] = ()) -> None:
    """Upload tokens stay unless they are named, because CI depends on them."""
    chosen = [each for each in upload_tokens(membership) if str(each.pk) in upload_token_ids]
    revoke_tokens([*personal_tokens(membership), *chosen], by)
    revoke_invitations(open_invitations(membership), by)
    AuditEvent.log(membership.project, by, "member", f"removed {membership.user}")
    # So that a new invitation does not make them an owner again unseen.
    membership.user.owner_rules.remove(*membership.project.owner_rules.all())
    membership.delete()


@transaction.atomic
def save(membership: Membership, fields: list[str], by: User) -> int:
    """Returns how many invitations ended, because only an admin may invite."""
    membership.save(update_fields=fields)
    membership.refresh_from_db()
    detail = (
        f"{membership.user} is {membership.get_role_display().lower()}, named "
        f"{membership.ci_name or 'nothing else'} in CI"
    )
    AuditEvent.log(membership.project, by, "member", detail)
    if membership.user.role_in(membership.project) == Role.ADMIN:
        return 0
    ended = list(open_invitations(membership))
    revoke_invitations(ended, by)
    return len(ended)


def revoke_tokens(tokens: Iterable[Token], by: User) -> None:
    for token in tokens:
        token.revoked_at = timezone.now()
        token.save(update_fields=["revoked_at"])
        AuditEvent.log(token.project, by, "token", f"revoked the token {token}")


def revoke_invitations(invitations: Iterable[Invitation], by: User) -> None:
    for invitation in invitations:
        if invitation.project:
            detail = f"revoked the invitation of {invitation.note or 'someone'}"
            AuditEvent.log(invitation.project, by, "member", detail)
        invitation.delete()
