from collections.abc import Iterable
from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from fixtures_app.models.fields import batches, hash_field
from fixtures_app.models.people import User
from fixtures_app.models.projects import Project
from fixtures_app.models.subjects import SubjectRow

_APPEND_ONLY = "Decisions are appended, never edited or deleted."


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(withdraws=None, withdrawal=None)

    def standing_on(self, project: Project, subjects: Iterable[str]) -> list["Decision"]:
        # The project is checked here. In SQL, it would make the database pick a slower index.
        return [
            decision
            for batch in batches(subjects)
            for decision in self.standing().filter(subject__in=batch)
            if decision.project_id == project.pk
        ]

    def update(self, **_: Any) -> NoReturn:
        raise TypeError(_APPEND_ONLY)

    def delete(self) -> NoReturn:
        raise TypeError(_APPEND_ONLY)


class Decision(SubjectRow):
    """Who decided what about exactly which bytes, and when. It belongs to no branch or commit."""

    class Action(models.TextChoices):
        APPROVE = "approve", "approved"
        REJECT = "reject", "rejected"
        WITHDRAW = "withdraw", "withdrew"

    class Via(models.TextChoices):
        SINGLE = "single", "on its own"
        GROUP = "group", "by its edits"
        BASELINE = "baseline", "as the first baseline"

    project = models.ForeignKey(Project, models.PROTECT, related_name="decisions")
    compared_with = hash_field(blank=True)
    action = models.CharField(max_length=10, choices=Action)
    withdraws = models.OneToOneField("self", models.PROTECT, null=True, related_name="withdrawal")
    reason = models.TextField(blank=True)
    via = models.CharField(max_length=10, choices=Via, default=Via.SINGLE)
    # Decisions made in one step are undone in one step.
    batch = models.UUIDField(db_index=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="decisions")
    created_at = models.DateTimeField(default=timezone.now)

    objects = DecisionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.user} {self.get_action_display()} {self.path}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise TypeError(_APPEND_ONLY)
        super().save(*args, **kwargs)

    def delete(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(_APPEND_ONLY)


class Comment(models.Model):
    """Tied to the bytes and to the branch's path, not to a run, so it survives a rebase."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comments")
    subject = hash_field(db_index=True)
    thread = hash_field(db_index=True)
    user = models.ForeignKey(User, models.PROTECT, related_name="comments")
    text = models.TextField(max_length=10_000)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"comment by {self.user}"
