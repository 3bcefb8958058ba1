"""A heading or a tag with nothing under it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    hits,
    is_in_ticks,
)
from promptreview.flaws.sent import Passage

_HEADING = re.compile(
    r"\n(?P<mark>(?P<level>##{0,5}) (?P<name>[^\n]{1,200}+))"
    r"(?=(?P<gap>\n\s{0,40})(?:(?P<next>#{1,6}) |</|\Z))"
)
_TAG = re.compile(r"<(?P<name>[\w-]{1,60}+)(?: [^<>\n]{0,200}+)?>(?P<gap>\s{0,40}+)</(?P=name)>")
_IS_EMPTY = re.compile(r"\s*(?:#|</|\Z)")


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    if "#" not in passage.text and "<" not in passage.text:
        return
    text = f"\n{passage.text}\n"
    for name, span, opening, is_plain in (*_headings(text), *_tags(text)):
        following = list(other.after(opening))
        had_content = following and not any(_is_empty(opening, each) for each in following)
        if had_content or (is_plain and not passage.is_data):
            message = f"the model reads {quoted(name)} with nothing under it"
            yield Flaw.of(Kind.EMPTY_SECTION, name, passage.where, message, text, span)


class _Empty(NamedTuple):
    name: str
    span: tuple[int, int]
    opening: str
    # Nothing suggests that it is meant, so it counts with no other version to show it.
    is_plain: bool


def _is_empty(opening: str, following: str) -> bool:
    """A subsection is content."""
    level = len(opening) - len(opening.lstrip("#"))
    has_subsection = level and following.lstrip().startswith("#" * (level + 1))
    return bool(_IS_EMPTY.match(following)) and not has_subsection


def _headings(text: str) -> Iterator[_Empty]:
    found = [it for it in hits(_HEADING, text) if len(it["next"] or "") <= len(it["level"])]
    ends = {hit.end("gap") for hit in found}
    starts = {hit.start("mark") for hit in found}
    for hit in found:
        # Several in a row are an outline to follow, and the last line is a cue to go on from.
        is_outline = hit.start("mark") in ends or hit.end("gap") in starts or _is_announced(hit)
        # A title over its equals, or a comment in a script.
        is_title = len(hit["level"]) == 1 and (hit.start() == 0 or hit["gap"] == "\n")
        is_plain = hit["next"] == hit["level"] and not (is_outline or is_title)
        yield _Empty(hit["mark"].strip(), hit.span("mark"), hit["mark"] + "\n", is_plain)


def _tags(text: str) -> Iterator[_Empty]:
    for hit in hits(_TAG, text) if "</" in text else ():
        opening = text[hit.start() : hit.start("gap")]
        is_alone = "\n" in hit["gap"] and text[hit.start() - 1] == "\n"
        if not is_in_ticks(hit):
            yield _Empty(opening, hit.span(), opening, is_alone and not _is_announced(hit))


def _is_announced(hit: re.Match[str]) -> bool:
    """As by "Answer in this form:"."""
    return hit.string[max(hit.start() - 10, 0) : hit.start()].rstrip().endswith(":")
