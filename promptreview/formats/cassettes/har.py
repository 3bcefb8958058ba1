"""HAR, as browsers and Polly.js write it."""

from promptreview.formats import chunks
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Interaction, Json, Request, Response
from promptreview.formats.jsontext import unfold


def is_entry(entry: dict[str, Json]) -> bool:
    match entry:
        case {"request": {"url": _, "postData": _} | {"url": _, "queryString": _}}:
            return True
        case {"request": {"url": _}, "startedDateTime": _}:
            return True
        case {"request": {"url": _}, "response": {"status": int(), "content": dict(content)}}:
            return not content.keys().isdisjoint(("mimeType", "text", "textJSON", "size"))
    return False


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    sent = _request(fields.part(entry, "request"), bodies)
    response = fields.part(entry, "response", optional=True)
    if not response.get("status"):
        return Interaction(sent, None)
    content = fields.part(response, "content", optional=True)
    headers = _headers(response, content)
    holder = content if chunks.list_key(content) else response
    body = chunks.read_body(holder, _stored(content, headers), headers, bodies)
    return Interaction(sent, Response(fields.status(response, "status"), headers, body))


def _request(request: dict[str, Json], bodies: BodyReader) -> Request:
    content = fields.part(request, "postData", optional=True)
    headers = _headers(request, content)
    if content.get("params") and not (content.get("text") or content.get("textJSON")):
        body = Body("form", fields.pairs(content, "params"))
    else:
        body = bodies.read(_stored(content, headers), headers)
    sent = Request(fields.method(request), fields.text(request.pop("url", None)), headers, body)
    fields.drop_repeats(request, sent, "queryString")
    fields.drop_repeats(content, sent, "params")
    return sent


def _headers(message: dict[str, Json], content: dict[str, Json]) -> dict[str, str]:
    headers = fields.headers(message, "headers")
    if content.get("mimeType") and "content-type" not in headers:
        headers["content-type"] = fields.text(content.pop("mimeType"))
    return headers


def _stored(content: dict[str, Json], headers: dict[str, str]) -> Json:
    stored = fields.first(content, "text", "textJSON") or fields.body_by_shape(content)
    # Polly keeps a packed body as a JSON array of chunks: base64 now, hex in older versions.
    if content.get("encoding") == "base64":
        pieces = unfold(stored)
        return b"".join(map(fields.from_base64, pieces if isinstance(pieces, list) else [stored]))
    if content.get("_isBinary") or "content-encoding" in headers:
        return fields.from_hex(unfold(stored)) or stored
    return stored
