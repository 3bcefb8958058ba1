"""An entry with a request, a response or both, under the names that recorders give their fields.

Each side is an HTTP message or just a body. Its fields may also stand in the entry itself, as
`RequestUri` and `StatusCode` do.
"""

import re
from functools import lru_cache

from promptreview.formats import chunks
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Body, Interaction, Json, Request, Response
from promptreview.formats.jsontext import unfold
from promptreview.formats.shapes import has_tools, is_answer, is_request, is_rpc

# Names are matched in lower case, without underscores and hyphens.
_REQUEST = ("request", "req", "when", "match")
_RESPONSE = ("response", "res", "resp", "then")
_URL = ("uri", "url", "endpoint")
_HEADERS = ("headers", "header")
_STATUS = ("statuscode", "code", "status")
_BODY = ("parsedbody", "body", "jsonbody", "bodyjson")
# These hold the body only in what is known to be a message.
_CONTENT = (*_BODY, "content", "json", "data", "payload", "text")
_WRAPPED = ("string", "parsed_body", "__data__")
_FLAT_REQUEST = re.compile(r"(?:request|req|http)?(uri|url|method|headers|body)")
_FLAT_RESPONSE = re.compile(r"(?:response|resp?)(headers|body)|(?:response|http)?(status(?:code)?)")
_SIDES = {*_REQUEST, *_RESPONSE, "body", "requesturi", "requestbody", "responsebody"}
_MOCKED_ANSWER = ("content", "toolcalls", "error", "embedding")
_CODE = re.compile(r"\d{1,3}\b")


def is_entry(stored: dict[str, Json]) -> bool:
    """True only if it is surely a recording, since a response's values are hidden."""
    names = set(map(_plain, stored))
    if names.isdisjoint(_SIDES):
        return False
    if is_request(stored) or is_answer(stored):
        return False
    request, response = _sides(dict(stored))
    has_address = isinstance(_get(request, *_URL, "path"), str)
    has_method = isinstance(_get(request, "method"), str)
    if has_address and has_method and names & {"request", "requesturi"}:
        return True
    if (has_address or has_method) and _status_key(response):
        return True
    if has_address and names >= {"when", "then"} and _get(response, *_BODY, "bodybase64"):
        return True
    sent, got = (unfold(_stored(dict(side))) for side in (request, response))
    if is_rpc(sent) or is_rpc(got) or is_answer(got):
        return bool(request or _status_key(response))
    if "match" in names and isinstance(sent, dict) and isinstance(got, dict):
        return _key(got, *_MOCKED_ANSWER) is not None or bool(_status_key(response))
    if isinstance(sent, dict) and "method" in sent and isinstance(got, dict):
        return has_tools(got) or has_tools(got.get("result"))
    has_failed = _status_key(response) or (isinstance(got, dict) and "error" in got)
    if (has_address and has_method) or has_failed:
        return is_request(sent) or "customid" in names
    return False


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    entry["request"], entry["response"] = request, response = _sides(entry)
    sent = _request(request, bodies)
    if not response:
        return Interaction(sent, None)
    headers = _headers(response)
    body = chunks.read_body(response, _stored(response), headers, bodies)
    return Interaction(sent, Response(_status(response), headers, body))


def _sides(entry: dict[str, Json]) -> tuple[dict[str, Json], dict[str, Json]]:
    """Takes both sides out of the entry, each as a message."""
    request = _side(entry, _REQUEST, _FLAT_REQUEST, (*_URL, "path", "host", *_HEADERS, *_BODY))
    response = _side(entry, _RESPONSE, _FLAT_RESPONSE, (*_HEADERS, *_BODY, "bodybase64"))
    # A flat entry with one body does not say whose it is.
    if "body" in request and not _key(response, *_CONTENT) and is_answer(unfold(request["body"])):
        response["body"] = request.pop("body")
    return request, response


