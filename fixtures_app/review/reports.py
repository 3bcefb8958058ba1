"""What the parts of a run say besides the manifest, and what that adds up to."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fixtures_app.rule.gate import Tally
from promptreview.wording import shorten

# The key under which a whole test run's verdict stands among those of the fixtures.
SUITE = "/test suite"
_WORST_FIRST = ("error", "differed", "matched", "skipped")
MOST_PROBLEMS = 30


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
    # Only in a merged report: paths that should have a verdict, and parts still to come.
    missing: list[str] = field(default_factory=list)
    parts_missing: int = 0
    # Only for a commit that was read as data: the paths whose verdicts the next run owes.
    owed: list[str] = field(default_factory=list)
    # Only in a night's merged report: the cassettes that the live API answered for.
    checked: list[str] = field(default_factory=list)

    @property
    def exits(self) -> tuple[int, int]:
        """Recorded, and in all."""
        builders = self.coverage["builders"] if self.coverage else []
        recorded = [each["recorded"] for builder in builders for each in builder["exits"]]
        return sum(recorded), len(recorded)


def merge(parts: Iterable[Report], total: int) -> Report:
    merged = Report(parts_missing=total)
    for part in parts:
        merged.parts_missing -= 1
        for path, verdict in part.verdicts.items():
            known = merged.verdicts.get(path, verdict)
            merged.verdicts[path] = min(
                known, verdict, key=lambda each: _WORST_FIRST.index(each[0])
            )
        for path, candidates in part.candidates.items():
            merged.candidates[path] = sorted({*merged.candidates.get(path, ()), *candidates})
        merged.withheld |= part.withheld
        merged.rerecorded = sorted({*merged.rerecorded, *part.rerecorded})
        merged.not_checked |= part.not_checked
        merged.unplayed |= part.unplayed
        merged.coverage = _merge_coverage(merged.coverage, part.coverage)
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


def note_missing(
    report: Report,
    base: Report,
    manifest: Mapping[str, str],
    renamed: Mapping[str, str],
    *,
    as_data: bool,
) -> None:
    """What the base was missing counts too. Otherwise a second crash in a row would pass."""
    in_base = {renamed.get(path, path) for path in (*base.verdicts, *base.missing, *base.owed)}
    lacking = sorted((in_base & {*manifest, SUITE}) - report.verdicts.keys())
    if as_data:
        report.owed = lacking
    elif not report.no_replay:
        report.missing = lacking


def tally(
    report: Report, base: Report, differing: set[str], *, require_exit_coverage: bool
) -> Tally:
    """The counts that the gate and the lists need, so that they need not load the report.

    The `differing` paths have a candidate with findings, which counts as a replay that differed.
    """
    implied = {
        path: ["differed", ""]
        for path in differing
        if report.verdicts.get(path, [""])[0] not in _WORST_FIRST[:2]
    }
    report = replace(
        report,
        verdicts=report.verdicts | implied,
        missing=[path for path in report.missing if path not in differing],
    )
    verdicts = Counter(verdict for verdict, _ in report.verdicts.values())
    problems = [
        *(
            [path, verdict, shorten(reason, 300)]
            for path, (verdict, reason) in report.verdicts.items()
            if verdict != "matched" and (reason or path not in differing)
        ),
        *([path, "missing", "it had a verdict in the base"] for path in report.missing),
    ]
    problems.sort(key=lambda problem: ("error", "differed", "missing", "skipped").index(problem[1]))
    (recorded, exits), (base_recorded, base_exits) = report.exits, base.exits
    fell = recorded * base_exits < base_recorded * exits
    return Tally(
        matched=verdicts["matched"],
        differed=verdicts["differed"],
        error=verdicts["error"],
        skipped=verdicts["skipped"],
        missing=len(report.missing),
        parts_missing=report.parts_missing,
        withheld=len(report.withheld),
        exits=(recorded, exits) if exits else (),
        base_exits=(base_recorded, base_exits) if base_exits else (),
        coverage_fell=int(require_exit_coverage and fell and not report.parts_missing),
        no_replay=shorten(report.no_replay, 300),
        problems=tuple(problems[:MOST_PROBLEMS]),
    )
