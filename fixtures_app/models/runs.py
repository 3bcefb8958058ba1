from datetime import timedelta
from functools import cached_property

from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.functions import Cast
from django.urls import reverse
from django.utils import timezone

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.projects import Project
from fixtures_app.models.review import Card, ChangeSet
from fixtures_app.models.subjects import SubjectRow
from fixtures_app.rule.gate import Gate, Obligation, Outcome, Owed, counted, gate
from fixtures_app.rule.owners import Wait
from promptreview.stored import from_stored

ACTIVE_FOR = timedelta(days=14)


class Event(models.TextChoices):
    PUSH = "push"
    PULL_REQUEST = "pull_request"
    MERGE_QUEUE = "merge_queue"
    SCHEDULE = "schedule"
    LOCAL = "local"


class RunQuerySet(models.QuerySet["Run"]):
    def with_gate(self) -> "RunQuerySet":
        return self.select_related("own", "inherited", "project")

    def nights(self) -> "RunQuerySet":
        return self.filter(event=Event.SCHEDULE)

    def with_acceptances(self) -> "RunQuerySet":
        """Those in which a reviewer has accepted that a check is not running."""
        text = Cast("stored_obligations", models.TextField())
        return self.alias(owed=text).filter(owed__contains=f'"outcome":"{Outcome.ACCEPTED}"')

    def current(self) -> "RunQuerySet":
        """The newest run of each recently active branch. The default branch always counts.

        A night counts for as long as its branch does, however rare the schedule is.
        """
        recent = Q(updated_at__gte=timezone.now() - ACTIVE_FOR)
        activity = Run.objects.filter(
            recent, project=OuterRef("project"), branch=OuterRef("branch"), superseded=False
        )
        branch_counts = Q(branch=F("project__default_branch")) | Q(Exists(activity))
        return self.filter(
            recent | Q(landed=True) | Q(event=Event.SCHEDULE) & branch_counts, superseded=False
        )


