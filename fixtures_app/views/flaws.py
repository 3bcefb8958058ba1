"""Saying that a flaw is meant."""

from django.http import HttpResponse

from fixtures_app.models import Role
from fixtures_app.panes.options import number
from fixtures_app.review import decisions
from fixtures_app.summaries import flaws, overview
from fixtures_app.views.access import WRITE, ProjectRequest, member
from fixtures_app.views.decide import announce, explains_refusals, go_back, typed
from fixtures_app.views.runs import get_run


@member(Role.REVIEWER, WRITE)
@explains_refusals
def meant(request: ProjectRequest, flaw_id: str) -> HttpResponse:
    """From a run's page, or else from the Hygiene page."""
    if run_id := number(request.POST, "run"):
        run = get_run(request, run_id)
        shown, where = [it for each in run.sets for it in flaws.of_set(run, each)], run.where
    else:
        shown, where = overview.health(request.project).flaws, ""
    found = next((it for it in shown if it.flaw.id == flaw_id and not it.flaw.is_mended), None)
    if found is None:
        raise decisions.RefusedError("This flaw is no longer there. Reload the page.")
    reason = typed(request, "reason")
    step = decisions.call_meant(request.project, request.user, found.flaw, reason, where=where)
    back = go_back(request)
    announce(request, step, "Noted as meant. It will not be raised again.", back["Location"])
    return back
