"""What every page that shows two versions has in common."""

from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.shortcuts import render

from fixtures_app.content.comparisons import Sides, compared
from fixtures_app.panes.findings import findings_context
from fixtures_app.panes.index import Index
from fixtures_app.panes.layout import Panes
from fixtures_app.panes.options import LAYOUTS, ONE_SIDED, PREFERENCES, Options, number
from fixtures_app.summaries import flaws
from fixtures_app.views.access import ProjectRequest
from fixtures_app.views.reading import reading_of
from promptreview.compare.answers.counting import tokens_of
from promptreview.flaws.finding import flaws_of_change
from promptreview.formats.documents import Json, Prompt
from promptreview.formats.jsontext import pretty
from promptreview.formats.prompt import split_given
from promptreview.paths import SETTINGS_PATH
from promptreview.reporting.tokens import token_lines
from promptreview.wording import shorten

# Parameters that point at one place, which links to other places must not keep.
_POSITION = (
    *("open", "to", "start", "at", "text", "block"),
    *("fold", "old_at", "new_at", "size", "hidden", "read"),
)
_ENTRY_NOUNS = {"cassette": "requests and responses", "requests": "requests"}
_MOST_HIDDEN = 500
_LONGEST_INPUT = 8000


def preferences(request: ProjectRequest) -> str:
    kept = {name: request.GET[name] for name in PREFERENCES if name in request.GET}
    if kept.get("layout") in ONE_SIDED:
        # Not kept for the next change, which would otherwise open with some edits out of sight.
        del kept["layout"]
    return f"?{urlencode(kept)}" if kept else ""


def render_diff(
    request: ProjectRequest, template: str, sides: Sides, context: dict[str, Any]
) -> HttpResponse:
    """The whole page, or for htmx only the piece that a fold or the hidden list asks for."""
    comparison, old_unavailable, new_unavailable = compared(
        request.project, sides, raw=request.GET.get("raw") == "1"
    )
    panes = Panes(
        comparison.sections,
        Options.from_query(request.GET),
        unfolded=sides.old_content == sides.new_content,
        has_two_sides=bool(sides.old_content and sides.new_content) and not old_unavailable,
    )
    kept = {name: value for name, value in request.GET.items() if name not in _POSITION}
    context = {"old_name": "Recorded", "new_name": "Now"} | context
    context |= {
        "panes": panes,
        "sides": sides,
        "here": _query(kept),
        "kept": kept,
        "all_entries": _query({name: value for name, value in kept.items() if name != "only"}),
    }
    context |= {"hidden_count": len(comparison.hidden), "hidden": comparison.hidden[:_MOST_HIDDEN]}
    match request.GET.get("fold"):
        case "stretch":
            index, *place = (
                number(request.GET, name) or 0 for name in ("open", "old_at", "new_at", "size")
            )
            if index >= len(panes.blocks):
                raise Http404
            return render(
                request,
                "diff/rows.html",
                context | {"page": panes.stretch(index, *place), "inside": True},
            )
        case "blocks" | "removed" as fold:
            page = panes.opened(with_heading=fold == "blocks")
            return render(request, "diff/rows.html", context | {"page": page, "inside": True})
        case "hidden":
            return render(request, "diff/hidden.html", context)
    context |= {
        "old_unavailable": old_unavailable,
        "new_unavailable": new_unavailable,
        "layouts": LAYOUTS | {"recorded": context["old_name"], "now": context["new_name"]},
        "flaws": flaws.of_fixture(request.project, flaws_of_change(sides.path, comparison)),
        "reading": reading_of(request, panes),
        "index": (table := Index(panes)),
        "index_has_odd_ones": bool(table.odd_entries),
        "entry_noun": _ENTRY_NOUNS.get(comparison.kind, "entries"),
        "tokens": [] if sides.path == SETTINGS_PATH else token_lines([tokens_of(comparison)]),
        "recording": _recording(comparison.new or comparison.old),
    }
    return render(request, template, context | findings_context(comparison, panes.texts))


def _query(kept: dict[str, Any]) -> str:
    """The start of an address, for more parameters to follow."""
    return f"?{urlencode(kept)}{'&' * bool(kept)}"


def _without_types(value: Json) -> Json:
    """The recorder's type tags are for replay. A reader wants the values."""
    match value:
        case {"$object": _, "fields": inner} | {"$enum": _, "value": inner}:
            return _without_types(inner)
        case {"$raised": str(error), "args": arguments}:
            return {f"raised {error.rpartition(':')[2]}": _without_types(arguments)}
        case dict() if len(value) == 1 and next(iter(value)).startswith("$"):
            return _without_types(*value.values())
        case dict():
            return {key: _without_types(item) for key, item in value.items()}
        case list():
            return [_without_types(item) for item in value]
    return value


def _recording(document: object) -> dict[str, str] | None:
    if not isinstance(document, Prompt) or not (document.builder or document.input is not None):
        return None
    state, givens = split_given(document.state)
    # Show {"orders": [result]} as {"orders": result}.
    given = {name: results[0] if len(results) == 1 else results for name, results in givens.items()}
    shown = {
        name: shorten(pretty(_without_types(value)), _LONGEST_INPUT)
        for name, value in {"input": document.input, "state": state, "given": given}.items()
        if value
    }
    return {"builder": document.builder, "label": document.label, **shown}
