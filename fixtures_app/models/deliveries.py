from django.db import models
from django.utils import timezone

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.projects import Project

# Not plain "promptreview": GitLab refuses a status that has the name of a job.
STATUS_NAME = "promptreview/approval"


class Integration(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="integrations")
    # A name from `integrations.kinds`.
    kind = models.CharField(max_length=20)
    # What the settings page shows: a repository, or the name of a webhook.
    label = models.CharField(max_length=300)
    # The address and the credential, encrypted. A Slack address is itself a credential.
    encrypted = models.TextField()
    # Where links point if the server was given no public URL.
    site_url = models.URLField()
    # For a forge. Projects that share a repository each have their own.
    status_name = models.CharField(max_length=150, default=STATUS_NAME)
    # Apart, because a status must not wait for a limit that a comment ran into.
    statuses_paused_until = models.DateTimeField(default=timezone.now)
    paused_until = models.DateTimeField(default=timezone.now)
    # Why the last thing that was sent failed; empty once something gets through.
    last_failure = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.kind}: {self.label}"


class Delivery(models.Model):
    """The outbox. A row names a thing to keep up to date, and sending reads its state afresh.

    So 5,000 decisions are one row, and an older state can never overtake a newer one.
    """

    class Topic(models.TextChoices):
        STATUS = "status", "commit status"
        COMMENT = "comment", "summary comment"
        ISSUE = "issue", "drift issue"
        NOTICE = "notice", "notice"
        MESSAGE = "message", "reviewer's comment"

    integration = models.ForeignKey(
        Integration, models.CASCADE, related_name="deliveries", db_index=False
    )
    topic = models.CharField(max_length=10, choices=Topic)
    # A commit, a pull request's number, an issue's key, a series of runs or a comment's id.
    target = hash_field()
    # Raised whenever the state may have changed, so that a change during sending is not lost.
    revision = models.PositiveIntegerField(default=0)
    due_at = models.DateTimeField(null=True, db_index=True)
    leased_until = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    # `error` quotes the other side, which may repeat a credential, so only admins see it.
    error = models.TextField(blank=True)
    cause = models.TextField(blank=True)
    sent_at = models.DateTimeField(null=True)
    # What the other side has now, and under which id.
    remote = JsonTextField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["integration", "topic", "target"], name="one_delivery")
        ]

    def __str__(self) -> str:
        return f"{self.get_topic_display()} {self.target[:12]}"
