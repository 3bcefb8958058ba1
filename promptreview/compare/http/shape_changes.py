"""One response's shape against another's."""

from collections.abc import Iterator
from typing import Any

from rapidfuzz.distance import Indel

from promptreview.compare.findings import Finding
from promptreview.compare.http.shapes import ANY_ID, Shape, grouped, merged
from promptreview.compare.kinds import Kind
from promptreview.compare.values import child_path
from promptreview.providers import KNOWN


def compare_shapes(
    old: Shape, new: Shape, path: str = "", *, optional: bool = False
) -> Iterator[Finding]:
    """With `optional`, as for an array's elements, a key that only some objects have is ignored."""
    old_types, new_types = old.types - {"null"}, new.types - {"null"}
    where = path or "(body)"
    types = {"recorded": old.type_names, "now": new.type_names}
    change = f"{types['recorded']} → {types['now']}"
    if old_types and not new_types and path.rpartition(".")[2] in KNOWN.usage_keys:
        yield Finding.of(Kind.ANSWER_BROKEN, where, f"always null now: {change}", None, **types)
    elif bool(old_types) != bool(new_types):
        yield Finding.of(Kind.NULL_CHANGED, where, f"null against a value: {change}", None, **types)
    elif new_types - old_types:
        yield Finding.of(Kind.TYPE_CHANGED, where, f"type changed: {change}", None, **types)
    if old.objects and new.objects:
        yield from _keys(old, new, path, optional=optional)
    if old.elements and new.elements:
        yield from _elements(old, new, path)


def _keys(old: Shape, new: Shape, path: str, *, optional: bool) -> Iterator[Finding]:
    holder = path.rpartition(".")[2]
    if holder in KNOWN.event_block_keys and "type" in old.keys and "type" in new.keys:
        yield from _by_block_type(old, new, path)
        return
    yield from _own_keys(old, new, path, optional=optional)


def _own_keys(old: Shape, new: Shape, path: str, *, optional: bool) -> Iterator[Finding]:
    def matters(owner: Shape, other: Shape, key: str) -> bool:
        child = owner.keys[key]
        if key == ANY_ID or (optional and len(child.values) < owner.objects):
            return False
        by_chance = (
            key in KNOWN.optional_keys
            or f"{path.rpartition('.')[2]}.{key}" in KNOWN.optional_keys
            or (path.endswith("delta") and key in KNOWN.delta_text_keys)
            or any(
                key == name and instead in other.keys for name, instead in KNOWN.replaceable_keys
            )
        )
        added_keys = {name: each for name, each in other.keys.items() if name not in owner.keys}
        is_optional = by_chance and (owner is old or any(child.values))
        return not is_optional or _was_renamed(key, child, added_keys)

    removed = [key for key in old.keys if key not in new.keys and matters(old, new, key)]
    added = [key for key in new.keys if key not in old.keys and matters(new, old, key)]
    for key in removed:
        new_name = _new_name(
            key, old.keys[key], {name: new.keys[name] for name in added}, alone=len(removed) == 1
        )
        details: dict[str, Any] = {"recorded": old.keys[key].type_names}
        message = f"removed (was {details['recorded']})"
        if new_name:
            details["renamed_to"] = child_path(path, new_name)
            message += f"; renamed to {details['renamed_to']}?"
        yield Finding.of(Kind.PATH_REMOVED, child_path(path, key), message, **details)
    for key in added:
        now = new.keys[key].type_names
        yield Finding.of(Kind.PATH_ADDED, child_path(path, key), f"added ({now})", now=now)
    for key in old.keys.keys() & new.keys.keys():
        always = 1 < old.objects == len(old.keys[key].values)
        if (
            optional
            and always
            and len(new.keys[key].values) < new.objects
            and key not in {ANY_ID, *KNOWN.optional_keys}
        ):
            message = "was in every element, and is now missing in some"
            yield Finding.of(Kind.PATH_OPTIONAL, child_path(path, key), message)
        yield from compare_shapes(old.keys[key], new.keys[key], child_path(path, key))


def _by_block_type(old: Shape, new: Shape, path: str) -> Iterator[Finding]:
    """Compares a `content_block` or `delta` only with those of the same `type`."""
    old_groups, new_groups = grouped(old.values), grouped(new.values)
    for kind in old_groups.keys() & new_groups.keys():
        yield from _own_keys(old_groups[kind], new_groups[kind], path, optional=False)


def _new_name(key: str, shape: Shape, added_keys: dict[str, Shape], *, alone: bool) -> str | None:
    candidates = {
        name: _spelled_alike(key, name)
        + (_plain(name) in _plain(key) or _plain(key) in _plain(name))
        for name, other in added_keys.items()
        if other.types == shape.types and other.keys.keys() == shape.keys.keys()
    }
    best = max(candidates, key=candidates.__getitem__, default=None)
    if best is None:
        return None
    same_value = alone and any(shape.values) and shape.values == added_keys[best].values
    return best if candidates[best] >= 0.6 or same_value else None


def _was_renamed(key: str, shape: Shape, added_keys: dict[str, Shape]) -> bool:
    """An optional key that went while a similar one came was renamed, not just left out."""
    candidates = [
        name
        for name, other in added_keys.items()
        if other.types == shape.types and name not in KNOWN.optional_keys
    ]
    return any(
        {key, name} == {"content", "text"} or _spelled_alike(key, name) >= 0.8
        for name in candidates
    )


def _spelled_alike(key: str, name: str) -> float:
    return Indel.normalized_similarity(_plain(key), _plain(name))


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _elements(old: Shape, new: Shape, path: str) -> Iterator[Finding]:
    old_groups, new_groups = old.elements, new.elements
    # A top-level array is a stream. There a key that only one event has, such as usage, counts.
    optional = bool(path)
    if (old_groups.keys() == {""}) != (
        new_groups.keys() == {""}
    ) and not old_groups.keys() & new_groups.keys():
        yield from compare_shapes(
            merged(old_groups), merged(new_groups), f"{path}[]", optional=optional
        )
        return
    for group, shape in old_groups.items():
        if group in new_groups:
            yield from compare_shapes(
                shape, new_groups[group], f"{path}[{group}]", optional=optional
            )
        elif not path and _is_required_event(group, new_groups):
            message = "removed (an event that every such stream had)"
            yield Finding.of(Kind.PATH_REMOVED, f"[{group}]", message, recorded="event")


def _is_required_event(group: str, present: dict[str, Shape]) -> bool:
    """Does every stream have this event? Other events depend on what the model said."""
    name, *others = (each.partition("=")[2] for each in (group, *present))
    return any(
        name == required.event and set(others).isdisjoint(required.alternatives)
        for required in KNOWN.required_events
    )
