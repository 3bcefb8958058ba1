"""The accepted fixtures, and each one's history."""

from collections import Counter
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from fixtures_app.content.comparisons import Sides
from fixtures_app.models import Decision, Reading
from fixtures_app.rule import keys
from fixtures_app.summaries import overview
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.diffs import render_diff
from fixtures_app.views.paging import page_of

_CHARTED_VERSIONS = 30
_CHARTED_LANES = 12


@member()
def browse(request: ProjectRequest) -> HttpResponse:
    files = overview.accepted(request.project)
    read = overview.readings_of(request.project, files)
    search, kind, lane = (request.GET.get(name, "").strip() for name in ("q", "kind", "lane"))
    rows = [
        (path, read.get(content))
        for path, content in sorted(files.items())
        if search.casefold() in path.casefold()
    ]
    if kind or lane:
        rows = [
            (path, each)
            for path, each in rows
            if each and kind in ("", each.kind) and (not lane or lane in each.lanes)
        ]
    lanes = Counter(name for reading in read.values() for name in reading.lanes)
    context = {
        "page": page_of(request, rows, 100),
        "total": len(files),
        "matching": len(rows),
        "unread": len(set(files.values()) - read.keys()),
        "kinds": sorted({reading.kind for reading in read.values()}),
        "lanes": sorted(name for name, _ in lanes.most_common(200)),
    }
    return render(request, "fixtures.html", context)


@member()
def fixture(request: ProjectRequest) -> HttpResponse:
    project, path = request.project, request.GET.get("path", "")
    at_path = project.decisions.filter(path_hash=keys.path(path))
    history = list(at_path.select_related("user", "withdrawal").order_by("-pk"))
    content = overview.accepted(project).get(path, "")
    if not history and not content:
        raise Http404
    approvals = [
        each
        for each in reversed(history)
        if each.action == Decision.Action.APPROVE
        and not each.deleted
        and not hasattr(each, "withdrawal")
    ]
    versions = list(
        {each.content: each for each in reversed(history) if not each.withdraws_id}.values()
    )
    charted = list({each.subject: each.content for each in approvals}.values())[-_CHARTED_VERSIONS:]
    read = {
        each: overview.readings_of(project, {path: each}, seconds=5)[each] for each in set(charted)
    }
    old, new = (request.GET.get(name, "") for name in ("old", "new"))
    known = {
        content,
        *(each.content for each in history),
        *(each.compared_with for each in history),
    }
    if not {old, new} <= known | {""}:
        raise Http404
    run = overview.reference_run(project)
    sides = Sides(path, old, new) if old and new else Sides(path, content, content)
    context = {
        "path": path,
        "content": content,
        "history": history[:200],
        "versions": versions[::-1],
        "comparing": bool(old and new),
        "chart": _chart([read[each] for each in charted]),
        "check": project.checks.filter(content=content).first(),
    }
    return render_diff(
        request, "fixture.html", sides._replace(settings=run.settings if run else ""), context
    )


def _chart(versions: list[Reading]) -> list[dict[str, Any]]:
    """One small line for each lane, from its smallest size to its largest."""
    if len(versions) < 2:
        return []
    lines = []
    for lane in list(dict.fromkeys(name for each in reversed(versions) for name in each.lanes))[
        :_CHARTED_LANES
    ]:
        sizes = [each.lanes.get(lane, 0) for each in versions]
        low, spread = min(sizes), max(sizes) - min(sizes)
        heights = [(size - low) / spread if spread else 0.5 for size in sizes]
        points = [
            (4 + 112 * n / (len(sizes) - 1), 26 - 22 * each) for n, each in enumerate(heights)
        ]
        lines.append({"lane": lane, "sizes": sizes, "points": points})
    return lines
