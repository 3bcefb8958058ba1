"""Escapes or mis-decoded text where plain characters belonged."""

import html
import json
import re
from collections.abc import Iterator

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    hits,
    is_in_ticks,
    is_taught,
    sentence_around,
)
from promptreview.flaws.sent import Passage

_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|nbsp|#\d{2,6}|#[xX][0-9a-fA-F]{2,5});")
_ESCAPES = re.compile(r"\\u[0-9a-fA-F]{4}(?:\\u[0-9a-fA-F]{4}){0,9}")
_LINE_BREAK = re.compile(r"\\n")
# UTF-8 that was read as Windows-1252 or Latin-1, and the mark for a byte that could not be read.
_TAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_GARBLED = re.compile(f"[ÂÃÐÑ]{_TAIL}|[âãäå]{_TAIL}{{2}}|ð{_TAIL}{{3}}|\ufffd")
_MARKUP = re.compile(r"</\w+>|https?://\S*$")
_AROUND = 12


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    text = passage.text
    for pattern, signs, what in (
        (_ENTITY, "&", "escaped for HTML"),
        (_ESCAPES, "\\", "an escape in place of a character"),
        (_LINE_BREAK, "\\", "an escape in place of a line break"),
        (_GARBLED, "" if text.isascii() else "ÂÃÐÑâãäåð\ufffd", "decoded wrongly"),
    ):
        end = 0
        for hit in hits(pattern, text) if any(map(text.__contains__, signs)) else ():
            needs_proof = passage.is_data or pattern is _LINE_BREAK or _is_shown(hit)
            if hit.start() < end or (needs_proof and not _was_plain(hit, other)) or is_taught(hit):
                continue
            # One for each line: the rest of it has the same cause.
            end = text.find("\n", hit.end()) % (len(text) + 1)
            message = f"the model reads {quoted(hit[0])}, which is {what}"
            yield Flaw.of(Kind.ESCAPED_TEXT, hit[0], passage.where, message, text, hit.span())


def _is_shown(hit: re.Match[str]) -> bool:
    """In code or in markup, an escape may be right."""
    before, after = sentence_around(hit)
    return is_in_ticks(hit) or bool(_MARKUP.search(before) or "</" in after)


def _was_plain(hit: re.Match[str], other: Other) -> bool:
    text, (start, end) = hit.string, hit.span()
    left, right = text[max(start - _AROUND, 0) : start], text[end : end + 2]
    # The next character may be escaped too.
    plain = left + _plain(hit[0]) + re.split(r"[&\\]|[^ -~]", right)[0]
    return len(plain) > 3 and other.has(plain) and not other.has(left + hit[0])


def _plain(found: str) -> str:
    if found.startswith("&"):
        return html.unescape(found)
    if found.startswith("\\"):
        return str(json.loads(f'"{found}"'))
    sent = b"".join(
        each.encode("cp1252", "ignore") or each.encode("latin-1", "ignore") for each in found
    )
    return sent.decode(errors="ignore")
