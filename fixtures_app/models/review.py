from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.projects import Project
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State, Subject, ToApprove
from fixtures_app.rule.edits import EditId, from_rows
from fixtures_app.rule.owners import Wait
from fixtures_app.rule.verdicts import Pair
from promptreview.compare.findings import Edit
from promptreview.compare.groups import SharedEdit
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.paths import shown_path
from promptreview.reporting.overview import OverviewLine
from promptreview.stored import from_stored


class Change(models.Model):
    """One thing to decide. Every run that shows the same change shares this row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes", db_index=False)
    key = hash_field()
    path = models.TextField()
    path_hash = hash_field(db_index=True)
    # The left and right panes. "" is no file.
    old_content = hash_field(blank=True)
    new_content = hash_field(blank=True)
    times_replaced = models.PositiveIntegerField(default=0)
    subject = hash_field(db_index=True)
    # A rename also stands for the deletion of `old_content` at the old path.
    old_path = models.TextField(blank=True)
    old_times_replaced = models.PositiveIntegerField(default=0)
    old_subject = hash_field(blank=True, db_index=True)
    # A candidate is not committed yet; `replaces` is what was committed in its place.
    candidate = models.BooleanField(default=False)
    replaces = hash_field(blank=True)
    drift = models.BooleanField(default=False)
    # The bytes were withheld or erased, so nobody can see them or approve them.
    unavailable = models.BooleanField(default=False)

    # Derived from the decisions, for lists and counts.
    state = models.CharField(max_length=10, default=State.UNDECIDED.value)
    final = models.BooleanField(default=False)

    first_seen = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)

    # With the two contents, these are all that the comparison is given: the blob of the settings,
    # and the enum values that other cassettes hold.
    settings = hash_field(blank=True)
    known_values = JsonTextField(default=list)
    # Keys of edits that have landed in this fixture before, so that their approvals are used up.
    spent = JsonTextField(default=list)

    # What this version of the comparison found. Another version finds it again.
    comparison_version = hash_field(blank=True)
    kind = models.CharField(max_length=20, blank=True)
    severity = models.CharField(max_length=10, blank=True)
    needs_note = models.BooleanField(default=False)
    headline = models.CharField(max_length=200)
    # What the recording asked, if its file name is a hash.
    asked = models.CharField(max_length=200, blank=True)
    lanes = JsonTextField(default=list)
    findings = JsonTextField(default=list)
    edits = JsonTextField(default=list)
    edit_ids = JsonTextField(default=list)
    tokens = JsonTextField(default=dict)
    has_answers = models.BooleanField(default=False)
    # The lanes that its edits touch. It is worked out once a project has owners.
    touched = JsonTextField(default=dict)
    # A new file of a large upload, which the worker has yet to read.
    unread = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_change")]

    def __str__(self) -> str:
        return shown_path(self.path)

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.project.slug, self.pk])

    def fits(self, manifest: Mapping[str, str]) -> bool:
        """For a candidate: is the file that it replaces the one in `manifest`?"""
        return manifest.get(self.old_path or self.path, "") == self.replaces

    @property
    def to_approve(self) -> list[ToApprove]:
        own = Subject(
            self.path,
            self.new_content or self.old_content,
            not self.new_content,
            self.times_replaced,
        )
        spent = frozenset(self.spent)
        if not self.old_path:
            return [ToApprove(own, self.old_content or None, spent)]
        removal = Subject(self.old_path, self.old_content, True, self.old_times_replaced, self.path)
        return [ToApprove(own, None, spent), ToApprove(removal, self.old_content, spent)]

    @property
    def pair(self) -> Pair:
        old = (self.old_path or self.path, self.old_content)
        return Pair(self.subject, old, (self.path, self.new_content), self.settings)

    @cached_property
    def pair_key(self) -> str:
        return keys.pair(subject=self.subject, old_path=self.old_path, old_content=self.old_content)

    @property
    def unshown(self) -> EditId:
        """The differences that no card shows, as one more edit."""
        return EditId(self.pair_key, self.pair_key)

    @property
    def ids(self) -> list[EditId]:
        """A change that is not compared yet has one that only a decision on all of it covers."""
        return from_rows(self.edit_ids) or [EditId("", self.pair_key)]

    @property
    def is_outdated(self) -> bool:
        return self.comparison_version != COMPARISON_VERSION

    @property
    def is_revert(self) -> bool:
        return bool(self.times_replaced and self.new_content)

    @property
    def edit_keys(self) -> frozenset[str]:
        return frozenset(edit.key for edit in self.edit_list)

    @property
    def subject_keys(self) -> list[str]:
        return [key for key in (self.subject, self.old_subject) if key]

    @property
    def edit_list(self) -> list[Edit]:
        return [from_stored(Edit, edit) for edit in self.edits]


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
    # Edits, as its cards count them.
    edit_count = models.PositiveIntegerField(default=0)
    undecided_edits = models.PositiveIntegerField(default=0)
    rejected_edits = models.PositiveIntegerField(default=0)
    # Each distinct `Wait` of its edits, and whether no other edit waits for any reviewer.
    stored_waits = JsonTextField(default=list)
    only_owners = models.BooleanField(default=False)
    # The version of the comparison that its cards were made with.
    comparison_version = hash_field(blank=True)
    # What its changes do, as a few lines, each with a severity, and then an object for each flaw.
    overview = JsonTextField(default=list)
    # Its cards were made before all of its new files were read.
    has_unread = models.BooleanField(default=False)
    # Goes up with every decision, so that an open page knows when to refresh.
    revision = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_change_set")]
        indexes = [
            models.Index(fields=["id"], name="unread_sets", condition=models.Q(has_unread=True))
        ]

    def __str__(self) -> str:
        return f"{self.size} changes"

    @property
    def overview_lines(self) -> list[OverviewLine]:
        return [OverviewLine(*each) for each in self.overview if not isinstance(each, dict)]

    @property
    def flaws(self) -> list[dict[str, Any]]:
        return [each for each in self.overview if isinstance(each, dict)]

    @property
    def approved_candidates(self) -> int:
        return self.candidates - self.undecided_candidates - self.rejected_candidates

    @property
    def waiting(self) -> int:
        return self.undecided + self.undecided_candidates

    @property
    def waits(self) -> list[Wait]:
        return [Wait(*each) for each in self.stored_waits]

    @property
    def is_outdated(self) -> bool:
        return self.comparison_version != COMPARISON_VERSION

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


class Card(models.Model):
    """Edits that the same changes share. It is never edited, so its id names what a page showed."""

    change_set = models.ForeignKey(ChangeSet, models.CASCADE, related_name="cards", db_index=False)
    position = models.PositiveIntegerField()
    heading = models.TextField(blank=True)
    severity = models.CharField(max_length=10)
    size = models.PositiveIntegerField()
    edit_count = models.PositiveIntegerField(default=0)
    # Members that have edits on other cards too, and those that go back to earlier content.
    with_other_edits = models.PositiveIntegerField(default=0)
    reverts = models.PositiveIntegerField(default=0)
    # Derived from its rows: members that have such an edit here, and then the edits themselves.
    undecided = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    final = models.PositiveIntegerField(default=0)
    undecided_edits = models.PositiveIntegerField(default=0)
    rejected_edits = models.PositiveIntegerField(default=0)
    # It cannot show all of its edits, so its fixtures are decided on their own pages.
    must_be_opened = models.BooleanField(default=False)
    # Whether some member holds what a model answered.
    has_answers = models.BooleanField(default=False)
    # The id, the path and what was asked, for the first few members.
    examples = JsonTextField(default=list)
    edits = JsonTextField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["change_set", "position"], name="one_card")]
        indexes = [models.Index(fields=["change_set", "undecided", "position"], name="open_cards")]

    def __str__(self) -> str:
        return f"card {self.position}"

    @property
    def is_in_source(self) -> bool:
        return any(each.usual.is_in_source for each in self.shared_edits[:1])

    @property
    def changes(self) -> models.QuerySet[Change]:
        return Change.objects.filter(pk__in=self.rows.values("change"))

    @property
    def shared_edits(self) -> list[SharedEdit]:
        return [
            SharedEdit([from_stored(Edit, each) for each in variants]) for variants in self.edits
        ]


class CardRow(models.Model):
    """One edit of one change on a card, and where it stands. All of it is derived."""

    # Besides the states of a decision.
    LANDED = "landed"

    card = models.ForeignKey(Card, models.CASCADE, related_name="rows", db_index=False)
    change = models.ForeignKey(Change, models.CASCADE, related_name="card_rows")
    # The edit's position on the card. What no card shows has a row on each card of its change.
    edit = models.IntegerField()
    key = models.CharField(max_length=32)
    spot = models.CharField(max_length=20)
    state = models.CharField(max_length=10)
    # Ids with spaces between them: the reviews that cover it, and those of an earlier wording.
    reviews = models.TextField()
    earlier_reviews = models.TextField()
    # As JSON, each `Wait`. Empty if it waits for no owner.
    waits = models.TextField(default="")

    class Meta:
        indexes = [models.Index(fields=["card", "state", "edit", "change"], name="rows_of_card")]

    def __str__(self) -> str:
        return f"edit {self.edit} of change {self.change_id}"
