from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import Case, Q, Sum, When
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from fixtures_app.integrations import health
from fixtures_app.models import Card, CardRow, ChangeSet, Run
from fixtures_app.panes.options import number, numbers
from fixtures_app.panes.repeats import QUIET
from fixtures_app.people.authors import Person
from fixtures_app.review import decisions
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries import flaws, obligations, outcome
from fixtures_app.summaries.edits import reviews_of
from fixtures_app.summaries.landings import Unapproved
from fixtures_app.summaries.owners import Part
from fixtures_app.summaries.search import search_changes
from fixtures_app.summaries.sources import card_order
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.card_answers import answers_context
from fixtures_app.views.cards import shown_cards
from fixtures_app.views.paging import nothing_new, page_of
from promptreview.hashing import fingerprint
from promptreview.wording import signed

_MOST_LANE_COLUMNS = 24
_CARDS_ON_A_PAGE = 10
_MOST_FOLDED = 900
_MOST_FLAWS = 10

Filters = dict[str, str]


def get_run(request: ProjectRequest, run_id: int) -> Run:
    runs = request.project.runs.with_gate().select_related("base")
    return get_object_or_404(runs.defer("skipped_ancestors", "base__skipped_ancestors"), pk=run_id)


def is_kept_from_approving(request: ProjectRequest, run: Run) -> bool:
    return request.project.forbid_self_approval and Person.of(request.user).wrote(run)


def replaced(request: ProjectRequest, run: Run) -> HttpResponse:
    """For a card or a change that a newer attempt of the run, or an upgrade, has replaced."""
    return (
        render(request, "partials/replaced.html", {"run": run}) if request.htmx else redirect(run)
    )


@member()
def run(request: ProjectRequest, run_id: int) -> HttpResponse:
    shown = get_run(request, run_id)
    delivered = health.of_run(shown)
    version = f"{shown.version}-{delivered.version}"
    if unchanged := nothing_new(request, version):
        return unchanged
    inherited = request.GET.get("set") == "inherited" or shown.own is None
    change_set = shown.inherited if inherited else shown.own
    offers_baseline = decisions.offers_baseline(request.project, shown)
    searching = request.GET.keys() & set(_TABS["fixtures"].filters)
    lists_fixtures = offers_baseline or searching or (shown.landed and not shown.base_id)
    tab = request.GET.get("tab", "")
    if tab not in _TABS:
        tab = "fixtures" if lists_fixtures else "edits"
    filters = _given(request, *_TABS[tab].filters)
    context = {
        "run": shown,
        "is_own": is_kept_from_approving(request, shown),
        "summary": outcome.summary(shown),
        "lines": obligations.lines(shown),
        "notes": list(outcome.notes(shown)),
        "problems": outcome.problems(shown),
        "acceptances": obligations.acceptances(shown),
        "is_being_read": any(each.has_unread for each in shown.sets),
        "brought_by": dict.fromkeys(each.run for each in Unapproved.of(shown).arrivals()),
        "compared_with": outcome.compared_with(shown),
        "version": version,
        "failing_integrations": delivered.failing_integrations,
        "offers_baseline": offers_baseline,
        "urgent_lines": [
            (severity, text)
            for each in shown.sets
            for severity, text in each.overview_lines
            if severity == "urgent"
        ],
        "set": change_set,
        **_flaws(shown, change_set),
        "newer": shown.replacement(),
        "set_changed": request.GET.get("of_set", _set_id(change_set)) != _set_id(change_set),
        "poll_query": {"of_set": _set_id(change_set)},
        "shows_inherited": inherited,
        "tab": tab,
        "tabs": [
            (name, each.label, urlencode({"tab": name} | _given(request, "set", *each.filters)))
            for name, each in _TABS.items()
        ],
        "filters": filters,
    }
    if change_set:
        context |= _TABS[tab].context(request, shown, change_set, filters)
    return render(request, "run.html", context)


def _flaws(run: Run, change_set: ChangeSet | None) -> dict[str, Any]:
    found = flaws.of_set(run, change_set)
    # Raised ones get the room. The order stays, so that no other button moves under a click.
    kept = sorted(found, key=lambda each: not each.is_raised)[:_MOST_FLAWS]
    return {"flaws": [each for each in found if each in kept], "more_flaws": len(found) - len(kept)}


def _given(request: ProjectRequest, *names: str) -> Filters:
    return {name: value for name in names if (value := request.GET.get(name, "").strip())}


def _set_id(change_set: ChangeSet | None) -> str:
    if change_set is None:
        return "none"
    return f"{change_set.pk}.{fingerprint(change_set.comparison_version, change_set.overview)[:8]}"


