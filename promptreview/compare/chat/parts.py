"""A structured prompt as a list of texts: tools, system text, messages and parameters.

One walk serves all providers, because they differ in their key names and hardly in their structure.
"""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from promptreview.compare.chat.attachments import Attachment, attachment_in
from promptreview.compare.result import PARAMETERS
from promptreview.compare.values import TakenOut, child_path, is_prose
from promptreview.formats.documents import Json, LanedText, Span, spans_of
from promptreview.formats.jsontext import compact, pretty, unfold
from promptreview.formats.shapes import (
    has_tools,
    is_chat,
    is_message_list,
    is_one_message,
    is_tool,
    is_tool_list,
    messages_key,
    single_message_key,
    ungrouped,
    unwrapped,
)
from promptreview.providers import KNOWN

_LONG_MESSAGE = 200


class Part(NamedTuple):
    type: Literal["tool", "system", "message", "attachment", "field", "parameters"]
    # Only parts of one family are paired. It is a role, a tool's name or a field's path.
    family: str
    name: str
    text: str
    # Everything that is not text, so that no difference goes unseen.
    details: Json = None
    # A tool's definition, and an attachment's file.
    definition: Json = None
    attachment: Attachment | None = None
    # The keys that it is sent under, and the length of each block of its text.
    keys: str = ""
    blocks: tuple[int, ...] = ()
    # The arguments of its calls, as they are written in a string.
    arguments: tuple[str, ...] = ()

    @property
    def scope(self) -> str:
        """Its name without its position: "user message" for "message 3 (user)"."""
        return f"{self.family} message" if self.type == "message" else self.family

    @property
    def has_sections(self) -> bool:
        """Whether its headings and tags make lanes."""
        is_prompt = self.type in ("system", "field") or self.family in KNOWN.instruction_roles
        return is_prompt or (self.type != "tool" and len(self.text) >= _LONG_MESSAGE)


def parts_of(value: Json, other_version: Json = None) -> list[Part]:
    """In the order that providers read and cache them."""
    if is_message_list(value):
        return list(_messages(value))
    if value == [] or is_tool_list(value):
        return list(_tools_in(value, ""))
    key = messages_key(value) or single_message_key(value, beside=other_version)
    if key is None:
        versions = (value, other_version) if isinstance(value, dict) else ()
        if any(map(is_tool, versions)):
            return [_tool(value)]
        if not any(map(has_tools, versions)):
            return _fields(value)
    rest = dict(value)
    messages = rest.pop(key, [])
    configs = {name: dict(rest[name]) for name in KNOWN.config_keys if type(rest.get(name)) is dict}
    rest |= configs
    holders = {"": rest, **configs}.items()
    parts = [
        part for take in (_tools, _system) for path, each in holders for part in take(each, path)
    ]
    listed = _messages([messages] if is_one_message(messages) else messages)
    parts += (part._replace(keys=key or "") for part in listed)
    return [*parts, Part("parameters", PARAMETERS, PARAMETERS, pretty(rest), rest)]


def chat_parts(value: Json) -> list[Part]:
    """Empty for a value that is no chat."""
    return parts_of(value) if is_chat(value) else []


def questions_in(parts: list[Part]) -> list[str]:
    return [part.text for part in parts if part.family == "user"]


def _messages(messages: list[Json]) -> Iterator[Part]:
    for number, message in enumerate(messages, 1):
        fields = message if isinstance(message, dict) else {}
        role = str(fields.get("role") or fields.get("type") or "user")
        role = "user" if role in (*KNOWN.user_types, *KNOWN.block_types) else role
        yield from _with_attachments("message", role, f"message {number} ({role})", message)


def _system(holder: dict[str, Json], path: str) -> Iterator[Part]:
    """Takes the system text out of `holder`."""
    for key in KNOWN.system_keys:
        if holder.get(key):
            system = _with_attachments("system", "system", "system", holder.pop(key))
            yield from (part._replace(keys=child_path(path, key)) for part in system)


def _tools(holder: dict[str, Json], path: str) -> Iterator[Part]:
    """Takes the tool definitions out of `holder`."""
    for key in KNOWN.tool_list_keys:
        if holder.get(key) and isinstance(holder[key], list | dict):
            entries = holder.pop(key)
            yield from _tools_in(entries, child_path(path, key))


def _tools_in(entries: Json, path: str) -> Iterator[Part]:
    path += "[]" if isinstance(entries, list) else ""
    for entry in entries if isinstance(entries, list) else [entries]:
        for tool in ungrouped(entry):
            keys = path
            for holder, names in ((entry, KNOWN.tool_group_keys), (tool, KNOWN.tool_wrapper_keys)):
                keys += "".join(
                    f".{key}" for key in names if isinstance(holder, dict) and key in holder
                )
            yield _tool(tool)._replace(keys=keys)