def _side(
    entry: dict[str, Json], names: tuple[str, ...], flat: re.Pattern[str], marks: tuple[str, ...]
) -> dict[str, Json]:
    key = _key(entry, *names)
    stored = entry.pop(key) if key else None
    value = unfold(stored)
    is_message = (
        isinstance(value, dict)
        and (_key(value, *marks) or _status_key(value) or chunks.list_key(value))
        and not (is_request(value) or is_answer(value) or is_rpc(value))
    )
    message = dict(value) if is_message else {"body": stored} if stored else {}
    for name in list(entry):
        if (field := flat.fullmatch(_plain(name))) and entry[name] is not None:
            short = field[field.lastindex or 0]
            if not _key(message, short) and (short != "status" or _is_status(entry[name])):
                message[short] = entry.pop(name)
    return message


def _request(request: dict[str, Json], bodies: BodyReader) -> Request:
    headers = _headers(request)
    stored = _stored(request)
    if isinstance(stored, list) and stored and all(isinstance(chunk, bytes) for chunk in stored):
        stored = b"".join(stored)
    elif isinstance(stored, list) and chunks.are_lines_of_json(stored):
        stored = "".join(stored)
    if not stored and isinstance(request.get("form"), dict) and request["form"]:
        body = Body("form", fields.pairs(request, "form"))
    else:
        body = bodies.read(stored, headers)
    method = fields.text(_take(request, "method")).lstrip(":").upper()
    sent = Request(method, _url(request) or fields.procedure(body.value), headers, body)
    fields.drop_repeats(request, sent, "form", "url", "host", "request_uri", "endpoint", "path")
    return sent


def _url(request: dict[str, Json]) -> str:
    if not (url := fields.text(_take(request, *_URL))):
        if host := _take(request, "host"):
            scheme = _take(request, "protocol", "scheme") or "http"
            url = fields.origin(scheme, host, _take(request, "port"))
        url += fields.text(_take(request, "path"))
    return fields.with_query(url, fields.pairs(request, "query_param"))


def _headers(message: dict[str, Json]) -> dict[str, str]:
    return fields.headers(message, _key(message, *_HEADERS) or "headers")


def _status(response: dict[str, Json]) -> int:
    """A recorder that sits above HTTP keeps none."""
    key = _status_key(response)
    if key is None:
        return 200
    if isinstance(response[key], dict):
        return fields.status(fields.part(response, key), "code")
    return fields.status(response, key)


def _status_key(response: dict[str, Json]) -> str | None:
    keys = (_key(response, name) for name in _STATUS)
    return next((key for key in keys if key and _is_status(response[key])), None)


def _is_status(stored: Json) -> bool:
    code = stored.get("code") if isinstance(stored, dict) else stored
    return isinstance(code, int | str) and _CODE.match(str(code)) is not None


def _stored(message: dict[str, Json]) -> Json:
    if not _get(message, "body") and (encoded := _take(message, "bodybase64")):
        return fields.from_base64(encoded)
    key = _key(message, *_CONTENT)
    if key is None:
        return fields.body_by_shape(message)
    if not _is_wrapper(message[key]) or _plain(key) == "parsedbody":
        return message.pop(key)
    wrapper = fields.part(message, key)
    if wrapper.get("base64_string"):
        return fields.from_base64(wrapper.pop("base64_string"))
    return next((wrapper.pop(name) for name in _WRAPPED if name in wrapper), None)


def _is_wrapper(stored: Json) -> bool:
    if not isinstance(stored, dict):
        return False
    return stored.keys() == {"encoding"} or bool(stored.keys() & {"base64_string", *_WRAPPED})


def _key(holder: dict[str, Json], *names: str) -> str | None:
    """The key of the first of these names that has a value."""
    keys = {_plain(key): key for key, value in holder.items() if value not in (None, "")}
    return next((keys[name] for name in names if name in keys), None)


def _get(holder: dict[str, Json], *names: str) -> Json:
    return holder[key] if (key := _key(holder, *names)) else None


def _take(holder: dict[str, Json], *names: str) -> Json:
    return holder.pop(key) if (key := _key(holder, *names)) else None


@lru_cache(maxsize=4096)
def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace("-", "")
