"""What a scheduled re-record says of each cassette: drifted, the same, or not checked."""

from collections.abc import Mapping
from dataclasses import replace

from django.utils import timezone

from fixtures_app.content import store
from fixtures_app.models import CassetteCheck, Change, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.review import reports
from fixtures_app.review.analysis import Analyser
from fixtures_app.review.change_sets import save_set
from fixtures_app.review.evaluation import Compared
from fixtures_app.review.refreshing import refresh_changes
from fixtures_app.review.reports import MOST_PROBLEMS, Report
from fixtures_app.rule.gate import Tally
from promptreview.compare.findings import Finding
from promptreview.reporting.nights import (
    DELETED,
    FAILED_RECORDING,
    NOT_CHECKED,
    why_recording_failed,
)
from promptreview.wording import shorten


def failure_of(change: Change) -> str:
    return why_recording_failed(map(Finding.from_json, change.findings))


def record(project: Project, run: Run, compared: Compared) -> None:
    """A night's changes are its drift."""
    report, candidates = compared.report, compared.plan.candidates
    tally = reports.tally(report, Report(), set(), require_exit_coverage=False)
    tally = _tally_recordings(tally, report, candidates)
    items = _drift_of(project, run, compared.manifest, report, candidates, compared.analyser)
    run.tally = replace(tally, carried=len({item.path for item in items} - {*report.checked}))
    run.report, run.own = store.put_json(project, vars(report)), save_set(project, items)
    run.save()


def _tally_recordings(tally: Tally, report: Report, candidates: list[Change]) -> Tally:
    """Also sets `report.checked`."""
    recorded = {*report.rerecorded, *report.candidates}
    # Another part may have recorded what this one could not.
    lacking = {path: why for path, why in report.not_checked.items() if path not in recorded}
    failed = {}
    for change in candidates:
        if not change.new_content:
            lacking[change.path] = DELETED
        elif change.unavailable:
            lacking[change.path] = f"its recording was withheld: {change.findings[0]['message']}"
        elif why := failure_of(change):
            failed[change.path] = why
    lacking = {path: shorten(why, 300) for path, why in lacking.items() if path not in failed}
    report.checked = sorted(recorded - lacking.keys() - failed.keys())
    problems = [
        *tally.problems,
        *([path, FAILED_RECORDING, why] for path, why in sorted(failed.items())),
        *([path, NOT_CHECKED, why] for path, why in sorted(lacking.items())),
    ]
    return replace(
        tally,
        rerecorded=len(report.checked) + len(failed),
        failed_recordings=len(failed),
        not_recorded=len(lacking),
        problems=problems[:MOST_PROBLEMS],
    )


def _drift_of(
    project: Project,
    run: Run,
    manifest: Mapping[str, str],
    report: Report,
    candidates: list[Change],
    analyser: Analyser,
) -> list[Change]:
    """Tonight's drift, and the earlier drift of cassettes that were not checked tonight."""
    checked = set(report.checked)
    changed = [change for change in candidates if change.path in checked and change.findings]
    drifted = _as_known_items(project, changed, analyser)
    clean = checked - {change.path for change in drifted}
    _mark_checked(project, {manifest[path] for path in clean if path in manifest})
    last_night = project.runs.nights().filter(series=run.series, superseded=False)
    earlier = Change.objects.filter(sets__in=last_night.values("own")).distinct()
    return drifted + [
        change for change in earlier if change.path not in checked and change.fits(manifest)
    ]


def _as_known_items(project: Project, changes: list[Change], analyser: Analyser) -> list[Change]:
    """The same edits are the same item, with its first candidate and its decision."""
    stored = project.changes.filter(drift=True, unavailable=False).order_by("-pk")
    earlier = [
        item
        for batch in batches({change.replaces for change in changes})
        for item in stored.filter(replaces__in=batch)
    ]
    # Both sides then come from one version of the comparison, whatever an upgrade changed.
    refresh_changes(project, earlier, analyser)
    known = {(item.path, item.replaces, item.edit_keys): item for item in earlier}
    items = {}
    for change in changes:
        item = known.setdefault((change.path, change.replaces, change.edit_keys), change)
        item.drift = True
        items[item.key] = item
    for batch in batches(item.pk for item in items.values() if item.pk):
        project.changes.filter(pk__in=batch).update(drift=True, last_seen=timezone.now())
    return list(items.values())


def _mark_checked(project: Project, contents: set[str]) -> None:
    checks = [
        CassetteCheck(project=project, content=each, checked_at=timezone.now()) for each in contents
    ]
    CassetteCheck.objects.bulk_create(
        checks,
        batch_size=500,
        update_conflicts=True,
        unique_fields=["project", "content"],
        update_fields=["checked_at"],
    )
