"""Fixture text as HTML. Everything is escaped here, and what cannot be seen is drawn."""

import re
from html import escape
from typing import Literal, NamedTuple

from django.utils.safestring import SafeString, mark_safe

from promptreview.compare.text import invisible

_BLANKS = re.compile(r" +|\t|\n")
_BLANK_CLASSES = {" ": "sp", "\t": "tab", "\n": "nl"}


class Piece(NamedTuple):
    """`word` is the unchanged rest of an edited word, `target` the character that a link names."""

    text: str
    style: Literal["", "edit", "word", "masked", "target"] = ""


def draw(text: str, *, edited: bool = False, whitespace: bool = False) -> SafeString:
    html = escape(text, quote=False)
    if whitespace:
        html = _BLANKS.sub(
            lambda blank: f'<i class="{_BLANK_CLASSES[blank[0][0]]}">{blank[0]}</i>', html
        )
    pattern = invisible.DRAWN_WHEN_EDITED if edited else invisible.ALWAYS_DRAWN
    return mark_safe(pattern.sub(_badge, html))


def _badge(match: re.Match[str]) -> str:
    return (
        f'<abbr class="ghost" title="{invisible.name(match[0])}">{invisible.badge(match[0])}</abbr>'
    )


def draw_edit(text: str, *, whitespace: bool = False) -> SafeString:
    return draw(text, edited=True, whitespace=whitespace or not text.strip())


def draw_pieces(pieces: list[Piece], tag: Literal["del", "ins"], *, whitespace: bool) -> SafeString:
    html = []
    for text, style in pieces:
        if not text:
            continue
        if style == "edit":
            html.append(f"<{tag}>{draw_edit(text, whitespace=whitespace)}</{tag}>")
        elif style == "target":
            html.append(f"<mark>{draw_edit(text)}</mark>")
        elif style:
            html.append(f'<span class="{style}">{draw(text, whitespace=whitespace)}</span>')
        else:
            html.append(draw(text, whitespace=whitespace))
    return mark_safe("".join(html))
