"""A request and its answer, spread over the attributes of an OpenTelemetry span."""

import re

from promptreview.formats.documents import Body, Interaction, Json, Request, Response
from promptreview.formats.jsontext import unfold
from promptreview.providers import KNOWN

_PLACES = dict(KNOWN.span_attributes)
_ATTRIBUTE = re.compile(f"({'|'.join(map(re.escape, _PLACES))})(\\.[^.]+){{0,8}}")
_TEXTS = ("system", "messages", "tools", "prompt")


def read(stored: dict[str, Json] | list[Json]) -> tuple[Interaction, dict[str, Json]] | None:
    """The interaction, and the other attributes."""
    attributes = stored if isinstance(stored, dict) else _from_pairs(stored)
    if not any(map(_ATTRIBUTE.match, attributes)):
        return None
    sides: dict[str, Json] = {"request": {}, "answer": {}}
    rest = {}
    for name, value in attributes.items():
        known = _ATTRIBUTE.fullmatch(name)
        place = _PLACES[known[1]] + name[known.end(1) :] if known else ""
        if not (place and _put(sides, place.split("."), _parsed(place, value))):
            rest[name] = value
    request, answer = map(_with_lists, sides.values())
    if not isinstance(request, dict) or request.keys().isdisjoint(_TEXTS):
        return None
    response = Response(200, {}, Body("json", answer)) if answer else None
    return Interaction(Request("", "span", {}, Body("json", request)), response), rest


def _from_pairs(items: list[Json]) -> dict[str, Json]:
    """OTLP lists each attribute as {"key": NAME, "value": {"stringValue": VALUE}}."""
    attributes = {}
    for item in items:
        match item:
            case {"key": str(name), "value": dict(typed)} if len(item) == 2 and len(typed) == 1:
                [attributes[name]] = typed.values()
    return attributes if len(attributes) == len(items) else {}


def _parsed(place: str, value: Json) -> Json:
    # A message's own text is compared as it is written, even if it is JSON.
    if place.endswith((".content", ".text", ".arguments")):
        return value
    return list(map(unfold, value)) if isinstance(value, list) else unfold(value)


def _put(holder: dict[str, Json], keys: list[str], value: Json) -> bool:
    """False if the place is taken."""
    # OpenInference puts each message's fields under `message`.
    *parents, last = (key for key in keys if key != "message")
    for key in parents:
        if not isinstance(inner := holder.get(key, {}), dict):
            return False
        holder[key] = inner = dict(inner)
        holder = inner
    return holder.setdefault(last, value) is value


def _with_lists(value: Json) -> Json:
    """`prompt.0.role` is the role of the first item."""
    if not isinstance(value, dict):
        return value
    inner = {key: _with_lists(item) for key, item in value.items()}
    numbers = list(map(str, range(len(inner))))
    return [inner[key] for key in numbers] if inner and inner.keys() == set(numbers) else inner