def _tool(entry: Json) -> Part:
    definition = unwrapped(entry)
    name = definition.get("name") or definition.get("type") or next(iter(definition), "")
    rest = dict(definition)
    texts = [rest.pop("description")] if isinstance(rest.get("description"), str) else []
    text = _joined([*texts, _indented(compact(rest))])
    return Part("tool", f"tool {name}", f"tool {name}", text, definition=definition)


@lru_cache(maxsize=128)
def _indented(schema: str) -> str:
    """Python indents JSON slowly, and every request repeats the same tools."""
    return pretty(json.loads(schema))


def call_text(value: dict[str, Json]) -> tuple[str, str] | None:
    """A tool call as one line, and the key that held its arguments."""
    key = next((key for key in KNOWN.argument_keys if key in value), None)
    if key is None or not isinstance(value.get("name"), str):
        return None
    return f"{value['name']}({compact(unfold(value[key]))})", key


def _with_attachments(
    kind: Literal["system", "message"], family: str, name: str, message: Json
) -> Iterator[Part]:
    """A message with its text split off from the rest, and then each file that it carries."""
    texts: list[str] = []
    files: list[Attachment] = []
    arguments: list[str] = []

    def walk(value: Json, key: str, holder: dict[str, Json]) -> Json:
        if isinstance(value, TakenOut):
            return value
        if file := attachment_in(value, key, holder):
            files.append(file)
            return TakenOut.of(str(file))
        if isinstance(value, dict) and key in KNOWN.json_result_keys:
            value = compact(value)
        elif not (isinstance(value, str) and key in KNOWN.text_keys):
            return walk_inside(value, key, holder)
        texts.append(value)
        return TakenOut.of(value)

    def walk_inside(value: Json, key: str, holder: dict[str, Json]) -> Json:
        if isinstance(value, list):
            return [walk(item, key, holder) for item in value]
        if not isinstance(value, dict):
            return value
        if call := call_text(value):
            texts.append(call[0])
            if is_text := isinstance(value[call[1]], str):
                arguments.append(value[call[1]])
            value = {name: item for name, item in value.items() if name != "name"}
            value[call[1]] = TakenOut.named("JSON in a string" if is_text else "an object")
        # A file's type may stand beside the object that holds it.
        holder = {name: holder[name] for name in KNOWN.media_type_keys if name in holder} | value
        # Sorted, so that the key order of the stored JSON cannot reorder the text.
        walked = {name: walk(value[name], name, holder) for name in sorted(value)}
        # Leave out the media type, which is compared as part of the attachment.
        said = files[-1].declared_type if files else None
        return {
            k: item
            for k, item in walked.items()
            if not (k in KNOWN.media_type_keys and said and item == said)
        }

    details = walk(message, "content", {})
    part = Part(kind, family, name, _joined(texts), details, blocks=tuple(map(len, texts)))
    yield part._replace(arguments=tuple(arguments))
    for number, file in enumerate(files, 1):
        yield _attachment(f"{name}, attachment {number}", file)


def _attachment(name: str, file: Attachment) -> Part:
    return Part("attachment", "attachment", name, str(file), attachment=file)


def _joined(texts: list[str]) -> str:
    if not any(isinstance(text, LanedText) for text in texts):
        return "\n".join(texts)
    spans = [span for text in texts for span in (Span("\n"), *spans_of(text))]
    return LanedText.of(spans[1:])


def _fields(value: Json) -> list[Part]:
    """Any other JSON: each long string is a text of its own, the rest is parameters."""
    parts: list[Part] = []

    def walk(value: Json, path: str, family: str, key: str) -> Json:
        if isinstance(value, dict):
            walked = {
                name: walk(value[name], child_path(path, name), child_path(family, name), name)
                for name in sorted(value)
            }
            return {name: walked[name] for name in value}
        if isinstance(value, list):
            return [walk(item, f"{path}[{n}]", f"{family}[]", key) for n, item in enumerate(value)]
        if file := attachment_in(value, key, {}, any_blob=True):
            parts.append(_attachment(path, file))
            return TakenOut.of(str(file))
        if isinstance(value, str) and (_is_prompt(key, value) or is_prose(value)):
            parts.append(Part("field", family, path, value))
            return TakenOut.of(value)
        return value

    rest = walk(value, "", "", "")
    return [*parts, Part("parameters", PARAMETERS, PARAMETERS, pretty(rest), rest)]


def _is_prompt(key: str, text: str) -> bool:
    # One word under "system" is more likely a name.
    return key in KNOWN.prompt_keys or (key in KNOWN.system_keys and " " in text)


def is_plain(part: Part) -> bool:
    """Do its role and its text say all that there is to it?"""
    return not list(own_values(part.details))


def own_values(details: Json, key: str = "") -> Iterator[Json]:
    """A message's values besides its text, role, types and call ids, such as a `name`."""
    if isinstance(details, dict):
        for name, each in details.items():
            yield from own_values(each, name)
    elif isinstance(details, list):
        for each in details:
            yield from own_values(each, key)
    elif not (
        details is None
        or isinstance(details, TakenOut)
        or key in ("role", "type", *KNOWN.call_id_keys)
    ):
        yield details
