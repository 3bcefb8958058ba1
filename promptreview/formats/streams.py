"""Streamed bodies as lists of events: server-sent events and AWS event streams."""

import base64
import re
import struct
import zlib

from promptreview.charsets import to_text
from promptreview.errors import FormatError
from promptreview.formats import jsontext
from promptreview.formats.documents import Body, Json
from promptreview.providers import KNOWN

DONE = "[DONE]"
_SSE_START = re.compile(r"\s*(?>:[^\r\n]*[\r\n]+|(?:id|retry):[^\r\n]*[\r\n]+)*+(?:data|event):")
_SSE_UPKEEP = re.compile(r"\s*(:|id:|retry:|event:(?!.*error))")
_DONE_LINE = re.compile(r"data: ?\[DONE\]\s*?$", re.MULTILINE)
_AWS_PRELUDE = struct.Struct(">III")
_AWS_CHECKSUM_SIZE = 4
_AWS_EVENT_NAME = re.compile(rb":(?:event|exception)-type\x07(..)", re.DOTALL)


def is_sse(text: str) -> bool:
    return _SSE_START.match(text) is not None


def read_sse(text: str) -> Body:
    events, names, others = [], [], []
    for block in text.replace("\r\n", "\n").replace("\r", "\n").split("\n\n"):
        name, lines = "", []
        for line in block.split("\n"):
            if line.startswith("data:"):
                lines.append(line[5:].removeprefix(" "))
            elif line.startswith("event:"):
                name = line[6:].strip()
            elif line.strip():
                others.append(line)
        if name and not lines:
            others.append(f"event: {name}")
        for payload in _payloads(lines):
            events.append(payload)
            names.append(name)
    says_done = bool(_DONE_LINE.search(text))
    return Body("stream", events, tuple(names), says_done=says_done, unread=_sorted_out(others))


def _sorted_out(lines: list[str]) -> dict[str, Json]:
    """Lines that carry no data. One that is no field at all is often an error."""
    found: dict[str, Json] = {}
    for line in lines:
        name = "ids and comments" if _SSE_UPKEEP.match(line) else "lines that are no event"
        found.setdefault(name, []).append(line)
    return found


def _payloads(lines: list[str]) -> list[Json]:
    data = "\n".join(line for line in lines if line.strip() != DONE)
    if not data.strip():
        return []
    if not data.lstrip().startswith(("{", "[")):
        return [data]
    try:
        return [jsontext.loads(data)]
    except FormatError as error:
        try:
            # Some recorders drop the blank lines between events.
            return jsontext.loads_lines(data, error)
        except FormatError:
            if data.lstrip().startswith('{"'):
                raise type(error)(f"an event is {error.cause}") from None
            return [data]


def is_aws(data: bytes) -> bool:
    return len(data) >= 16 and zlib.crc32(data[:8]) == _AWS_PRELUDE.unpack_from(data)[2]


def read_aws(data: bytes) -> Body:
    events, names = [], []
    start = 0
    while start < len(data):
        if not is_aws(data[start : start + 16]):
            raise FormatError(f"the AWS event stream has a broken frame at byte {start}")
        size, headers_size, _ = _AWS_PRELUDE.unpack_from(data, start)
        frame = data[start : start + size]
        payload_start = _AWS_PRELUDE.size + headers_size
        if len(frame) < size or size < payload_start + _AWS_CHECKSUM_SIZE:
            raise FormatError(f"the AWS event stream is cut off at byte {start}")
        name = _AWS_EVENT_NAME.search(frame, 0, payload_start)
        event = frame[name.end() : name.end() + int.from_bytes(name[1])] if name else b""
        names.append("" if event == b"chunk" else to_text(event, errors="replace"))
        events.append(_aws_payload(frame[payload_start:-_AWS_CHECKSUM_SIZE]))
        start += size
    return Body("stream", events, tuple(names))


def _aws_payload(data: bytes) -> Json:
    payload = jsontext.unfold(to_text(data, errors="replace"))
    if not isinstance(payload, dict):
        return payload
    for key in KNOWN.padding_keys:
        payload.pop(key, None)
    if payload.keys() == {"bytes"} and isinstance(payload["bytes"], str):
        try:
            return jsontext.unfold(to_text(base64.b64decode(payload["bytes"])))
        except ValueError as error:
            raise FormatError(f"an AWS frame holds broken base64: {error}") from None
    return payload
