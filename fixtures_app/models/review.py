from django.db import models
from django.urls import reverse
from django.utils import timezone

from fixtures_app.acceptance import Need, State, Subject
from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.people import User
from fixtures_app.models.projects import Project
from promptreview.compare.findings import DistinctEdit
from promptreview.paths import SETTINGS_PATH


class Change(models.Model):
    """One thing to decide. Every run that shows the same change shares this row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes", db_index=False)
    key = hash_field()
    path = models.TextField()
    # The left and right panes. "" is no file.
    before = hash_field(blank=True)
    after = hash_field(blank=True)
    epoch = models.PositiveIntegerField(default=0)
    subject = hash_field(db_index=True)
    # A rename also stands for the deletion of `before` at the old path.
    old_path = models.TextField(blank=True)
    old_epoch = models.PositiveIntegerField(default=0)
    old_subject = hash_field(blank=True, db_index=True)
    # A candidate is not committed yet; `replaces` is what was committed in its place.
    candidate = models.BooleanField(default=False)
    replaces = hash_field(blank=True)
    drift = models.BooleanField(default=False)
    # The bytes were withheld or erased, so nobody can see them or approve them.
    unseen = models.BooleanField(default=False)

    # Derived from the decisions, for lists and counts.
    state = models.CharField(max_length=10, default=State.UNDECIDED.value)
    final = models.BooleanField(default=False)

    first_seen = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)

    # What the comparison found, under the settings stored as the blob `rules`.
    rules = hash_field(blank=True)
    kind = models.CharField(max_length=20, blank=True)
    severity = models.CharField(max_length=10, blank=True)
    needs_note = models.BooleanField(default=False)
    headline = models.CharField(max_length=200)
    fingerprint = hash_field()
    lanes = JsonTextField(default=list)
    findings = JsonTextField(default=list)
    edits = JsonTextField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_change")]

    def __str__(self) -> str:
        return "Project settings" if self.path == SETTINGS_PATH else self.path

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.project.slug, self.pk])

    @property
    def needs(self) -> list[Need]:
        own = Subject(self.path, self.after or self.before, not self.after, self.epoch)
        if not self.old_path:
            return [Need(own, self.before or None)]
        removal = Subject(self.old_path, self.before, True, self.old_epoch, self.path)
        return [Need(own, None), Need(removal, self.before)]

    @property
    def subject_keys(self) -> list[str]:
        return [key for key in (self.subject, self.old_subject) if key]

    @property
    def distinct_edits(self) -> list[DistinctEdit]:
        return [DistinctEdit(*edit) for edit in self.edits]


class ChangeSet(models.Model):
    """An unchanging list of changes, named by its members, so that equal runs cost no rows."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="change_sets", db_index=False)
    key = hash_field()
    changes = models.ManyToManyField(Change, through="Entry", related_name="sets")
    size = models.PositiveIntegerField()
    # Committed content, then candidates, by state.
    undecided = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    candidates = models.PositiveIntegerField(default=0)
    undecided_candidates = models.PositiveIntegerField(default=0)
    rejected_candidates = models.PositiveIntegerField(default=0)
    # Goes up with every decision, so that an open page knows when to refresh.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_change_set")]

    def __str__(self) -> str:
        return f"{self.size} changes"

    @property
    def waiting(self) -> int:
        return self.undecided + self.undecided_candidates

    @property
    def decided(self) -> int:
        return self.size - self.waiting


class Entry(models.Model):
    change_set = models.ForeignKey(
        ChangeSet, models.CASCADE, related_name="entries", db_index=False
    )
    change = models.ForeignKey(Change, models.CASCADE, related_name="entries")
    position = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change_set", "position"], name="one_entry")]

    def __str__(self) -> str:
        return f"entry {self.position}"


class Group(models.Model):
    """Edits that the same changes share. A change is approved once all of its groups are."""

    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="groups", db_index=False)
    changes = models.ManyToManyField(Change, related_name="groups")
    position = models.PositiveIntegerField()
    severity = models.CharField(max_length=10)
    size = models.PositiveIntegerField()
    needs_note = models.BooleanField(default=False)
    # Members that are undecided, and members that have edits in other groups too.
    undecided = models.PositiveIntegerField(default=0)
    entangled = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    approved_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    batch = models.UUIDField(null=True, db_index=True)
    note = models.TextField(blank=True)
    # The id and path of the first few members.
    examples = JsonTextField(default=list)
    edits = JsonTextField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change_set", "position"], name="one_group")]
        indexes = [
            models.Index(
                fields=["change_set", "approved_by", "undecided", "position"], name="open_groups"
            )
        ]

    def __str__(self) -> str:
        return f"group {self.position}"

    @property
    def is_new_fixture(self) -> bool:
        return any(edit.kind == "fixture_added" for edit in self.distinct_edits)

    @property
    def is_open(self) -> bool:
        return self.undecided > 0 and self.approved_by_id is None

    @property
    def distinct_edits(self) -> list[DistinctEdit]:
        return [DistinctEdit(*edit) for edit in self.edits]
