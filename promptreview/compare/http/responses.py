"""One response against another: by shape, with everything else counted as hidden."""

from collections.abc import Iterator
from dataclasses import replace

from promptreview.compare import volatile
from promptreview.compare.answers.findings import RECORD_AGAIN, broken_answer
from promptreview.compare.answers.replies import Replies
from promptreview.compare.findings import Finding
from promptreview.compare.http.enums import enum_values
from promptreview.compare.http.outline import answers_block, outline_block
from promptreview.compare.http.shape_changes import compare_shapes
from promptreview.compare.http.shapes import Shape, shape_of
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Comparison, Section
from promptreview.compare.text.invisible import quote
from promptreview.compare.values import as_text, child_path, unequal_values
from promptreview.formats.documents import Body, Response

_NEW = (Kind.PATH_ADDED, Kind.NULL_CHANGED, Kind.ENUM_NEW)
_STRUCTURED = ("json", "stream", "form", "multipart")


def compare_responses(
    result: Comparison, where: str, old: Response | None, new: Response | None, replies: Replies
) -> list[Finding]:
    """`replies` are the same two responses, without what is masked."""
    findings = []
    if (old and old.status) != (new and new.status):
        findings.append(_status_changed(replies))
    elif replies.is_failed_recording:
        findings += broken_answer(replies)
    if findings:
        result.sections.append(Section(where, [answers_block(old, new)], "shape"))
    # An error's body has nothing in common with an answer's, so its paths are not listed.
    if not (old and new) or old.status // 100 != new.status // 100 or replies.is_failed_recording:
        return findings
    shape = list(_compare_bodies(result, where, old, new))
    shape_is_broken = any(each.severity == "urgent" for each in shape)
    findings += broken_answer(replies, shape_is_broken=shape_is_broken)
    # The error is reported already, so its keys are not also reported as new paths.
    if any(each.where == "error" for each in findings):
        shape = [each for each in shape if "error" not in each.where or each.kind not in _NEW]
    return [*findings, *shape]


def _compare_bodies(
    result: Comparison, where: str, old: Response, new: Response
) -> Iterator[Finding]:
    old, new = _read_like(old, new), _read_like(new, old)
    for pair in unequal_values(old.headers, new.headers):
        result.hide_value(f"{where}, header {pair.path}", "incidental header", pair)
    if "undecodable" in (old.body.kind, new.body.kind):
        return
    old_type, new_type = _content_type(old, new), _content_type(new, old)
    if old_type != new_type:
        message = f"changed: {old_type} → {new_type}"
        yield Finding.of(
            Kind.CONTENT_TYPE_CHANGED, "content-type", message, recorded=old_type, now=new_type
        )
    if old.body.kind != new.body.kind or old.body.kind not in _STRUCTURED:
        if old_type == new_type and old.body.value != new.body.value:
            result.hide(
                f"{where}, body",
                "generated content",
                as_text(old.body.value),
                as_text(new.body.value),
            )
        return
    old_shape, new_shape = shape_of(old.body), shape_of(new.body)
    _hide_values(result, where, old_shape, new_shape)
    if set(old.body.event_names) != set(new.body.event_names):
        names = (", ".join(dict.fromkeys(each.body.event_names)) for each in (old, new))
        result.hide(f"{where}, events", "did not occur on both sides", *names)
    if result.rules.settings.mask_paths:
        old_shape, new_shape = (
            shape_of(without_masked(result, response.body)) for response in (old, new)
        )
    if new.body.kind == "stream" and old_shape.elements.keys() == new_shape.elements.keys() == {""}:
        # Drop the leading [] from the paths, so that they match those of an answer that is not
        # streamed.
        old_shape, new_shape = old_shape.elements[""], new_shape.elements[""]
    findings = sorted(compare_shapes(old_shape, new_shape), key=lambda found: found.where)
    yield from findings
    if findings and (outline := outline_block(old_shape, new_shape, findings)).hunks:
        result.sections.append(Section(where, [outline], "shape", "paths and types"))

    # A subtree that is new is reported once, not again for each kind of thing in it.
    added = tuple(
        found.where + end for found in findings if found.kind == Kind.PATH_ADDED for end in ".["
    )
    yield from (
        found
        for found in _new_enums(result, old_shape, new_shape)
        if found.severity != "info" or not found.where.startswith(added)
    )


