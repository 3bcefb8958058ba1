from django.db import models
from django.utils import timezone

from fixtures_app.models.fields import hash_field
from fixtures_app.models.people import User
from fixtures_app.models.projects import Project
from fixtures_app.models.runs import Run


class Comment(models.Model):
    """On a card's edits, or on a fixture. Neither is tied to a run, so both survive a rebase."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    # For a comment on a fixture: its bytes.
    subject = hash_field(db_index=True, blank=True)
    # The branch, with the fixture's path if it is on one.
    thread = hash_field(db_index=True)
    # Where it was written, for links.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="comments")
    anchor = models.CharField(max_length=100, blank=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="comments")
    # Those whom it names with @, until they dismiss it.
    unseen_by = models.ManyToManyField(User, related_name="mentions")
    text = models.TextField(max_length=10_000)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"comment by {self.user}"

    def get_absolute_url(self) -> str:
        return (self.run or self.project).get_absolute_url() + self.anchor * bool(self.run)


class CommentedEdit(models.Model):
    """A comment follows this edit anywhere, and its rewordings on the same branch."""

    comment = models.ForeignKey(Comment, models.CASCADE, related_name="edits")
    key = models.CharField(max_length=32)
    spot = models.CharField(max_length=20, blank=True)

    def __str__(self) -> str:
        return f"edit {self.key} of comment {self.comment_id}"
