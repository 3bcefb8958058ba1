"""Comparing two stored contents for a page."""

import threading
from collections import OrderedDict
from typing import NamedTuple

from fixtures_app import store
from fixtures_app.models import Change, Project
from promptreview import limits
from promptreview.compare.fixtures import compare, compare_raw
from promptreview.compare.result import Comparison
from promptreview.compare.rules import Rules
from promptreview.paths import SETTINGS_PATH

# Unfolding a large cassette stretch by stretch should not parse it each time.
_CACHED_BYTES = 12 * limits.MEGABYTE
_CACHED_COMPARISONS = 16
_recent: OrderedDict[tuple[object, ...], tuple[Comparison, int]] = OrderedDict()
_lock = threading.Lock()


class Sides(NamedTuple):
    path: str
    before: str
    after: str
    old_path: str = ""
    # The blob of the settings to compare under.
    rules: str = ""
    new_enums: frozenset[tuple[str, str]] = frozenset()

    @classmethod
    def of(cls, change: Change) -> "Sides":
        enums = frozenset(
            (each["enum_path"], each["value"])
            for each in change.findings
            if each["kind"] == "enum_new"
        )
        rules = "" if change.path == SETTINGS_PATH else change.rules
        return cls(change.path, change.before, change.after, change.old_path, rules, enums)


class Compared(NamedTuple):
    comparison: Comparison
    # The sides whose bytes were withheld or erased.
    absent: list[str]


def compared(project: Project, sides: Sides, *, raw: bool = False) -> Compared:
    # Loaded even when the comparison is cached, so that erased content is gone in every process.
    recorded, now = (
        store.get(project, side) if side else None for side in (sides.before, sides.after)
    )
    absent = [
        name
        for name, side, data in (("recorded", sides.before, recorded), ("new", sides.after, now))
        if side and data is None
    ]
    if "new" in absent:
        return Compared(Comparison(Rules()), absent)
    key = (project.pk, sides, *absent)
    with _lock:
        cached = _recent.get(key)
    if cached:
        comparison = cached[0]
    else:
        rules = Rules(
            store.get_settings(project, sides.rules), lambda *found: found not in sides.new_enums
        )
        comparison = compare(sides.path, recorded, now, rules, old_path=sides.old_path)
        _remember(key, comparison, len(recorded or b"") + len(now or b""))
    return Compared(compare_raw(comparison, recorded, now) if raw else comparison, absent)


def _remember(key: tuple[object, ...], comparison: Comparison, size: int) -> None:
    with _lock:
        _recent[key] = (comparison, size)
        while (
            len(_recent) > _CACHED_COMPARISONS
            or sum(size for _, size in _recent.values()) > _CACHED_BYTES
        ):
            _recent.popitem(last=False)
