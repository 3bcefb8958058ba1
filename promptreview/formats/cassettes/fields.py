"""Fields that every recorder stores in its own way."""

import base64
import re

from promptreview.charsets import to_text
from promptreview.errors import FormatError
from promptreview.formats.documents import Json


def mapping(value: Json, name: str) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise FormatError(f"its {name} is missing or is not a mapping")
    return value


def text(value: Json) -> str:
    if isinstance(value, list):
        return ", ".join(map(text, value))
    if isinstance(value, bytes):
        return to_text(value, "latin-1", "replace")  # What HTTP headers are sent in.
    return "" if value is None else str(value)


def headers(value: Json) -> dict[str, str]:
    """Lower-case names, each with its values joined."""
    if isinstance(value, dict) and isinstance(value.get("_store"), dict):
        value = list(value["_store"].values())  # A pickled CaseInsensitiveDict.
    found: dict[str, str] = {}
    for item in (
        value.items() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        match item:
            case {"name": name, "value": content} | (name, content):
                pass
            case str():
                name, _, content = item.partition(":")
            case _:
                continue
        name, content = text(name).lower(), text(content).strip()
        found[name] = f"{found[name]}, {content}" if name in found else content
    return found


def status(value: Json) -> int:
    code = re.match(r"\d{1,3}\b", text(value))
    if code is None:
        raise FormatError("its response has no status code")
    return int(code[0])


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
