"""One response against another: by shape, with everything else counted as hidden."""

from collections.abc import Iterator
from dataclasses import replace

from promptreview.compare import volatile
from promptreview.compare.drift import Drift, drift
from promptreview.compare.enums import enum_values
from promptreview.compare.invisible import quote
from promptreview.compare.outline import answers_block, outline_block
from promptreview.compare.result import Comparison, Section
from promptreview.compare.shapes import Shape, shape_of
from promptreview.compare.values import child_path, differences, spell
from promptreview.formats.documents import Body, Response

_STRUCTURED = ("json", "stream", "form", "multipart")


def is_failed_recording(old: int, new: int) -> bool:
    """The key was wrong or the provider was busy. That says nothing about its API."""
    return new != old and (new in (401, 403, 429) or new >= 500)


def compare_responses(
    result: Comparison, where: str, old: Response | None, new: Response | None
) -> Iterator[Drift]:
    if old is None or new is None or old.status != new.status:
        before, after = (response.status if response else None for response in (old, new))
        if before != after:
            yield _status_changed(before, after)
            result.sections.append(Section(where, [answers_block(old, new)], "shape"))

        # An error's body is another document altogether; listing its paths would bury the news.
        if old is None or new is None or old.status // 100 != new.status // 100:
            return
        if is_failed_recording(old.status, new.status):
            return
    old, new = _read_like(old, new), _read_like(new, old)
    for change in differences(old.headers, new.headers):
        result.hide_value(f"{where}, header {change.path}", "incidental header", change)
    if "undecodable" in (old.body.kind, new.body.kind):
        return
    was, now = _content_type(old, new), _content_type(new, old)
    if was != now:
        message = f"changed: {was} → {now}"
        yield Drift(
            "content_type_changed", "urgent", "content-type", message, {"recorded": was, "now": now}
        )
    if old.body.kind != new.body.kind or old.body.kind not in _STRUCTURED:
        if was == now and old.body.value != new.body.value:
            result.hide(
                f"{where}, body", "generated content", spell(old.body.value), spell(new.body.value)
            )
        return
    left, right = shape_of(old.body), shape_of(new.body)
    _hide_values(result, where, left, right)
    if result.rules.settings.mask_paths:
        left, right = (shape_of(_unmasked(result, response.body)) for response in (old, new))
    if new.body.kind == "stream" and left.elements.keys() == right.elements.keys() == {""}:
        # Without event types, a stream's finding reads, and groups, like that of a whole answer.
        left, right = left.elements[""], right.elements[""]
    drifts = sorted(drift(left, right), key=lambda found: found.path)
    yield from drifts
    if drifts and (outline := outline_block(left, right, drifts)).edits:
        result.sections.append(Section(f"{where}: paths and types", [outline], "shape"))

    # A subtree that is new is reported once, not again for each kind of thing in it.
    added = tuple(
        found.path + end for found in drifts if found.kind == "path_added" for end in ".["
    )
    yield from (
        found
        for found in _new_enums(result, left, right)
        if found.severity != "info" or not found.path.startswith(added)
    )


def _status_changed(old: int | None, new: int | None) -> Drift:
    message = f"changed: {old or 'no response'} → {new or 'no response'}"
    failed = old is not None and new is not None and is_failed_recording(old, new)
    if failed:
        message += "; this is a failed recording, so record it again"
    details = {"recorded": old, "now": new, "failed_recording": failed}
    return Drift("status_changed", "urgent", "status", message, details)


def _read_like(response: Response, other: Response) -> Response:
    """Under one content type, a lone object may be a stream of one, or prose that spells JSON."""
    body, announced = response.body, response.headers.get("content-type", "")
    if body.kind == "json" and announced == other.headers.get("content-type", ""):
        if (
            other.body.kind == "stream"
            and not other.body.event_names
            and isinstance(body.value, dict)
        ):
            return replace(response, body=Body("stream", [body.value]))
        if other.body.kind == "text" and announced.startswith("text/plain"):
            return replace(response, body=Body("text", spell(body.value)))
    return response


def _content_type(response: Response, other: Response) -> str:
    """The header if both sides kept one that fits their bodies, else what the body is."""
    own, others = (
        each.headers.get("content-type", "").partition(";")[0].strip().lower()
        for each in (response, other)
    )
    if "/" in own and "/" in others and (own != others or response.body.kind == other.body.kind):
        return own
    return response.body.kind


def _unmasked(result: Comparison, body: Body) -> Body:
    mask = result.rules.without_masked
    return replace(
        body, value=list(map(mask, body.value)) if body.kind == "stream" else mask(body.value)
    )


def _new_enums(result: Comparison, old: Shape, new: Shape) -> Iterator[Drift]:
    settings = result.rules.settings
    # The cheapest witness first: this response, then its cassette, then the whole tree.
    unchanged = {(found.pattern, found.value) for found in enum_values(old, settings)}
    for found in enum_values(new, settings):
        known = (found.pattern, found.value)
        if not found.severity or known in unchanged or known in result.held:
            continue
        if not result.rules.tree_holds(*known):
            message = f"{quote(found.value)} is a value that no committed cassette has held"
            details = {"value": found.value, "enum_path": found.pattern}
            yield Drift("enum_new", found.severity, found.path, message, details)


def _hide_values(result: Comparison, where: str, old: Shape, new: Shape, path: str = "") -> None:
    """One row for each path whose values differ, however many chunks a stream had."""
    if not (old.keys or old.elements or new.keys or new.elements):
        if old.values != new.values:
            reason = volatile.reason(path.rpartition(".")[2]) or "generated content"
            result.hide(f"{where}, {path}", reason, _sample(old), _sample(new))
        return
    for key in old.keys | new.keys:
        if key in old.keys and key in new.keys:
            _hide_values(result, where, old.keys[key], new.keys[key], child_path(path, key))
        elif not _is_plain(old.keys.get(key) or new.keys[key]):
            result.hide(
                f"{where}, {child_path(path, key)}",
                "on one side only",
                _sample(old.keys.get(key)),
                _sample(new.keys.get(key)),
            )
    for group in old.elements | new.elements:
        before, after = old.elements.get(group), new.elements.get(group)
        if before and after:
            _hide_values(result, where, before, after, f"{path}[{group}]")
        else:
            result.hide(
                f"{where}, {path}[{group}]",
                "did not occur on both sides",
                _sample(before),
                _sample(after),
            )


def _is_plain(shape: Shape) -> bool:
    return not any(shape.values)


def _sample(shape: Shape | None) -> str:
    if shape is None:
        return ""
    values = shape.values
    if len(values) > 1 and all(isinstance(value, str) for value in values):
        distinct = len(set(values)) > 1
        return spell("".join(values) if distinct else values[0])
    return spell(values[0] if len(values) == 1 else values[:20])
