"""A stream that was stored piece by piece."""

import base64
import json
import re
from contextlib import suppress

from promptreview.formats import streams
from promptreview.formats.bodies import BodyReader
from promptreview.formats.compression import has_magic
from promptreview.formats.documents import Body, Json
from promptreview.formats.jsontext import unfold
from promptreview.formats.leftovers import by_key
from promptreview.formats.shapes import are_answers

_LIST_KEY = re.compile(
    r"(?i)((body|response|stream(ed|ing)?|sse|raw)[_-]?)?(chunks|events|frames)|stream|sse"
)
# A chunk may be wrapped in an object that says when it came, or which event it is.
_CONTENT_KEYS = (
    "data",
    "chunk",
    "text",
    "content",
    "body",
    "payload",
    "raw",
    "value",
    "bytes",
    "__data__",
)
_WRAPPER_KEY = re.compile(
    r"(?i)event|id|__type__|retry|index|seq\w*|encoding|t|ts|at|\w*(time|delay|offset|elapsed)\w*|\w*ms"
)
_FIELD_LINE = re.compile(r"(data|event|id|__type__|retry):[^\r\n]*|: [^\r\n]*|")


def list_key(holder: dict[str, Json]) -> str | None:
    """The key under which a mapping has chunks, if it does."""
    lists = (key for key, value in holder.items() if value and isinstance(value, list))
    return next(filter(_LIST_KEY.fullmatch, lists), None)


def read_body(
    message: dict[str, Json], stored: Json, headers: dict[str, str], bodies: BodyReader
) -> Body:
    """A response's body. A list of chunks may be in `message`, in `stored`, or be `stored`.

    The chunks are removed from `message`. Notes on them, such as delays, are left there.
    """
    if key := list_key(message):
        body, message[key] = join(message[key], headers, bodies)
        if stored and bodies.read(stored, headers).value != body.value:
            message["body beside the chunks"] = stored
        return body
    is_announced = re.search("event-?stream|ndjson", headers.get("content-type", "")) is not None
    if isinstance(stored, dict) and (key := list_key(stored)):
        if is_announced or _are_pieces(stored[key], headers):
            message["stored body"] = holder = dict(stored)
            body, holder[key] = join(stored[key], headers, bodies)
            return body
    elif isinstance(stored, list) and stored and (is_announced or _are_pieces(stored, headers)):
        body, message["chunks"] = join(stored, headers, bodies)
        return body
    return bodies.read(stored, headers)


def join(
    chunks: list[Json], headers: dict[str, str], bodies: BodyReader
) -> tuple[Body, dict[str, list[Json]]]:
    """The body, and what the recorder noted about its chunks."""
    pieces, notes = _unwrapped(chunks)
    names = [note.pop("event") if isinstance(note.get("event"), str) else "" for note in notes]
    if all(isinstance(piece, bytes) for piece in pieces):
        stored: Json = b"".join(pieces)
    elif any(names) or (
        streams.DONE in pieces and _are_events([each for each in pieces if each != streams.DONE])
    ):
        stored = "".join(map(_as_event, names, pieces))
    elif all(isinstance(piece, str) for piece in pieces) and not _are_events(pieces):
        stored = _decoded(pieces) or _as_text(pieces)
    else:
        return Body("stream", list(map(unfold, pieces))), by_key(notes)
    return bodies.read(stored, headers), by_key(notes)


def _are_pieces(items: list[Json], headers: dict[str, str]) -> bool:
    """Is this list the chunks of a stream, and not a JSON body that happens to be a list?"""
    pieces, _ = _unwrapped(items)
    if all(isinstance(piece, bytes) for piece in pieces):
        return True
    if not all(isinstance(piece, str) for piece in pieces):
        # Gemini sends its chunks as one array, and says that it is JSON.
        return "content-type" not in headers and are_answers(pieces)
    return streams.is_sse("".join(pieces[:20])) or are_lines_of_json(items)


def are_lines_of_json(items: list[Json]) -> bool:
    are_texts = all(isinstance(item, str) for item in items)
    return are_texts and re.match(r'\{\s*"', "".join(items[:20])) is not None


def _unwrapped(chunks: list[Json]) -> tuple[list[Json], list[dict[str, Json]]]:
    for key in _CONTENT_KEYS:
        if all(_wraps(chunk, key) for chunk in chunks):
            notes = [dict(chunk) for chunk in chunks]
            return [note.pop(key) for note in notes], notes
    return chunks, [{} for _ in chunks]


def _wraps(chunk: Json, key: str) -> bool:
    if not isinstance(chunk, dict) or key not in chunk:
        return False
    is_wire_text = isinstance(chunk[key], str) and streams.is_sse(chunk[key])
    return is_wire_text or all(name == key or _WRAPPER_KEY.fullmatch(name) for name in chunk)


def _are_events(pieces: list[Json]) -> bool:
    return all(isinstance(unfold(piece), dict) for piece in pieces)


def _as_event(name: str, piece: Json) -> str:
    data = piece if isinstance(piece, str) else json.dumps(piece, default=repr)
    if streams.is_sse(data):
        return data + "\n\n"
    lines = [f"event: {name}"] * bool(name) + [f"data: {line}" for line in data.split("\n")]
    return "\n".join(lines) + "\n\n"


def _decoded(pieces: list[str]) -> bytes | None:
    with suppress(ValueError):
        data = b"".join(base64.b64decode(piece, validate=True) for piece in pieces)
        start = data[:200].decode("latin-1")
        if has_magic(data) or streams.is_aws(data) or streams.is_sse(start) or start[:2] == '{"':
            return data
    return None


def _as_text(pieces: list[str]) -> str:
    """Some recorders keep the line ends, and some keep a line or an event without them."""
    lines = "\n".join(pieces).split("\n")
    if any(piece.endswith("\n") for piece in pieces) or not all(map(_FIELD_LINE.fullmatch, lines)):
        return "".join(pieces)
    return "".join(line + ("\n\n" if line.startswith("data:") else "\n") for line in lines if line)
