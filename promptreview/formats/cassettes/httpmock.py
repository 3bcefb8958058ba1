"""Recordings of Rust's httpmock: one YAML document with `when` and `then` for each request."""

from promptreview.formats import chunks
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Interaction, Json, Request, Response

_REQUEST_KEYS = {"method", "path"}
_RESPONSE_KEYS = {"status", "body", "body_base64", "json_body"}


def entries(file: Json) -> list[Json] | None:
    found = file if isinstance(file, list) else [file]
    # Rules and test scenarios have `when` and `then` too.
    match found:
        case [{"when": dict(when), "then": dict(then)}, *_] if (
            when.keys() & _REQUEST_KEYS and then.keys() & _RESPONSE_KEYS
        ):
            # A separator at the end makes an empty document.
            return [entry for entry in fields.whole(file) if entry is not None]
    return None


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    when, then = fields.part(entry, "when"), fields.part(entry, "then")
    sent_headers, headers = (fields.headers(each, "header") for each in (when, then))
    sent = bodies.read(_stored(when), sent_headers)
    body = chunks.read_body(then, _stored(then), headers, bodies)
    return Interaction(
        Request(fields.method(when), _url(when), sent_headers, sent),
        Response(fields.status(then, "status", 200), headers, body),
    )


def _url(when: dict[str, Json]) -> str:
    origin = ""
    if host := when.pop("host", None):
        origin = fields.origin(when.pop("scheme", None) or "http", host, when.pop("port", None))
    path = fields.text(when.pop("path", None))
    return fields.with_query(origin + path, fields.pairs(when, "query_param"))


def _stored(message: dict[str, Json]) -> Json:
    if not message.get("body") and message.get("body_base64"):
        return fields.from_base64(message.pop("body_base64"))
    return fields.first(message, "body", "json_body")
