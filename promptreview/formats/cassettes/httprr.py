"""Go's httprr. After the first line, each record is two sizes, a request and a response.

Both are HTTP as it goes over the wire.
"""

import re

from promptreview.errors import FormatError
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import exchanges, fields
from promptreview.formats.documents import Interaction, Json

_START = re.compile(rb"httprr trace v1\r?\n")
_SIZES = re.compile(rb"(\d{1,10}) (\d{1,10})\n")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_CHUNK_SIZE = re.compile(rb"([0-9a-fA-F]{1,8})(?:;[^\r\n]*)?\r\n")


def entries(data: bytes) -> list[Json] | None:
    start = _START.match(data)
    if start is None:
        return None
    found: list[Json] = []
    end = start.end()
    while end < len(data):
        sizes = _SIZES.match(data, end)
        if sizes is None or sizes.end() + int(sizes[1]) + int(sizes[2]) > len(data):
            cause = (
                f"record {len(found) + 1} of the httprr trace does not fit the sizes that it "
                "states. It is cut off, or its text or line ends were changed"
            )
            raise FormatError(cause, data.count(b"\n", 0, end) + 1)
        middle = sizes.end() + int(sizes[1])
        end = middle + int(sizes[2])
        found.append({"request": data[sizes.end() : middle], "response": data[middle:end]})
    return found


def interaction(entry: dict[str, Json], bodies: BodyReader) -> Interaction:
    first_line, request = _message(entry["request"])
    method, _, rest = first_line.partition(" ")
    url, _, version = rest.partition(" ")
    if url.startswith("/") and "host" in request["headers"]:
        url = f"http://{request['headers']['host']}{url}"
    entry["request"] = request | {"method": method, "url": url, "proto": version}
    first_line, response = _message(entry["response"])
    version, _, status = first_line.partition(" ")
    entry["response"] = response | {"status": status, "proto": version}
    return exchanges.interaction(entry, bodies)


def _message(wire: bytes) -> tuple[str, dict[str, Json]]:
    head, body = (*_END_OF_HEAD.split(wire, maxsplit=1), b"")[:2]
    first_line, *lines = map(fields.text, head.splitlines() or [b""])
    headers = fields.headers({"headers": lines}, "headers")
    message: dict[str, Json] = {"headers": headers, "body": body}
    if "chunked" in headers.get("transfer-encoding", "") and _CHUNK_SIZE.match(body):
        message["body"], message["trailers"] = _unchunked(body)
    return first_line, message


def _unchunked(wire: bytes) -> tuple[bytes, bytes]:
    """The body, and the headers that follow it."""
    pieces: list[bytes] = []
    at = 0
    while size := _CHUNK_SIZE.match(wire, at):
        end = size.end() + int(size[1], 16)
        if end == size.end():
            return b"".join(pieces), wire[end:].strip()
        pieces.append(wire[size.end() : end])
        at = end + len(b"\r\n")
    raise FormatError(f"a chunked body is broken at byte {at}")
