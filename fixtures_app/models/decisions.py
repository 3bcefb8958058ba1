"""What people did. It is stored once and never edited."""

from typing import Any, NoReturn, TypeVar
from uuid import uuid4

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.people import User
from fixtures_app.models.projects import Project
from fixtures_app.models.subjects import SubjectRow
from promptreview.compare.findings import Edit
from promptreview.paths import FLAW_PREFIX, shown_path
from promptreview.reporting.describe import describe_edit
from promptreview.stored import from_stored

_APPEND_ONLY = "Decisions are appended, never edited or deleted."
_Row = TypeVar("_Row", bound=models.Model)


class _AppendOnlyRows(models.QuerySet[_Row]):
    def update(self, **_: Any) -> NoReturn:
        raise TypeError(_APPEND_ONLY)

    def delete(self) -> NoReturn:
        raise TypeError(_APPEND_ONLY)


class _AppendOnly(models.Model):
    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(_APPEND_ONLY)
        super().save(*args, **kwargs)

    def delete(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(_APPEND_ONLY)


class ReviewQuerySet(_AppendOnlyRows["Review"]):
    def with_standing(self) -> "ReviewQuerySet":
        return self.annotate(
            stands=Exists(Decision.objects.standing().filter(review=OuterRef("pk")))
        )


class Review(_AppendOnly):
    """One click: who approved, rejected or withdrew, when, and why."""

    class Action(models.TextChoices):
        APPROVE = "approve", "approved"
        REJECT = "reject", "rejected"
        WITHDRAW = "withdraw", "withdrew"

    class Via(models.TextChoices):
        SINGLE = "single", "on its own"
        GROUP = "group", "by its edits"
        BASELINE = "baseline", "as the first baseline"
        OVERRIDE = "override", "as an override of its owners"
        UNTESTED = "untested", "as not tested"

    project = models.ForeignKey(Project, models.PROTECT, related_name="reviews")
    user = models.ForeignKey(User, models.PROTECT, related_name="reviews")
    action = models.CharField(max_length=10, choices=Action)
    via = models.CharField(max_length=10, choices=Via, default=Via.SINGLE)
    created_at = models.DateTimeField(default=timezone.now)
    # Its name in addresses.
    batch = models.UUIDField(default=uuid4, db_index=True)
    # The pull request or branch whose page it was made on.
    where = models.CharField(max_length=255, blank=True)
    fixtures = models.PositiveIntegerField(default=0)
    edit_count = models.PositiveIntegerField(default=0)
    # It rejects or overrules something, so it matters beyond its own fixtures.
    is_project_wide = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    # The first few paths and edits, to show it again when no card does.
    paths = JsonTextField(default=list)
    edits = JsonTextField(default=list)
    # For a rejection, the `EditId` of each edit.
    rejected = JsonTextField(default=list)
    # The same person's earlier decisions that it replaces, each as a review's id and a key.
    overrules = JsonTextField(default=list)

    objects = ReviewQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["project"], name="wide_reviews", condition=Q(is_project_wide=True))
        ]

    def __str__(self) -> str:
        return f"{self.user} {self.get_action_display()}"

    @property
    def is_about_flaw(self) -> bool:
        return any(path.startswith(FLAW_PREFIX) for path in self.paths)

    @property
    def withdraws(self) -> str:
        """For a withdrawal, such as "ann's rejection"."""
        if self.action != self.Action.WITHDRAW:
            return ""
        undone = self.decisions.values_list(
            "withdraws__review__user__username", "withdraws__review__action"
        )
        for name, action in undone[:1]:
            return f"{name}'s {'rejection' if action == self.Action.REJECT else 'approval'}"
        return "a decision"

    @property
    def words(self) -> list[str]:
        return [describe_edit(from_stored(Edit, each)) for each in self.edits]

    @property
    def place(self) -> str:
        """Such as "#12, rules.txt"."""
        more = f" and {self.fixtures - 1:,} more" if self.fixtures > 1 else ""
        return ", ".join(filter(None, [self.where, *map(shown_path, self.paths[:1])])) + more


class DecisionQuerySet(_AppendOnlyRows["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(withdraws=None, withdrawal=None)


class Decision(SubjectRow, _AppendOnly):
    """What a review says about one fixture. It belongs to no branch or commit."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="decisions")
    review = models.ForeignKey(Review, models.PROTECT, related_name="decisions")
    # The left pane, its path if that is another, and the settings that it was compared under.
    compared_with = hash_field(blank=True)
    old_path = models.TextField(blank=True)
    settings = hash_field(blank=True)
    # As in `rule.verdicts.Decided`.
    edits = JsonTextField(default=dict)
    others = JsonTextField(default=list)
    withdraws = models.OneToOneField("self", models.PROTECT, null=True, related_name="withdrawal")
    created_at = models.DateTimeField(default=timezone.now)

    objects = DecisionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.review} {self.path}"
