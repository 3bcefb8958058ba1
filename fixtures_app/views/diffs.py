"""What every page that shows two versions has in common."""

from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.shortcuts import render

from fixtures_app.comparisons import Sides, compared
from fixtures_app.panes.layout import Panes
from fixtures_app.panes.options import LAYOUTS, PREFERENCES, Options, number
from fixtures_app.views.access import ProjectRequest
from promptreview.compare.findings import Finding
from promptreview.formats.documents import Json, Prompt
from promptreview.formats.jsontext import pretty
from promptreview.wording import shorten

_POSITION = ("open", "to", "start", "at", "text", "fold", "old_at", "new_at", "size", "hidden")
_MOST_FINDINGS = 60
_MOST_WINDOWS = 1
_MOST_HIDDEN = 500
_LONGEST_INPUT = 8000


def preferences(request: ProjectRequest) -> str:
    kept = {name: request.GET[name] for name in PREFERENCES if name in request.GET}
    return f"?{urlencode(kept)}" if kept else ""


def render_diff(
    request: ProjectRequest, template: str, sides: Sides, context: dict[str, Any]
) -> HttpResponse:
    """The whole page, or for htmx only the piece that a fold or the hidden list asks for."""
    comparison, absent = compared(request.project, sides, raw=request.GET.get("raw") == "1")
    panes = Panes(
        comparison.sections, Options.from_query(request.GET), unfolded=sides.before == sides.after
    )
    kept = {name: value for name, value in request.GET.items() if name not in _POSITION}
    context |= {
        "panes": panes,
        "sides": sides,
        "here": f"?{urlencode(kept)}{'&' * bool(kept)}",
        "kept": kept,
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
                "partials/rows.html",
                context | {"page": panes.stretch(index, *place), "inside": True},
            )
        case "blocks":
            return render(
                request, "partials/rows.html", context | {"page": panes.opened(), "inside": True}
            )
        case "hidden":
            return render(request, "partials/hidden.html", context)
    context |= {
        "absent": absent,
        "layouts": LAYOUTS,
        "recording": _recording(comparison.now or comparison.recorded),
    }
    return render(request, template, context | _findings(comparison.findings, panes))


def _findings(findings: list[Finding], panes: Panes) -> dict[str, Any]:
    # Sizes are in the lane table.
    findings = [finding for finding in findings if finding.kind != "lane_resized"]
    most = len(findings) if panes.options.start or not panes.has_edits else _MOST_FINDINGS
    texts = {name: index for index, name in enumerate(panes.texts)}
    windows = [finding for finding in findings if "shared" in finding.details][:_MOST_WINDOWS]
    rows = [
        {
            "finding": finding,
            "text": texts.get(finding.where),
            "window": any(finding is each for each in windows),
            "invisible": dict.fromkeys(
                name for edit in finding.details.get("edits", []) for name in edit["invisible"]
            ),
        }
        for finding in findings[: min(most, 4 * _MOST_FINDINGS)]
    ]
    minor = [
        row for row, finding in zip(rows, findings, strict=False) if finding.severity == "info"
    ]
    if not panes.has_edits or len(minor) < 3:
        minor = []
    return {
        "findings": rows[: len(rows) - len(minor)],
        "minor_findings": minor,
        "more_findings": len(findings) - len(rows),
    }


def _without_types(value: Json) -> Json:
    """The recorder's type tags are for replay. A reader wants the values."""
    match value:
        case {"$object": _, "fields": inner} | {"$enum": _, "value": inner}:
            return _without_types(inner)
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
    spelled = {name: getattr(document, name) for name in ("input", "state")}
    shown = {
        name: shorten(pretty(_without_types(value)), _LONGEST_INPUT)
        for name, value in spelled.items()
        if value
    }
    return {"builder": document.builder, "label": document.label, **shown}
