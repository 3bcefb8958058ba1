"""Files that hold only a model's answer, or its chunks. Each is a cassette with no request."""

from dataclasses import replace

from promptreview.formats import chunks, streams
from promptreview.formats.bodies import BodyReader
from promptreview.formats.documents import Body, Cassette, Interaction, Json, Request, Response
from promptreview.formats.leftovers import left_over
from promptreview.providers import KNOWN
from promptreview.providers.paths import pick

NO_REQUEST = Request("", "", {}, Body())
# With one of these, a file also holds what the product wrote, and that must not be hidden.
_REQUEST_KEYS = {"request", "prompt", *KNOWN.message_list_keys}
_MOST_EVENTS_LOOKED_AT = 50


def read(value: Json) -> Cassette | None:
    if _is_answer(value):
        return _of(Body("json", value))
    if isinstance(value, list) and value:
        body, notes = chunks.join(value, {}, BodyReader())
        unread = {"chunks": notes}
    elif isinstance(value, dict) and (key := chunks.list_key(value)):
        body, notes = chunks.join(value[key], {}, BodyReader())
        unread = value | {key: notes}
    else:
        return None
    return replace(_of(body), unread=left_over(unread)) if _is_stream_of_answer(body) else None


def read_stream(stored: str | bytes) -> Cassette | None:
    """Server-sent events or an AWS event stream, as they came over the wire."""
    if not (streams.is_sse(stored) if isinstance(stored, str) else streams.is_aws(stored)):
        return None
    body = BodyReader().read(stored, {})
    return _of(body) if _is_stream_of_answer(body) else None


def read_anyway(data: bytes) -> Cassette:
    """Reads any bytes as an answer. For a file whose other version is one."""
    return _of(BodyReader().read(data, {}))


def is_answer_alone(document: object) -> bool:
    interactions = document.interactions if isinstance(document, Cassette) else ()
    return len(interactions) == 1 and interactions[0].request == NO_REQUEST


def _of(body: Body) -> Cassette:
    return Cassette((Interaction(NO_REQUEST, Response(200, {}, body)),))


def _is_stream_of_answer(body: Body) -> bool:
    if body.kind != "stream":
        return False
    # Half is enough, because pings and errors do not look like answers.
    events = body.value[:_MOST_EVENTS_LOOKED_AT]
    is_mostly_answer = 2 * sum(map(_is_answer, events)) >= len(events) > 0
    return is_mostly_answer and not any(map(_holds_request, body.value))


def _holds_request(value: Json) -> bool:
    return isinstance(value, dict) and not _REQUEST_KEYS.isdisjoint(value)


def _is_answer(value: Json) -> bool:
    if not isinstance(value, dict) or _holds_request(value):
        return False
    return any(all(pick(value, path) for path in marks.split()) for marks in KNOWN.answer_marks)
