"""The changes for edits of prompt text in the source.

No manifest lists that text, so each run brings its own edits, and carries on those still open.
"""

from django.utils import timezone

from fixtures_app.models import Change, Project, Run
from fixtures_app.models.runs import ACTIVE_FOR
from fixtures_app.people.owners import rules_of
from fixtures_app.review.history import history
from fixtures_app.review.reports import Report, load_report
from fixtures_app.rule.acceptance import State, Subject, ToApprove
from fixtures_app.rule.owners import needs_of


def owned_among(project: Project, edits: list[list[str]]) -> list[list[str]]:
    rules = rules_of(project) if edits else []
    return [edit for edit in edits if needs_of(rules, edit[:1], ())]


def to_review(run: Run, report: Report) -> list[list[str]]:
    return report.source_edits + ([] if run.landed else owned_among(run.project, report.for_owners))


def runs_that_follow_the_rules(project: Project) -> list[Run]:
    """The open ones with edits that are reviewed only if owned, and that have not landed."""
    runs = [*project.runs.current().filter(landed=False)]
    recent = project.runs.filter(landed=True, updated_at__gte=timezone.now() - ACTIVE_FOR)
    reports = {*recent.values_list("report", flat=True)}
    edits = {
        name: {*map(tuple, load_report(project, name).for_owners)}
        for name in reports | {run.report for run in runs}
    }
    landed = {edit for name in reports for edit in edits[name]}
    return [run for run in runs if edits[run.report] - landed]


def source_items(
    project: Project, run: Run, report: Report, inherited: list[Change]
) -> list[ToApprove]:
    """Takes out of `inherited` each unapproved edit that this run edits again, or undoes."""
    if run.base is None:
        return []
    edits = to_review(run, report)
    past = history(project, run.base, {path for path, _, _ in edits})
    unapproved = {(it.path, it.new_content): it for it in inherited if it.state != State.APPROVED}
    items = []
    for path, old, new in edits:
        if earlier := unapproved.pop((path, old), None):
            inherited.remove(earlier)
        if (accepted := earlier.old_content if earlier else old) != new:
            approved = [each for each in past[path] if each.approved]
            times = sum(each.item.subject.content == new for each in approved)
            spent = frozenset(key for each in approved for key in each.edits)
            items.append(ToApprove(Subject(path, new, times_replaced=times), accepted, spent))
    return items
