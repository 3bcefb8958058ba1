"""Bringing a stored run's changes, landings and obligations up to date, with the project locked."""

import json
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from fixtures_app.content import store
from fixtures_app.models import Change, Event, Landing, Project, Run
from fixtures_app.models.fields import batches, insert
from fixtures_app.review import owing, reports, standing, states
from fixtures_app.review.analysis import Analyser
from fixtures_app.review.change_sets import save_set
from fixtures_app.review.planning import Plan, Planner
from fixtures_app.review.refreshing import refresh_changes
from fixtures_app.review.reports import Report, Reported
from fixtures_app.rule.acceptance import State
from promptreview.compare.version import COMPARISON_VERSION


class Compared(NamedTuple):
    plan: Plan
    manifest: dict[str, str]
    # The reports of all its parts, merged.
    report: Report
    jobs: list[Reported]
    analyser: Analyser


def compare(project: Project, run: Run, planner: Planner, manifest: dict[str, str]) -> Compared:
    parts = list(run.parts.order_by("index"))
    jobs = [each for part in parts for each in reports.reports_in(project, part)]
    report = reports.merge(said for _, said in jobs)
    report.parts_missing = parts[0].total - len(parts)
    plan = planner.plan(run, manifest, report)
    analyser = Analyser(project, manifest, plan.committed, planner.budget)
    refresh_changes(project, plan.changes, analyser)
    return Compared(plan, manifest, report, jobs, analyser)


def record(project: Project, run: Run, compared: Compared, *, new_history: bool = False) -> None:
    plan, report = compared.plan, compared.report
    candidates = [change for change in plan.candidates if _worth_reviewing(change, report)]
    changes = plan.committed + candidates
    checks = owing.checks_of(run, compared.manifest, report, compared.jobs, changes)
    owing.note(run, report, checks)
    own = save_set(project, changes)
    own_changed, run.own = run.own != own, own
    run.inherited = save_set(project, plan.inherited)
    run.save()
    if run.landed and (own_changed or new_history):
        _record_landings(project, run, plan.committed)


def prepare(
    project: Project, run: Run, planner: Planner, manifest: dict[str, str], report: Report
) -> None:
    """Without the lock: the slow part of `compare` and `record`. No run shows what it stores."""
    plan = planner.plan(run, manifest, report)
    is_fresh = all(change.comparison_version == COMPARISON_VERSION for change in plan.changes)
    if planner.has_large_plan and is_fresh:
        candidates = [change for change in plan.candidates if _worth_reviewing(change, report)]
        save_set(project, plan.committed + candidates)


def evaluate_with_dependents(project: Project, runs: Iterable[Run]) -> list[Run]:
    """For runs whose base, or whose base's history or verdicts, have changed."""
    planner, done = Planner(project), []
    # A run whose base is among them comes up as its dependent.
    wanted = {run.pk: run for run in runs}
    queue = deque(pk for pk, run in wanted.items() if run.base_id not in wanted)
    while queue:
        run = project.runs.get(pk=queue.popleft())
        # A night's findings do not depend on history, and repeating them would move their dates.
        if run.event != Event.SCHEDULE:
            compared = compare(project, run, planner, store.get_json(project, run.manifest))
            record(project, run, compared, new_history=True)
            done.append(run)
        queue.extend(run.dependents.order_by("pk").values_list("pk", flat=True))
    return done


def _worth_reviewing(change: Change, report: Report) -> bool:
    said_to_differ = report.verdicts.get(change.path, [""])[0] == "differed"
    return bool(change.findings or change.old_path or said_to_differ)


def landed_edits(change: Change) -> list[str]:
    """The keys whose approvals are used up when this change lands."""
    return [
        *(each.key for each in change.ids if each.key),
        *(change.spent if change.old_path else ()),
    ]


def _record_landings(project: Project, run: Run, changes: list[Change]) -> None:
    earlier = {each.subject: each for each in run.landings.all()}
    run.landings.all().delete()
    standing.judge(project, changes)
    rows = []
    for change in changes:
        edits = landed_edits(change)
        # A late upload may change its history. Unless that shows new edits, it stays accepted.
        known = earlier.get(change.subject)
        stays = known is not None and known.approved and set(known.edits or edits) >= set(edits)
        approved = stays or change.state == State.APPROVED
        for item, own in zip(change.to_approve, (edits if approved else [], []), strict=False):
            facts = {"run_id": run.pk, "approved": approved, "edits": json.dumps(own)}
            rows.append(Landing.columns(item.subject) | facts)
    rows.sort(key=lambda row: not row["deleted"])
    if rows:
        insert(Landing, list(rows[0]), (list(row.values()) for row in rows))
    affected = states.open_at(project, {str(row["path"]) for row in rows if row["approved"]})
    # Also those that were final through a landing which may be gone.
    for batch in batches(subject for subject, each in earlier.items() if each.approved):
        affected.update(project.changes.filter(subject__in=batch).values_list("pk", flat=True))
    states.refresh(project, affected)
