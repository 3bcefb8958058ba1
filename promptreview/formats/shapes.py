"""Telling a request to a model, a tool or an answer by its shape, wherever it stands."""

import re
from collections.abc import Sequence

from promptreview.formats.documents import Json
from promptreview.formats.jsontext import unfold
from promptreview.providers import KNOWN
from promptreview.providers.paths import pick

# With one of these, an object also holds what the product wrote, and that must not be hidden.
_REQUEST_KEYS = {"request", "prompt", *KNOWN.message_list_keys}
_CHAT_KEYS = {
    *(*KNOWN.message_list_keys, *KNOWN.single_message_keys, *KNOWN.config_keys),
    *(*KNOWN.tool_list_keys, *KNOWN.tool_wrapper_keys, *KNOWN.schema_keys),
}
_SAID_KEYS = {*KNOWN.text_keys, "tool_calls"}
_MOST_LOOKED_AT = 50
# How deep a search goes. Strings within strings get around the limit on nesting.
DEEPEST = 40


def _by_first_key(all_marks: Sequence[str]) -> dict[str, list[list[str]]]:
    """Most objects have none of these keys, which is quick to see."""
    found: dict[str, list[list[str]]] = {}
    for marks in all_marks:
        found.setdefault(re.findall(r"\w+", marks)[0], []).append(marks.split())
    return found


_ANSWER, _SENT_FRAME = _by_first_key(KNOWN.answer_marks), _by_first_key(KNOWN.sent_frame_marks)


def is_chat(value: Json) -> bool:
    """A request to a model, or just its messages or its tools."""
    return bool(
        is_message_list(value)
        or messages_key(value)
        or is_tool_list(value)
        or has_tools(value)
        or is_tool(value)
    )


def is_request(value: Json) -> bool:
    """Stricter than `is_chat`, for any file: a list of staff has roles too."""
    if isinstance(value, dict) and _CHAT_KEYS.isdisjoint(value):
        return False
    key = messages_key(value)
    messages = value[key] if key else value
    if not is_message_list(messages):
        return is_chat(value)
    return any(
        isinstance(each, dict) and not each.keys().isdisjoint(_SAID_KEYS) and not is_answer(each)
        for each in messages
    )


def has_request_inside(stored: Json, depth: int = 0) -> bool:
    value = unfold(stored)
    if not isinstance(value, dict | list) or depth > DEEPEST:
        return False
    inner = value.values() if isinstance(value, dict) else value
    return is_request(value) or any(has_request_inside(each, depth + 1) for each in inner)


def has_request_keys(value: Json) -> bool:
    return isinstance(value, dict) and not _REQUEST_KEYS.isdisjoint(value)


def is_answer(value: Json) -> bool:
    """A model's answer, or one event of it."""
    return _has_marks(value, _ANSWER) and not (has_request_keys(value) or is_sent_frame(value))


def are_answers(events: list[Json]) -> bool:
    # Half is enough, because pings and errors do not look like answers.
    first = events[:_MOST_LOOKED_AT]
    is_mostly_answer = 2 * sum(map(is_answer, first)) >= len(first) > 0
    return is_mostly_answer and not (
        any(map(has_request_keys, events)) or pick(events, "[role=user|system|developer|tool]")
    )


def is_sent_frame(value: Json) -> bool:
    return _has_marks(value, _SENT_FRAME)


def is_rpc(value: Json) -> bool:
    """A message of JSON-RPC, which MCP speaks."""
    return isinstance(value, dict) and "jsonrpc" in value


def _has_marks(value: Json, marks: dict[str, list[list[str]]]) -> bool:
    keys = marks.keys() & value.keys() if isinstance(value, dict) else ()
    return any(all(pick(value, path) for path in paths) for key in keys for paths in marks[key])


def is_message_list(value: Json) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict)
        and (item.keys() & KNOWN.message_keys or item.get("type") in KNOWN.message_types)
        for item in value
    )


def is_one_message(value: Json) -> bool:
    """A plain string, or one or more blocks such as texts and images."""
    blocks = value if value and isinstance(value, list) else [value]
    is_blocks = all(isinstance(b, dict) and b.get("type") in KNOWN.block_types for b in blocks)
    return isinstance(value, str) or (is_blocks and not is_message_list(blocks))


def messages_key(value: Json) -> str | None:
    if not isinstance(value, dict):
        return None
    lists = (key for key in KNOWN.message_list_keys if is_message_list(value.get(key)))
    return single_message_key(value, beside=value) or next(lists, None)


def single_message_key(value: Json, *, beside: Json) -> str | None:
    """A plain string is a message if instructions or tools go with it, in either version."""
    if not (isinstance(value, dict) and isinstance(beside, dict)):
        return None
    if beside.keys().isdisjoint((*KNOWN.system_keys, *KNOWN.tool_list_keys)):
        return None
    return next((key for key in KNOWN.single_message_keys if is_one_message(value.get(key))), None)


def is_tool(value: Json) -> bool:
    """One definition by itself. Any job has a name and parameters, so they must be a schema."""
    if not isinstance(value, dict) or messages_key(value):
        return False
    return any(
        schema.get("type") == "object" or isinstance(schema.get("properties"), dict)
        for schema in _schemas(value)
    )


def is_tool_list(value: Json) -> bool:
    return isinstance(value, list) and any(
        _schemas(each) for entry in value[:_MOST_LOOKED_AT] for each in ungrouped(entry)
    )


def has_tools(value: Json) -> bool:
    if not isinstance(value, dict):
        return False
    holders = (value, *(value[key] for key in KNOWN.config_keys if type(value.get(key)) is dict))
    return any(is_tool_list(each.get(key)) for each in holders for key in KNOWN.tool_list_keys)


def _schemas(entry: Json) -> list[dict[str, Json]]:
    definition = unwrapped(entry)
    if not isinstance(definition.get("name"), str):
        return []
    return [each for key in KNOWN.schema_keys if isinstance(each := definition.get(key), dict)]


def ungrouped(entry: Json) -> list[Json]:
    """The tools of an entry that declares several, then whatever else the entry holds."""
    for key in KNOWN.tool_group_keys:
        if isinstance(entry, dict) and isinstance(entry.get(key), list):
            others = {name: value for name, value in entry.items() if name != key}
            return [*entry[key], others] if others else list(entry[key])
    return [entry]


def unwrapped(entry: Json) -> dict[str, Json]:
    definition = dict(entry) if isinstance(entry, dict) else {"value": entry}
    for wrapper in KNOWN.tool_wrapper_keys:
        if isinstance(definition.get(wrapper), dict):
            inner = definition.pop(wrapper)
            definition |= inner
    return definition