def _status_changed(replies: Replies) -> Finding:
    old, new = (reply.response.status if reply else None for reply in replies)
    message = f"changed: {old or 'no response'} → {new or 'no response'}"
    if failed := replies.is_failed_recording:
        message += f"; {RECORD_AGAIN}"
    return Finding.of(
        Kind.STATUS_CHANGED, "status", message, recorded=old, now=new, failed_recording=failed
    )


def _read_like(response: Response, other: Response) -> Response:
    """Reads a body as the other side's was read, if both have the same content type.

    A stream of one line parses as plain JSON, and so may a text/plain body.
    """
    body, announced = response.body, response.headers.get("content-type", "")
    if body.kind == "json" and announced == other.headers.get("content-type", ""):
        if (
            other.body.kind == "stream"
            and not other.body.event_names
            and isinstance(body.value, dict)
        ):
            return replace(response, body=Body("stream", [body.value]))
        if other.body.kind == "text" and announced.startswith("text/plain"):
            return replace(response, body=Body("text", as_text(body.value)))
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


def without_masked(result: Comparison, body: Body) -> Body:
    mask = result.rules.without_masked
    return replace(
        body, value=list(map(mask, body.value)) if body.kind == "stream" else mask(body.value)
    )


def _new_enums(result: Comparison, old: Shape, new: Shape) -> Iterator[Finding]:
    settings = result.rules.settings
    seen = {(found.pattern, found.value) for found in enum_values(old, settings)}
    seen |= result.rules.known_values
    for found in enum_values(new, settings):
        pair = (found.pattern, found.value)
        # The old cassette's values are asked for last, because collecting them takes longest.
        if found.severity and pair not in seen and pair not in result.old_enum_values:
            message = f"{quote(found.value)} is a value that no committed cassette has held"
            details = {"value": found.value, "enum_path": found.pattern}
            yield Finding.of(Kind.ENUM_NEW, found.path, message, found.severity, **details)


def _hide_values(result: Comparison, where: str, old: Shape, new: Shape, path: str = "") -> None:
    """One row for each path whose values differ, however many chunks a stream had."""
    if not (old.keys or old.elements or new.keys or new.elements) or not old.types & new.types:
        if old.values != new.values:
            reason = volatile.reason(path.rpartition(".")[2]) or "generated content"
            result.hide(f"{where}, {path}", reason, _sample(old), _sample(new))
        return
    for key in old.keys | new.keys:
        if key in old.keys and key in new.keys:
            _hide_values(result, where, old.keys[key], new.keys[key], child_path(path, key))
        elif not _is_empty(old.keys.get(key) or new.keys[key]):
            result.hide(
                f"{where}, {child_path(path, key)}",
                "on one side only",
                _sample(old.keys.get(key)),
                _sample(new.keys.get(key)),
            )
    for group in old.elements | new.elements:
        old_group, new_group = old.elements.get(group), new.elements.get(group)
        if old_group and new_group:
            _hide_values(result, where, old_group, new_group, f"{path}[{group}]")
        else:
            result.hide(
                f"{where}, {path}[{group}]",
                "did not occur on both sides",
                _sample(old_group),
                _sample(new_group),
            )


def _is_empty(shape: Shape) -> bool:
    return not any(shape.values)


def _sample(shape: Shape | None) -> str:
    if shape is None:
        return ""
    values = shape.values
    if len(values) > 1 and all(isinstance(value, str) for value in values):
        distinct = len(set(values)) > 1
        return as_text("".join(values) if distinct else values[0])
    return as_text(values[0] if len(values) == 1 else values[:20])
