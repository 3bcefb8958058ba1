"""What a document sends to a model, read only as far as the checks need.

`compare/chat/parts.py` accounts for every value, which takes several times as long.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from promptreview.compare.prompts import named_outputs
from promptreview.compare.values import TakenOut, child_path
from promptreview.formats.documents import Cassette, Document, Json, Prompt
from promptreview.formats.printed import read_value
from promptreview.formats.shapes import (
    DEEPEST,
    is_chat,
    is_tool,
    is_tool_list,
    ungrouped,
    unwrapped,
)
from promptreview.providers import KNOWN

# A page, or values that could not be parsed. Neither is prose for a model.
_NO_PROSE = re.compile(
    r"""\s*(?:<(?:!doctype|\?xml|html|svg|div|body)\b
    |[\[{]\s*["'{\[] | [\w.]+[({\[] | [\w.]+\ [{\[]\n)""",
    re.IGNORECASE | re.VERBOSE,
)


class Passage(NamedTuple):
    where: str
    text: str
    # Who wrote it: the product, as instructions or in a tool, or else anybody.
    role: Literal["instructions", "tool", "user", "other"]
    # The number of its message, or 0.
    message: int = 0
    ends_cache: bool = False

    @property
    def is_data(self) -> bool:
        """It may hold anything, so only a difference from the other version shows a flaw."""
        return self.role == "user"


class Tool(NamedTuple):
    name: str
    description: str
    # None for a tool that the provider defines.
    schema: dict[str, Json] | None


@dataclass
class Sent:
    """One request, or one text by itself."""

    where: str
    passages: list[Passage] = field(default_factory=list)
    tools: list[Tool] = field(default_factory=list)
    messages: list[Json] = field(default_factory=list)
    body: dict[str, Json] = field(default_factory=dict)

    @property
    def continues_stored(self) -> bool:
        """The provider holds its start, so calls and tools may be there."""
        return any(self.body.get(key) for key in KNOWN.stored_context_keys)

    @cached_property
    def tool_passages(self) -> list[Passage]:
        return [
            Passage(f"{self.where}, tool {tool.name}", text, "tool")
            for tool in self.tools
            for text in _descriptions(tool.schema, [tool.description])
            if text
        ]


def sent_in(document: Document | None) -> list[Sent]:
    if isinstance(document, Cassette):
        return [
            sent
            for number, each in enumerate(document.interactions, 1)
            for sent in _in_body(f"request {number}", each.request.body.value)
        ]
    if isinstance(document, Prompt) and not document.is_code:
        return sent_in_outputs(named_outputs(document).items())
    return []


def sent_in_outputs(outputs: Iterable[tuple[str, Json]]) -> list[Sent]:
    found: list[Sent] = []
    for name, stored in outputs:
        value = read_value(stored) if isinstance(stored, str) else stored
        if isinstance(value, str):
            role: Literal["user", "instructions"] = "user" if name == "user" else "instructions"
            if not (isinstance(value, TakenOut) or _NO_PROSE.match(value[:200])):
                found.append(Sent(name, [Passage(name, value, role)]))
        else:
            found += _inside(name, value)
    return found


def _in_body(where: str, body: Json) -> Iterator[Sent]:
    if isinstance(body, dict) and "model" in body and isinstance(body.get("prompt"), str):
        yield _request(where, body)
    elif isinstance(body, dict | list):
        yield from _inside(where, body)


def _inside(where: str, value: Json, path: str = "", depth: int = 0) -> Iterator[Sent]:
    """The requests and system texts at any depth, as in a batch or a mock's calls."""
    if depth > DEEPEST or not isinstance(value, dict | list):
        return
    if is_chat(value) or (isinstance(value, dict) and any(_system_texts(value))):
        yield _request(f"{where}, {path}" if path else where, value)
    elif isinstance(value, dict):
        for key, item in value.items():
            if isinstance(item, dict | list):
                yield from _inside(where, item, child_path(path, key), depth + 1)
    elif value and isinstance(value[0], dict | list):
        for number, item in enumerate(value):
            yield from _inside(where, item, f"{path}[{number}]", depth + 1)


def _system_texts(holder: dict[str, Json]) -> Iterator[str]:
    # One word under "system" is more likely a name.
    texts = (holder.get(key) for key in KNOWN.system_keys)
    return (text for text in texts if isinstance(text, str) and " " in text)


def _request(where: str, value: Json) -> Sent:
    if isinstance(value, list):
        value = {"tools" if is_tool_list(value) else "messages": value}
    elif is_tool(value):
        value = {"tools": [value]}
    sent = Sent(where, body=value)
    configs = (value[key] for key in KNOWN.config_keys if isinstance(value.get(key), dict))
    for holder in (value, *configs):
        for key in filter(holder.get, KNOWN.tool_list_keys):
            entries = holder[key] if isinstance(holder[key], list) else [holder[key]]
            sent.tools += (_tool(each) for entry in entries for each in ungrouped(entry))
        for key in filter(holder.get, KNOWN.system_keys):
            _add_texts(sent, holder[key], Passage(f"{where}, system", "", "instructions"))
    for key in filter(value.get, (*KNOWN.message_list_keys, *KNOWN.single_message_keys)):
        sent.messages = value[key] if isinstance(value[key], list) else [value[key]]
        break
    for number, message in enumerate(sent.messages, 1):
        role = role_of(message)
        passage = Passage(f"{where}, message {number} ({role})", "", "other", number)
        if role in KNOWN.instruction_roles:
            passage = passage._replace(role="instructions")
        elif role in ("user", "human", *KNOWN.user_types, *KNOWN.block_types):
            passage = passage._replace(role="user")
        _add_texts(sent, message, passage)
    return sent


def role_of(message: Json) -> str:
    fields = message if isinstance(message, dict) else {}
    return str(fields.get("role") or fields.get("type") or "user")


def _add_texts(sent: Sent, value: Json, like: Passage) -> None:
    if isinstance(value, str):
        sent.passages.append(Passage(like.where, value, like.role, like.message))
    elif isinstance(value, list):
        for item in value:
            _add_texts(sent, item, like)
    elif isinstance(value, dict):
        # Some providers send a tool's result in a message of the user.
        if any(key in value for key in KNOWN.call_id_keys if key != "id"):
            like = like._replace(role="other")
        for key in KNOWN.text_keys:
            if key in value:
                _add_texts(sent, value[key], like)
        if sent.passages and any(map(value.get, KNOWN.cache_marker_keys)):
            sent.passages[-1] = sent.passages[-1]._replace(ends_cache=True)


def _tool(entry: Json) -> Tool:
    definition = unwrapped(entry)
    name = definition.get("name") or definition.get("type") or next(iter(definition), "")
    description = definition.get("description")
    schemas = (each for key in KNOWN.schema_keys if isinstance(each := definition.get(key), dict))
    return Tool(str(name), description if isinstance(description, str) else "", next(schemas, None))


def _descriptions(schema: Json, found: list[str]) -> list[str]:
    for key, item in schema.items() if isinstance(schema, dict) else ():
        if isinstance(item, dict):
            _descriptions(item, found)
        elif key == "description" and isinstance(item, str):
            found.append(item)
        elif isinstance(item, list):
            for each in item:
                _descriptions(each, found)
    return found
