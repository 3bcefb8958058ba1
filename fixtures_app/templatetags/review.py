"""Filters that every template has."""

import re
from datetime import datetime

from django import template
from django.conf import settings
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from fixtures_app.panes import markup
from promptreview import wording
from promptreview.compare import invisible

register = template.Library()
register.filter("count", wording.count)
register.filter("quoted", invisible.quote)

_SIGNS = {
    "passed": "✓",
    "approved": "✓",
    "matched": "✓",
    "pending": "●",
    "undecided": "●",
    "failed": "✕",
    "rejected": "✕",
    "differed": "✕",
    "error": "✕",
    "urgent": "▲",
    "added": "+",
    "removed": "−",
    "changed": "~",
    "moved": "↕",
}


@register.filter
def visible(text: object) -> SafeString:
    """For text from a repository: escaped, with invisible characters drawn."""
    return markup.draw(str(text))


@register.filter
def words(kind: str) -> str:
    return kind.replace("_", " ")


@register.filter
def ticks(sentence: str) -> SafeString:
    return mark_safe(re.sub(r"`([^`]+)`", r"<code>\1</code>", markup.draw(sentence)))


@register.filter
def badge(word: str) -> SafeString:
    """A state as sign and word, so that colour is never the only cue."""
    sign = (
        format_html('<span aria-hidden="true">{}</span> ', _SIGNS[word]) if word in _SIGNS else ""
    )
    return format_html(
        '<span class="badge {}">{}{}</span>', str(word).replace(" ", "-"), sign, word
    )


@register.filter
def sign(word: str) -> str:
    return _SIGNS.get(word, "·")


@register.filter
def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−") if number else ""


@register.filter
def ago(moment: datetime) -> SafeString:
    local = timezone.localtime(moment)
    fresh = (timezone.now() - moment).total_seconds() < 60
    spelled = "just now" if fresh else f"{timesince(moment, depth=1)} ago"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        local.isoformat(),
        f"{local:%Y-%m-%d %H:%M:%S %Z}",
        spelled,
    )


@register.filter
def folder(path: object) -> str:
    head, slash, _ = str(path).rpartition("/")
    return head + slash


@register.filter
def filename(path: object) -> str:
    return str(path).rpartition("/")[2]


@register.simple_tag
def replacement(removed: str, added: str) -> SafeString:
    old = markup.draw_pieces([markup.Piece(removed, "edit")], "del", whitespace=False)
    return old + markup.draw_pieces([markup.Piece(added, "edit")], "ins", whitespace=False)


@register.simple_tag
def has_sign_in_providers() -> bool:
    return bool(settings.SOCIALACCOUNT_PROVIDERS)
