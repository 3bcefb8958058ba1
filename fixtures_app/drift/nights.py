"""What a scheduled re-record says of each cassette: drifted, the same, or not checked."""

from django.utils import timezone

from fixtures_app.models import CassetteCheck, Change, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.review import owing
from fixtures_app.review.analysis import Analyser
from fixtures_app.review.change_sets import save_set
from fixtures_app.review.evaluation import Compared
from fixtures_app.review.refreshing import refresh_changes
from fixtures_app.review.reports import Report
from fixtures_app.rule.checks import SUITE, Result, check_night
from fixtures_app.rule.gate import Outcome
from promptreview.compare.findings import Finding
from promptreview.reporting.nights import DELETED, why_recording_failed

_FAILED = ("error", "differed")


def failure_of(change: Change) -> str:
    return why_recording_failed(map(Finding.from_json, change.findings))


def record(project: Project, run: Run, compared: Compared) -> None:
    """A night's changes are its drift."""
    said = _recordings(compared)
    before = owing.start_of(run, [owing.previous_of(run)], compared.manifest, {})
    checks = check_night(before, said, parts_missing=compared.report.parts_missing)
    owing.note(run, compared.report, owing.with_acceptances(project, checks, before.accepted))
    checked = set(checks.named(Outcome.MET))
    items = _drift_of(project, run, compared, checked)
    run.drift_carried, run.drift_ended = len({item.path for item in items} - checked), 0
    run.own = save_set(project, items)
    run.save()


def _recordings(compared: Compared) -> dict[str, Result]:
    report = compared.report
    said: dict[str, Result] = {
        path: (Outcome.NOT_CHECKED, why) for path, why in report.not_checked.items()
    }
    # Another part may have recorded what this one could not.
    said |= dict.fromkeys((*report.rerecorded, *report.candidates), (Outcome.MET, ""))
    for _, job in compared.jobs:
        said |= {path: (Outcome.TEST_FAILED, why) for path, why in _from_failed_tests(job).items()}
    for change in compared.plan.candidates:
        if not change.new_content:
            said[change.path] = Outcome.NOT_CHECKED, DELETED
        elif change.unavailable:
            why = f"its recording was withheld: {change.findings[0]['message']}"
            said[change.path] = Outcome.NOT_CHECKED, why
        elif why := failure_of(change):
            said[change.path] = Outcome.FAILED_RECORDING, why
    verdict, reason = report.verdicts.get(SUITE, ("", ""))
    return said | ({SUITE: (Outcome.ERROR, reason)} if verdict in _FAILED else {})


def _from_failed_tests(job: Report) -> dict[str, str]:
    """Where the suite failed, a recording counts only if its own test is said to have passed."""
    of_suite = job.verdicts.get(SUITE, ("", ""))
    failed = {}
    for path in (*job.rerecorded, *job.candidates):
        verdict, reason = job.verdicts.get(path, of_suite)
        if path in job.not_checked or verdict in _FAILED:
            failed[path] = job.not_checked.get(path, reason)
    return failed


def _drift_of(project: Project, run: Run, compared: Compared, checked: set[str]) -> list[Change]:
    """Tonight's drift, and the earlier drift of cassettes that were not checked tonight."""
    manifest, candidates, analyser = compared.manifest, compared.plan.candidates, compared.analyser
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
