"""The VCR family: VCR.py old and new, LangChain's variant, Ruby VCR, go-vcr and Betamax."""

from itertools import zip_longest

from promptreview.formats import chunks
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Interaction, Json, Request, Response


def entries(file: Json) -> list[Json] | None:
    match file:
        case {"interactions": list(found)} if _are_entries(found):
            del file["interactions"]
            return found
        case {"http_interactions": list(found)} if _are_entries(found):
            del file["http_interactions"]
            return found
        case {"requests": [{"method": _}, *_] | [], "responses": list()}:
            pairs = zip_longest(file.pop("requests"), file.pop("responses"))
            return [{"request": request, "response": response} for request, response in pairs]
        case [{"request": {"method": _}, "response": _}, *_]:
            return list(file)
    return None


def _are_entries(found: list[Json]) -> bool:
    return not found or any(isinstance(entry, dict) and "request" in entry for entry in found)


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    sent = _request(fields.part(entry, "request"), bodies)
    response = fields.part(entry, "response", optional=True)
    if not response:
        return Interaction(sent, None)
    headers = fields.headers(response, "headers")
    body = chunks.read_body(response, _stored(response), headers, bodies)
    return Interaction(sent, Response(_status(response), headers, body))


def _request(request: dict[str, Json], bodies: BodyReader) -> Request:
    headers = fields.headers(request, "headers")
    stored = _stored(request)
    if isinstance(stored, list) and stored and all(isinstance(chunk, bytes) for chunk in stored):
        stored = b"".join(stored)
    if not stored and isinstance(request.get("form"), dict) and request["form"]:
        body = Body("form", fields.pairs(request, "form"))
    else:
        body = bodies.read(stored, headers)
    sent = Request(fields.method(request), _url(request), headers, body)
    fields.drop_repeats(request, sent, "form", "url", "host", "request_uri")
    return sent


def _url(request: dict[str, Json]) -> str:
    if url := fields.first(request, "uri", "url"):
        return fields.text(url)
    keys = ("protocol", "host", "port", "path")
    scheme, host, port, path = (request.pop(key, None) for key in keys)
    return f"{fields.origin(scheme, host, port)}{path}"


def _status(response: dict[str, Json]) -> int:
    keys = ("status_code", "statusCode", "code")
    key = next((key for key in keys if response.get(key)), "status")
    if isinstance(response.get(key), dict):
        return fields.status(fields.part(response, key), "code")
    return fields.status(response, key)


def _stored(message: dict[str, Json]) -> Json:
    if "parsed_body" in message:
        return message.pop("parsed_body")
    key = "body" if "body" in message else "content"
    if not _is_wrapper(message.get(key)):
        return message.pop(key, None)
    wrapper = fields.part(message, key)
    if wrapper.get("base64_string"):
        return fields.from_base64(wrapper.pop("base64_string"))
    return wrapper.pop("string" if "string" in wrapper else "parsed_body", None)


def _is_wrapper(stored: Json) -> bool:
    if not isinstance(stored, dict):
        return False
    return stored.keys() == {"encoding"} or bool(
        stored.keys() & {"base64_string", "string", "parsed_body"}
    )
