"""Removing old runs, and the content that nothing refers to any more."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from fixtures_app import store
from fixtures_app.acceptance import State
from fixtures_app.ingest.bases import spell_commits
from fixtures_app.models import Event, Landing, Part, Project, Run
from fixtures_app.models.fields import batches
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
        project.change_sets.filter(runs=None, heirs=None).delete()
        awaiting_pull = Q(candidate=True, state=State.APPROVED, final=False)
        project.changes.filter(entries=None).exclude(awaiting_pull).delete()
        old = project.blobs.filter(created_at__lte=now - grace, erased=False)
        unused = set(old.values_list("sha256", flat=True)) - referenced(project)
        for batch in batches(unused):
            project.blobs.filter(sha256__in=batch).delete()
            project.readings.filter(content__in=batch).delete()
            project.checks.filter(content__in=batch).delete()
        project.pruned_at = now
        project.save()
    return Pruned(runs, len(unused))


def _prune_runs(project: Project, cutoff: datetime) -> int:
    bases: dict[int, int | None] = dict(project.runs.values_list("pk", "base_id"))
    open_item = Q(own__undecided__gt=0) | Q(own__undecided_candidates__gt=0)
    lasting = Q(landed=True) | Q(event=Event.SCHEDULE)
    live = project.runs.filter(
        Q(updated_at__gt=cutoff) | Q(superseded=False) & (open_item | lasting)
    )
    # A landing is a path's history, without which a revert would go unnoticed.
    history = project.runs.filter(Exists(Landing.objects.filter(run=OuterRef("pk"))))
    kept = set(history.values_list("pk", flat=True)) | ({project.baseline_id or 0} & bases.keys())
    on_default_branch = set(project.runs.filter(landed=True).values_list("pk", flat=True))
    for pk in live.values_list("pk", flat=True):
        kept.add(pk)
        # Down to the default branch, through every branch that it is stacked on.
        while pk not in on_default_branch and (below := bases[pk]) is not None:
            pk = below
            kept.add(pk)
    commits = dict(project.runs.values_list("pk", "commit"))
    for pk in kept:
        base, skipped = bases[pk], []
        while base is not None and base not in kept:
            skipped.append(commits[base])
            base = bases[base]
        if skipped:
            # Remembered as ancestors, so that CI running one of them again is known to be late.
            run = Run.objects.get(pk=pk)
            run.base_id, run.awaited = (
                base,
                spell_commits([*run.awaited.split(), *skipped][: limits.ANCESTORS]),
            )
            run.save()
    doomed = bases.keys() - kept
    for batch in batches(doomed):
        Run.objects.filter(pk__in=batch).delete()
    return len(doomed)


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
        for candidates in store.get_json(project, report).get("candidates", {}).values():
            names.update(candidates)
    for sides in project.changes.values_list("before", "after", "replaces", "rules").iterator():
        names.update(sides)
    for named in project.decisions.values_list("content", "compared_with").iterator():
        names.update(named)
    return names - {""}
