"""The shape of a response body: each path and its JSON types, over all elements and events."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from promptreview.formats.documents import Body, Json

_DISCRIMINATORS = ("type", "event_type", "object", "kind")
# Gemini's parts and Bedrock's blocks are told apart by which key they have.
_UNION_KEYS = (
    *("functionCall", "function_call", "functionResponse", "inlineData", "fileData"),
    *("executableCode", "codeExecutionResult", "toolUse", "toolResult", "reasoningContent"),
    *("citationsContent", "text"),
)
_UNION_LISTS = {"parts", "content"}
_MODEL_WRITTEN = {"input", "args", "arguments"}
_USER_WRITTEN = {"parameters", "input_schema", "output_schema", "schema", "parsed"}
_KEYED_BY_TOKEN = "top_logprobs"
_ID_KEY = re.compile(
    r"\d+|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,}|\d{4}-\d\d-\d\d.*|.*[/@].*"
    r"|([a-z]{2,12}[_-]){1,2}(\d+|(?=[a-zA-Z]*\d)[a-zA-Z0-9]{5,})|[A-Z]{1,4}-?\d{3,}"
)
# A long run of random-looking characters: a ULID, or the tail of `toolu_01A9…` or `call_xYzAbC…`.
_SURELY_AN_ID = re.compile(
    r"([a-z]{2,12}[_-])?(?=[A-Za-z0-9]{16,}$)(?=(.*\d){3}|(.*[A-Z]){7})[A-Za-z0-9]+"
)
_TYPE_NAMES = {bool: "boolean", int: "number", float: "number", dict: "object", list: "array"}
ANY_ID = "*"


@dataclass
class Shape:
    types: set[str] = field(default_factory=set)
    keys: dict[str, "Shape"] = field(default_factory=dict)
    # Elements and events, grouped by their discriminator; "" holds those without one.
    elements: dict[str, "Shape"] = field(default_factory=dict)
    values: list[Json] = field(default_factory=list)
    objects: int = 0

    def add(self, value: Json, key: str = "") -> None:
        self.values.append(value)
        self.types.add("null" if value is None else _TYPE_NAMES.get(type(value), "string"))
        if isinstance(value, list):
            for item in [] if key == _KEYED_BY_TOKEN else value:
                self.element(_discriminator(item, key)).add(item)
        elif isinstance(value, dict):
            self.objects += 1
            self._add_keys(value)

    def element(self, group: str) -> "Shape":
        if group not in self.elements:
            self.elements[group] = Shape()
        return self.elements[group]

    def _add_keys(self, value: dict[str, Json]) -> None:
        keyed_by_id = all(map(_ID_KEY.fullmatch, value))
        is_call = "name" in value or "toolUseId" in value
        for key, item in value.items():
            name = ANY_ID if keyed_by_id or _SURELY_AN_ID.fullmatch(key) else key
            if name not in self.keys:
                self.keys[name] = Shape()
            free_form = key in _USER_WRITTEN or (is_call and key in _MODEL_WRITTEN)
            if free_form and isinstance(item, dict):
                self.keys[name].values.append(item)
                self.keys[name].types.add("object")
            else:
                self.keys[name].add(item, key)

    def leaves(self, path: str = "") -> Iterator[tuple[str, "Shape"]]:
        """Every node with its path, discriminators left out."""
        yield path, self
        for key, child in self.keys.items():
            yield from child.leaves(f"{path}.{key}" if path else key)
        for child in self.elements.values():
            yield from child.leaves(f"{path}[]")


def shape_of(body: Body) -> Shape:
    shape = Shape()
    if body.kind != "stream":
        shape.add(body.value)
        return shape
    shape.types.add("array")
    for index, event in enumerate(body.value):
        name = body.event_names[index] if body.event_names else ""
        # `object` is the same on every chunk, and some servers leave it empty on the first.
        group = _discriminator(event, "", ("type", "event_type")) or (name and f"event={name}")
        shape.element(group).add(event)
    return shape


def merged(groups: dict[str, Shape]) -> Shape:
    shape = Shape()
    for group in groups.values():
        for value in group.values:
            shape.add(value)
    return shape


def _discriminator(item: Json, list_key: str, keys: tuple[str, ...] = _DISCRIMINATORS) -> str:
    if not isinstance(item, dict):
        return ""
    for key in keys:
        if isinstance(item.get(key), str):
            return f"{key}={item[key]}"
    if list_key in _UNION_LISTS:
        return next((f"has {key}" for key in _UNION_KEYS if key in item), "")
    return ""
