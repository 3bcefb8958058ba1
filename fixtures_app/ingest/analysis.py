"""Comparing the two sides of a change, once, and keeping what lists and groups need."""

from collections.abc import Mapping
from functools import cached_property

from fixtures_app import readings, store
from fixtures_app.models import Change, Project
from promptreview import limits
from promptreview.compare.describe import for_storage
from promptreview.compare.fixtures import compare, report_added
from promptreview.compare.groups import abridged
from promptreview.compare.invisible import printable
from promptreview.compare.result import Comparison
from promptreview.compare.rules import Rules
from promptreview.hashing import fingerprint
from promptreview.paths import SETTINGS_PATH
from promptreview.wording import count, shorten

SHAPE_FINDINGS = {"path_removed", "type_changed", "status_changed", "content_type_changed"}
_MOST_FINDINGS = 200
_LONGEST_EDIT = 20_000
# A first upload adds everything. Beyond this much, new files are read when someone opens them.
_ADDITIONS_TO_READ = 2 * limits.MEGABYTE


class Analyst:
    def __init__(self, project: Project, manifest: Mapping[str, str], rules: str) -> None:
        self._project, self._manifest = project, manifest
        self._settings = store.get_settings(project, rules)
        self._allowance = _ADDITIONS_TO_READ

    def analyse(self, change: Change, withheld: list[str]) -> None:
        comparison = self._compare(change, withheld)
        findings = comparison.findings
        change.kind = "settings" if change.path == SETTINGS_PATH else comparison.kind
        change.severity = comparison.severity or ""
        change.needs_note = any(finding.kind in SHAPE_FINDINGS for finding in findings)
        # A new enum value is kept whatever its rank: the page learns from here which were new.
        change.findings = [
            for_storage(finding)
            for rank, finding in enumerate(findings)
            if rank < _MOST_FINDINGS or finding.kind == "enum_new"
        ]
        change.edits = [abridged(edit, _LONGEST_EDIT) for edit in comparison.edits.values()]
        change.fingerprint = fingerprint(sorted(comparison.edits))
        change.lanes = _lane_states(comparison)
        change.headline = shorten(printable(_headline(comparison)), 200)

    def _compare(self, change: Change, withheld: list[str]) -> Comparison:
        result = Comparison(Rules())
        if not change.before and not withheld and self._allowance <= 0:
            report_added(result, change.path, change.after)
            return result
        recorded, now = (
            store.get(self._project, side) if side else None
            for side in (change.before, change.after)
        )
        if change.after and now is None:
            change.unseen = True
            for reason in withheld or ["was erased by an admin"]:
                result.report("secret", "urgent", "withheld", reason, (change.after, reason))
            return result
        if recorded is None and now is None:
            recorded = b""
        if not change.before:
            self._allowance -= len(now or b"")
        return compare(
            change.path, recorded, now, self._rules_for(change), old_path=change.old_path
        )

    def _rules_for(self, change: Change) -> Rules:
        if change.path == SETTINGS_PATH:
            return Rules()  # A mask must not be able to hide a change to the masks.
        return Rules(self._settings, lambda path, value: (path, value) in self._held)

    @cached_property
    def _held(self) -> set[tuple[str, str]]:
        tree = readings.of(self._project, self._manifest, self._settings).values()
        return {(path, value) for reading in tree for path, value in reading.enums}


def _headline(comparison: Comparison) -> str:
    findings = [each for each in comparison.findings if each.kind != "lane_resized"]
    if not findings:
        return next(iter(comparison.edits.values())).title
    first = findings[0]
    text = first.message if first.kind.startswith("fixture_") else f"{first.where}: {first.message}"
    return text + (f", and {count(len(findings) - 1, 'more finding')}" if findings[1:] else "")


def _lane_states(comparison: Comparison) -> list[tuple[str, str, int]]:
    """Each lane's name, what became of it, and by how much it grew."""
    ranking = ["same", "hidden", "changed", "moved", "added", "removed"]
    lanes: dict[str, tuple[str, int]] = {}
    for block in (block for section in comparison.sections for block in section.blocks):
        if block.lane:
            status, growth = lanes.get(block.lane, ("same", 0))
            growth += len(block.now or "") - len(block.recorded or "")
            lanes[block.lane] = (max(status, block.status, key=ranking.index), growth)
    return [(lane, *state) for lane, state in lanes.items()][:50]
