"""What people type, as HTML. Their own tags stay text, and no image is fetched."""

from typing import Any

from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from fixtures_app.panes.markup import draw


def _text(_renderer: Any, tokens: Any, index: int, *_: Any) -> str:
    return draw(tokens[index].content)


def _link(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
    tokens[index].attrSet("rel", "nofollow noreferrer")
    return str(renderer.renderToken(tokens, index, *rest))


def _cell(renderer: Any, tokens: Any, index: int, *rest: Any) -> str:
    # The pages' policy forbids the inline style that aligns a column.
    tokens[index].attrs.pop("style", None)
    return str(renderer.renderToken(tokens, index, *rest))


_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
_MARKDOWN.add_render_rule("text", _text)
_MARKDOWN.add_render_rule("link_open", _link)
_MARKDOWN.add_render_rule("th_open", _cell)
_MARKDOWN.add_render_rule("td_open", _cell)
# A heading in a comment is none of the page's.
_MARKDOWN.add_render_rule("heading_open", lambda *_: "<p><b>")
_MARKDOWN.add_render_rule("heading_close", lambda *_: "</b></p>")


def render(text: str) -> SafeString:
    return mark_safe(str(_MARKDOWN.render(text)))
