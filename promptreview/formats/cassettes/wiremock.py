"""WireMock: stub mappings, alone or in a list, and the serve events of its request journal."""

from promptreview.formats import chunks
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields
from promptreview.formats.documents import Interaction, Json, Request, Response
from promptreview.providers.paths import pick

_URL_KEYS = ("absoluteUrl", "url", "urlPath", "urlPathTemplate", "urlPattern", "urlPathPattern")
_OWN_KEYS = {
    *("uuid", "responseDefinition", "bodyPatterns", "queryParameters"),
    *("jsonBody", "base64Body", "bodyFileName"),
    *(key for key in _URL_KEYS if key != "url"),
}


def is_entry(entry: dict[str, Json]) -> bool:
    request, response = (
        entry.get("request"),
        entry.get("response") or entry.get("responseDefinition"),
    )
    if not (isinstance(request, dict) and isinstance(response, dict)):
        return False
    headers = request.get("headers")
    has_matchers = isinstance(headers, dict) and any(
        isinstance(each, dict) for each in headers.values()
    )
    has_own_key = any(side.keys() & _OWN_KEYS for side in (entry, request, response))
    return (has_own_key or has_matchers) and bool(request.keys() & {*_URL_KEYS, "bodyPatterns"})


def oldest_first(items: list[Json]) -> list[Json]:
    """The journal lists the newest first. Finding echoes needs the order of sending."""
    dates = pick(items, "[].request.loggedDate")
    if len(dates) == len(items) and all(isinstance(date, int) for date in dates):
        return sorted(items, key=lambda entry: entry["request"]["loggedDate"], reverse=True)[::-1]
    return items


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    sent = _request(fields.part(entry, "request"), bodies)
    response = fields.part(entry, "response" if entry.get("response") else "responseDefinition")
    headers = fields.headers(response, "headers")
    body = chunks.read_body(response, _stored(response), headers, bodies)
    return Interaction(sent, Response(fields.status(response, "status", 200), headers, body))


def _request(request: dict[str, Json], bodies: BodyReader) -> Request:
    headers = {name.lower(): value for name, value in _exact(request, "headers").items()}
    url = fields.text(fields.first(request, *_URL_KEYS))
    url = fields.with_query(url, _exact(request, "queryParameters"))
    body = bodies.read(_stored(request) or _expected_body(request), headers)
    sent = Request(fields.method(request), url, headers, body)
    fields.drop_repeats(request, sent, "url", "scheme", "host", "port", "queryParams", "formParams")
    return sent


def _exact(request: dict[str, Json], key: str) -> dict[str, str]:
    """The values that are given, or matched exactly. Other matchers stay unread."""
    if not isinstance(request.get(key), dict):
        return fields.pairs(request, key)
    matchers, found = fields.part(request, key), {}
    for name, matcher in list(matchers.items()):
        if not isinstance(matcher, dict):
            found[name] = fields.text(matchers.pop(name))
        elif "equalTo" in matcher:
            found[name] = fields.text(fields.part(matchers, name).pop("equalTo"))
    return found


def _expected_body(request: dict[str, Json]) -> Json:
    if not isinstance(request.get("bodyPatterns"), list):
        return None
    patterns = [fields.mapping(each, "body pattern") for each in request["bodyPatterns"]]
    request["bodyPatterns"] = patterns
    for pattern in patterns:
        if "binaryEqualTo" in pattern:
            return fields.from_base64(pattern.pop("binaryEqualTo"))
        if stored := fields.first(pattern, "equalToJson", "equalTo", "equalToXml"):
            return stored
    return None


def _stored(message: dict[str, Json]) -> Json:
    encoded = fields.first(message, "bodyAsBase64", "base64Body")
    if not encoded:
        return fields.first(message, "body", "jsonBody")
    # The journal has each body twice. Only the base64 keeps bytes that are not text.
    data, text = fields.from_base64(encoded), message.get("body")
    decoded = data.decode(errors="replace")
    if text == decoded or "\ufffd" in decoded:
        message.pop("body", None)
    elif text:
        message["bodyAsBase64"] = decoded
        return message.pop("body")
    return data
