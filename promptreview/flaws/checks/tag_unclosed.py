"""A tag that is not closed, or is closed under another name."""

import re
from collections import Counter
from collections.abc import Iterator

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw
from promptreview.flaws.prose import (
    hits,
    is_in_ticks,
    line_before,
)
from promptreview.flaws.sent import Passage

_NAMES = re.compile(r"<(/?[^\W\d][\w.:-]{0,60})[ >]")
_ATTRIBUTES = r"""(?: +[\w:-]+=(?:"[^"\n]*"|'[^'\n]*'|\w+))*"""
# HTML needs no end for these.
_NEED_NO_END = {"br", "hr", "img", "input", "meta", "link", "p", "li", "tr", "td", "th", "col"}
_MOST_NAMES = 30


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    text = passage.text
    if "<" not in text:
        return
    counts = Counter(_NAMES.findall(text))
    unclosed = [it for it in counts if it[0] != "/" and counts[it] > counts.get(f"/{it}", 0)]
    strays = [it for it in counts if it[0] == "/" and counts[it] > counts.get(it[1:], 0)]
    for name in [each for each in unclosed if each not in _NEED_NO_END][:_MOST_NAMES]:
        was_closed = _was_closed(text, name, other)
        if not (opening := _left_open(text, name, anywhere=was_closed)):
            continue
        ends = (it for each in strays[:_MOST_NAMES] for it in _tags(text, each))
        stray = next((it for it in ends if it.start() > opening.end()), None)
        rest = text[opening.end() :]
        # At the very end it is a cue. With no other tag closed, it may stand for a value.
        holds_lines = rest[:1] in "\r\n" and rest.strip() and "</" in text
        if was_closed or (not passage.is_data and (stray or holds_lines)):
            how = f"closed by {stray[0]}" if stray else "never closed"
            message = f"the model reads <{name}> {how}, and cannot tell where it ends"
            span = (stray or opening).span()
            yield Flaw.of(Kind.TAG_UNCLOSED, name, passage.where, message, text, span)


def _tags(text: str, name: str) -> Iterator[re.Match[str]]:
    pattern = re.compile(f"<{re.escape(name)}{_ATTRIBUTES}>")
    return (hit for hit in hits(pattern, text) if not is_in_ticks(hit))


def _was_closed(text: str, name: str, other: Other) -> bool:
    """The other version opens it as often, and closes it more often."""
    opened, closed = text.count(f"<{name}"), text.count(f"</{name}>")
    return any(
        each.count(f"</{name}>") > closed and each.count(f"<{name}") == opened
        for each in other.texts[:_MOST_NAMES]
    )


def _left_open(text: str, name: str, *, anywhere: bool) -> re.Match[str] | None:
    """Within a line, a tag may be only mentioned: "Think in <scratch> tags"."""
    openings = [
        hit
        for hit in _tags(text, name)
        if (anywhere or line_before(text, hit.start()).strip()[-1:] in ("", ":"))
        and not re.match(r" (?:tags?|blocks?|is|are|and|or)\b", text[hit.end() : hit.end() + 9])
    ]
    if len(openings) <= text.count(f"</{name}>"):
        return None
    limits = [*(each.start() for each in openings[1:]), len(text)]
    pairs = zip(openings, limits, strict=True)
    return next((it for it, limit in pairs if text.find(f"</{name}>", it.end(), limit) < 0), None)
