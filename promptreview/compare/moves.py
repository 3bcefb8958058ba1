"""Text that went from one place of a prompt and came to another is said to have moved."""

from collections import defaultdict
from dataclasses import replace

from promptreview.compare.findings import Edit, Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Comparison

_MOVABLE = (Kind.TEXT_CHANGED, Kind.LANE_REMOVED, Kind.LANE_ADDED)
# A few words may well go here and come there by chance.
_SHORTEST = 20
# The lines of a longer text would take too much memory.
_LONGEST = 1_000_000


def join_moves(result: Comparison) -> None:
    by_prompts: dict[frozenset[str], list[Edit]] = defaultdict(list)
    for edit in filter(_came_or_went, result.edits.values()):
        # A holder starts with its request or entry, as in "request 2, message 1 (user)".
        holders = (each.holder.partition(", ")[0] for each in result.occurrences[edit.shown])
        by_prompts[frozenset(holders)].append(edit)
    now: dict[tuple[str, ...], Edit] = {}
    for edits in by_prompts.values():
        now |= _moves_among(edits)
    if not now:
        return
    moved = {result.edits[shown].key for shown in now}
    result.findings = [_as_moved(it) if it.edit_key in moved else it for it in result.findings]
    edits_before, found = result.edits, result.occurrences
    result.edits, result.occurrences = {}, {}
    for shown, edit in edits_before.items():
        result.edits[now.get(shown, edit).shown] = joined = now.get(shown, edit)
        result.occurrences.setdefault(joined.shown, []).extend(found[shown])


def _came_or_went(edit: Edit) -> bool:
    is_whole = bool(edit.removed.strip()) != bool(edit.added.strip()) and not edit.before.strip()
    # The code declares a lane, so its loss matters wherever its text has gone.
    is_declared = edit.kind == Kind.LANE_REMOVED and edit.place.startswith("lane ")
    is_small = len(edit.removed) + len(edit.added) <= _LONGEST
    return edit.kind in _MOVABLE and is_whole and is_small and not is_declared


def _moves_among(edits: list[Edit]) -> dict[tuple[str, ...], Edit]:
    """What stands for each of them that moved. Both ends of a whole move become one edit."""
    gone = {edit.removed.strip(): edit for edit in edits if len(edit.removed.strip()) >= _SHORTEST}
    moves = {}
    for edit in edits:
        if origin := gone.pop(edit.added.strip(), None):
            moves[origin.shown] = moves[edit.shown] = _moved(edit, "here from", origin)
    # Some lines may have left a section that is gone, or have gone into a new one.
    holder_of = {
        (line, edit.kind == Kind.LANE_ADDED): edit
        for edit in edits
        if edit.kind != Kind.TEXT_CHANGED and edit.shown not in moves
        for line in _lines(edit)
    }
    for edit in edits:
        if edit.kind == Kind.TEXT_CHANGED and edit.shown not in moves:
            went = not edit.added.strip()
            holders = [holder_of.get((line, went)) for line in _lines(edit)]
            if holders[0] and all(holders):
                moves[edit.shown] = _moved(edit, "to" if went else "here from", holders[0])
    return moves


def _lines(edit: Edit) -> list[str]:
    return [*filter(None, map(str.strip, (edit.removed + edit.added).splitlines()))]


def _moved(edit: Edit, way: str, other_end: Edit) -> Edit:
    where = "here" if other_end.name == edit.name else f"{way} {other_end.name}"
    title = f"{edit.title.removesuffix(': added')}, moved {where}"
    return replace(
        edit, kind=Kind.TEXT_CHANGED.value, severity="review", title=title, is_moved=True
    )


def _as_moved(finding: Finding) -> Finding:
    message = "moved here" if finding.kind == Kind.LANE_ADDED else "moved away"
    return Finding.of(Kind.LANE_MOVED, finding.where, message, lane=finding.details["lane"])
