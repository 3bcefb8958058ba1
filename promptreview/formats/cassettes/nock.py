"""The definitions that nock's recorder writes."""

import re

from promptreview.formats import chunks
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Interaction, Json, Request, Response


def is_entry(entry: dict[str, Json]) -> bool:
    match entry:
        case {"scope": str(origin), "path": _}:
            return "://" in origin
    return False


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    origin = re.sub(r":(443|80)$", "", fields.text(entry.pop("scope", None)))
    sent_headers = fields.headers(entry, "reqheaders")
    sent = entry.pop("body", None)
    if isinstance(sent, str) and sent.startswith(("2d2d", "1f8b")):
        sent = fields.from_hex(sent) or sent  # Multipart or gzip, which nock writes as hex.
    request = Request(
        fields.method(entry) or "GET",
        origin + fields.text(entry.pop("path", None)),
        sent_headers,
        bodies.read(sent, sent_headers),
    )
    key = "rawHeaders" if entry.get("rawHeaders") else "headers"
    if isinstance(raw := entry.get(key), list):
        entry[key] = [raw[at : at + 2] for at in range(0, len(raw), 2)]
    headers = fields.headers(entry, key)
    stored = entry.pop("response", None)
    if entry.get("responseIsBinary") or "content-encoding" in headers:
        stored = fields.from_hex(stored) or stored
    body = chunks.read_body(entry, stored, headers, bodies)
    return Interaction(request, Response(fields.status(entry, "status", 200), headers, body))
