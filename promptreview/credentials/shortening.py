"""Leaving out images, sound and embeddings. They are most of a cassette, and hold no credential."""

import re
import string
from collections.abc import Iterator

from promptreview.formats.documents import Cassette, Document

# How each kind of file starts in base64. Other base64 may be a packed body, which must be read.
_STARTS = (
    b"iVBORw0KGgo",  # PNG
    b"/9j/",  # JPEG
    b"_9j_",
    b"R0lGOD",  # GIF
    b"UklGR",  # WebP, WAV
    b"SUQz",  # MP3
    b"AAAA[A-Za-z]{2}Z0eXB",  # MP4
)
_LONG_FILE = re.compile(rb"""[\n ,"'](?:%s)[\w+/-]{4000}""" % b"|".join(_STARTS))
_ALPHABET = f"{string.ascii_letters}{string.digits}+/_-".encode()
_STEP = 4000
_WORTH_A_SEARCH = 15_000
# A long YAML list of numbers. Only its first line is kept.
_VECTOR = re.compile(rb"(- -?\d\.\d[\de-]*+\r?\n)(?> *+- -?\d\.\d[\de-]*+\r?\n){50,}+")


def shortened(data: bytes) -> bytes:
    if len(data) < _WORTH_A_SEARCH:
        return data
    return _VECTOR.sub(rb"\1", b"".join(data[start:end] for start, end in _outside_media(data)))


def was_read_whole(document: Document) -> bool:
    return isinstance(document, Cassette) and not any(
        message and message.body.problem
        for each in document.interactions
        for message in (each.request, each.response)
    )


def worth_reading(text: str) -> list[tuple[int, int]]:
    """The start and end of each stretch of the text, without the bulk of base64 media."""
    half = _STEP // 2
    if all(text.find(" ", at, at + half) >= 0 for at in range(0, len(text) - half, half)):
        return [(0, len(text))]
    # One byte a character, so that offsets hold for the text too.
    return list(_outside_media(text.encode("ascii", "replace")))


def _outside_media(data: bytes) -> Iterator[tuple[int, int]]:
    kept_from = 0
    while found := _LONG_FILE.search(data, kept_from):
        end = found.end()
        yield kept_from, end
        while len(step := data[end : end + _STEP]) == _STEP and not step.translate(None, _ALPHABET):
            end += _STEP
        # The last step stays, in case a credential follows with nothing between.
        kept_from = max(end - _STEP, found.end())
    yield kept_from, len(data)
