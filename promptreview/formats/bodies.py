"""HTTP bodies. The bytes decide what a body is, because recorders rewrite and redact headers."""

import re
from email.message import Message
from email.utils import quote
from functools import lru_cache
from typing import cast
from urllib.parse import parse_qsl

from promptreview import limits
from promptreview.charsets import to_text
from promptreview.errors import FormatError, LimitError
from promptreview.formats import jsontext, streams
from promptreview.formats.compression import has_magic, unpack
from promptreview.formats.documents import Body, Json
from promptreview.formats.leftovers import left_over
from promptreview.hashing import sha256

_FORM = re.compile(r"[\w.%\[\]+-]+=[^&\s]*(&[\w.%\[\]+-]+=[^&\s]*)+")
_BOUNDARY = re.compile(rb"(?:\r?\n)?--([ -~]{1,100})\r?\n(?i:content-)")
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
        if isinstance(stored, str):
            # The recorder has decoded it already, so the declared charset no longer applies.
            data, charset = stored.encode("utf-8", "surrogatepass"), "utf-8"
        else:
            data, charset = stored, _charset(headers.get("content-type", ""))
        try:
            return _classify(self._unpacked(data, headers), headers, charset)
        except LimitError:
            raise
        except FormatError as error:
            return Body("undecodable", _describe(data), problem=str(error))

    def _unpacked(self, data: bytes, headers: dict[str, str]) -> bytes:
        if len(data) == 1 and headers.get("content-encoding") == "br":
            return b""  # An empty body in brotli is one byte, which may look like text.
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


def _classify(data: bytes, headers: dict[str, str], charset: str) -> Body:
    content_type = headers.get("content-type", "").lower()
    if streams.is_aws(data):
        return streams.read_aws(data)
    if boundary := _BOUNDARY.match(data):
        return _multipart(data, boundary[1])
    text = _text(data, charset)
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


@lru_cache(maxsize=64)
def _charset(content_type: str) -> str:
    header = Message()
    header["content-type"] = content_type
    return header.get_content_charset("utf-8")


def _text(data: bytes, charset: str = "utf-8") -> str | None:
    try:
        text = to_text(data, charset, "surrogatepass")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text else text


def _describe(data: bytes) -> str:
    return f"{len(data):,} bytes, sha256 {sha256(data)}"


def _multipart(data: bytes, boundary: bytes) -> Body:
    """The boundary is taken from the body, since recorders often drop or rewrite the header."""
    from email import parser, policy  # Slow to import, and few bodies need it.

    if data.count(b"\n--") > limits.MULTIPART_PARTS:
        raise LimitError(f"a multipart body has more than {limits.MULTIPART_PARTS:,} parts")
    head = f'Content-Type: multipart/mixed; boundary="{quote(boundary.decode())}"\r\n\r\n'
    try:
        message = parser.BytesParser(policy=policy.HTTP).parsebytes(head.encode() + data)
        parts = [part for part in message.walk() if not part.is_multipart()]
        named = [_field(part) for part in parts]
        headers = [
            (name, _other_headers(part)) for (name, _), part in zip(named, parts, strict=True)
        ]
    except RecursionError:
        raise LimitError(jsontext.TOO_DEEP) from None
    except (ValueError, IndexError) as error:
        raise FormatError(f"a part has a broken header: {error}") from None
    unread = {
        "part headers": _collect(headers),
        "after the parts": (message.epilogue or "").strip(),
    }
    return Body("multipart", _collect(named), unread=left_over(unread))


def _other_headers(part: Message) -> dict[str, str]:
    is_file = part.get_filename() is not None
    used = {"content-disposition", "content-type"} if is_file else {"content-disposition"}
    return {name.lower(): str(value) for name, value in part.items() if name.lower() not in used}


def _field(part: Message) -> tuple[str, Json]:
    content = cast(bytes, part.get_payload(decode=True))
    text = _text(content, part.get_content_charset("utf-8"))
    value: Json = _describe(content) if text is None else text
    if (filename := part.get_filename()) is not None:
        media_type = part.get_content_type() if "content-type" in part else None
        value = {"filename": filename, "type": media_type, "content": value}
    return str(part.get_param("name", "part", "content-disposition")), value


def _collect(fields: list[tuple[str, Json]]) -> dict[str, Json]:
    grouped: dict[str, list[Json]] = {}
    for name, value in fields:
        grouped.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in grouped.items()}