def _edits(
    request: ProjectRequest, run: Run, change_set: ChangeSet, filters: Filters
) -> dict[str, Any]:
    if change_set.is_outdated:
        return {"show_all": True}
    order = card_order(run)
    cards = change_set.cards.order_by(*order)
    show_all = filters.get("show") == "all" or not change_set.waiting
    part = None if show_all else Part.of(change_set, request.user.pk)
    # An open page asks about the cards that it shows, decided or not.
    if on_screen := numbers(request.GET, "card")[:_CARDS_ON_A_PAGE]:
        return {
            "cards": shown_cards(run, request.user, list(cards.filter(pk__in=on_screen)), part=part)
        }
    # A rejection stays in sight, since it is what fails the gate.
    is_open = Q(undecided__gt=0)
    open_first = cards.filter(is_open | Q(rejected__gt=0)).order_by(
        Case(When(is_open, then=0), default=1), *order
    )
    of_others = part.cards_of_others(change_set) if part else {}
    open_first = open_first.exclude(
        pk__in=[pk for ids in of_others.values() for pk in ids][:_MOST_FOLDED]
    )
    page = page_of(request, cards if show_all else open_first, _CARDS_ON_A_PAGE)
    if not page.items:
        show_all, page = True, page_of(request, cards, _CARDS_ON_A_PAGE)
    left_out = cards.none() if show_all else cards.filter(undecided=0, rejected=0)
    approved = left_out.aggregate(edits=Sum("edit_count", default=0))["edits"]
    approvals = reviews_of(run, State.APPROVED) if approved else []
    return {
        "page": page,
        "cards": shown_cards(run, request.user, page.items, part=part),
        "of_others": [
            (name, len(ids), cards.filter(pk__in=ids[:_CARDS_ON_A_PAGE]).defer("edits"))
            for name, ids in of_others.items()
        ],
        "show_all": show_all,
        "approved_edits": approved,
        "approvers": list(dict.fromkeys(each.user for each in approvals)),
        "poll_query": {"of_set": _set_id(change_set), "card": [card.pk for card in page.items]},
    }


def _entries(
    request: ProjectRequest, _run: Run, change_set: ChangeSet, filters: Filters
) -> dict[str, Any]:
    entries = change_set.entries.select_related("change").defer("change__findings", "change__edits")
    found = None
    if search := filters.get("q"):
        found = search_changes(request.project, change_set, search)
        entries = entries.filter(change__in=found.changes)
    if (state := filters.get("state")) in list(State):
        entries = entries.filter(change__state=state)
    if card := "group" in filters and number(request.GET, "group"):
        entries = entries.filter(change__in=CardRow.objects.filter(card=card).values("change"))
    page = page_of(request, entries.order_by("position"), 50)
    return {"page": page, "unread": found and found.unread, "of_card": card, "states": list(State)}


def _lanes(
    request: ProjectRequest, run: Run, change_set: ChangeSet, filters: Filters
) -> dict[str, Any]:
    context = _entries(request, run, change_set, filters)
    page = context["page"]
    lanes = [
        {name: (status, growth) for name, status, growth in entry.change.lanes}
        for entry in page.items
    ]
    used = Counter(name for each in lanes for name in each)
    lost = Counter(
        name for each in lanes for name, (status, _) in each.items() if status == "removed"
    )
    quiet = {name for name in used if all(each.get(name, ("same",))[0] in QUIET for each in lanes)}
    kept = set(
        sorted(used, key=lambda name: (-lost[name], name in quiet, -used[name]))[
            :_MOST_LANE_COLUMNS
        ]
    )
    columns = [name for name in used if name in kept]
    rows = [
        (entry.change, [_cell(*each.get(name, ("", 0))) for name in columns])
        for entry, each in zip(page.items, lanes, strict=True)
    ]
    return context | {"columns": [(name, lost[name]) for name in columns], "rows": rows}


def _cell(status: str, growth: int) -> tuple[str, str]:
    if status in QUIET:
        return status, "="
    return status, signed(growth) if status == "changed" and growth else status


class _Tab(NamedTuple):
    label: str
    context: Callable[[ProjectRequest, Run, ChangeSet, Filters], dict[str, Any]]
    # Those that it shows. Any other would hide changes with no sign of it.
    filters: tuple[str, ...]


_TABS = {
    "edits": _Tab("By edit", _edits, ("show",)),
    "fixtures": _Tab("By fixture", _entries, ("q", "state", "group")),
    "lanes": _Tab("Lanes", _lanes, ("q",)),
}


@member()
def card(request: ProjectRequest, run_id: int, card_id: int) -> HttpResponse:
    """One card with all of its edits, or for htmx the text behind a fold, or its answers."""
    shown = get_run(request, run_id)
    if unchanged := nothing_new(request, shown.version):
        return unchanged
    found = Card.objects.filter(change_set__in=shown.set_ids, pk=card_id).first()
    if found is None or found.change_set.is_outdated:
        return replaced(request, shown)
    (full,) = shown_cards(shown, request.user, [found], in_full=True)
    if (fold := number(request.GET, "fold")) is not None:
        edit = next((each for each in full.every_edit if each.number == fold), None)
        if edit is None:
            raise Http404
        return render(request, "run/edit_rows.html", {"edit": edit})
    context: dict[str, Any] = {"run": shown, "is_own": is_kept_from_approving(request, shown)}
    if page := number(request.GET, "answers"):
        context |= answers_context(request.project, found, page)
        if request.GET.get("alone"):
            return render(request, "run/answers.html", context)
    context |= {
        "shown": full,
        "in_full": True,
        "newer": shown.replacement(),
        "shows_inherited": found.change_set_id == shown.inherited_id,
    }
    return render(request, "card.html", context)
