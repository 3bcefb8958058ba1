"""Asking the rule which checks a run owes, and storing the answer. The project must be locked."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from django.db.models import Q

from fixtures_app.content import store
from fixtures_app.models import Change, Event, Project, Run
from fixtures_app.review import bases
from fixtures_app.review.reports import Report, Reported, Sender, load_report
from fixtures_app.rule.checks import (
    SOURCE,
    Checks,
    Commit,
    Job,
    Result,
    check_commit,
    handed_down,
    obligations_of,
)
from fixtures_app.rule.gate import Outcome, Owed, counted
from promptreview.reporting.describe import replacement
from promptreview.sources.outcome import Stale
from promptreview.stored import from_stored, to_stored
from promptreview.wording import shorten, some_of


def checks_of(
    run: Run,
    manifest: Mapping[str, str],
    report: Report,
    jobs: Sequence[Reported],
    changes: Sequence[Change],
) -> Checks:
    """`changes` are the run's own, candidates included."""
    project = run.project
    renamed = {each.old_path: each.path for each in changes if each.old_path and not each.candidate}
    base = run.base or bases.baseline_from_branch(project, run)
    has_own_history = bases.has_own_history(project, run)
    earlier = [base] if has_own_history else [base, previous_of(run)]
    before = start_of(run, earlier, manifest, renamed)
    unknown = {
        path: content
        for path, content in manifest.items()
        if path not in before.tested_by and path not in report.verdicts
    }
    recordings = store.recordings_among(project, unknown.values())
    commit = Commit(
        has_fixtures=run.fixture_count > 0,
        recorded=[path for path, content in unknown.items() if content in recordings],
        uncommitted=[each.old_path or each.path for each in changes if each.candidate],
        parts_missing=report.parts_missing,
        exits=report.exits,
        source=_of_the_source(report) if run.base else {},
        require_exit_coverage=store.get_settings(project, run.settings).require_exit_coverage,
    )
    checks = check_commit(before, [_as_job(run, *each) for each in jobs], commit)
    is_merge = has_own_history or run.event == Event.MERGE_QUEUE
    merged = _accepted_on_branches(run, before) if is_merge and checks.to_accept else {}
    return with_acceptances(project, checks, {**merged, **before.accepted})


def _of_the_source(report: Report) -> dict[str, Result]:
    results: dict[str, Result] = {}
    for name, stored in report.stale.items():
        stale = from_stored(Stale, stored)
        names = some_of([PurePosixPath(path).name for path in stale.fixtures])
        results[name] = (
            Outcome.STALE,
            f"{stale.sentence} ({replacement(stale.old, stale.new)}, in {names})",
        )
    return results | (
        {SOURCE: (Outcome.MISSING, report.source_problem)} if report.source_problem else {}
    )


def _as_job(run: Run, sender: Sender, report: Report) -> Job:
    no_replay = report.no_replay or "read as data" * run.as_data
    name = f"{sender.name} {sender.part}/{sender.total}"
    return Job(name, report.verdicts, no_replay, has_pipeline=bool(sender.pipeline_id))


def previous_of(run: Run) -> Run | None:
    """Its branch's last push, or its schedule's last night."""
    return run.project.runs.filter(series=run.series, pk__lt=run.pk).last()


def start_of(
    run: Run, earlier: Sequence[Run | None], manifest: Mapping[str, str], renamed: Mapping[str, str]
) -> Checks:
    own = load_report(run.project, run.report).checks
    handed = [load_report(run.project, each.report).checks for each in earlier if each]
    # What was accepted for this very run stays when it is worked out again.
    return handed_down([Checks(accepted=own.accepted), *handed], manifest, renamed)


def _accepted_on_branches(run: Run, before: Checks) -> dict[str, int]:
    """After a squash merge nothing says which branch was merged, so any open one counts, once."""
    target = run.target_branch if run.event == Event.MERGE_QUEUE else run.branch
    branches = run.project.runs.current().filter(landed=False, target_branch=target)
    return {
        name: review
        for branch in branches.exclude(event=Event.SCHEDULE).with_acceptances()
        for name, review in load_report(run.project, branch.report).checks.accepted.items()
        if review not in before.used
    }


def with_acceptances(project: Project, checks: Checks, accepted: Mapping[str, int]) -> Checks:
    reviews = project.reviews.filter(pk__in=set(accepted.values())).with_standing()
    standing = set(reviews.filter(Q(stands=True)).values_list("pk", flat=True))
    return checks.accepting({name: pk for name, pk in accepted.items() if pk in standing})


def note(run: Run, report: Report, checks: Checks) -> None:
    """Sets the run's report and obligations, and does not save it."""
    report.stored_checks = to_stored(checks)
    run.report = store.put_json(run.project, vars(report))
    run.exits, run.no_replay = report.exits, shorten(report.no_replay, 300)
    owed = [
        *counted(Owed.CONTENT, {Outcome.WITHHELD: len(report.withheld)}),
        *obligations_of(checks, Owed.RECORDING if run.event == Event.SCHEDULE else Owed.VERDICT),
        *counted(Owed.PART, {Outcome.MISSING: report.parts_missing}),
    ]
    run.stored_obligations = list(map(to_stored, owed))
