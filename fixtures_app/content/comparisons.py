"""Comparing two stored contents."""

import threading
from typing import NamedTuple

from cachetools import LRUCache, cached

from fixtures_app.content import store
from fixtures_app.models import Change, Project
from promptreview import limits
from promptreview.compare.findings import Finding
from promptreview.compare.fixtures import compare, compare_raw
from promptreview.compare.kinds import Kind
from promptreview.compare.patterns import MaskBudget
from promptreview.compare.result import Comparison
from promptreview.compare.rules import Rules
from promptreview.config import Settings
from promptreview.paths import SETTINGS_PATH

# Unfolding a large cassette stretch by stretch should not parse it each time.
_CACHED_BYTES = 12 * limits.MEGABYTE
_CACHED_COMPARISONS = 16


class Sides(NamedTuple):
    """All that a comparison depends on. Cards and pages both get theirs from this."""

    path: str
    old_content: str
    new_content: str
    old_path: str = ""
    # The blob of the settings to compare under.
    settings: str = ""
    known_values: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, change: Change) -> "Sides":
        # A mask must not be able to hide a change to the masks.
        settings = "" if change.path == SETTINGS_PATH else change.settings
        known = frozenset((path, value) for path, value in change.known_values)
        contents = (change.old_content, change.new_content)
        return cls(change.path, *contents, change.old_path, settings, known)

    def load(self, project: Project) -> tuple[bytes | None, bytes | None]:
        old, new = store.get_each(project, (self.old_content, self.new_content))
        return old, new

    def compare(
        self, old: bytes | None, new: bytes | None, settings: Settings, budget: MaskBudget
    ) -> Comparison:
        if old is None and new is None:
            old = b""  # The deletion of content that is not on the server is still a deletion.
        rules, skipped = Rules(settings, self.known_values, budget), budget.searches_skipped
        result = compare(self.path, old, new, rules, old_path=self.old_path)
        if budget.searches_skipped > skipped:
            result.report(Finding.of(Kind.MASKS_SKIPPED, "settings", budget.problem), None)
        return result


class Compared(NamedTuple):
    comparison: Comparison
    # Whether a side's bytes were withheld or erased.
    old_unavailable: bool
    new_unavailable: bool


def compared(project: Project, sides: Sides, *, raw: bool = False) -> Compared:
    # Loaded even when the comparison is cached, so that erased content is gone in every process.
    old, new = sides.load(project)
    old_unavailable = bool(sides.old_content) and old is None
    if sides.new_content and new is None:
        return Compared(Comparison(Rules()), old_unavailable, new_unavailable=True)
    comparison, _ = _compare_and_weigh(project, sides, old, new)
    shown = compare_raw(comparison, old, new) if raw else comparison
    return Compared(shown, old_unavailable, new_unavailable=False)


@cached(
    LRUCache(_CACHED_BYTES, getsizeof=lambda entry: entry[1]),
    key=lambda project, sides, old, _: (project.pk, sides, old is None),
    lock=threading.Lock(),
)
def _compare_and_weigh(
    project: Project, sides: Sides, old: bytes | None, new: bytes | None
) -> tuple[Comparison, int]:
    settings = store.get_settings(project, sides.settings)
    weight = max(len(old or b"") + len(new or b""), _CACHED_BYTES // _CACHED_COMPARISONS)
    return sides.compare(old, new, settings, MaskBudget(refuses=())), weight
