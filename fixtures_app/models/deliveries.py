from django.db import models
from django.utils import timezone

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.projects import Project


class Integration(models.Model):
    class Kind(models.TextChoices):
        GITHUB = "github", "GitHub"
        GITLAB = "gitlab", "GitLab"
        SLACK = "slack", "Slack"
        WEBHOOK = "webhook", "Webhook"

    project = models.ForeignKey(Project, models.CASCADE, related_name="integrations")
    kind = models.CharField(max_length=10, choices=Kind)
    # What the settings page shows: a repository, or the host of a webhook.
    label = models.CharField(max_length=300)
    # The address and the credential, encrypted. A Slack address is itself a credential.
    sealed = models.TextField()
    # Where links point if the server was given no public URL.
    site_url = models.URLField()
    paused_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.label}"

    @property
    def is_forge(self) -> bool:
        return self.kind in (self.Kind.GITHUB, self.Kind.GITLAB)


class Delivery(models.Model):
    """The outbox. A row names a thing to keep up to date, and sending reads its state afresh.

    So 5,000 decisions are one row, and an older state can never overtake a newer one.
    """

    class Topic(models.TextChoices):
        STATUS = "status", "commit status"
        COMMENT = "comment", "summary comment"
        ISSUE = "issue", "drift issue"
        NOTICE = "notice", "notice"

    integration = models.ForeignKey(
        Integration, models.CASCADE, related_name="deliveries", db_index=False
    )
    topic = models.CharField(max_length=10, choices=Topic)
    # A commit, a pull request's number, an issue's key or a run's id.
    target = hash_field()
    # Raised whenever the state may have changed, so that a change during sending is not lost.
    revision = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)
    leased_until = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True)
    # What the other side has now, and under which id.
    memory = JsonTextField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["integration", "topic", "target"], name="one_delivery")
        ]

    def __str__(self) -> str:
        return f"{self.get_topic_display()} {self.target[:12]}"
