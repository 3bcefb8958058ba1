"""Fields that every recorder stores in its own way. What is read is taken out of its mapping."""

import base64
import re
from urllib.parse import parse_qsl, urlencode

from promptreview.charsets import to_text
from promptreview.errors import FormatError
from promptreview.formats.documents import Json, Request
from promptreview.formats.jsontext import unfold
from promptreview.formats.shapes import is_answer, is_request


def mapping(value: Json, name: str) -> dict[str, Json]:
    """A copy, since YAML's aliases let several entries share one mapping."""
    if not isinstance(value, dict):
        raise FormatError(f"its {name} is missing or is not a mapping")
    return dict(value)


def part(parent: dict[str, Json], key: str, *, optional: bool = False) -> dict[str, Json]:
    """A mapping to take fields from. What is left of it stays in its parent."""
    found = parent[key] = {} if optional and not parent.get(key) else mapping(parent.get(key), key)
    return found


def first(parent: dict[str, Json], *keys: str) -> Json:
    return next((parent.pop(key) for key in keys if parent.get(key)), None)


def body_by_shape(message: dict[str, Json]) -> Json:
    """For a recorder that has a name of its own for the body."""
    values = ((key, unfold(stored)) for key, stored in message.items())
    return first(message, *(key for key, each in values if is_request(each) or is_answer(each)))


def text(value: Json) -> str:
    if type(value) is str:
        return value
    if isinstance(value, list):
        return ", ".join(map(text, value))
    if isinstance(value, bytes):
        return to_text(value, "latin-1", "replace")  # What HTTP headers are sent in.
    return "" if value is None else str(value)


def method(request: dict[str, Json]) -> str:
    return text(request.pop("method", None)).lstrip(":").upper()


def procedure(body: Json) -> str:
    """What a JSON-RPC request calls. It stands in for the address where there is none."""
    return text(body.get("method")) if isinstance(body, dict) else ""


def headers(message: dict[str, Json], key: str) -> dict[str, str]:
    stored = message.get(key)
    if isinstance(stored, dict) and isinstance(stored.get("_store"), dict):
        message[key] = list(stored["_store"].values())  # A pickled CaseInsensitiveDict.
    return pairs(message, key, as_headers=True)


def pairs(parent: dict[str, Json], key: str, *, as_headers: bool = False) -> dict[str, str]:
    """Names, each with its values joined."""
    stored = parent.get(key)
    if not isinstance(stored, dict | list):
        return {}
    found: dict[str, str] = {}
    parent[key] = rest = []
    for item in stored.items() if isinstance(stored, dict) else stored:
        match item:
            case {"name": name, "value": content, **more}:
                more.pop("_fromType", None)  # Polly notes that a header was given as a list.
                rest += [{text(name): more}] if more else []
            case (name, content):
                pass
            case str():
                name, _, content = item.partition(":")
            case _:
                rest.append(item)
                continue
        name, content = text(name), text(content)
        if as_headers:
            name, content = name.lower(), content.strip()
        found[name] = f"{found[name]}, {content}" if name in found else content
    return found


def status(parent: dict[str, Json], key: str, default: int | None = None) -> int:
    stored = text(parent.pop(key, default))
    code = re.match(r"\d{1,3}\b", stored)
    if code is None:
        raise FormatError("its response has no status code")
    if reason := stored[code.end() :].strip():
        parent[key] = reason
    return int(code[0])


def origin(scheme: Json, host: Json, port: Json) -> str:
    return f"{scheme}://{host}" + ("" if port in (80, 443, None) else f":{port}")


def with_query(url: str, parameters: dict[str, str]) -> str:
    if not parameters:
        return url
    return url + ("&" if "?" in url else "?") + urlencode(parameters, errors="surrogatepass")


def drop_repeats(parent: dict[str, Json], request: Request, *keys: str) -> None:
    """Removes fields that only repeat the request's URL or form, such as HAR's `queryString`."""
    for key in keys:
        if isinstance(parent.get(key), dict | list):
            _drop_known_fields(parent, key, request)
        elif key in parent and text(parent[key]) in request.url:
            del parent[key]


def _drop_known_fields(parent: dict[str, Json], key: str, request: Request) -> None:
    if isinstance(parent[key], dict):
        parent[key] = {
            name: each["values"] if _is_journal_field(name, each) else each
            for name, each in parent[key].items()
        }
    query = parse_qsl(request.url.partition("?")[2], keep_blank_values=True)
    known = {*query, *pairs({"query": query}, "query").items()}
    if request.body.kind in ("form", "multipart"):
        known |= {(name, text(value)) for name, value in request.body.value.items()}
    others = dict(pair for pair in pairs(parent, key).items() if pair not in known)
    parent[key] = [others, *parent[key]] if any(parent[key]) else others


def _is_journal_field(name: str, stored: Json) -> bool:
    """WireMock's journal stores a parameter as {"key": NAME, "values": […]}."""
    return isinstance(stored, dict) and stored == {"key": name, "values": stored.get("values")}


def from_base64(value: Json) -> bytes:
    try:
        return base64.b64decode(text(value))
    except ValueError as error:
        raise FormatError(f"a body is broken base64: {error}") from None


def from_hex(chunks: Json) -> bytes | None:
    try:
        return bytes.fromhex("".join(chunks)) or None
    except (TypeError, ValueError):
        return None
