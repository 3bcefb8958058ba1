"""A change's findings, each listed once, and their overview if there are more than a few."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from promptreview.compare.findings import Finding
from promptreview.compare.groups import group_edits
from promptreview.compare.http.cassettes import answer_path
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.reporting.overview import overview

_FEW = 3
_MOST = 240


@dataclass
class Row:
    finding: Finding
    # Which of the fixture's texts it is about.
    text: int | None
    times: int = 1

    @property
    def invisible(self) -> list[str]:
        edits = self.finding.details.get("edits", [])
        return list(dict.fromkeys(name for edit in edits for name in edit["invisible"]))


def findings_context(comparison: Comparison, texts: list[str]) -> dict[str, Any]:
    numbers = {name: number for number, name in enumerate(texts)}
    rows: dict[Hashable, Row] = {}
    for finding in comparison.findings:
        if not has_trait(finding.kind, Trait.IN_LANE_TABLE):
            row = rows.setdefault(_identity(finding), Row(finding, numbers.get(finding.where), 0))
            row.times += 1
    listed = list(rows.values())
    groups = group_edits({"": comparison.edits.values()}) if len(listed) > _FEW else []
    return {
        "findings": listed[:_MOST],
        "more_findings": len(listed[_MOST:]),
        # If there is an overview, it stands above the diff and the findings under it.
        "overview": overview(edit for group in groups for edit in group.edits),
    }


def _identity(finding: Finding) -> Hashable:
    """Without the entry, request or event that it is in."""
    details = finding.details
    if "edits" in details:
        return tuple((each["lane"], each["removed"], each["added"]) for each in details["edits"])
    if "lane" in details:
        return finding.kind, details["lane"]
    _, _, place = finding.where.partition(", ")
    return finding.kind, place or answer_path(finding.where), finding.message
