"""Text that went from one place of a prompt and came to another is one move."""

from collections import defaultdict
from dataclasses import replace

from promptreview.compare.findings import Edit, Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Comparison

_MOVABLE = (Kind.TEXT_CHANGED, Kind.LANE_REMOVED, Kind.LANE_ADDED)
# A few words may well go here and come there by chance.
_SHORTEST = 20


def join_moves(result: Comparison) -> None:
    ends: dict[tuple[str, frozenset[str]], tuple[list[Edit], list[Edit]]] = defaultdict(
        lambda: ([], [])
    )
    for edit in filter(_came_or_went, result.edits.values()):
        # A holder starts with its request or entry, as in "request 2, message 1 (user)".
        prompts = frozenset(it.holder.partition(", ")[0] for it in result.occurrences[edit.shown])
        ends[(edit.removed or edit.added).strip(), prompts][bool(edit.added)].append(edit)
    for gone, come in ends.values():
        for pair in zip(gone, come, strict=False):
            _join(result, *pair)


def _came_or_went(edit: Edit) -> bool:
    is_whole = not (edit.removed and edit.added) and not edit.before.strip()
    # The code declares a lane, so its loss matters wherever its text has gone.
    is_declared = edit.kind == Kind.LANE_REMOVED and edit.place.startswith("lane ")
    is_long = len((edit.removed or edit.added).strip()) >= _SHORTEST
    return edit.kind in _MOVABLE and is_whole and is_long and not is_declared


def _join(result: Comparison, gone: Edit, come: Edit) -> None:
    origin = "" if gone.name == come.name else f" from {gone.name}"
    title = f"{come.title.removesuffix(': added')}, moved here{origin}"
    moved = replace(come, kind=Kind.TEXT_CHANGED.value, title=title, is_moved=True)
    found = [*result.occurrences.pop(gone.shown), *result.occurrences.pop(come.shown)]
    edits = (moved if each is come else each for each in result.edits.values() if each is not gone)
    result.edits = {each.shown: each for each in edits}
    result.occurrences[moved.shown] = found
    result.findings = [
        _as_moved(each, origin) if each.edit_key in (gone.key, come.key) else each
        for each in result.findings
    ]


def _as_moved(finding: Finding, origin: str) -> Finding:
    message = f"moved here{origin}" if finding.kind == Kind.LANE_ADDED else "moved away"
    return Finding.of(Kind.LANE_MOVED, finding.where, message, lane=finding.details["lane"])
