"""The forms that decide and comment. Each answers with a redirect, with or without htmx."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import ObjectDoesNotExist
from django.db import OperationalError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from fixtures_app import decisions
from fixtures_app.acceptance import State
from fixtures_app.decisions import RefusedError, Step
from fixtures_app.models import Entry, Group, Role, Run
from fixtures_app.panes.options import number
from fixtures_app.views.access import WRITE, ProjectRequest, View, member
from fixtures_app.views.changes import get_entry, thread_of
from fixtures_app.views.diffs import preferences
from fixtures_app.views.errors import problem
from fixtures_app.views.runs import get_run
from promptreview.wording import count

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
    decide = decisions.approve if action == "Approved" else decisions.reject
    step = decide(request.project, request.user, change_id, _typed(request, "reason"))
    _announce(
        request,
        step,
        f"{action} {request.project.changes.get(pk=change_id)}.",
        _url(request, run, change_id),
    )
    following = _next_undecided(run, change_id)
    return redirect(run if following is None else _url(request, run, following))


@member(Role.REVIEWER, WRITE)
@explains_refusals
def group(request: ProjectRequest, run_id: int, group_id: int) -> HttpResponse:
    run, action = get_run(request, run_id), _action(request)
    decide = decisions.approve_group if action == "Approved" else decisions.reject_group
    step = decide(request.project, request.user, group_id, _typed(request, "reason"))
    decided = Group.objects.get(pk=group_id)
    message = f"{action} {count(step.fixtures, 'fixture')}."
    if action == "Approved" and decided.undecided:
        message = (
            f"Edit approved. {message if step.fixtures else ''} Waiting on other edits: "
            f"{count(decided.undecided, 'fixture')}."
        )
    back = run.get_absolute_url() + (
        "?set=inherited" if decided.change_set_id == run.inherited_id else ""
    )
    _announce(request, step, message, back)
    return redirect(back)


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
    step = decisions.undo(request.project, request.user, batch, number(request.POST, "change"))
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


def _action(request: ProjectRequest) -> str:
    past = {"approve": "Approved", "reject": "Rejected"}.get(request.POST.get("action", ""))
    if past is None:
        raise RefusedError("Choose Approve or Reject.")
    return past


def _typed(request: ProjectRequest, name: str) -> str:
    text = request.POST.get(name, "").replace("\r\n", "\n").replace("\0", "\ufffd").strip()
    if len(text) > _LONGEST_TEXT:
        raise RefusedError(f"That is {len(text):,} characters; the limit is {_LONGEST_TEXT:,}.")
    return text


def _url(request: ProjectRequest, run: Run, change_id: int) -> str:
    return reverse("change", args=[request.project.slug, run.pk, change_id]) + preferences(request)


def _announce(request: ProjectRequest, step: Step, message: str, back: str) -> None:
    """The tags tell the notice where its Undo button posts, and where to go afterwards."""
    undo = reverse("withdraw", args=[request.project.slug, step.batch])
    messages.success(request, message, extra_tags=f"{undo} {back}")


def _next_undecided(run: Run, change_id: int) -> int | None:
    entry = Entry.objects.filter(change=change_id, change_set__in=run.set_ids).first()
    if entry is None:
        return None
    waiting = Entry.objects.filter(change_set=entry.change_set_id, change__state=State.UNDECIDED)
    ids = waiting.order_by("position").values_list("change", flat=True)
    return ids.filter(position__gt=entry.position).first() or ids.first()
