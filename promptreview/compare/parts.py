"""A structured prompt as a list of texts: tools, system text, messages and parameters.

One walk serves OpenAI chat and responses, Anthropic, Gemini and Bedrock Converse, because they
differ in their key names and hardly in their structure.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from promptreview.compare.values import child_path
from promptreview.formats.documents import Json, LanedText, Span, spans_of
from promptreview.formats.jsontext import compact, pretty, unfold

_MESSAGE_LISTS = ("messages", "contents", "input")
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")
_TEXT_KEYS = {"content", "text", "thinking", "output", "refusal", "parts", "reasoning_content"}
_RESULT_KEYS = {"response", "json"}
ARGUMENT_KEYS = ("arguments", "input", "args")
_PROMPT_KEYS = {"prompt", "input", "inputs", "inputText", "message", "query", "text"}
_LONG = 80
_LIFTED = "(text)"


class Part(NamedTuple):
    type: Literal["tool", "system", "message", "field", "parameters"]
    # What a part shares with its own edited form: a role, a tool's name, a field's path.
    kin: str
    name: str
    text: str
    # Everything that is not text, so that no difference goes unseen.
    details: Json = None


def is_chat(value: Json) -> bool:
    return _is_message_list(value) or _messages_key(value) is not None


def parts_of(value: Json) -> list[Part]:
    """In the order that providers read and cache them."""
    if _is_message_list(value):
        return list(_messages(value))
    key = _messages_key(value)
    if key is None:
        return _fields(value)
    rest = dict(value)
    messages = rest.pop(key)
    parts = list(_tools(rest))
    for name in _SYSTEM_KEYS:
        if rest.get(name):
            parts.append(Part("system", "system", "system", *_lift(rest.pop(name))))
    parts += _messages([messages] if isinstance(messages, str) else messages)
    return [*parts, Part("parameters", "parameters", "parameters", pretty(rest), rest)]


def _is_message_list(value: Json) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, dict) and ("role" in item or "parts" in item or "call_id" in item)
        for item in value
    )


def _messages_key(value: Json) -> str | None:
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("input"), str) and value.keys() & {"instructions", "tools"}:
        return "input"
    return next((key for key in _MESSAGE_LISTS if _is_message_list(value.get(key))), None)


def _messages(messages: list[Json]) -> Iterator[Part]:
    for number, message in enumerate(messages, 1):
        fields = message if isinstance(message, dict) else {}
        role = str(fields.get("role") or fields.get("type") or "user")
        yield Part("message", role, f"message {number} ({role})", *_lift(message))


def _tools(request: dict[str, Json]) -> Iterator[Part]:
    """Takes the tool definitions out of `request`."""
    if isinstance(config := request.get("toolConfig"), dict) and "tools" in config:
        holder = request["toolConfig"] = dict(config)
    else:
        holder = request
    for key in ("tools", "functions"):
        if not holder.get(key) or not isinstance(holder[key], list | dict):
            continue
        entries = holder.pop(key)
        for entry in entries if isinstance(entries, list) else [entries]:
            match entry:
                case {"functionDeclarations": list(tools)} | {"function_declarations": list(tools)}:
                    others = {k: v for k, v in entry.items() if v is not tools}
                    yield from map(_tool, [*tools, others] if others else tools)
                case _:
                    yield _tool(entry)


def _tool(entry: Json) -> Part:
    definition = dict(entry) if isinstance(entry, dict) else {"value": entry}
    for wrapper in ("function", "toolSpec"):
        if isinstance(definition.get(wrapper), dict):
            inner = definition.pop(wrapper)
            definition |= inner
    name = definition.get("name") or definition.get("type") or next(iter(definition), "")
    texts = (
        [definition.pop("description")] if isinstance(definition.get("description"), str) else []
    )
    return Part("tool", f"tool {name}", f"tool {name}", _joined([*texts, pretty(definition)]))


def call_text(value: dict[str, Json]) -> tuple[str, str] | None:
    """A tool call as one line, and the key that held its arguments."""
    key = next((key for key in ARGUMENT_KEYS if key in value), None)
    if key is None or not isinstance(value.get("name"), str):
        return None
    return f"{value['name']}({compact(unfold(value[key]))})", key


def _lift(message: Json) -> tuple[str, Json]:
    """A message's text, and the message without it."""
    texts: list[str] = []

    def walk(value: Json, key: str) -> Json:
        if isinstance(value, str) and key in _TEXT_KEYS:
            texts.append(value)
            return _LIFTED
        if isinstance(value, list):
            return [walk(item, key) for item in value]
        if not isinstance(value, dict):
            return value
        if key in _RESULT_KEYS:
            texts.append(compact(value))
            return _LIFTED
        if call := call_text(value):
            texts.append(call[0])
            value = {name: item for name, item in value.items() if name not in ("name", call[1])}
        # Sorted, so that the key order of the stored JSON cannot reorder the text.
        return {name: walk(value[name], name) for name in sorted(value)}

    details = walk(message, "content")
    return _joined(texts), details


def _joined(texts: list[str]) -> str:
    if not any(isinstance(text, LanedText) for text in texts):
        return "\n".join(texts)
    spans = [span for text in texts for span in (Span("\n"), *spans_of(text))]
    return LanedText.of(spans[1:])


def _fields(value: Json) -> list[Part]:
    """Any other JSON: each long string is a text of its own, the rest is parameters."""
    parts: list[Part] = []

    def walk(value: Json, path: str, kin: str, key: str) -> Json:
        if isinstance(value, dict):
            return {
                name: walk(value[name], child_path(path, name), child_path(kin, name), name)
                for name in sorted(value)
            }
        if isinstance(value, list):
            return [walk(item, f"{path}[{n}]", f"{kin}[]", key) for n, item in enumerate(value)]
        if isinstance(value, str) and (key in _PROMPT_KEYS or is_prose(value)):
            parts.append(Part("field", kin, path, value))
            return _LIFTED
        return value

    rest = walk(value, "", "", "")
    return [*parts, Part("parameters", "parameters", "parameters", pretty(rest), rest)]


def is_prose(text: str) -> bool:
    return len(text) > _LONG or "\n" in text or isinstance(text, LanedText)
