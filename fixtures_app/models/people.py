import secrets
from datetime import datetime
from uuid import UUID, uuid4

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from fixtures_app.models.fields import hash_field
from fixtures_app.models.projects import Project
from promptreview.hashing import sha256


class Role(models.IntegerChoices):
    VIEWER = 1
    REVIEWER = 2
    ADMIN = 3


class User(AbstractUser):
    def visible_projects(self) -> models.QuerySet[Project]:
        projects = Project.objects.all()
        return projects if self.is_superuser else projects.filter(memberships__user=self)

    def role_in(self, project: Project) -> Role | None:
        """The server's administrators are admins of every project."""
        if not self.is_active:
            return None
        if self.is_superuser:
            return Role.ADMIN
        role = self.memberships.filter(project=project).values_list("role", flat=True).first()
        return None if role is None else Role(role)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)
    ci_name = models.CharField("name in CI", max_length=150, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"


def new_secret(prefix: str = "") -> tuple[str, str]:
    """A secret to show once, and its digest to store. It is random, so a fast hash will do."""
    secret = prefix + secrets.token_urlsafe(32)
    return secret, digest_of(secret)


def digest_of(secret: str) -> str:
    return sha256(secret.encode(errors="replace"))


class Invitation(models.Model):
    """A link that works once. Without a project it creates the server's first administrator."""

    digest = hash_field(unique=True)
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.REVIEWER)
    note = models.CharField("for whom", max_length=150, blank=True)
    expires_at = models.DateTimeField()
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return self.note or "an invitation"


class Token(models.Model):
    """Lets a program upload and read, or, if it belongs to a person, only read. Never decide."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tokens")
    owner = models.ForeignKey(User, models.CASCADE, null=True, related_name="tokens")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=100)
    digest = hash_field(unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    last_used_at = models.DateTimeField(null=True)
    # Requests in the minute of `last_used_at`.
    recent_requests = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def issue(
        cls,
        project: Project,
        name: str,
        owner: User | None = None,
        expires_at: datetime | None = None,
        created_by: User | None = None,
    ) -> str:
        secret, digest = new_secret("prv_read_" if owner else "prv_upload_")
        cls.objects.create(
            project=project,
            name=name,
            owner=owner,
            digest=digest,
            expires_at=expires_at,
            created_by=owner or created_by,
        )
        return secret

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class AuditEvent(models.Model):
    """A change to a project's settings. Decisions are their own log."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="audit_events")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    action = models.CharField(max_length=20)
    detail = models.TextField()
    # Names the copy of a form that caused this, so that sending it again does nothing.
    form_key = models.UUIDField(null=True, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.action}: {self.detail}"

    @classmethod
    def log(cls, project: Project, user: User | None, action: str, detail: str) -> None:
        cls.objects.create(project=project, user=user, action=action, detail=detail)

    @classmethod
    def log_once(
        cls, project: Project, user: User, action: str, detail: str, form_key: UUID | None
    ) -> bool:
        """False if this copy of the form was sent before."""
        facts = {"project": project, "user": user, "action": action, "detail": detail}
        return cls.objects.get_or_create(form_key=form_key or uuid4(), defaults=facts)[1]
