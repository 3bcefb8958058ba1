"""Differences that the eye cannot see: naming them, and drawing them."""

import json
import re
import unicodedata

# Controls, odd spaces, zero-width and direction marks, tag characters and lone surrogates.
_ALWAYS = (
    "\x00-\x08\x0b-\x1f\x7f-\xa0\xad\u034f\u061c\u115f\u1160\u1680\u180e\u2000-\u200b\u200e\u200f"
    "\u2028-\u202f\u205f-\u206f\u2800\u3164\ufeff\uffa0\ufff9-\ufffb\ud800-\udfff"
    "\U000e0000-\U000e007f"
)
# These belong to emoji and to ordinary Persian or Japanese, so they are drawn only when edited.
_WHEN_EDITED = "\u200c\u200d\u3000\ufe00-\ufe0f\U000e0100-\U000e01ef"
ALWAYS_DRAWN = re.compile(f"[{_ALWAYS}]")
DRAWN_WHEN_EDITED = re.compile(f"[{_ALWAYS}{_WHEN_EDITED}]")
_ESCAPED_IN_QUOTES = re.compile(f"[{_ALWAYS}{_WHEN_EDITED}\u0300-\u036f]")

_NAMES = {"\r": "carriage return", "\x1b": "escape", "\0": "null", "\ufeff": "byte-order mark"}
_BADGES = {
    "\r": "CR",
    "\x1b": "ESC",
    "\xa0": "NBSP",
    "\xad": "SHY",
    "\u200b": "ZWSP",
    "\u200c": "ZWNJ",
    "\u200d": "ZWJ",
    "\u200e": "LRM",
    "\u200f": "RLM",
    "\u202d": "LRO",
    "\u202e": "RLO",
    "\u202f": "NNBSP",
    "\ufeff": "BOM",
}


def badge(character: str) -> str:
    return _BADGES.get(character) or f"U+{ord(character):04X}"


def name(character: str) -> str:
    if "\udc80" <= character <= "\udcff":
        return f"byte 0x{ord(character) - 0xDC00:02X}, not UTF-8"
    title = _NAMES.get(character) or unicodedata.name(character, "control character").lower()
    return f"{title} (U+{ord(character):04X})"


def name_invisible(removed: str, added: str, *, ends_line: bool) -> list[str]:
    """What is invisible about one word-level edit."""
    if unicodedata.normalize("NFC", removed) == unicodedata.normalize("NFC", added):
        return [f"Unicode normal form ({_normal_form(removed)} to {_normal_form(added)})"]
    if removed.replace("\r\n", "\n") == added.replace("\r\n", "\n"):
        return ["line end (LF to CRLF)" if len(added) > len(removed) else "line end (CRLF to LF)"]
    odd = {*DRAWN_WHEN_EDITED.findall(removed), *DRAWN_WHEN_EDITED.findall(added)}
    names = [name(c) for c in sorted(odd) if removed.count(c) != added.count(c)]
    # An odd space that took a plain one's place is named already.
    old, new = (re.sub(r"[^\S \t\n\r]", " ", text) for text in (removed, added))
    removed, added = DRAWN_WHEN_EDITED.sub("", old), DRAWN_WHEN_EDITED.sub("", new)
    if removed.split() == added.split():
        trailing = "trailing " if ends_line else ""
        blanks = {" ": trailing + "space", "\t": trailing + "tab", "\n": "line break"}
        names += [label for c, label in blanks.items() if removed.count(c) != added.count(c)]
    return names


def _normal_form(text: str) -> str:
    if unicodedata.is_normalized("NFC", text):
        return "NFC"
    return "NFD" if unicodedata.is_normalized("NFD", text) else "mixed"


def quote(text: str) -> str:
    """A JSON string in which letters stay readable and nothing is invisible."""
    return _ESCAPED_IN_QUOTES.sub(_escape, json.dumps(text, ensure_ascii=False))


def printable(text: str) -> str:
    """One line that cannot steer a terminal or reorder what stands around it."""
    return ALWAYS_DRAWN.sub(_escape, text).replace("\n", "\\n")


def _escape(match: re.Match[str]) -> str:
    return "\\u007f" if match[0] == "\x7f" else json.dumps(match[0])[1:-1]
