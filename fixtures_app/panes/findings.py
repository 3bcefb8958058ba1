"""A change's findings, each listed once, and their overview if there are more than a few."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from fixtures_app.panes.edits import ShownEdit
from fixtures_app.panes.repeats import is_quiet
from promptreview.compare.findings import Edit, Finding
from promptreview.compare.groups import SharedEdit, group_edits
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.compare.text.diff import common_prefix
from promptreview.reporting.overview import overview
from promptreview.wording import NO_VALUE

_FEW = 3
_MOST = 240
_CONTEXT = 60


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
        "long_values": _long_values(comparison),
        # If there is an overview, it stands above the diff and the findings under it.
        "overview": overview(groups),
    }


def _long_values(comparison: Comparison) -> list[ShownEdit]:
    """The values that a finding cuts short and no pane shows, such as an input or a header."""
    cut = {
        (finding.kind, finding.where)
        for finding in comparison.findings
        if not has_trait(finding.kind, Trait.TEXT)
        and any(str(finding.details.get(side)).endswith("…") for side in ("recorded", "now"))
    }
    if not cut:
        return []
    blocks = [block for each in comparison.sections for block in each.blocks if not is_quiet(block)]
    old = _without_spaces("".join(block.old or "" for block in blocks))
    new = _without_spaces("".join(block.new or "" for block in blocks))
    return [
        ShownEdit(SharedEdit([_narrowed(edit)]), number)
        for number, edit in enumerate(comparison.edits.values())
        if any((edit.kind, place) in cut for place in edit.places)
        and not (_is_in(edit.removed, old) and _is_in(edit.added, new))
    ]


def _is_in(value: str, panes: str) -> bool:
    return value == NO_VALUE or _without_spaces(value) in panes


def _without_spaces(text: str) -> str:
    """The panes indent JSON, and an edit does not."""
    return "".join(text.split())


def _narrowed(edit: Edit) -> Edit:
    """Only the part that differs is marked, and little of the rest is kept."""
    old, new = edit.removed, edit.added
    start = common_prefix(old, new)
    end = common_prefix(old[start:][::-1], new[start:][::-1])
    return replace(
        edit,
        before="…" * (start > _CONTEXT) + new[:start][-_CONTEXT:],
        removed=old[start : len(old) - end],
        added=new[start : len(new) - end],
        after=new[len(new) - end :][:_CONTEXT] + "…" * (end > _CONTEXT),
    )


def _identity(finding: Finding) -> Hashable:
    """Equal for the same finding in another entry, request or event."""
    details = finding.details
    if "edits" in details:
        return tuple((each["lane"], each["removed"], each["added"]) for each in details["edits"])
    if "lane" in details:
        return finding.kind, details["lane"]
    return finding.edit_key or (finding.kind, finding.where, finding.message)
