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

from fixtures_app.models import Card, Change, Decision, Entry, Role, Run
from fixtures_app.panes.options import number
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError, Step
from fixtures_app.rule.acceptance import State
from fixtures_app.views.access import WRITE, ProjectRequest, View, member
from fixtures_app.views.changes import get_entry, thread_of
from fixtures_app.views.diffs import preferences
from fixtures_app.views.errors import problem
from fixtures_app.views.runs import get_run
from promptreview.wording import count

Action = Decision.Action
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
    decide = decisions.approve if action == Action.APPROVE else decisions.reject
    step = decide(request.project, request.user, change_id, _typed(request, "reason"))
    changes, here = request.project.changes.filter(pk=change_id), _url(request, run, change_id)
    message = f"{action.label.capitalize()} {changes.get()}."
    if action == Action.APPROVE and (warning := _rejections_that_stand(request, changes)):
        _announce(request, step, f"{message} {warning}", here, messages.WARNING)
        return redirect(here)
    _announce(request, step, message, here)
    following = _next_undecided(run, change_id)
    return redirect(run if following is None else _url(request, run, following))


@member(Role.REVIEWER, WRITE)
@explains_refusals
def card(request: ProjectRequest, run_id: int, card_id: int) -> HttpResponse:
    run, action = get_run(request, run_id), _action(request)
    decide = decisions.approve_card if action == Action.APPROVE else decisions.reject_card
    step = decide(request.project, request.user, card_id, _typed(request, "reason"))
    decided = Card.objects.get(pk=card_id)
    back = run.get_absolute_url() + "?set=inherited" * (decided.change_set_id == run.inherited_id)
    said, warning = [], ""
    if step.fixtures:
        said.append(f"{action.label.capitalize()} {count(step.fixtures, 'fixture')}.")
    if action == Action.APPROVE:
        if decided.undecided:
            said.append(
                f"Edit approved. Waiting on other edits: {count(decided.undecided, 'fixture')}."
            )
        warning = _rejections_that_stand(request, decided.changes.all())
    elif landed := decided.changes.filter(final=True).count():
        warning = f"{count(landed, 'fixture')} had landed already; revert that in git."
    if not said:
        messages.warning(request, f"Nothing was changed. {warning or 'It was decided already.'}")
    else:
        level = messages.WARNING if warning else messages.SUCCESS
        _announce(request, step, " ".join([*said, warning]).strip(), back, level)
    return redirect(back)


def _rejections_that_stand(request: ProjectRequest, changes: QuerySet[Change]) -> str:
    rejected = changes.filter(state=State.REJECTED).only("subject", "old_subject")
    subjects = [key for change in rejected for key in change.subject_keys]
    rejections = Decision.objects.filter(action=Action.REJECT).select_related("user")
    names = sorted({str(each.user) for each in rejections.standing_on(request.project, subjects)})
    if not names:
        return ""
    fixtures = count(len(rejected), "fixture")
    return f"The rejection by {' and '.join(names)} still stands, for {fixtures}."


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
def withdraw(request: ProjectRequest, batch: UUID) -> HttpResponse:
    only = None
    if change_id := number(request.POST, "change"):
        only = request.project.changes.filter(pk=change_id)
    elif card_id := number(request.POST, "card"):
        only = request.project.changes.filter(cards=card_id)
    step = decisions.undo(request.project, request.user, batch, only)
    messages.success(
        request,
        f"Withdrawn for {count(step.fixtures, 'fixture')}." if step.fixtures else "Withdrawn.",
    )
    back = request.POST.get("back", "")
    return redirect(
        back
        if back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
        else request.project
    )


@member(Role.VIEWER, WRITE)
@explains_refusals
def comment(request: ProjectRequest, run_id: int, change_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    about, text = get_entry(run, change_id).change, _typed(request, "text")
    if not text:
        raise RefusedError("The comment is empty.")
    request.project.comments.create(
        subject=about.subject, thread=thread_of(run, about), user=request.user, text=text
    )
    return redirect(_url(request, run, change_id) + "#talk")


def _action(request: ProjectRequest) -> Action:
    action = request.POST.get("action", "")
    if action not in (Action.APPROVE, Action.REJECT):
        raise RefusedError("Choose Approve or Reject.")
    return Action(action)


def _typed(request: ProjectRequest, name: str) -> str:
    text = request.POST.get(name, "").replace("\r\n", "\n").replace("\0", "\ufffd").strip()
    if len(text) > _LONGEST_TEXT:
        raise RefusedError(f"That is {len(text):,} characters; the limit is {_LONGEST_TEXT:,}.")
    return text


def _url(request: ProjectRequest, run: Run, change_id: int) -> str:
    return reverse("change", args=[request.project.slug, run.pk, change_id]) + preferences(request)


def _announce(
    request: ProjectRequest, step: Step, message: str, back: str, level: int = messages.SUCCESS
) -> None:
    """The tags tell the notice where its Undo button posts, and where to go afterwards."""
    undo = reverse("withdraw", args=[request.project.slug, step.batch])
    messages.add_message(request, level, message, extra_tags=f"{undo} {back}")


def _next_undecided(run: Run, change_id: int) -> int | None:
    entry = Entry.objects.filter(change=change_id, change_set__in=run.set_ids).first()
    if entry is None:
        return None
    waiting = Entry.objects.filter(change_set=entry.change_set_id, change__state=State.UNDECIDED)
    ids = waiting.order_by("position").values_list("change", flat=True)
    return ids.filter(position__gt=entry.position).first() or ids.first()
