"""The shape of a response body: each path and its JSON types, over all elements and events."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from promptreview.compare.values import child_path
from promptreview.formats.documents import Body, Json
from promptreview.providers import KNOWN

# `type` goes first, since an element may have several. Any kind of block may have `text` too.
_TYPE_KEYS = ("type", *KNOWN.element_type_keys)
_BLOCK_KEYS = (*KNOWN.block_keys, "text")
_ID_KEY = re.compile(
    r"\d+|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,}|\d{4}-\d\d-\d\d.*|.*[/@].*"
    r"|([a-z]{2,12}[_-]){1,2}(\d+|(?=[a-zA-Z]*\d)[a-zA-Z0-9]{5,})|[A-Z]{1,4}-?\d{3,}"
)
# A long run of random-looking characters: a ULID, or the tail of `toolu_01A9…` or `call_xYzAbC…`.
_SURELY_AN_ID = re.compile(
    r"([a-z]{2,12}[_-])?(?=[A-Za-z0-9]{16,}$)(?=(.*\d){3}|(.*[A-Z]){7})[A-Za-z0-9]+"
)
_TYPE_NAMES: dict[type, str] = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    dict: "object",
    list: "array",
}
ANY_ID = "*"


class Shape:
    """All the values that stand at one path. Its children are worked out a level at a time."""

    def __init__(self, values: list[Json], key: str = "", *, free_form: bool = False) -> None:
        self.values = values
        self.types = {_TYPE_NAMES.get(kind, "string") for kind in set(map(type, values))}
        looks_inside = "object" in self.types and not free_form
        objects = [value for value in values if type(value) is dict] if looks_inside else []
        self.objects = len(objects)
        self.keys = _keys_of(objects) if objects else {}
        # Elements and events by kind, such as "type=text". Those of no kind are under "".
        self.elements: dict[str, Shape] = {}
        if "array" in self.types and key not in KNOWN.token_map_keys:
            items = [item for value in values if type(value) is list for item in value]
            self.elements = grouped(items, key)

    @property
    def type_names(self) -> str:
        return " or ".join(sorted(self.types))

    def nodes(self, path: str = "") -> Iterator[tuple[str, "Shape"]]:
        """Every node with its path, as in `content[].id` and not `content[type=text].id`."""
        yield path, self
        for key, child in self.keys.items():
            yield from child.nodes(child_path(path, key))
        for child in self.elements.values():
            yield from child.nodes(f"{path}[]")


def shape_of(body: Body) -> Shape:
    if body.kind != "stream":
        return Shape([body.value])
    groups: dict[str, list[Json]] = defaultdict(list)
    for event, name in zip_longest(body.value, body.event_names, fillvalue=""):
        # `object` is the same on every chunk, and some servers leave it empty on the first.
        group = _discriminator(event, "", KNOWN.event_type_keys) or (name and f"event={name}")
        groups[group].append(event)
    shape = Shape([[]])
    shape.elements = {group: Shape(events) for group, events in groups.items()}
    return shape


def grouped(items: list[Json], list_key: str = "") -> dict[str, Shape]:
    if dict not in set(map(type, items)):
        return {"": Shape(items)} if items else {}
    groups: dict[str, list[Json]] = defaultdict(list)
    for item in items:
        groups[_discriminator(item, list_key)].append(item)
    return {group: Shape(members) for group, members in groups.items()}


def merged(groups: dict[str, Shape]) -> Shape:
    return Shape([value for group in groups.values() for value in group.values])


def _keys_of(objects: list[dict[str, Json]]) -> dict[str, Shape]:
    by_key: dict[str, list[Json]] = defaultdict(list)
    for each in objects:
        for key, value in each.items():
            by_key[key].append(value)
    keyed_by_id = all(map(_ID_KEY.fullmatch, by_key))
    for key in [key for key in by_key if keyed_by_id or _SURELY_AN_ID.fullmatch(key)]:
        values = by_key.pop(key)
        by_key[ANY_ID] += values
    is_call = bool(by_key.keys() & {"name", *KNOWN.call_marker_keys})
    return {
        key: Shape(
            values,
            key,
            free_form=key in KNOWN.schema_keys or (is_call and key in KNOWN.argument_keys),
        )
        for key, values in by_key.items()
    }


def _discriminator(item: Json, list_key: str, keys: Sequence[str] = _TYPE_KEYS) -> str:
    if not isinstance(item, dict):
        return ""
    for key in keys:
        if isinstance(item.get(key), str):
            return f"{key}={item[key]}"
    if list_key in KNOWN.block_list_keys:
        return next((f"has {key}" for key in _BLOCK_KEYS if key in item), "")
    return ""
