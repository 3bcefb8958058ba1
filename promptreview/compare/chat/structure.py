"""Differences that leave every text and value of a request as it was."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, groupby

from promptreview.compare.chat.parts import Part, call_text
from promptreview.compare.text.diff import diff_text
from promptreview.compare.text.lanes import counterpart
from promptreview.compare.values import ValuePair, child_path
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import strings
from promptreview.providers import KNOWN


def reordered_properties(
    old: Json, new: Json, path: str = "", key: str = ""
) -> Iterator[ValuePair]:
    """Schemas whose properties changed order. That matters, since a model writes them in order."""
    if isinstance(old, list) and isinstance(new, list):
        for index, items in enumerate(zip(old, new, strict=False)):
            yield from reordered_properties(*items, f"{path}[{index}]")
    elif isinstance(old, dict) and isinstance(new, dict):
        old_order, new_order = [k for k in old if k in new], [k for k in new if k in old]
        if key in KNOWN.property_keys and old_order != new_order:
            yield ValuePair(f"order of {path}", "", old_order, new_order)
        for name in new_order:
            yield from reordered_properties(old[name], new[name], child_path(path, name), name)


def moved_boundaries(old: Part, new: Part) -> Iterator[ValuePair]:
    """Text that moved from one block of a message to the next. Providers cache by block."""
    if len(old.blocks) != len(new.blocks) or len(new.blocks) < 2 or old.blocks == new.blocks:
        return
    hunks = diff_text(old.text, new.text).hunks
    old_ends, new_ends = (accumulate(size + 1 for size in each.blocks[:-1]) for each in (old, new))
    for number, (old_end, new_end) in enumerate(zip(old_ends, new_ends, strict=True)):
        is_edited = any(
            each.old_start <= old_end <= each.old_end + 1
            or each.new_start <= new_end <= each.new_end + 1
            for each in hunks
        )
        if not is_edited and counterpart(old_end, hunks) != new_end:
            starts = (old.text[old_end : old_end + 60], new.text[new_end : new_end + 60])
            yield ValuePair(f"start of block {number + 2}", "", *starts)


class CallLinks:
    """Which call each tool result answers.

    The ids may differ between recordings; the links must not.
    """

    def __init__(self, old: Json, new: Json) -> None:
        self._requests = old, new

    @cached_property
    def _calls(self) -> list[list[tuple[Json, str]]]:
        return [list(_calls(each)) for each in self._requests]

    @cached_property
    def _uses(self) -> list[Counter[str]]:
        return [
            Counter(text for key, text in strings(each) if key in KNOWN.call_id_keys)
            for each in self._requests
        ]

    def is_same_call(self, old_id: Json, new_id: Json) -> bool:
        if self._uses[0][str(old_id)] != self._uses[1][str(new_id)]:
            return False  # The call has lost its result, or gained one.
        first, second = _describe(self._calls[0], old_id), _describe(self._calls[1], new_id)
        if first is None or second is None:
            return first == second
        # The model may word its arguments anew, or make the same calls in another order.
        return first[0] == second[0] or first[1] == second[1]


def _describe(calls: list[tuple[Json, str]], wanted: Json) -> tuple[str, tuple[str, int]] | None:
    """The call with this id: as text, and as the nth call of its tool."""
    names = [text.partition("(")[0] for _, text in calls]
    for at, (call_id, text) in enumerate(calls):
        if call_id == wanted:
            return text, (names[at], names[:at].count(names[at]))
    return None


def _calls(value: Json) -> Iterator[tuple[Json, str]]:
    if isinstance(value, list):
        for each in value:
            yield from _calls(each)
    elif isinstance(value, dict):
        inner = (value.get(key) for key in KNOWN.tool_wrapper_keys)
        calls = (call_text(each) for each in (value, *inner) if isinstance(each, dict))
        if call := next(filter(None, calls), None):
            # OpenAI's responses give a call both `id` and `call_id`. Its result names the latter.
            keys = sorted(value.keys() & KNOWN.call_id_keys, key="id".__eq__)
            yield from ((value[key], call[0]) for key in keys[:1])
        else:
            yield from _calls(list(value.values()))


def is_other_api(old: list[Part], new: list[Part]) -> bool:
    """Are the messages sent under another key, such as `input` in place of `messages`?"""
    old_keys, new_keys = (
        {each.keys for each in side if each.type == "message"} for side in (old, new)
    )
    return bool(old_keys and new_keys) and old_keys != new_keys


def speaker(part: Part) -> str:
    """Its role, under one name for all APIs."""
    for roles in (KNOWN.instruction_roles, KNOWN.answer_roles, KNOWN.result_roles):
        if part.family in roles:
            return roles[0]
    return part.family


def turns_in(parts: list[Part]) -> list[str]:
    """Who speaks, turn by turn. The model may take any number of messages for one turn."""
    return [name for name, _ in groupby(speaker(each) for each in parts if each.type == "message")]
