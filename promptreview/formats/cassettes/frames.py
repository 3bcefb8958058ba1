"""A log of what went each way over one connection: WebSocket frames, or JSON-RPC messages.

Each frame that was sent is a request. What came back and answers none of them, such as an
acknowledgement, comes at no fixed moment. All of that is one last response, with no request.
"""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from promptreview.formats.answers import alone
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Interaction, Json, Request
from promptreview.formats.jsontext import compact, unfold
from promptreview.formats.leftovers import by_key, left_over
from promptreview.formats.shapes import is_answer, is_request, is_rpc, is_sent_frame

_SENT = re.compile(
    r"(?i)(ws.?)?(sen[dt]|out(going|bound)?|client(.{1,4}server)?|c2s|tx|write|->|>)"
)
_RECEIVED = re.compile(
    r"(?i)(ws.?)?(receiv(e|ed)|recv|in(coming|bound)?|server(.{1,4}client)?|s2c|rx|read|<-|<)"
)
_DIRECTION_KEYS = ("direction", "dir", "from", "sender", "source", "type", "kind", "action", "op")
_PAYLOAD_KEYS = ("data", "message", "msg", "payload", "frame", "event", "body", "text", "content")
_MOST_LOOKED_AT = 50


class _Frame(NamedTuple):
    # None if the log does not say.
    is_sent: bool | None
    payload: Json
    notes: dict[str, Json]


@dataclass
class _Turn:
    sent: _Frame
    received: list[_Frame] = field(default_factory=list)


def read(items: list[Json]) -> tuple[list[Interaction], list[Json]] | None:
    """The interactions, and the items that are no frames."""
    if not all(isinstance(item, dict) for item in items):
        return None
    if not any(_shows_a_connection(_frame(item)) for item in items[:_MOST_LOOKED_AT]):
        return None
    frames = list(map(_frame, items))
    is_told = any(frame.is_sent is not None for frame in frames)
    turns: list[_Turn] = []
    waiting: dict[str, _Turn] = {}
    others: list[_Frame] = []
    rest = []
    for item, frame in zip(items, frames, strict=True):
        payload = frame.payload
        if _is_asking(frame):
            turns.append(_Turn(frame))
            if is_rpc(payload) and "id" in payload:
                waiting[compact(payload["id"])] = turns[-1]
        elif is_rpc(payload):
            turn = waiting.pop(compact(payload.get("id")), None)
            (turn.received if turn else others).append(frame)
        elif is_answer(payload) and turns:
            turns[-1].received.append(frame)
        elif frame.is_sent is False or (not is_told and _is_event(payload)):
            others.append(frame)
        else:
            rest.append(item)
    # Replies alone may be a snapshot of the product's own server.
    if not turns and not any(is_answer(frame.payload) for frame in others):
        return None
    return [*map(_interaction, turns), *([_response(others)] if others else [])], rest


def with_frames(opening: Interaction) -> list[Interaction]:
    """A browser keeps a socket's frames in the entry of the request that opened it."""
    for key, value in opening.unread.items():
        if isinstance(value, list) and (log := read(value)):
            return [replace(opening, unread=left_over(opening.unread | {key: log[1]})), *log[0]]
    return [opening]


def _frame(item: dict[str, Json]) -> _Frame:
    notes = dict(item)
    told = next((key for key in _DIRECTION_KEYS if _direction(item.get(key)) is not None), None)
    is_sent = _direction(notes.pop(told)) if told else None
    if is_rpc(item) or is_sent_frame(item) or is_answer(item) or (not told and _is_event(item)):
        return _Frame(is_sent, notes, {})
    for key, value in item.items():
        if _direction(key) is not None and isinstance(unfold(value), dict):
            return _Frame(_direction(key), unfold(notes.pop(key)), notes)
    holder = next((key for key in _PAYLOAD_KEYS if isinstance(unfold(item.get(key)), dict)), None)
    holder = holder or next((key for key in _PAYLOAD_KEYS if key in item), None)
    if holder is None:
        return _Frame(None, None, {})
    return _Frame(is_sent, unfold(notes.pop(holder)), notes)


def _is_event(value: Json) -> bool:
    """Such as `session.created`."""
    kind = value.get("type") if isinstance(value, dict) else None
    return is_answer(value) or (isinstance(kind, str) and "." in kind)


def _direction(word: Json) -> bool | None:
    if isinstance(word, str) and (_SENT.fullmatch(word) or _RECEIVED.fullmatch(word)):
        return _SENT.fullmatch(word) is not None
    return None


def _shows_a_connection(frame: _Frame) -> bool:
    """A log of mail has directions too, and its values must not be hidden."""
    if is_rpc(frame.payload) or is_sent_frame(frame.payload):
        return True
    return frame.is_sent is False and is_answer(frame.payload)


def _is_asking(frame: _Frame) -> bool:
    payload = frame.payload
    if is_rpc(payload):
        # A server asks too, as for a completion. Its notifications have no id.
        return "method" in payload and ("id" in payload or frame.is_sent is not False)
    if frame.is_sent is None:
        return is_sent_frame(payload) or is_request(payload)
    return frame.is_sent


def _interaction(turn: _Turn) -> Interaction:
    payload = turn.sent.payload
    is_object = isinstance(payload, dict)
    name = fields.procedure(payload) or (fields.text(payload.get("type")) if is_object else "")
    body = Body("text" if isinstance(payload, str) else "json", payload)
    answer = _response(turn.received) if turn.received else None
    return Interaction(
        Request("", name or "frame", {}, body),
        answer.response if answer else None,
        left_over({"frames": turn.sent.notes}) | (answer.unread if answer else {}),
    )


def _response(frames: list[_Frame]) -> Interaction:
    # Each note once, because the number of frames differs from one recording to the next.
    notes = {
        key: list({compact(value): value for value in values}.values())
        for key, values in by_key([frame.notes for frame in frames]).items()
    }
    return alone(Body("stream", [frame.payload for frame in frames]), {"frames": notes})