class Run(models.Model):
    """What CI says about one commit."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    key = hash_field()
    commit = hash_field(db_index=True)
    head_commit = hash_field(db_index=True)
    title = models.CharField(max_length=300, blank=True)
    # The pull request's description, or the commit's body.
    description = models.TextField(blank=True)
    branch = models.CharField(max_length=255)
    target_branch = models.CharField(max_length=255, blank=True)
    event = models.CharField(max_length=20, choices=Event)
    pull_request = models.PositiveBigIntegerField(null=True)
    actor = models.CharField(max_length=255, blank=True)
    # Of the pull request and its commits, each with its `names` and perhaps its `id` at the forge.
    authors = JsonTextField(default=list)
    pipeline_id = models.PositiveBigIntegerField(null=True)
    commit_url = models.URLField(max_length=1000, blank=True)
    pull_request_url = models.URLField(max_length=1000, blank=True)
    build_url = models.URLField(max_length=1000, blank=True)

    # A push to the default branch.
    landed = models.BooleanField(default=False)
    # Its fixtures were read from git and nothing was run, as for a fork's pull request.
    as_data = models.BooleanField(default=False)
    # Runs that replace each other: a branch's pushes, a pull request's, a schedule's nights.
    series = hash_field(db_index=True)
    superseded = models.BooleanField(default=False)

    base = models.ForeignKey("self", models.DO_NOTHING, null=True, related_name="dependents")
    base_guessed = models.BooleanField(default=False)
    # It has no base, or one that says nothing of the branch that it will be merged into.
    lacks_base = models.BooleanField(default=False)
    # The upload's `merge_base`, for as long as `lacks_base`.
    merge_base = JsonTextField(default=dict)
    # Ancestors nearer than the base. If a run for one of them arrives late, it becomes the base.
    skipped_ancestors = models.TextField(blank=True)

    # Blobs: every committed fixture, the parts' reports merged, and the settings.
    manifest = hash_field()
    report = hash_field(blank=True)
    settings = hash_field(blank=True)
    fixture_count = models.PositiveIntegerField(default=0)
    # Those that no decision on an edit changes. See `obligations`.
    stored_obligations = JsonTextField(default=list)
    # Exits recorded, and exits in all.
    exits = JsonTextField(default=list)
    no_replay = models.CharField(max_length=300, blank=True)
    # A night's drift that is from earlier nights, and its drift that has ended since.
    drift_carried = models.PositiveIntegerField(default=0)
    drift_ended = models.PositiveIntegerField(default=0)
    own = models.ForeignKey(ChangeSet, models.DO_NOTHING, null=True, related_name="runs")
    inherited = models.ForeignKey(
        ChangeSet, models.DO_NOTHING, null=True, related_name="inheriting_runs"
    )

    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = RunQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_run")]
        indexes = [
            models.Index(fields=["project"], name="current_runs", condition=Q(superseded=False)),
            models.Index(
                fields=["project"],
                name="skipping_runs",
                condition=Q(skipped_ancestors__gt=""),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.branch} at {self.head_commit[:8]}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.pk])

    def replacement(self) -> "Run | None":
        """The newest push of its branch or pull request, if that is another one."""
        if self.landed or not self.superseded:
            return None
        return self.project.runs.filter(series=self.series, superseded=False).last()

    @cached_property
    def is_past_night(self) -> bool:
        """A later night has replaced it, or its branch is dead. Its drift no longer counts."""
        is_night = self.event == Event.SCHEDULE
        return is_night and not Run.objects.current().filter(pk=self.pk).exists()

    @property
    def sets(self) -> list[ChangeSet]:
        return [each for each in (self.own, self.inherited) if each]

    @property
    def set_ids(self) -> list[int]:
        return [pk for pk in (self.own_id, self.inherited_id) if pk]

    @property
    def undecided(self) -> int:
        """Committed files, not candidates."""
        return sum(each.undecided for each in self.sets)

    @property
    def obligations(self) -> list[Obligation]:
        is_night = self.event == Event.SCHEDULE
        # Rejected drift is decided: there is no commit to mend.
        rejected = 0 if is_night else sum(s.rejected + s.rejected_candidates for s in self.sets)
        decisions = {
            Outcome.REJECTED: rejected,
            Outcome.MISSING: self.waiting,
            Outcome.MET: sum(each.size for each in self.sets) - rejected - self.waiting,
        }
        lacks_base = self.cannot_see_history and not is_night
        return [
            *counted(Owed.DECISION, decisions),
            *counted(Owed.OWNER, {Outcome.MISSING: len(self.waits)}),
            *(from_stored(Obligation, each) for each in self.stored_obligations),
            Obligation(Owed.BASE, Outcome.MISSING if lacks_base else Outcome.MET),
        ]

    @property
    def waits(self) -> list[Wait]:
        return [wait for each in self.sets for wait in each.waits]

    def count(self, owed: Owed, *outcomes: Outcome) -> int:
        found = (each for each in self.obligations if each.owed == owed)
        return sum(each.count for each in found if each.outcome in outcomes)

    def unmet(self, owed: Owed) -> int:
        return sum(each.count for each in self.obligations if each.owed == owed and not each.is_met)

    @property
    def not_checked(self) -> int:
        """A night's cassettes."""
        return self.unmet(Owed.RECORDING) - self.count(Owed.RECORDING, Outcome.AWAITED)

    @property
    def has_checks_to_accept(self) -> bool:
        return any(each.can_be_accepted for each in self.obligations)

    @property
    def cannot_see_history(self) -> bool:
        """Then a revert or a deletion would go unnoticed. Before a baseline there can be none."""
        return self.lacks_base and self.project.has_baseline and self.project.baseline_id != self.pk

    @property
    def gate(self) -> Gate:
        return gate(self.obligations, scheduled=self.event == Event.SCHEDULE)

    @property
    def waiting(self) -> int:
        return sum(each.waiting for each in self.sets)

    @property
    def own_waiting(self) -> int:
        """What a branch only inherits is counted once, under the default branch."""
        if self.landed:
            return self.waiting
        return self.own.waiting if self.own else 0

    @property
    def edits_waiting(self) -> int:
        """As `own_waiting`, but edits, of which many fixtures may share one."""
        sets = self.sets if self.landed else filter(None, [self.own])
        return sum(each.undecided_edits or each.waiting for each in sets if each.waiting)

    @property
    def where(self) -> str:
        return f"#{self.pull_request}" if self.pull_request else self.branch

    @property
    def is_one_commit(self) -> bool:
        """Otherwise any commit since its base may have made a change, so its title and its actor
        say nothing about one."""
        return not (self.base_id and self.skipped_ancestors)

    @property
    def commits(self) -> str:
        """As git takes it: a commit, or a range."""
        start = "" if self.is_one_commit or not self.base else f"{self.base.head_commit[:8]}.."
        return start + self.head_commit[:8]

    @property
    def push_title(self) -> str:
        if self.is_one_commit:
            return self.title
        number = "several" if self.base_guessed else len(self.skipped_ancestors.split()) + 1
        return f"A push of {number} commits"

    @property
    def pushed(self) -> str:
        return f"{self.commits} {self.title}".strip() if self.is_one_commit else self.commits

    @property
    def to_revert(self) -> int:
        rejected = [each for each in self.sets if each.rejected] if self.landed else []
        return sum(each.rejected_edits or each.rejected for each in rejected)

    @property
    def version(self) -> str:
        revisions = "-".join(f"{each.pk}.{each.revision}" for each in self.sets)
        return f"{self.report[:8]}-{self.superseded:d}-{self.gate}-{self.base_id}-{revisions}"


class Part(models.Model):
    """The newest attempt of one shard or matrix leg."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="parts", db_index=False)
    index = models.PositiveIntegerField()
    total = models.PositiveIntegerField()
    pipeline_id = models.PositiveBigIntegerField(default=0)
    attempt = models.PositiveBigIntegerField()
    # The jobs whose reports are merged in this one; see `ingest/parts.py`.
    jobs = JsonTextField(default=list)
    report = hash_field()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="one_part")]

    def __str__(self) -> str:
        return f"part {self.index}/{self.total}"


class Landing(SubjectRow):
    """A subject's arrival on the default branch. These rows are each path's history."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="landings")
    # Approved while it was there. From then on only a revert can take it back.
    approved = models.BooleanField()
    # If approved: the keys of the edits that it brought, and after a rename those of the old path.
    edits = JsonTextField(default=list)

    class Meta:
        indexes = [
            models.Index(fields=["run"], name="landed_renames", condition=Q(renamed_to__gt=""))
        ]

    def __str__(self) -> str:
        return f"{self.path} in {self.run_id}"


class SourceLines(models.Model):
    """Where the client found one edit in the repository. It is advice, and goes with its card."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="source_lines", db_index=False)
    card = models.ForeignKey(Card, models.CASCADE, related_name="source_lines")
    # The edit's position on the card.
    edit = models.PositiveIntegerField()
    lines = JsonTextField(default=list)
    more = models.PositiveIntegerField(default=0)
    # The same in all rows of a card.
    card_comes_first = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "card", "edit"], name="one_source")]

    def __str__(self) -> str:
        return f"source of edit {self.edit} on card {self.card_id}"
