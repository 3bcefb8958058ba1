"""Status names, job reports, causes of failure, and who made a token or an invitation.

No logic is imported from the app, so that later changes to it cannot change this.
"""

import base64
import json
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import django.db.models.deletion
from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.db import migrations, models
from django.utils import timezone
from django.utils.crypto import salted_hmac

import fixtures_app.models.fields

VIEWER, ADMIN = 1, 3
ROLES = {VIEWER: "viewer", 2: "reviewer", ADMIN: "admin"}


def _server(integration: Any) -> tuple[str | None, int | None, str] | None:
    key = salted_hmac("promptreview.integrations", "vault", algorithm="sha256").digest()
    try:
        address, _ = json.loads(
            Fernet(base64.urlsafe_b64encode(key)).decrypt(integration.encrypted)
        )
    except InvalidToken:
        return None
    parts = urlsplit(address)
    port = None if parts.port in (80, 443) else parts.port
    return parts.hostname, port, parts.path.rstrip("/").lower()


def name_statuses(apps: Any, editor: Any) -> None:
    """An address that cannot be decrypted counts as shared: a status too many only blocks."""
    forges = apps.get_model("fixtures_app", "Integration").objects.filter(
        kind__in=["github", "gitlab"]
    )
    for integration in forges.order_by("pk"):
        namesakes = forges.filter(kind=integration.kind, label__iexact=integration.label)
        server = _server(integration)
        sharing = [
            other.pk
            for other in namesakes.exclude(project=integration.project_id)
            if server is None or _server(other) in (server, None)
        ]
        if not sharing:
            continue
        if min(sharing) < integration.pk:
            integration.status_name += f"/{integration.project.slug}"
            integration.save()
        # What the forge shows for open work may be the other project's gate.
        runs = integration.project.runs.filter(
            superseded=False, updated_at__gte=timezone.now() - timedelta(days=90)
        )
        commits = runs.values("commit" if integration.kind == "gitlab" else "head_commit")
        integration.deliveries.filter(topic="status", target__in=commits).update(
            due_at=timezone.now()
        )


def find_makers(apps: Any, editor: Any) -> None:
    """The release wrote these lines to the log just after it made a token or an invitation."""
    events, tokens, invitations, memberships = (
        apps.get_model("fixtures_app", name).objects
        for name in ("AuditEvent", "Token", "Invitation", "Membership")
    )

    def maker(project: int, detail: str, made_at: datetime) -> Any:
        soon_after = (made_at, made_at + timedelta(minutes=2))
        logged = events.filter(project=project, detail=detail, created_at__range=soon_after)
        event = logged.order_by("created_at").first()
        return event and event.user

    def has_role(user: Any, project: int, role: int) -> bool:
        held = memberships.filter(user=user, project=project, role__gte=role)
        return bool(user.is_superuser or held.exists())

    for token in tokens.all():
        detail = f"created the upload token {token.name}"
        token.created_by = token.owner or maker(token.project_id, detail, token.created_at)
        if (
            token.owner
            and not token.revoked_at
            and not has_role(token.owner, token.project_id, VIEWER)
        ):
            token.revoked_at = timezone.now()
        token.save()
    for invitation in invitations.exclude(project=None):
        detail = f"invited {invitation.note or 'someone'} as {ROLES[invitation.role]}"
        user = maker(invitation.project_id, detail, invitation.expires_at - timedelta(days=7))
        if user and has_role(user, invitation.project_id, ADMIN):
            invitation.created_by = user
            invitation.save()
        else:
            invitation.delete()
    # PostgreSQL creates the new indexes last, and refuses to while checks are still deferred.
    if editor.connection.vendor == "postgresql":
        editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("fixtures_app", "0005_named_edits_and_renames"),
    ]

    operations = [
        migrations.AddField(
            model_name="auditevent",
            name="form_key",
            field=models.UUIDField(null=True, unique=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="cause",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="integration",
            name="last_failure",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="integration",
            name="status_name",
            field=models.CharField(default="promptreview/approval", max_length=150),
        ),
        migrations.AddField(
            model_name="invitation",
            name="created_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="part",
            name="jobs",
            field=fixtures_app.models.fields.JsonTextField(default=list),
        ),
        migrations.AddField(
            model_name="token",
            name="created_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.RunPython(name_statuses, migrations.RunPython.noop),
        migrations.RunPython(find_makers, migrations.RunPython.noop),
    ]
