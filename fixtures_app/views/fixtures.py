"""The accepted fixtures, and each one's history."""

from collections import Counter

from django.http import Http404, HttpResponse
from django.shortcuts import render

from fixtures_app.content.comparisons import Sides
from fixtures_app.models import Landing, Project
from fixtures_app.panes.chart import lane_chart
from fixtures_app.summaries import overview
from fixtures_app.summaries.renames import Renames
from fixtures_app.summaries.versions import FixtureHistory, Version
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.diffs import render_diff
from fixtures_app.views.paging import page_of

_CHARTED_VERSIONS = 30
_DELETED_SHOWN = 20


@member()
def browse(request: ProjectRequest) -> HttpResponse:
    files = overview.accepted(request.project)
    read = overview.readings_of(request.project, files)
    search, kind, lane = (request.GET.get(name, "").strip() for name in ("q", "kind", "lane"))
    former, deleted = _former_paths(request.project, files, search) if search else ({}, [])
    rows = [
        (path, read.get(content), former.get(path))
        for path, content in sorted(files.items())
        if search.casefold() in path.casefold() or path in former
    ]
    if kind or lane:
        rows = [
            (path, each, was)
            for path, each, was in rows
            if each and kind in ("", each.kind) and (not lane or lane in each.lanes)
        ]
    lanes = Counter(name for reading in read.values() for name in reading.lanes)
    context = {
        "page": page_of(request, rows, 100),
        "deleted": deleted[:_DELETED_SHOWN],
        "more_deleted": len(deleted[_DELETED_SHOWN:]),
        "total": len(files),
        "matching": len(rows),
        "unread": len(set(files.values()) - read.keys()),
        "kinds": sorted({reading.kind for reading in read.values()}),
        "lanes": sorted(name for name, _ in lanes.most_common(200)),
    }
    return render(request, "fixtures.html", context)


def _former_paths(
    project: Project, files: dict[str, str], search: str
) -> tuple[dict[str, str], list[str]]:
    """The fixtures that match only by an earlier path, with that path; and the deleted paths."""
    renames, wanted = Renames.landed(project), search.casefold()
    former = {
        path: old
        for path in files
        if wanted not in path.casefold()
        for old in reversed(renames.earlier_paths(path))
        if wanted in old.casefold()
    }
    deletions = Landing.objects.filter(run__project=project, deleted=True, renamed_to="")
    gone = set(deletions.values_list("path", flat=True)) - files.keys()
    return former, sorted(
        path
        for path in gone
        if any(wanted in each.casefold() for each in (path, *renames.earlier_paths(path)))
    )


@member()
def fixture(request: ProjectRequest) -> HttpResponse:
    project, path = request.project, request.GET.get("path", "")
    history = FixtureHistory.of(project, path)
    content, events = overview.accepted(project, with_settings=True).get(path, ""), history.events
    if not events and not content:
        raise Http404
    versions, charted = history.versions, history.steps[-_CHARTED_VERSIONS:]
    lanes = {
        each: overview.readings_of(project, {at: each}, seconds=5)[each].lanes
        for each, at in {step.content: step.path for step in charted}.items()
    }
    old, new = (request.GET.get(name, "") for name in ("old", "new"))
    known = {
        content,
        *(each.content for each in history.decisions),
        *(each.content for each in history.pushes),
        *(each.landing.content for each in history.pushes if each.landing),
        *(each.compared_with for each in history.decisions),
    }
    if not {old, new} <= known | {""}:
        raise Http404
    run = overview.reference_run(project)
    if not (old and new):
        # With nothing accepted, as after a deletion, the last version is the one to read.
        old = new = content or next((each.content for each in versions), "")
    sides = Sides(path, old, new)
    context = {
        "path": path,
        "content": content,
        "history": history,
        "events": events[:200],
        "versions": versions,
        "comparing": old != new,
        "alone": next((each for each in versions if each.content == new), None),
        "old_name": "Older" if old != new else "Recorded",
        "new_name": "Newer" if old != new else "Now" if new == content else "Version",
        "chosen": (old, new) if old != new else _last_two(versions),
        "chart": lane_chart([(each, lanes[each.content]) for each in charted]),
        "check": project.checks.filter(content=content).first(),
    }
    return render_diff(
        request, "fixture.html", sides._replace(settings=run.settings if run else ""), context
    )


def _last_two(versions: list[Version]) -> list[str]:
    """The two versions to compare at first, older first. Landed ones are preferred."""
    last = sorted(versions, key=lambda each: not each.is_main_line)[:2]
    return [each.content for each in reversed(versions) if each in last]
