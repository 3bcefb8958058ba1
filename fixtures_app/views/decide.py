"""The forms that decide and comment. Each answers with a redirect, with or without htmx."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.db import OperationalError
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from fixtures_app.models import Card, CardRow, Entry, Review, Role, Run
from fixtures_app.panes.options import number, numbers, parse_number
from fixtures_app.review import comments, decisions
from fixtures_app.review.decisions import RefusedError
from fixtures_app.review.steps import Step
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.edits import reviews_named, waits_in
from fixtures_app.summaries.owners import waiting_for
from fixtures_app.views.access import WRITE, ProjectRequest, View, member
from fixtures_app.views.changes import get_entry
from fixtures_app.views.diffs import preferences
from fixtures_app.views.errors import problem
from fixtures_app.views.runs import get_run
from promptreview.wording import count

Action = Review.Action
_LONGEST_TEXT = 10_000


def explains_refusals(view: Callable[..., HttpResponse]) -> View:
    @wraps(view)
    def explained(request: ProjectRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except RefusedError as refusal:
            return problem(request, str(refusal), 422)
        except ObjectDoesNotExist:
            raise Http404 from None
        except OperationalError as error:
            return problem(request, f"The database refused, so nothing was saved: {error}", 503)

    return explained


@member(Role.REVIEWER, WRITE)
@explains_refusals
def change(request: ProjectRequest, run_id: int, change_id: int) -> HttpResponse:
    run, action = get_run(request, run_id), _action(request)
    who, reason = (request.project, request.user), typed(request, "reason")
    if action == Action.APPROVE:
        step = decisions.approve(
            *who, change_id, reason, where=run.where, override=_overrides(request)
        )
    else:
        only = numbers(request.POST, "only")
        step = decisions.reject(*who, change_id, reason, only=only, where=run.where)
    rows, here = CardRow.objects.filter(change=change_id), _url(request, run, change_id)
    message = f"{action.label.capitalize()} {request.project.changes.get(pk=change_id)}."
    if action == Action.APPROVE and (warning := _what_holds_it_up(rows)):
        announce(request, step, f"{message} {warning}", here, messages.WARNING)
        return redirect(here)
    announce(request, step, message, here)
    following = _next_undecided(run, change_id)
    return redirect(run if following is None else _url(request, run, following))


@member(Role.REVIEWER, WRITE)
@explains_refusals
def card(request: ProjectRequest, run_id: int, card_id: int) -> HttpResponse:
    run, action = get_run(request, run_id), _action(request)
    who, reason = (request.project, request.user), typed(request, "reason")
    if action == Action.APPROVE:
        step = decisions.approve_card(
            *who,
            card_id,
            reason,
            shown=_shown(request),
            where=run.where,
            override=_overrides(request),
        )
    else:
        only = numbers(request.POST, "only")
        step = decisions.reject_card(*who, card_id, reason, only=only, where=run.where)
    decided = Card.objects.get(pk=card_id)
    back = run.get_absolute_url() + "?set=inherited" * (decided.change_set_id == run.inherited_id)
    if action == Action.APPROVE:
        warning = _what_holds_it_up(decided.rows.all())
    else:
        landed = f"{count(decided.final, 'fixture')} had landed already; revert that in git."
        warning = landed if decided.final else ""
    if step.fixtures:
        edits = count(step.edits, "edit") if step.edits else "what is hidden"
        said = (
            f"{action.label.capitalize()} {edits} in {count(step.fixtures, 'fixture')}. {warning}"
        )
        announce(
            request, step, said.strip(), back, messages.WARNING if warning else messages.SUCCESS
        )
    else:
        said = f"Nothing was changed. {warning or 'You had decided that already.'}"
        announce(request, step, said, back, messages.WARNING)
    return redirect(back)


def _shown(request: ProjectRequest) -> set[int] | None:
    if "shown" not in request.POST:
        return None
    return {at for at in map(parse_number, request.POST["shown"].split(",")) if at is not None}


def _what_holds_it_up(rows: QuerySet[CardRow]) -> str:
    named = reviews_named(
        rows.filter(state=State.REJECTED).values_list("reviews", flat=True).distinct()
    )
    names = sorted({str(each.user) for each in named.values() if each.action == Action.REJECT})
    if names:
        return f"The rejection by {' and '.join(names)} still stands."
    stored = rows.exclude(waits="").values_list("waits", flat=True).distinct()
    return " ".join(
        f"{said}." for said, _ in waiting_for(it for each in stored for it in waits_in(each))
    )


@member(Role.REVIEWER, WRITE)
@explains_refusals
def baseline(request: ProjectRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    step = decisions.accept_baseline(
        request.project, request.user, run.pk, request.POST.get("manifest", "")
    )
    messages.success(request, f"Accepted {count(step.fixtures, 'file')} as the first baseline.")
    return redirect(run)


@member(Role.REVIEWER, WRITE)
@explains_refusals
def untested(request: ProjectRequest, run_id: int) -> HttpResponse:
    run, shown = get_run(request, run_id), request.POST.get("report", "")
    reason = typed(request, "reason")
    step = decisions.accept_untested(request.project, request.user, run.pk, shown, reason)
    said = f"Accepted that {count(step.fixtures, 'check')} need not run."
    announce(request, step, said, run.get_absolute_url())
    return redirect(run)


@member(Role.REVIEWER, WRITE)
@explains_refusals
def withdraw(request: ProjectRequest, batch: UUID) -> HttpResponse:
    change_id = number(request.POST, "change")
    only = request.project.changes.get(pk=change_id) if change_id else None
    step = decisions.undo(request.project, request.user, batch, only)
    undone = request.project.reviews.filter(batch=batch).first()
    is_counted = step.fixtures and undone and not undone.is_about_flaw
    messages.success(
        request, f"Withdrawn for {count(step.fixtures, 'fixture')}." if is_counted else "Withdrawn."
    )
    return go_back(request)


def go_back(request: ProjectRequest) -> HttpResponse:
    back = request.POST.get("back", "")
    is_ours = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_ours else request.project)


@member(Role.VIEWER, WRITE)
@explains_refusals
def comment(request: ProjectRequest, run_id: int, change_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    comments.comment_on_fixture(run, request.user, get_entry(run, change_id).change, _said(request))
    return redirect(_url(request, run, change_id) + "#talk")


@member(Role.VIEWER, WRITE)
@explains_refusals
def comment_on_card(request: ProjectRequest, run_id: int, card_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    found = Card.objects.filter(change_set__in=run.set_ids, pk=card_id).first()
    if found is None:
        raise RefusedError("This card has changed since you loaded the page. Reload it.")
    return redirect(comments.comment_on_card(run, request.user, found, _said(request)))


@member(Role.VIEWER, WRITE)
def dismiss(request: ProjectRequest, comment_id: int) -> HttpResponse:
    request.user.mentions.remove(*request.project.comments.filter(pk=comment_id))
    return go_back(request)


def _said(request: ProjectRequest) -> str:
    if text := typed(request, "text"):
        return text
    raise RefusedError("The comment is empty.")


def _overrides(request: ProjectRequest) -> bool:
    return request.POST.get("action") == "override"


def _action(request: ProjectRequest) -> Action:
    action = Action.APPROVE if _overrides(request) else request.POST.get("action", "")
    if action not in (Action.APPROVE, Action.REJECT):
        raise RefusedError("Choose Approve or Reject.")
    return Action(action)


def typed(request: ProjectRequest, name: str) -> str:
    text = request.POST.get(name, "").replace("\r\n", "\n").replace("\0", "\ufffd").strip()
    if len(text) > _LONGEST_TEXT:
        raise RefusedError(f"That is {len(text):,} characters; the limit is {_LONGEST_TEXT:,}.")
    return text


def _url(request: ProjectRequest, run: Run, change_id: int) -> str:
    return reverse("change", args=[request.project.slug, run.pk, change_id]) + preferences(request)


def announce(
    request: ProjectRequest, step: Step, message: str, back: str, level: int = messages.SUCCESS
) -> None:
    """The tags tell the notice where its Undo button posts, and where to go afterwards."""
    undo = step.batch and reverse("withdraw", args=[request.project.slug, step.batch])
    messages.add_message(request, level, message, extra_tags=f"{undo} {back}" if undo else "")


def _next_undecided(run: Run, change_id: int) -> int | None:
    entry = Entry.objects.filter(change=change_id, change_set__in=run.set_ids).first()
    if entry is None:
        return None
    waiting = Entry.objects.filter(change_set=entry.change_set_id, change__state=State.UNDECIDED)
    ids = waiting.order_by("position").values_list("change", flat=True)
    return ids.filter(position__gt=entry.position).first() or ids.first()
