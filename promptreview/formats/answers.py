"""A model's answer that is kept with no request: whole, as chunks, or as it came over the wire."""

from promptreview.formats import chunks, streams
from promptreview.formats.bodies import BodyReader
from promptreview.formats.documents import Body, Cassette, Interaction, Json, Request, Response
from promptreview.formats.leftovers import left_over
from promptreview.formats.shapes import are_answers, is_answer

NO_REQUEST = Request("", "", {}, Body())


def answer_in(stored: Json, bodies: BodyReader) -> Interaction | None:
    if is_answer(stored):
        return alone(Body("json", stored))
    notes: Json = None
    if isinstance(stored, list) and stored and isinstance(stored[0], dict | str | bytes):
        body, notes = chunks.join(stored, {}, bodies)
    elif _is_wire_stream(stored):
        body = bodies.read(stored, {})
    else:
        return None
    is_stream_of_answer = body.kind == "stream" and are_answers(body.value)
    return alone(body, {"chunks": notes}) if is_stream_of_answer else None


def read_stream(stored: str | bytes) -> Cassette | None:
    """A file of server-sent events, or an AWS event stream."""
    found = answer_in(stored, BodyReader())
    return Cassette((found,)) if found else None


def read_anyway(data: bytes) -> Cassette:
    """Reads any bytes as an answer. For a file whose other version is one."""
    return Cassette((alone(BodyReader().read(data, {})),))


def is_answer_alone(document: object) -> bool:
    if not isinstance(document, Cassette) or document.unread or len(document.interactions) != 1:
        return False
    only = document.interactions[0]
    return only.request == NO_REQUEST and only.unread.keys() <= {"response"}


def alone(body: Body, notes: Json = None) -> Interaction:
    return Interaction(NO_REQUEST, Response(200, {}, body), left_over({"response": notes}))


def _is_wire_stream(stored: Json) -> bool:
    if isinstance(stored, bytes):
        return streams.is_aws(stored)
    return isinstance(stored, str) and streams.is_sse(stored)
