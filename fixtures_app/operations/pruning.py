"""Removing old runs, and the content that nothing refers to any more."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from fixtures_app.content import store
from fixtures_app.models import Event, Landing, Part, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.prompts.indexing import forget_unread
from fixtures_app.review.bases import has_own_history, join_commits
from fixtures_app.review.reports import load_report
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.gate import Outcome
from promptreview import limits

# Content this new may belong to an upload that is still sending its batches.
GRACE = timedelta(days=1)


class Pruned(NamedTuple):
    runs: int
    blobs: int


def prune(project: Project, older_than: timedelta, grace: timedelta = GRACE) -> Pruned:
    with project.locked():
        now = timezone.now()
        runs = _prune_runs(project, now - older_than)
        project.change_sets.filter(runs=None, inheriting_runs=None).delete()
        awaiting_pull = Q(candidate=True, state=State.APPROVED, final=False)
        project.changes.filter(entries=None).exclude(awaiting_pull).delete()
        old = project.blobs.filter(created_at__lte=now - grace, erased=False)
        unused = set(old.values_list("sha256", flat=True)) - referenced(project)
        for batch in batches(unused):
            project.blobs.filter(sha256__in=batch).delete()
            project.readings.filter(content__in=batch).delete()
            project.checks.filter(content__in=batch).delete()
        forget_unread(project)
        project.pruned_at = now
        project.save()
    return Pruned(runs, len(unused))


def _prune_runs(project: Project, cutoff: datetime) -> int:
    bases: dict[int, int | None] = dict(project.runs.values_list("pk", "base_id"))
    open_item = Q(own__undecided__gt=0) | Q(own__undecided_candidates__gt=0)
    newest_pushes = project.runs.filter(event=Event.PUSH, superseded=False)
    heads = [run.pk for run in newest_pushes if has_own_history(project, run)]
    lasting = Q(pk__in=heads) | Q(event=Event.SCHEDULE)
    live = project.runs.filter(
        Q(updated_at__gt=cutoff) | Q(superseded=False) & (open_item | lasting)
    )
    # A landing is a path's history, without which a revert would go unnoticed.
    has_landing = Q(Exists(Landing.objects.filter(run=OuterRef("pk"))))
    # Going back to what was accepted lands nothing, and shows only in the manifest.
    moves_on = Q(landed=True, base__isnull=False) & ~Q(manifest=F("base__manifest"))
    history = project.runs.filter(has_landing | moves_on)
    # With its base, a run is known to be the very commit that made its change.
    kept = {pk for row in history.values_list("pk", "base") for pk in row if pk}
    kept |= {project.baseline_id or 0} & bases.keys()
    on_default_branch = set(project.runs.filter(landed=True).values_list("pk", flat=True))
    with_changes = set(project.runs.exclude(own=None).values_list("pk", flat=True))
    walked: set[int] = set()
    for pk in live.values_list("pk", flat=True):
        kept |= {pk, bases[pk] or pk} if pk not in on_default_branch else {pk}
        # Keep a run's bases back to the default branch, if they changed a fixture.
        while pk not in on_default_branch and pk not in walked and (below := bases[pk]) is not None:
            walked.add(pk)
            pk = below
            if pk in with_changes or pk in on_default_branch or bases[pk] is None:
                kept.add(pk)
    commits = dict(project.runs.values_list("pk", "commit"))
    for pk in kept:
        base, skipped = bases[pk], []
        while base is not None and base not in kept:
            skipped.append(commits[base])
            base = bases[base]
        if skipped:
            # Keep the pruned commits' ids, so that an old commit uploaded again is seen to be old.
            run = Run.objects.get(pk=pk)
            run.base_id, run.skipped_ancestors = (
                base,
                join_commits([*run.skipped_ancestors.split(), *skipped][: limits.ANCESTORS]),
            )
            run.save()
    removed = bases.keys() - kept
    for batch in batches(removed):
        Run.objects.filter(pk__in=batch).delete()
    return len(removed)


def referenced(project: Project) -> set[str]:
    """Every hash that a run, a change or a decision names."""
    names: set[str] = set()
    for row in project.runs.values_list("manifest", "report", "settings").iterator():
        names.update(row)
    for manifest in project.runs.values_list("manifest", flat=True).distinct():
        names.update(store.get_json(project, manifest).values())
    parts = Part.objects.filter(run__project=project)
    names.update(parts.values_list("report", flat=True))
    # A night's clean re-records are not needed once they were compared; its drift is in changes.
    for report in (
        parts.exclude(run__event=Event.SCHEDULE).values_list("report", flat=True).distinct()
    ):
        said = load_report(project, report)
        names.update(*said.candidates.values(), *(sides for _, *sides in said.for_owners))
    for night in project.runs.nights().values_list("report", flat=True).distinct():
        said = load_report(project, night)
        for path in said.checks.named(Outcome.TEST_FAILED):
            names.update(said.candidates.get(path, ()))
    for sides in project.changes.values_list(
        "old_content", "new_content", "replaces", "settings"
    ).iterator():
        names.update(sides)
    for named in project.decisions.values_list("content", "compared_with").iterator():
        names.update(named)
    return names - {""}
