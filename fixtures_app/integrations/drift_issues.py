"""Which issues a forge should have open for the drift that there is now."""

from collections import defaultdict
from dataclasses import dataclass

from fixtures_app.models import Change, Project
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.drift import CurrentDrift
from promptreview.compare.findings import Finding
from promptreview.reporting.describe import describe, describe_edit
from promptreview.wording import count

# A finding that hits more cassettes than this gets one issue of its own.
_WIDESPREAD = 10


@dataclass(frozen=True)
class Issue:
    title: str
    lines: list[str]
    example: Change


def wanted(project: Project) -> dict[str, Issue]:
    """By a key that stays the same for as long as the drift lasts."""
    drift = CurrentDrift(project)
    items = list(drift.items.exclude(state=State.REJECTED))
    caveat = []
    if drift.not_checked:
        caveat = [
            f"The last re-record left {count(drift.not_checked, 'cassette')} not checked.",
            "",
        ]
    hits: dict[str, list[Change]] = defaultdict(list)
    for item in items:
        for edit in item.edit_list:
            hits[edit.key].append(item)
    widespread = {key for key, changes in hits.items() if len(changes) > _WIDESPREAD}
    issues = {}
    for key in widespread:
        first = hits[key][0]
        finding = describe_edit(next(edit for edit in first.edit_list if edit.key == key))
        lines = [
            *caveat,
            finding,
            "",
            f"in {count(len(hits[key]), 'cassette')}:",
            *sorted(each.path for each in hits[key]),
        ]
        issues[key] = Issue(f"Provider drift: {finding}", lines, first)
    for item in items:
        if any(edit.key not in widespread for edit in item.edit_list):
            lines = [line for each in item.findings for line in describe(Finding.from_json(each))]
            issues[keys.cassette_issue(item.path)] = Issue(
                f"Cassette drift: {item.path}", [*caveat, item.path, "", *lines], item
            )
    return issues
