"""What the jobs of a run say besides the manifest."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fixtures_app.content import store
from fixtures_app.models import Part, Project
from fixtures_app.rule.checks import VERDICTS, Checks
from promptreview.stored import from_stored


@dataclass
class Report:
    """Stored as a blob. It names no committed content, so runs that all match share one."""

    # Path to verdict and reason.
    verdicts: dict[str, list[str]] = field(default_factory=dict)
    # Path to candidates. "" proposes a deletion.
    candidates: dict[str, list[str]] = field(default_factory=dict)
    # Content to the reasons why the client kept it back.
    withheld: dict[str, list[str]] = field(default_factory=dict)
    rerecorded: list[str] = field(default_factory=list)
    # Path to the reason why a scheduled run has no recording of it.
    not_checked: dict[str, str] = field(default_factory=dict)
    unplayed: dict[str, list[int]] = field(default_factory=dict)
    coverage: dict[str, Any] | None = None
    no_replay: str = ""
    # Edits of prompt text to review, each as its file and its old and new content.
    source_edits: list[list[str]] = field(default_factory=list)
    # Those that a fixture has too, and moves. They are reviewed only where a rule owns the file.
    for_owners: list[list[str]] = field(default_factory=list)
    # Each `Stale`, by the name of its check.
    stale: dict[str, dict[str, Any]] = field(default_factory=dict)
    source_problem: str = ""
    prompt_coverage: dict[str, Any] | None = None
    # Only in a run's merged report: the parts still to come, and its `Checks`.
    parts_missing: int = 0
    stored_checks: dict[str, Any] = field(default_factory=dict)

    @property
    def checks(self) -> Checks:
        return from_stored(Checks, self.stored_checks)

    @property
    def exits(self) -> list[int]:
        """Recorded, and in all. Empty if none were measured."""
        builders = self.coverage["builders"] if self.coverage else []
        recorded = [each["recorded"] for builder in builders for each in builder["exits"]]
        return [sum(recorded), len(recorded)] if recorded else []


class Sender(NamedTuple):
    """The job that sent a report. Stored in `Part.jobs`, in this order."""

    name: str
    part: int
    total: int
    pipeline_id: int
    attempt: int


Reported = tuple[Sender, Report]


def load_report(project: Project, content: str) -> Report:
    return from_stored(Report, store.get_json(project, content))


def reports_in(project: Project, part: Part) -> list[Reported]:
    senders = [Sender(*each) for each in part.jobs]
    merged = store.get_json(project, part.report)
    reports = [from_stored(Report, each) for each in merged.get("jobs", [merged])]
    return list(zip(senders, reports, strict=True))


def merge(parts: Iterable[Report]) -> Report:
    merged = Report()
    for part in parts:
        for path, verdict in part.verdicts.items():
            known = merged.verdicts.get(path, verdict)
            merged.verdicts[path] = min(known, verdict, key=lambda each: [*VERDICTS].index(each[0]))
        for path, candidates in part.candidates.items():
            merged.candidates[path] = sorted({*merged.candidates.get(path, ()), *candidates})
        merged.withheld |= part.withheld
        merged.rerecorded = sorted({*merged.rerecorded, *part.rerecorded})
        merged.not_checked |= part.not_checked
        merged.unplayed |= part.unplayed
        merged.coverage = _merge_coverage(merged.coverage, part.coverage)
        merged.source_edits += [it for it in part.source_edits if it not in merged.source_edits]
        merged.for_owners += [each for each in part.for_owners if each not in merged.for_owners]
        merged.stale |= part.stale
        merged.source_problem = merged.source_problem or part.source_problem
        merged.prompt_coverage = merged.prompt_coverage or part.prompt_coverage
        merged.no_replay = merged.no_replay or part.no_replay
    return merged


def _merge_coverage(
    first: dict[str, Any] | None, second: dict[str, Any] | None
) -> dict[str, Any] | None:
    if not first or not second:
        return first or second
    builders = {builder["name"]: builder for builder in second["builders"]}
    for builder in first["builders"]:
        other = builders.get(builder["name"], builder)
        seen = {each["line"] for each in other["exits"] if each["recorded"]}
        exits = [
            each | {"recorded": each["recorded"] or each["line"] in seen}
            for each in builder["exits"]
        ]
        builders[builder["name"]] = builder | {"exits": exits}
    advice = {tuple(each.values()): each for each in (*first["advice"], *second["advice"])}
    return {"builders": list(builders.values()), "advice": list(advice.values())}
