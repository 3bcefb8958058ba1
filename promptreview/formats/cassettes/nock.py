"""The definitions that nock's recorder writes."""

import re

from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Interaction, Json, Request, Response


def entries(value: Json) -> list[Json] | None:
    match value:
        case [{"scope": str(), "path": _}, *_]:
            return list(value)
    return None


def interaction(entry: Json, bodies: BodyReader) -> Interaction:
    entry = fields.mapping(entry, "entry")
    origin = re.sub(r":(443|80)$", "", fields.text(entry.get("scope")))
    sent_headers = fields.headers(entry.get("reqheaders"))
    sent = entry.get("body")
    if isinstance(sent, str) and sent.startswith(("2d2d", "1f8b")):
        sent = fields.from_hex(sent) or sent  # Multipart or gzip, which nock writes as hex.
    request = Request(
        fields.text(entry.get("method", "GET")).upper(),
        origin + fields.text(entry.get("path")),
        sent_headers,
        bodies.read(sent, sent_headers),
    )
    raw = entry.get("rawHeaders") or entry.get("headers")
    if isinstance(raw, list):
        raw = list(zip(raw[::2], raw[1::2], strict=False))
    headers = fields.headers(raw)
    stored = entry.get("response")
    if entry.get("responseIsBinary") or "content-encoding" in headers:
        stored = fields.from_hex(stored) or stored
    status = fields.status(entry.get("status", 200))
    return Interaction(request, Response(status, headers, bodies.read(stored, headers)))
