"""What the model is told: the document, its search, and what has changed since a day."""

from datetime import date
from typing import Any

from django import forms
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import render

from fixtures_app.models import PromptIndex
from fixtures_app.panes import wordings
from fixtures_app.panes.edits import ShownEdit
from fixtures_app.panes.options import number
from fixtures_app.prompts import document, exports, indexing
from fixtures_app.prompts.sentences import folded
from fixtures_app.prompts.since import Since
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.downloads import csv_lines, download
from fixtures_app.views.errors import problem
from fixtures_app.views.paging import Slice, page_of
from promptreview.reporting.overview import heading

# A page reads this long, and leaves the rest to the server's background thread.
_READING_SECONDS = 2
_COMPARING_SECONDS = 10
_HITS, _WORDINGS, _CARDS, _CONTENTS, _NAMED = 25, 25, 20, 150, 20
_NO_DAY = "Give the day as YYYY-MM-DD."


@member()
def prompts(request: ProjectRequest) -> HttpResponse:
    project, query = request.project, request.GET.get("q", "").strip()
    index = indexing.stored(project) or indexing.build(project, _READING_SECONDS)
    context: dict[str, Any] = {"index": index, "query": query}
    if index is None:
        return render(request, "prompts/base.html", context)
    if query:
        return render(request, "prompts/search.html", context | _search(request, index, query))
    return render(request, "prompts/document.html", context | _document(request, index))


def _search(request: ProjectRequest, index: PromptIndex, query: str) -> dict[str, Any]:
    words = document.words_of(query)
    page = page_of(request, document.with_words(index.sentences.all(), words), _HITS)
    named = document.with_words(index.placements.filter(rank=0), words)[:_NAMED]
    hits = document.hits(request.project, page.items)
    return {
        "page": page,
        "hits": [(each, wordings.in_paragraph(each, words)) for each in hits],
        "contents": document.contents(request.project, named),
    }


def _document(request: ProjectRequest, index: PromptIndex) -> dict[str, Any]:
    project, placements = request.project, index.placements.order_by("position", "rank")
    usual, listed = placements.filter(rank=0), []
    if section := folded(request.GET.get("section", "")):
        page = page_of(request, placements.filter(section=section, rank__gt=0), _WORDINGS)
        shown = [*usual.filter(section=section), *page.items]
        if not shown:
            raise Http404
    elif request.GET.get("all"):
        page, shown = Slice([], None, None), list(placements)
    else:
        at = min(number(request.GET, "page") or 1, index.pages)
        page = Slice([], at - 1 or None, at + 1 if at < index.pages else None)
        shown = list(placements.filter(page=at, rank__in=range(indexing.WORDINGS_SHOWN)))
        listed = document.contents(project, usual[:_CONTENTS])
    sections, blame = document.sections(project, index, shown)
    return {
        "page": page,
        "sections": [wordings.shown(each, blame) for each in sections],
        "contents": listed,
        "has_more_contents": len(listed) == _CONTENTS,
    }


def _day(request: ProjectRequest) -> date | None:
    try:
        day: date = forms.DateField(input_formats=["%Y-%m-%d"]).clean(request.GET.get("since"))
    except forms.ValidationError:
        return None
    # Earlier, a time zone's offset would lead out of the calendar.
    return day if day.year > 1 else None


@member()
def changed(request: ProjectRequest) -> HttpResponse:
    if (day := _day(request)) is None:
        return problem(request, _NO_DAY, 400)
    since = Since(request.project, day, _COMPARING_SECONDS)
    page = page_of(request, since.groups, _CARDS)
    cards = [
        (group, heading(group.edits), [(ShownEdit(it.shared, n), it) for n, it in enumerate(own)])
        for group, own in zip(page.items, since.edits_of(page.items), strict=True)
    ]
    context = {"day": day, "since": since, "page": page, "cards": cards}
    return render(request, "prompts/changed.html", context)


@member()
def export(request: ProjectRequest, suffix: str) -> HttpResponseBase:
    if (day := _day(request)) is None:
        return problem(request, _NO_DAY, 400)
    since = Since(request.project, day)
    pieces = (
        csv_lines(exports.Row._fields, exports.rows(since))
        if suffix == "csv"
        else exports.markdown(request.project, day, since)
    )
    return download(f"changed-since-{day.isoformat()}", suffix, pieces)
