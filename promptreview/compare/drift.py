"""One response's shape against another's."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from promptreview.compare.align import similarity
from promptreview.compare.findings import Severity
from promptreview.compare.shapes import ANY_ID, Shape, grouped, merged
from promptreview.compare.values import child_path

# Present only when the model did that thing: called a tool, thought aloud, cited a source.
_OCCASIONAL = {
    *("tool_calls", "function_call", "reasoning_content", "reasoning_details", "thought"),
    *("thoughtSignature", "thoughtsTokenCount", "toolUsePromptTokenCount", "citations"),
    *("toolUsePromptTokensDetails", "citationMetadata", "groundingMetadata", "finishMessage"),
    *("cachedContentTokenCount", "cacheTokensDetails", "toolUse", "reasoningContent"),
}
# A stream's frame. Any other kind of event comes and goes with the content.
_FRAME_EVENTS = {
    *("message_start", "message_delta", "message_stop", "messageStart", "messageStop", "metadata"),
    "response.created",
}
_BLOCK_HOLDERS = {"content_block", "delta", "item", "part"}
_DELTA_CONTENT = {"content", "text", "reasoning"}


class Drift(NamedTuple):
    kind: str
    severity: Severity
    path: str
    message: str
    details: dict[str, Any]


def drift(old: Shape, new: Shape, path: str = "", *, optional: bool = False) -> Iterator[Drift]:
    """`optional` is for an array's elements, where a key that only some have says nothing."""
    before, after = old.types - {"null"}, new.types - {"null"}
    where = path or "(body)"
    types = {"recorded": _types(old), "now": _types(new)}
    change = f"{types['recorded']} → {types['now']}"
    if bool(before) != bool(after):
        yield Drift("null_changed", "info", where, f"null against a value: {change}", types)
    elif after - before:
        yield Drift("type_changed", "urgent", where, f"type changed: {change}", types)
    if old.objects and new.objects:
        yield from _keys(old, new, path, optional=optional)
    if old.elements and new.elements:
        yield from _elements(old, new, path)


def _types(shape: Shape) -> str:
    return " or ".join(sorted(shape.types))


def _keys(old: Shape, new: Shape, path: str, *, optional: bool) -> Iterator[Drift]:
    holder = path.rpartition(".")[2]
    if holder in _BLOCK_HOLDERS and "type" in old.keys and "type" in new.keys:
        yield from _by_block_type(old, new, path)
        return
    yield from _own_keys(old, new, path, optional=optional)


def _own_keys(old: Shape, new: Shape, path: str, *, optional: bool) -> Iterator[Drift]:
    def matters(owner: Shape, other: Shape, key: str) -> bool:
        child = owner.keys[key]
        if key == ANY_ID or (optional and len(child.values) < owner.objects):
            return False
        by_chance = key in _OCCASIONAL or (path.endswith("delta") and key in _DELTA_CONTENT)
        arrivals = {name: each for name, each in other.keys.items() if name not in owner.keys}
        return not (by_chance and any(child.values)) or _is_respelled(key, child, arrivals)

    gone = [key for key in old.keys if key not in new.keys and matters(old, new, key)]
    came = [key for key in new.keys if key not in old.keys and matters(new, old, key)]
    for key in gone:
        twin = _twin(
            key, old.keys[key], {name: new.keys[name] for name in came}, alone=len(gone) == 1
        )
        details: dict[str, Any] = {"recorded": _types(old.keys[key])}
        message = f"removed (was {details['recorded']})"
        if twin:
            details["renamed_to"] = child_path(path, twin)
            message += f"; renamed to {details['renamed_to']}?"
        yield Drift("path_removed", "urgent", child_path(path, key), message, details)
    for key in came:
        now = _types(new.keys[key])
        # In an answer with the same status, this is a failure in the middle of a stream.
        severity: Severity = (
            "urgent" if key == "error" and not path and any(new.keys[key].values) else "info"
        )
        yield Drift("path_added", severity, child_path(path, key), f"added ({now})", {"now": now})
    for key in old.keys.keys() & new.keys.keys():
        always = 1 < old.objects == len(old.keys[key].values)
        if (
            optional
            and always
            and len(new.keys[key].values) < new.objects
            and key not in {ANY_ID, *_OCCASIONAL}
        ):
            yield Drift(
                "path_optional",
                "info",
                child_path(path, key),
                "was in every element, and is now missing in some",
                {},
            )
        yield from drift(old.keys[key], new.keys[key], child_path(path, key))


def _by_block_type(old: Shape, new: Shape, path: str) -> Iterator[Drift]:
    """A stream's `content_block` or `delta` is another kind of thing from event to event."""
    left, right = grouped(old.values), grouped(new.values)
    for kind in left.keys() & right.keys():
        yield from _own_keys(left[kind], right[kind], path, optional=False)


def _twin(key: str, shape: Shape, arrivals: dict[str, Shape], *, alone: bool) -> str | None:
    twins = {
        name: similarity(_plain(key), _plain(name))
        + (_plain(name) in _plain(key) or _plain(key) in _plain(name))
        for name, other in arrivals.items()
        if other.types == shape.types and other.keys.keys() == shape.keys.keys()
    }
    best = max(twins, key=twins.__getitem__, default=None)
    if best is None:
        return None
    same_value = alone and any(shape.values) and shape.values == arrivals[best].values
    return best if twins[best] >= 0.6 or same_value else None


def _is_respelled(key: str, shape: Shape, arrivals: dict[str, Shape]) -> bool:
    """An occasional key that went while its twin came did not merely fail to occur."""
    twins = [
        name
        for name, other in arrivals.items()
        if other.types == shape.types and name not in _OCCASIONAL
    ]
    return any(
        {key, name} == {"content", "text"} or similarity(_plain(key), _plain(name)) >= 0.8
        for name in twins
    )


def _plain(key: str) -> str:
    return key.replace("_", "").lower()


def _elements(old: Shape, new: Shape, path: str) -> Iterator[Drift]:
    left, right = old.elements, new.elements
    # The body's own array is a stream, whose closing event alone has the usage.
    optional = bool(path)
    if (left.keys() == {""}) != (right.keys() == {""}) and not left.keys() & right.keys():
        yield from drift(merged(left), merged(right), f"{path}[]", optional=optional)
        return
    for group, shape in left.items():
        if group in right:
            yield from drift(shape, right[group], f"{path}[{group}]", optional=optional)
        elif not path and _is_frame(group, right):
            message = "removed (an event that every such stream had)"
            yield Drift("path_removed", "urgent", f"[{group}]", message, {"recorded": "event"})


def _is_frame(group: str, present: dict[str, Shape]) -> bool:
    if group == "type=response.completed":
        return not present.keys() & {"type=response.incomplete", "type=response.failed"}
    return group.partition("=")[2] in _FRAME_EVENTS
