"""HTTP bodies. The bytes decide what a body is, because recorders rewrite and redact headers."""

import re
from urllib.parse import parse_qsl

from promptreview import limits
from promptreview.errors import FormatError, LimitError
from promptreview.formats import jsontext, streams
from promptreview.formats.compression import has_magic, unpack
from promptreview.formats.documents import Body, Json
from promptreview.hashing import sha256

_FORM = re.compile(r"[\w.%\[\]+-]+=[^&\s]*(&[\w.%\[\]+-]+=[^&\s]*)+")
_BOUNDARY = re.compile(rb"(?:\r?\n)?(--[^\r\n]{1,100})\r?\n(?i:content-)")
_PACKINGS = ("gzip", "deflate", "br", "zstd")


class BodyReader:
    """Reads one file's bodies, which share one allowance of unpacked bytes."""

    def __init__(self) -> None:
        self._allowance = limits.UNPACKED_BYTES

    def read(self, stored: Json, headers: dict[str, str]) -> Body:
        if stored is None:
            return Body()
        if not isinstance(stored, str | bytes):
            return Body("json", stored)
        data = stored.encode("utf-8", "surrogatepass") if isinstance(stored, str) else stored
        try:
            return _classify(self._unpacked(data, headers), headers)
        except LimitError:
            raise
        except FormatError as error:
            return Body("undecodable", _describe(data), problem=str(error))

    def _unpacked(self, data: bytes, headers: dict[str, str]) -> bytes:
        if len(data) == 1 and headers.get("content-encoding") == "br":
            return b""  # Nothing, packed with brotli, is one byte that may look like text.
        # Twice, for a recorder that packed what was packed already.
        for _ in range(2):
            if not has_magic(data) and (_text(data) is not None or streams.is_aws(data)):
                break
            try:
                data = unpack(data, self._allowance)
            except LimitError:
                limit = limits.UNPACKED_BYTES // limits.MEGABYTE
                raise LimitError(f"its bodies unpack to more than {limit} MB") from None
            except FormatError:
                claimed = headers.get("content-encoding", "").lower() in _PACKINGS
                textual = re.search("json|event-stream", headers.get("content-type", ""))
                if has_magic(data) or (claimed and textual):
                    raise
                break
            self._allowance -= len(data)
        return data


def _classify(data: bytes, headers: dict[str, str]) -> Body:
    content_type = headers.get("content-type", "").lower()
    if streams.is_aws(data):
        return streams.read_aws(data)
    if boundary := _BOUNDARY.match(data):
        return Body("multipart", _multipart(data, boundary[1]))
    text = _text(data)
    if text is None and re.search(r"charset=\"?(iso-8859|latin|windows-125)", content_type):
        text = data.decode("latin-1")
    if text is None:
        if re.search("json|event-?stream", content_type):
            raise FormatError(f"it is announced as {content_type} and is not text")
        return Body("binary", _describe(data))
    if not text.strip():
        return Body()
    if streams.is_sse(text):
        return streams.read_sse(text)
    if text.lstrip().startswith(("{", "[")) or "json" in content_type:
        try:
            return _json(text, content_type)
        except FormatError as error:
            if isinstance(error, LimitError) or re.match(r'\s*(\{\s*"|\[\s*\{)', text):
                raise
    if "x-www-form-urlencoded" in content_type or _FORM.fullmatch(text):
        fields = parse_qsl(text, keep_blank_values=True, errors="surrogateescape")
        return Body("form", _collect(fields))
    return Body("text", text)


def _json(text: str, content_type: str) -> Body:
    if "ndjson" in content_type or "jsonl" in content_type:
        return Body("stream", jsontext.loads_lines(text))
    try:
        return Body("json", jsontext.loads(text))
    except FormatError as error:
        return Body("stream", jsontext.loads_lines(text, error))


def _text(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode("utf-8-sig", "surrogatepass")
    except UnicodeDecodeError:
        return None


def _describe(data: bytes) -> str:
    return f"{len(data):,} bytes, sha256 {sha256(data)}"


def _multipart(data: bytes, boundary: bytes) -> dict[str, Json]:
    fields: list[tuple[str, Json]] = []
    for part in re.split(rb"\r?\n" + re.escape(boundary), b"\n" + data.lstrip())[1:]:
        if part.startswith(b"--"):
            break
        head, *rest = re.split(rb"\r?\n\r?\n", part, maxsplit=1)
        headers, content = head.decode("utf-8", "replace"), b"".join(rest)
        text = _text(content)
        value: Json = _describe(content) if text is None else text
        if filename := re.search(r'filename="([^"]*)"', headers):
            media_type = re.search(r"(?im)^content-type:\s*(\S+)", headers)
            value = {
                "filename": filename[1],
                "type": media_type and media_type[1],
                "content": value,
            }
        name = re.search(r'\bname="?([^";\r\n]*)', headers)
        fields.append((name[1] if name else "part", value))
    return _collect(fields)


def _collect(fields: list[tuple[str, Json]]) -> dict[str, Json]:
    grouped: dict[str, list[Json]] = {}
    for name, value in fields:
        grouped.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in grouped.items()}
