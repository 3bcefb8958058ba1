"""Whether a file may hold a phrase, by a quick look at its bytes."""

import re
from collections.abc import Iterable
from functools import cache

_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
# Between two words there may be escapes, and in source the prefix of the next string.
_BETWEEN = (
    rb"(?:\\++(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|x[0-9a-fA-F]{2}|[nrtNL])"
    rb"""|[frFR]{1,2}["']|[^A-Za-z0-9])"""
)
# What a quick look cannot see into: gzip, zstd, UTF-16, and a body in base64.
_PACKED = (b"\x1f\x8b", b"\x28\xb5", b"\xff\xfe", b"\xfe\xff")
# Each of those has one of these in its first four bytes. One byte is the quickest to find.
_BYTES_OF_PACKED = (b"\x1f", b"\xfd", b"\xff")
_PACKED_BODY = b"body: !!binary"


def signs_of_any(phrases: Iterable[str]) -> set[bytes]:
    """A file that has none of these holds none of the phrases."""
    return {*_BYTES_OF_PACKED, _PACKED_BODY, *(it for each in phrases for it in _signs_of(each))}


def may_hold(phrases: Iterable[str], data: bytes) -> list[str]:
    if data.startswith(_PACKED) or _PACKED_BODY in data:
        return list(phrases)
    return [each for each in phrases if _may_hold(each, data)]


def _may_hold(phrase: str, data: bytes) -> bool:
    return any(each in data for each in _signs_of(phrase)) and bool(_pattern(phrase).search(data))


@cache
def _signs_of(phrase: str) -> list[bytes]:
    """Any file that holds it has one of these."""
    if words := _ascii_words(phrase):
        return [max(words, key=len)]
    letter = max(phrase)
    code = f"{ord(letter):04x}"[-2:] if ord(letter) < 256 else f"{ord(letter):04x}"
    return [letter.encode(errors="replace"), code.encode(), code.upper().encode()]


@cache
def _pattern(phrase: str) -> re.Pattern[bytes]:
    """It is slow to compile, so that waits until a file has one of the signs."""
    return re.compile((_BETWEEN + b"{1,200}?").join(_ascii_words(phrase)))


def _ascii_words(phrase: str) -> list[bytes]:
    """Empty for a phrase in another script, which has too few to be known by them."""
    words = _ASCII_WORD.findall(phrase)
    return [word.encode() for word in words] if len(words) >= 3 or phrase.isascii() else []
