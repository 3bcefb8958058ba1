import secrets
from datetime import datetime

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


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest_of(secret: str) -> str:
    """What is stored of a secret. It is random, so a fast hash will do."""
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
        random: str = "",
    ) -> str:
        secret = cls.written(random or new_secret(), owner)
        cls.objects.create(
            project=project,
            name=name,
            owner=owner,
            digest=digest_of(secret),
            expires_at=expires_at,
            created_by=owner or created_by,
        )
        return secret

    @staticmethod
    def written(random: str, owner: User | None) -> str:
        return f"prv_{'read' if owner else 'upload'}_{random}"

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
