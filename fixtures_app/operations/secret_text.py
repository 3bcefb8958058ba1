"""Where a text holds a secret: whole, or only a piece of it."""

import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import quote, unquote

from promptreview import credentials
from promptreview.config import Settings
from promptreview.credentials.blanking import Span, blank_spans, in_base64, joined_spans

BLANK = "[erased]"
SHORTEST = 6
# A message quotes a stretch of text, which may begin or end inside the secret.
_SHORTEST_PIECE = 12
# Some logins give a token as the user's name.
_LONGEST_USER_NAME = 20

_LOGIN = re.compile(r"://([^/:@\s]*)(?::(\S*))?@")
_LAST_VALUE = re.compile(
    r"""(?i)(?:\b(?:bearer|basic|token) +|^[\w"' -]+(?:: | ?= ?)["']?)([^\s"']+)["',;]*$"""
)
_BASIC = re.compile(r"(?i)\bbasic +([\w+/]+=*)")
_BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")
_HASH = re.compile(r"[0-9a-f]{16,}")
# A line break, escaped or not, with what YAML, a quotation or a comment puts around it.
_BREAK = r"(?:[ \\]{0,3}(?:\r?\n|(?:\\r)?\\n)[ \t>#\\]{0,80})?"
_SPACE = r"(?:\s|\\+[nrt ]|%20|%0[AaDd]|\+)+"


class Secret:
    def __init__(self, text: str) -> None:
        self.text = text
        self.credentials = sorted(_credentials_in(text), key=len, reverse=True)
        forms = [text, *self.credentials]
        self._written = [re.compile(_however_written(each)) for each in forms]
        self._encoded = {core for each in forms for core in in_base64(each)}
        size = min(len(text), _SHORTEST_PIECE)
        pieces = {text[at : at + size] for at in range(len(text) - size + 1)}
        self._pieces = re.compile(f"(?=({'|'.join(map(re.escape, pieces))}))")

    def whole_in(self, text: str) -> list[Span]:
        """Where it is, or its credential part."""
        found = [match.span() for each in self._written for match in each.finditer(text)]
        if cores := [core for core in self._encoded if core in text]:
            runs = _BASE64.finditer(text)
            found += [run.span() for run in runs if any(core in run[0] for core in cores)]
        return joined_spans(_outside_hashes(text, found))

    def pieces_in(self, text: str) -> list[Span]:
        found = joined_spans(match.span(1) for match in self._pieces.finditer(text))
        return _outside_hashes(text, found)

    def is_telling(self, piece: str) -> bool:
        """Does it give some of the credential part away?"""
        return any(
            each[:SHORTEST] in piece or each[-SHORTEST:] in piece for each in self.credentials
        )


def blank(text: str, spans: list[Span]) -> str:
    return blank_spans(text, spans, lambda _: BLANK)


def _credentials_in(text: str) -> set[str]:
    parts = {each.value for each in credentials.find_in_bytes("", text.encode(), Settings())}
    for user, password in _LOGIN.findall(text):
        parts |= {unquote(password), user if len(user) > _LONGEST_USER_NAME else ""}
    for login in _BASIC.findall(text):
        with suppress(ValueError):
            parts.add(b64decode(login).decode().partition(":")[2])
    parts.update(_LAST_VALUE.findall(text))
    # In postgres://postgres:postgres@db, the password is an ordinary word.
    return {each for each in parts - {text} if len(each) >= SHORTEST and text.count(each) <= 1}


def _however_written(text: str) -> str:
    """A pattern that allows for escapes, percent signs and line breaks."""

    def spellings(character: str) -> str:
        if character.isascii() and character.isalnum():
            return character
        percent = quote(character, safe="") if ord(character) > 127 else f"%{ord(character):02x}"
        escapes = rf"(?i:{percent}|\\+u{ord(character):04x})"
        return rf"(?:\\{{0,3}}{re.escape(character)}|{escapes})"

    return _SPACE.join(_BREAK.join(map(spellings, word)) for word in text.split())


def _outside_hashes(text: str, spans: list[Span]) -> list[Span]:
    """A short secret such as 123456 is in many a hash by chance."""
    hashes = [match.span() for match in _HASH.finditer(text)] if spans else []
    return [
        (start, end)
        for start, end in spans
        if end - start >= 16 or not any(first <= start and end <= last for first, last in hashes)
    ]
