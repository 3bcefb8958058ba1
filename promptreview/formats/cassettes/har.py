"""HAR, as browsers and Polly.js write it."""

from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Interaction, Json, Request, Response
from promptreview.formats.jsontext import unfold


def entries(value: Json) -> list[Json] | None:
    match value:
        case {"log": {"entries": list(found)}}:
            return found
    return None


def interaction(entry: Json, bodies: BodyReader) -> Interaction:
    entry = fields.mapping(entry, "entry")
    request = fields.mapping(entry.get("request"), "request")
    sent = Request(
        fields.text(request.get("method")).upper(),
        fields.text(request.get("url")),
        *_headers_and_body(request, "postData", bodies),
    )
    response = fields.mapping(entry.get("response") or {}, "response")
    if not response.get("status"):
        return Interaction(sent, None)
    status = fields.status(response["status"])
    return Interaction(sent, Response(status, *_headers_and_body(response, "content", bodies)))


def _headers_and_body(
    message: dict[str, Json], key: str, bodies: BodyReader
) -> tuple[dict[str, str], Body]:
    headers = fields.headers(message.get("headers"))
    content = fields.mapping(message.get(key) or {}, key)
    if content.get("mimeType"):
        headers.setdefault("content-type", fields.text(content["mimeType"]))
    stored = content.get("text")
    if stored is None and content.get("params"):
        return headers, Body("form", fields.headers(content["params"]))
    # Polly keeps a packed body as a JSON array of chunks: base64 now, hex in older versions.
    if content.get("encoding") == "base64":
        chunks = unfold(stored)
        stored = b"".join(map(fields.from_base64, chunks if isinstance(chunks, list) else [stored]))
    elif content.get("_isBinary") or "content-encoding" in headers:
        stored = fields.from_hex(unfold(stored)) or stored
    return headers, bodies.read(stored, headers)
