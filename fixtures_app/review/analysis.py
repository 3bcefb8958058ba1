"""Comparing the two sides of a change, and storing on it what lists and cards need."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from fixtures_app.content import readings, store
from fixtures_app.content.comparisons import Sides
from fixtures_app.models import Change, Project
from fixtures_app.review.identities import identify_edits
from promptreview import limits
from promptreview.compare.accounting import accounts_for_every_byte
from promptreview.compare.answers.counting import tokens_of
from promptreview.compare.asked import what_was_asked
from promptreview.compare.findings import Edit, Finding
from promptreview.compare.fixtures import report_new_fixture
from promptreview.compare.groups import group_edits
from promptreview.compare.kinds import Kind, Trait, has_trait
from promptreview.compare.patterns import MaskBudget
from promptreview.compare.result import Comparison
from promptreview.compare.rules import Rules
from promptreview.compare.text.invisible import printable
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.flaws.finding import flaws_of_change
from promptreview.flaws.flaw import with_flaws
from promptreview.paths import SETTINGS_PATH
from promptreview.reporting.describe import for_storage
from promptreview.reporting.overview import heading
from promptreview.stored import to_stored
from promptreview.wording import shorten

DERIVED_FIELDS = (
    *("comparison_version", "known_values", "kind", "severity", "needs_note", "headline"),
    *("asked", "lanes", "findings", "edits", "tokens", "has_answers", "unread"),
    *("edit_ids", "touched"),
)
_MOST_FINDINGS = 200
_LONGEST_EDIT = 200_000
# A first upload adds everything. Past these, new files are left to `background/new_files.py`.
_NEW_BYTES_AT_ONCE = 2 * limits.MEGABYTE
_NEW_FILES_AT_ONCE = 500


class Analyser:
    """For the changes of one run, whose other cassettes say which enum values are known."""

    def __init__(
        self,
        project: Project,
        manifest: Mapping[str, str],
        changes: Sequence[Change],
        budget: MaskBudget | None = None,
    ) -> None:
        self._project = project
        self._budget = budget or MaskBudget(refuses=())
        # Use the old files. In the new ones, every new enum value would look known.
        self._tree = dict(manifest) | {
            each.path: each.old_content
            for each in changes
            if each.old_content and not each.candidate
        }
        self._settings = cache(partial(store.get_settings, project))
        self._values_in_tree = cache(self._read_tree)
        is_many = sum(not each.old_content for each in changes) > _NEW_FILES_AT_ONCE
        self._allowance = 0 if is_many else _NEW_BYTES_AT_ONCE

    def analyse(self, change: Change, withheld: Sequence[str] = ()) -> None:
        """Sets the `DERIVED_FIELDS`, and saves nothing."""
        change.unread = not change.old_content and not withheld and self._allowance <= 0
        comparison, shows_all = self._compare(change, withheld)
        identify_edits(change, comparison, shows_all=shows_all)
        findings, change.touched = comparison.findings, {}
        change.comparison_version = COMPARISON_VERSION
        change.kind = "settings" if change.path == SETTINGS_PATH else comparison.kind
        change.severity = comparison.severity or ""
        change.needs_note = any(has_trait(each.kind, Trait.NEEDS_NOTE) for each in findings)
        # A night changes no prompt: it sends what the model answered this time.
        flaws = [] if change.drift else flaws_of_change(change.path, comparison)
        change.findings = list(map(for_storage, with_flaws(findings[:_MOST_FINDINGS], flaws)))
        change.edits = [to_stored(_within_limit(edit)) for edit in comparison.edits.values()]
        change.lanes = _lane_states(comparison)
        change.tokens = {} if change.kind == "settings" else to_stored(tokens_of(comparison))
        change.has_answers = any(any(each.replies.answers) for each in comparison.sections)
        asked = what_was_asked(change.path, comparison.new or comparison.old)
        change.asked = shorten(printable(asked), 100)
        change.headline = shorten(printable(_headline(comparison)), 200)

    def _compare(self, change: Change, withheld: Sequence[str]) -> tuple[Comparison, bool]:
        """Also whether the edits account for every byte."""
        result = Comparison(Rules())
        if change.unread:
            report_new_fixture(result, change.path, change.new_content)
            return result, False
        change.known_values = []
        sides = Sides.of(change)
        old, new = sides.load(self._project)
        if change.new_content and new is None:
            change.unavailable = True
            for number, reason in enumerate(withheld or ["was erased by an admin"]):
                finding = Finding.of(Kind.SECRET, "withheld", reason)
                result.report(finding, (change.new_content, number))
            return result, False
        if change.old_content and old is None and new is not None:
            # Compared with nothing, it would look like a new file.
            lost = "the recorded content is not on the server, so read the whole new file"
            result.report(Finding.of(Kind.NOT_COMPARED, "file", lost), (change.new_content,))
            return result, False
        if not change.old_content:
            self._allowance -= len(new or b"")
        settings = self._settings(sides.settings)
        result = sides.compare(old, new, settings, self._budget)
        # Reading the whole tree is slow, so it waits until a value looks new.
        if (new_values := result.new_enum_values) and (
            known := new_values & self._values_in_tree(sides.settings)
        ):
            change.known_values = sorted(known)
            result = Sides.of(change).compare(old, new, settings, self._budget)
        return result, old is not None and new is not None and accounts_for_every_byte(
            result, old, new
        )

    def _read_tree(self, settings: str) -> set[tuple[str, str]]:
        tree = readings.of(self._project, self._tree, self._settings(settings)).values()
        return {(path, value) for reading in tree for path, value in reading.enums}


def _within_limit(edit: Edit) -> Edit:
    if len(edit.removed) + len(edit.added) <= _LONGEST_EDIT:
        return edit
    removed, added = (shorten(text, _LONGEST_EDIT // 100) for text in (edit.removed, edit.added))
    return replace(edit, removed=removed, added=added, kept=(), cut=True)


def _headline(comparison: Comparison) -> str:
    edits = [edit for group in group_edits({"": comparison.edits.values()}) for edit in group.edits]
    return heading(edits)


def _lane_states(comparison: Comparison) -> list[tuple[str, str, int]]:
    """Each lane's name, what became of it, and by how much it grew."""
    ranking = ["same", "hidden", "changed", "moved", "added", "removed"]
    lanes: dict[str, tuple[str, int]] = {}
    for block in (block for section in comparison.sections for block in section.blocks):
        if block.lane:
            status, growth = lanes.get(block.lane, ("same", 0))
            growth += len(block.new or "") - len(block.old or "")
            lanes[block.lane] = (max(status, block.status, key=ranking.index), growth)
    kept = set(sorted(lanes, key=lambda lane: -ranking.index(lanes[lane][0]))[:50])
    return [(lane, *state) for lane, state in lanes.items() if lane in kept]
