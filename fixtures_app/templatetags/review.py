"""Filters that every template has."""

import re
from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince

from fixtures_app.integrations.kinds import title_of
from fixtures_app.panes import markdown, markup
from promptreview import wording
from promptreview.compare.text import invisible
from promptreview.paths import SOURCE_PREFIX, shown_path

register = template.Library()
register.filter("count", wording.count)
register.filter("integration_title", title_of)
register.filter("markdown", markdown.render)
register.filter("signed", wording.signed)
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


register.filter(shown_path)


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
def ago(moment: datetime) -> SafeString:
    local = timezone.localtime(moment)
    fresh = (timezone.now() - moment).total_seconds() < 60
    age = "just now" if fresh else f"{timesince(moment, depth=1)} ago"
    return format_html(
        '<time datetime="{}" title="{}">{}</time>',
        local.isoformat(),
        f"{local:%Y-%m-%d %H:%M:%S %Z}",
        age,
    )


@register.filter
def folder(path: object) -> str:
    head, slash, _ = str(path).removeprefix(SOURCE_PREFIX).rpartition("/")
    return head + slash


@register.filter
def filename(path: object) -> str:
    return str(path).rpartition("/")[2]


@register.filter
def short(hash_or_commit: str) -> str:
    return hash_or_commit[:8]


@register.filter
def number(value: float) -> str:
    """For SVG attributes, which take no thousands separator or decimal comma."""
    return f"{value:.2f}"


@register.simple_tag
def current(value: object, *wanted: object) -> SafeString:
    return mark_safe('aria-current="page"' if value in wanted else "")


@register.simple_tag(takes_context=True)
def fixture_url(context: template.Context, path: str, **query: str) -> str:
    return reverse("fixture", args=[context["slug"]], query={"path": path, **query})


@register.simple_tag(takes_context=True)
def poll_url(context: template.Context, extra: dict[str, object] | str) -> str:
    """This page's own address, with what it shows now."""
    request = context["request"]
    query = dict(request.GET.lists()) | (extra if isinstance(extra, dict) else {})
    return f"{request.path}?{urlencode(query, doseq=True)}"


@register.simple_tag
def has_sign_in_providers() -> bool:
    return bool(settings.SOCIALACCOUNT_PROVIDERS)
