"""What a card or a whole run does, in a few words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from promptreview.compare.answers.tokens import Tokens
from promptreview.compare.findings import Edit
from promptreview.compare.groups import Group, SharedEdit, reading_order
from promptreview.compare.kinds import Kind, Severity, Trait, has_trait
from promptreview.compare.text.invisible import printable
from promptreview.reporting.describe import describe_edit
from promptreview.reporting.tokens import token_lines
from promptreview.wording import count, shorten

_MOST_LINES = 6
_ROOM_FOR_NAMES = 110
# Edits of these kinds are told as one list of their names.
_LISTS: dict[str, str] = {
    Kind.LANE_REMOVED: "Removed",
    Kind.LANE_ADDED: "Added",
    Kind.LANE_MOVED: "Moved",
    Kind.OUTPUT_REMOVED: "Outputs removed",
    Kind.OUTPUT_ADDED: "Outputs added",
    Kind.PATH_REMOVED: "Gone from responses",
    Kind.PATH_ADDED: "New in responses",
    Kind.INTERACTION_REMOVED: "Requests dropped",
    Kind.INTERACTION_ADDED: "Requests added",
}


class OverviewLine(NamedTuple):
    severity: Severity
    text: str


def heading(edits: Sequence[SharedEdit]) -> str:
    """For a card: its first kind of edit, and how much more there is."""
    if all(edit.is_refactoring for edit in edits):
        return _refactoring(edits)
    if len(edits) > 1 and all(edit.severity == "info" for edit in edits):
        return f"{count(len(edits), 'change')} for information"
    first = _by_topic(edits)[0]
    more = len(edits) - len(first)
    return _tell(first, 70) + (f", and {count(more, 'more edit')}" if more else "")


def overview(groups: Iterable[Group[Any]], tokens: Iterable[Tokens] = ()) -> list[OverviewLine]:
    """Urgent things first, and then what happens most often. `tokens` has each fixture's."""
    topics = _by_topic(edit for group in groups for edit in group.edits)
    shown = topics if len(topics) <= _MOST_LINES else _chosen(topics)
    lines = [
        OverviewLine(topic[0].severity, _tell(topic, _ROOM_FOR_NAMES, counted=True))
        for topic in shown
    ]
    if rest := [edit for topic in topics if not any(topic is it for it in shown) for edit in topic]:
        places = _list([*dict.fromkeys(_place(edit.usual) for edit in rest)], _ROOM_FOR_NAMES)
        lines.append(
            OverviewLine(rest[0].severity, f"and {count(len(rest), 'more edit')}: {places}")
        )
    return lines + [OverviewLine("info", line) for line in token_lines(tokens)]


def _chosen(topics: list[list[SharedEdit]]) -> list[list[SharedEdit]]:
    """After the first two text edits, other edits of their severity get a line first."""
    texts = [at for at, topic in enumerate(topics) if topic[0].usual.kind == Kind.TEXT_CHANGED]
    later = set(texts[2:])
    ranked = sorted(
        range(len(topics)), key=lambda at: (reading_order(topics[at][0])[:3], at in later)
    )
    return [topics[at] for at in sorted(ranked[: _MOST_LINES - 1])]


def _place(edit: Edit) -> str:
    return printable(edit.name or edit.title.partition(": ")[0].partition(", ")[0])


def _by_topic(edits: Iterable[SharedEdit]) -> list[list[SharedEdit]]:
    """The edits of one topic are told in one line."""
    topics: dict[tuple[str, ...], list[SharedEdit]] = defaultdict(list)
    for edit in sorted(edits, key=reading_order):
        words = "" if _is_listed(edit.usual) else _in_brief(edit, _ROOM_FOR_NAMES)
        topics[() if edit.is_refactoring else (edit.usual.kind, edit.severity, words)].append(edit)
    return list(topics.values())


def _in_brief(edit: SharedEdit, room: int) -> str:
    """With each place that has it, such as several sections or tools."""
    usual = edit.usual
    names = [*dict.fromkeys(each.name for each in reversed(edit.variants))]
    if names[1:] and usual.name in usual.title and not has_trait(usual.kind, Trait.FIELD):
        rest = usual.title.rpartition(usual.name)[2]
        usual = replace(usual, title=_list(names, room // 2) + rest)
    return describe_edit(usual, brief=True)


def _refactoring(edits: Sequence[SharedEdit]) -> str:
    what = "Refactored"
    if all(has_trait(edit.usual.kind, Trait.CARD_ONLY) for edit in edits):
        what = "Renamed" if all(edit.severity == "info" for edit in edits) else "Moved"
    if all(each.refactoring == "alone" for edit in edits for each in edit.variants):
        return f"{what}, and the prompts are unchanged"
    return f"{what}, with other edits beside it"


def _tell_refactoring(edits: list[SharedEdit], room: int) -> str:
    """A new builder or input says more than the new path that follows from it."""
    named = [edit for edit in edits if not has_trait(edit.usual.kind, Trait.CARD_ONLY)]
    names = [
        describe_edit(edit.usual, brief=True)
        if len(edit.variants) == 1
        else printable(edit.usual.title)
        for edit in named
    ]
    if not named:
        return _refactoring(edits)
    return f"{_refactoring(edits)} ({_list(names, room)})"


def _is_listed(edit: Edit) -> bool:
    return edit.kind in _LISTS and bool(edit.name) and not edit.title_says_all


def _tell(topic: list[SharedEdit], room: int, *, counted: bool = False) -> str:
    usual = topic[0].usual
    if usual.refactoring:
        return _tell_refactoring(topic, room)
    are_equally_common = len({(edit.fixtures, edit.times) for edit in topic}) == 1
    how_often = (
        _how_often(topic) if counted and (are_equally_common or not _is_listed(usual)) else ""
    )
    if usual.kind == Kind.RENAMED and (others := len(topic[0].variants) - 1):
        return f"{describe_edit(usual, brief=True)}, and {count(others, 'other')}"
    if not _is_listed(usual):
        return _in_brief(topic[0], room) + how_often
    times: dict[str, int] = {}
    for edit in topic:
        often = edit.fixtures if edit.fixtures > 1 else edit.times
        times.setdefault(printable(edit.usual.name), often)
    is_each_counted = counted and not are_equally_common
    names = [f"{name} ({n:,}×)" if is_each_counted and n > 1 else name for name, n in times.items()]
    return f"{_LISTS[usual.kind]}: {_list(names, room)}{how_often}"


def _list(names: list[str], room: int) -> str:
    fitting = max(
        sum(1 for length in accumulate(len(name) + 2 for name in names) if length <= room), 1
    )
    more = f" and {len(names) - fitting:,} more" if names[fitting:] else ""
    return shorten(", ".join(names[:fitting]), room) + more


def _how_often(topic: list[SharedEdit]) -> str:
    if topic[0].usual.kind in (Kind.FIXTURE_ADDED, Kind.FIXTURE_REMOVED):
        return f" ({count(sum(edit.fixtures for edit in topic), 'fixture')})"
    first = topic[0]
    if topic[1:] and not _is_listed(first.usual):
        return f" (in {count(sum(edit.times for edit in topic), 'place')})"
    if first.fixtures > 1:
        return f" (in {count(first.fixtures, 'file' if first.usual.is_in_source else 'fixture')})"
    return f" (in {count(first.times, 'place')})" if first.times > 1 else ""
