"""What a scheduled re-record means: a drift item, a failed recording, or a clean check."""

from collections.abc import Mapping

from django.utils import timezone

from fixtures_app.models import CassetteCheck, Change, Event, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.review.analysis import Analyser
from fixtures_app.review.refreshing import refresh_changes
from fixtures_app.review.reports import Report


def is_failed_recording(change: Change) -> bool:
    return any(finding.get("failed_recording") for finding in change.findings)


def items_of(
    project: Project,
    run: Run,
    manifest: Mapping[str, str],
    report: Report,
    candidates: list[Change],
    analyser: Analyser,
) -> list[Change]:
    """Tonight's drift, and the earlier drift of cassettes that tonight said nothing about."""
    usable = [
        change
        for change in candidates
        if not is_failed_recording(change) and not change.unavailable
    ]
    drifted = _as_known_items(project, [change for change in usable if change.findings], analyser)
    failed = {change.path for change in candidates} - {change.path for change in usable}
    answered = {*report.rerecorded, *report.candidates} - failed
    clean = answered - {change.path for change in drifted}
    _mark_checked(project, {manifest[path] for path in clean if path in manifest})
    last_night = project.runs.filter(
        event=Event.SCHEDULE, series=run.series, superseded=False
    ).exclude(own=None)
    carried = Change.objects.filter(sets__in=last_night.values("own")).distinct()
    return drifted + [
        change
        for change in carried
        if change.path not in answered
        and manifest.get(change.old_path or change.path, "") == change.replaces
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
