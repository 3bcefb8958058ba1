"""A card's edits as HTML. Every distinct context of every edit is shown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from fixtures_app.panes.markup import Piece, draw, draw_pieces
from fixtures_app.summaries.edits import Standing
from fixtures_app.summaries.sources import ShownSource
from promptreview.compare.findings import Edit
from promptreview.compare.groups import SharedEdit
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.text.diff import common_prefix
from promptreview.wording import shorten

# More sentences than this that differ only in a name are shown as one: "Dear …, hello".
_FEW_CONTEXTS = 3
_BLANK = mark_safe('<span class="blank" title="differs, as listed below">…</span>')
_ROW_LENGTH = 60
_PREVIEW_LENGTH = 300
_LONGEST_KEPT = 400


class Row(NamedTuple):
    title: str
    html: SafeString
    times: int


@dataclass(frozen=True)
class ShownEdit:
    shared: SharedEdit
    # Its position on its card.
    number: int
    # Show only its start, because the card is too long and links to a page of its own.
    preview: bool = False
    standing: Standing | None = None
    source: ShownSource | None = None

    @property
    def usual(self) -> Edit:
        return self.shared.usual

    @property
    def title(self) -> str:
        """Names every place of the edit, such as each tool, unless the rows under it do."""
        variants = self.shared.variants[::-1]
        return _titles_of(variants) if self._is_one_text or self.is_folded else self.usual.title

    @property
    def others(self) -> int:
        """The wordings that a preview leaves out."""
        return len(self.shared.variants) - 1 if self.preview and not self._is_one_text else 0

    @property
    def is_minor(self) -> bool:
        return self.shared.severity == "info" and not self.shared.is_refactoring

    @property
    def _is_one_text(self) -> bool:
        return len({each.shown[2:] for each in self.shared.variants}) == 1

    @property
    def is_folded(self) -> bool:
        return has_trait(self.usual.kind, Trait.FOLDED)

    @property
    def sizes(self) -> tuple[int, int]:
        """The length of the shortest and of the longest removed text."""
        sizes = [len(variant.removed) for variant in self.shared.variants]
        return min(sizes), max(sizes)

    @property
    def is_cut(self) -> bool:
        return any(variant.cut for variant in self.shared.variants)

    @cached_property
    def length(self) -> int:
        """Roughly the characters that the reader has to get through."""
        if self.is_folded:
            return _ROW_LENGTH
        variants = [self.usual] if self._has_blanks or self._is_one_text else self.shared.variants
        rows = sum(_ROW_LENGTH + len("".join(each.shown[2:])) for each in variants)
        return rows + sum(len(text) + 2 for text, _ in self.blanks)

    @property
    def rows(self) -> list[Row]:
        if self.preview:
            return [Row("", _html(_start_of(self.usual)), self.shared.times)]
        if self._is_one_text:
            return [Row("", _html(self.usual), self.shared.times)]
        if self._has_blanks:
            lead, before, after = (_with_blank(texts) for texts in self._contexts)
            html = format_html('<span class="lead">{}</span>', lead) if lead else SafeString("")
            return [Row("", html + before + _changed(self.usual) + after, self.shared.times)]
        return [
            Row(each.title if each.title != self.usual.title else "", _html(each), each.times)
            for each in self.shared.variants
        ]

    @cached_property
    def blanks(self) -> list[tuple[str, int]]:
        """What stands in the blanks, and how often."""
        if self.preview or not self._has_blanks:
            return []
        columns = [_differing(texts) for texts in self._contexts if len(set(texts)) > 1]
        filled = (
            " … ".join(text or "(nothing)" for text in row) for row in zip(*columns, strict=True)
        )
        return list(zip(filled, (each.times for each in self.shared.variants), strict=True))

    @cached_property
    def _has_blanks(self) -> bool:
        variants = self.shared.variants
        changes = {(each.title, each.removed, each.added) for each in variants}
        return len(variants) > _FEW_CONTEXTS and len(changes) == 1

    @property
    def _contexts(self) -> list[list[str]]:
        variants = self.shared.variants
        return [[getattr(each, name) for each in variants] for name in ("lead", "before", "after")]


def _start_of(edit: Edit) -> Edit:
    if max(len(edit.removed), len(edit.added)) <= _PREVIEW_LENGTH:
        return edit
    removed, added = (shorten(text, _PREVIEW_LENGTH) for text in (edit.removed, edit.added))
    return replace(edit, removed=removed, added=added, kept=(), after="")


def _html(edit: Edit) -> SafeString:
    if not (edit.removed or edit.added):
        return SafeString("")
    if has_trait(edit.kind, Trait.FOLDED):
        return draw(edit.removed)
    sentence = draw(edit.before) + _changed(edit) + draw(edit.after)
    return _lead_and_line_above(edit) + sentence + _muted(edit.below)


def _lead_and_line_above(edit: Edit) -> SafeString:
    if not edit.lead:
        return _muted(edit.above)
    lead = format_html('<span class="lead">{}</span>', draw(edit.lead))
    return lead if edit.lead[-20:] in edit.above else lead + _muted(edit.above)


def _muted(text: str) -> SafeString:
    return format_html('<span class="muted">{}</span>', draw(text)) if text else SafeString("")


def _changed(edit: Edit) -> SafeString:
    return mark_safe("".join(_pieces(edit)))


def _pieces(edit: Edit) -> Iterator[SafeString]:
    old_at = new_at = 0
    for old_end, new_end, length in (*edit.kept, (len(edit.removed), len(edit.added), 0)):
        yield draw_pieces([Piece(edit.removed[old_at:old_end], "edit")], "del", whitespace=False)
        yield draw_pieces([Piece(edit.added[new_at:new_end], "edit")], "ins", whitespace=False)
        kept = edit.added[new_end : new_end + length]
        yield (
            draw(kept)
            if length < _LONGEST_KEPT
            else draw(kept[: _ROW_LENGTH * 2]) + _muted(" … ") + draw(kept[-_ROW_LENGTH * 2 :])
        )
        old_at, new_at = old_end + length, new_end + length


def _common_start(texts: list[str]) -> str:
    first, last = min(texts), max(texts)
    return first[: common_prefix(first, last)]


def _shared_ends(texts: list[str]) -> tuple[int, int]:
    """How much of the start and of the end all have in common, in whole words."""
    start = _common_start(texts)
    while start[-1:].isalnum():
        start = start[:-1]
    end = _common_start([text[len(start) :][::-1] for text in texts])
    while end[-1:].isalnum():
        end = end[:-1]
    return len(start), len(end)


def _differing(texts: list[str]) -> list[str]:
    start, end = _shared_ends(texts)
    return [text[start : len(text) - end] for text in texts]


def _with_blank(texts: list[str]) -> SafeString:
    if len(set(texts)) == 1:
        return draw(texts[0])
    start, end = _shared_ends(texts)
    return draw(texts[0][:start]) + _BLANK + draw(texts[0][len(texts[0]) - end :])


def _titles_of(variants: list[Edit]) -> str:
    """What follows the name is said once, as in "tool a, tool b, strict"."""
    names = ", ".join(dict.fromkeys(each.name for each in variants))
    ends = {each.title.removeprefix(each.name) for each in variants}
    if len(ends) == 1 and all(each.name and each.title.startswith(each.name) for each in variants):
        return names + ends.pop()
    return ", ".join(dict.fromkeys(each.title for each in variants))
