from collections import defaultdict
from typing import Any

from django.db.models import Q, Window
from django.db.models.functions import RowNumber
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from fixtures_app.api.routes import site_url
from fixtures_app.models import Card, Change, Comment, Event, Project, Review, Role, Run, User
from fixtures_app.panes.options import parse_number
from fixtures_app.people.owners import rules_of
from fixtures_app.review.reports import load_report
from fixtures_app.rule.gate import Outcome, Owed
from fixtures_app.summaries import obligations, outcome, overview
from fixtures_app.summaries.drift import CurrentDrift
from fixtures_app.summaries.landings import Unapproved
from fixtures_app.summaries.owners import waiting_for
from fixtures_app.summaries.queue import DECIDED, Item, Shares, queues
from fixtures_app.views.access import ProjectRequest, SignedInRequest, member, signed_in
from fixtures_app.views.errors import problem
from fixtures_app.views.forms import NewProjectForm
from fixtures_app.views.paging import page_of
from promptreview.compare.kinds import SEVERITIES, Severity
from promptreview.installing import pip_command

_PREVIEW = 3
_RECENT = 5
_MOST_LISTED = 20


@signed_in
@require_http_methods(["GET", "HEAD", "POST"])
def projects(request: SignedInRequest) -> HttpResponse:
    form = NewProjectForm(request.POST or None)
    if request.method == "POST" and not request.user.is_superuser:
        return problem(request, "Only the server's administrators can create a project.", 403)
    if form.is_valid():
        return redirect(form.save())
    visible = list(
        request.user.visible_projects()
        .select_related("head__own", "head__inherited")
        .order_by("name")
    )
    waiting = queues(visible)
    rows = [(each, waiting[each.pk]) for each in visible]
    shares = Shares.of([item for each in visible for item in waiting[each.pk].items], request.user)
    reading_only = set(
        request.user.memberships.filter(role=Role.VIEWER).values_list("project", flat=True)
    )
    context = {
        "projects": rows,
        "form": form,
        "mentions": _mentions(request.user, visible),
        "for_you": _with_status(
            [it for it in shares.for_them if it.run.project_id not in reading_only]
        ),
        "own": _with_status(shares.own),
    }
    return render(request, "projects.html", context)


def _with_status(items: list[Item]) -> list[tuple[Run, str]]:
    return [(item.run, obligations.status_of(item.run)) for item in items[:_MOST_LISTED]]


@member()
def home(request: ProjectRequest) -> HttpResponse:
    project = request.project
    queue = queues([project])[project.pk]
    if not queue.items and not project.runs.exists():
        return render(
            request, "empty_project.html", {"site": site_url(request), "pip_command": pip_command()}
        )
    shares = Shares.of(queue.items, request.user)
    page = page_of(request, shares.for_them, 20)
    previews = _previews([item.run.own_id or item.run.inherited_id for item in page.items])
    settled = [
        item.run
        for item in queue.items
        if not item.is_open and item.run.event != Event.SCHEDULE and item not in shares.own
    ]
    recent = project.reviews.with_standing().select_related("user").defer("rejected", "overrules")
    head = next((item.run for item in queue.items if item.run.landed), None)
    context = {
        "page": page,
        "queue": queue,
        "own": _with_status(shares.own),
        "for_others": _with_status(shares.for_others),
        "short_rules": [it.name for it in rules_of(project) if len(it.members) < it.approvals]
        if request.is_admin
        else [],
        "rows": [
            _row(item, previews[item.run.own_id or item.run.inherited_id]) for item in page.items
        ],
        "others": [(run, outcome.summary(run)) for run in settled[:10]],
        "drift": CurrentDrift(project),
        "mentions": _mentions(request.user, [project]),
        "reviews": recent.exclude(via=Review.Via.BASELINE).order_by("-pk")[:_RECENT],
        "head": head,
        "was_replayed": head and not head.exits and _was_replayed(head),
    }
    return render(request, "home.html", context)


def _was_replayed(run: Run) -> bool:
    if run.count(Owed.VERDICT, Outcome.MET):
        return True
    return load_report(run.project, run.report).coverage is not None


def _mentions(user: User, projects: list[Project]) -> list[Comment]:
    found = user.mentions.filter(project__in=projects).select_related(
        "user", "project", "run__project"
    )
    return list(found.order_by("-pk")[:20])


def _row(item: Item, preview: list[Card]) -> dict[str, object]:
    # What a branch only inherits stands under the default branch.
    unapproved = Unapproved.of(item.run) if item.run.landed else Unapproved({})
    arrivals = unapproved.arrivals()
    return {
        "item": item,
        "unchecked": [
            line for line in obligations.lines(item.run) if line.obligation.owed not in DECIDED
        ]
        if item.is_unchecked
        else [],
        "waiting_for": [said for said, _ in waiting_for(item.run.waits)],
        "arrivals": arrivals,
        "unnamed": len(unapproved.landed) - sum(each.size for each in arrivals),
        "cards": [] if arrivals else preview,
    }


def _previews(set_ids: list[int]) -> dict[int, list[Card]]:
    cards = Card.objects.filter(change_set__in=set_ids, undecided__gt=0).exclude(heading="")
    rank = Window(RowNumber(), partition_by="change_set", order_by="position")
    previews: dict[int, list[Card]] = defaultdict(list)
    for card in (
        cards.defer("edits").annotate(rank=rank).filter(rank__lte=_PREVIEW).order_by("rank")
    ):
        previews[card.change_set_id].append(card)
    return previews


@member()
def runs(request: ProjectRequest) -> HttpResponse:
    rows = request.project.runs.with_gate().defer("skipped_ancestors").order_by("-pk")
    if search := request.GET.get("q", "").strip():
        matches = Q(title__icontains=search) | Q(branch__icontains=search)
        if wanted := parse_number(search.lstrip("#!")):
            matches |= Q(pull_request=wanted) | Q(pk=wanted)
        rows = rows.filter(matches | Q(head_commit__startswith=search))
    page = page_of(request, rows, 30)
    return render(
        request,
        "runs.html",
        {"page": page, "runs": [(run, outcome.summary(run)) for run in page.items]},
    )


@member()
def drift(request: ProjectRequest) -> HttpResponse:
    current = CurrentDrift(request.project)
    items = current.items
    context: dict[str, object] = {
        "drift": current,
        "nights": [
            (night, outcome.summary(night), obligations.lines(night), outcome.problems(night))
            for night in current.nights
        ],
        "page": page_of(request, items, 50),
    }
    if request.GET.get("by") == "finding":
        by_finding: dict[tuple[Severity, str], list[Change]] = defaultdict(list)
        for item in items:
            for edit in item.edit_list:
                by_finding[edit.severity, edit.title].append(item)
        ranked = sorted(
            by_finding.items(), key=lambda each: (SEVERITIES.index(each[0][0]), -len(each[1]))
        )
        context |= {"by_finding": True, "page": page_of(request, ranked, 50)}
    return render(request, "drift.html", context)


@member()
def hygiene(request: ProjectRequest) -> HttpResponse:
    template = "partials/hygiene_card.html" if request.htmx else "hygiene.html"
    health = overview.health(request.project)
    kind = request.GET.get("kind") or ("flaws" if health.flaws else next(iter(health.advice), ""))
    listed: list[Any] = health.flaws if kind == "flaws" else health.advice.get(kind, [])
    return render(
        request,
        template,
        {
            "health": health,
            "kind": kind,
            "page": page_of(request, listed, 100),
        },
    )
