"""The VCR family: VCR.py old and new, LangChain's variant, Ruby VCR, go-vcr and Betamax."""

from itertools import zip_longest

from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Interaction, Json, Request, Response


def entries(value: Json) -> list[Json] | None:
    match value:
        case {"interactions": list(found)} | {"http_interactions": list(found)} if not found or any(
            isinstance(entry, dict) and "request" in entry for entry in found
        ):
            return found
        case {"requests": [{"method": _}, *_] | [] as requests, "responses": list(responses)}:
            pairs = zip_longest(requests, responses)
            return [{"request": request, "response": response} for request, response in pairs]
        case [{"request": {"method": _}, "response": _}, *_]:
            return list(value)
    return None


def interaction(entry: Json, bodies: BodyReader) -> Interaction:
    entry = fields.mapping(entry, "entry")
    request = fields.mapping(entry.get("request"), "request")
    method = fields.text(request.get("method")).lstrip(":").upper()
    sent = Request(method, _url(request), *_headers_and_body(request, bodies))
    if not entry.get("response"):
        return Interaction(sent, None)
    response = fields.mapping(entry["response"], "response")
    status = response.get("status_code") or response.get("code") or response.get("status")
    code = fields.status(status.get("code") if isinstance(status, dict) else status)
    return Interaction(sent, Response(code, *_headers_and_body(response, bodies)))


def _url(request: dict[str, Json]) -> str:
    if url := request.get("uri") or request.get("url"):
        return fields.text(url)
    scheme, host, port, path = (request.get(key) for key in ("protocol", "host", "port", "path"))
    return f"{scheme}://{host}{'' if port in (80, 443, None) else f':{port}'}{path}"


def _headers_and_body(message: dict[str, Json], bodies: BodyReader) -> tuple[dict[str, str], Body]:
    headers = fields.headers(message.get("headers"))
    if "parsed_body" in message:
        return headers, bodies.read(message["parsed_body"], headers)
    stored: Json = message.get("body", message.get("content"))
    if not stored and isinstance(message.get("form"), dict) and message["form"]:
        return headers, Body(
            "form", {name: fields.text(each) for name, each in message["form"].items()}
        )
    match stored:
        case {"base64_string": encoded} if encoded or "string" not in stored:
            stored = fields.from_base64(encoded)
        case {"string": content} | {"parsed_body": content}:
            stored = content
        case {"encoding": _} if len(stored) == 1:
            stored = None
    if isinstance(stored, list) and stored and all(isinstance(chunk, bytes) for chunk in stored):
        stored = b"".join(stored)
    return headers, bodies.read(stored, headers)
