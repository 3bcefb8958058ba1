from collections import Counter
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from fixtures_app import decisions, outcome, store
from fixtures_app.acceptance import State
from fixtures_app.models import ChangeSet, Entry, Group, Run
from fixtures_app.panes.options import number
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.paging import nothing_new, page_of
from promptreview.compare.findings import DistinctEdit
from promptreview.compare.groups import abridged

_MOST_LANE_COLUMNS = 24
_MOST_EDITS = 15
_CARD_LENGTH = 3000


def get_run(request: ProjectRequest, run_id: int) -> Run:
    return get_object_or_404(
        request.project.runs.with_gate().select_related("base").defer("awaited", "base__awaited"),
        pk=run_id,
    )


@member()
def run(request: ProjectRequest, run_id: int) -> HttpResponse:
    shown = get_run(request, run_id)
    if unchanged := nothing_new(request, shown.version):
        return unchanged
    inherited = request.GET.get("set") == "inherited" or shown.own is None
    change_set = shown.inherited if inherited else shown.own
    offers_baseline = decisions.offers_baseline(request.project, shown)
    searching = request.GET.keys() & {"q", "state", "group"}
    tab = request.GET.get("tab") or (
        "fixtures"
        if offers_baseline or searching or (shown.landed and not shown.base_id)
        else "edits"
    )
    context = {
        "run": shown,
        "summary": outcome.summary(shown),
        "reasons": list(outcome.reasons(shown)),
        "compared_with": outcome.compared_with(shown),
        "offers_baseline": offers_baseline,
        "set": change_set,
        "shows_inherited": inherited,
        "tab": tab if tab in _TABS else "edits",
    }
    if change_set:
        context |= _TABS.get(tab, _edits)(request, change_set)
    return render(request, "run.html", context)


def _edits(request: ProjectRequest, change_set: ChangeSet) -> dict[str, Any]:
    groups = change_set.groups.select_related("approved_by").order_by("position")
    waiting = groups.filter(approved_by=None, undecided__gt=0)
    show_all = request.GET.get("show") == "all" or not change_set.waiting
    page = page_of(request, groups if show_all else waiting, 10)
    if not page.items:
        show_all, page = True, page_of(request, groups, 10)
    return {"page": page, "cards": list(map(_card, page.items)), "show_all": show_all}


def _card(group: Group) -> tuple[Group, list[DistinctEdit], bool]:
    """A card that has to leave something out offers no approval, only the way to all of it."""
    edits = group.distinct_edits
    if (
        len(edits) <= _MOST_EDITS
        and sum(len(edit.removed + edit.added) for edit in edits) <= _CARD_LENGTH
    ):
        return group, edits, False
    return group, [abridged(edit, 200) for edit in edits[:4]], True


def _entries(request: ProjectRequest, change_set: ChangeSet) -> QuerySet[Entry]:
    entries = change_set.entries.select_related("change").defer("change__findings", "change__edits")
    if search := request.GET.get("q", "").strip():
        entries = entries.filter(change__path__icontains=search) | entries.filter(
            change__headline__icontains=search
        )
    if (state := request.GET.get("state")) in list(State):
        entries = entries.filter(change__state=state)
    if group := number(request.GET, "group"):
        entries = entries.filter(change__groups=group)
    return entries.order_by("position")


def _fixtures(request: ProjectRequest, change_set: ChangeSet) -> dict[str, Any]:
    return {"page": page_of(request, _entries(request, change_set), 50), "states": list(State)}


def _lanes(request: ProjectRequest, change_set: ChangeSet) -> dict[str, Any]:
    page = page_of(request, _entries(request, change_set), 50)
    lanes = [
        {name: (status, growth) for name, status, growth in entry.change.lanes}
        for entry in page.items
    ]
    used = Counter(name for each in lanes for name in each)
    lost = Counter(
        name for each in lanes for name, (status, _) in each.items() if status == "removed"
    )
    kept = set(sorted(used, key=lambda name: (-lost[name], -used[name]))[:_MOST_LANE_COLUMNS])
    columns = [name for name in used if name in kept]
    rows = [
        (entry.change, [each.get(name) for name in columns])
        for entry, each in zip(page.items, lanes, strict=True)
    ]
    return {"page": page, "columns": [(name, lost[name]) for name in columns], "rows": rows}


_TABS = {"edits": _edits, "fixtures": _fixtures, "lanes": _lanes}


@member()
def group(request: ProjectRequest, run_id: int, group_id: int) -> HttpResponse:
    """One card with all of its edits."""
    shown = get_run(request, run_id)
    found = get_object_or_404(Group.objects.filter(change_set__in=shown.set_ids), pk=group_id)
    return render(
        request, "group.html", {"run": shown, "group": found, "edits": found.distinct_edits}
    )


@member()
def coverage(request: ProjectRequest, run_id: int) -> HttpResponse:
    shown = get_run(request, run_id)
    report = store.get_json(request.project, shown.report)
    skipped = [
        (path, reason)
        for path, (verdict, reason) in report["verdicts"].items()
        if verdict == "skipped"
    ]
    context = {
        "run": shown,
        "summary": outcome.summary(shown),
        "coverage": report["coverage"],
        "skipped": skipped,
    }
    return render(request, "coverage.html", context)
