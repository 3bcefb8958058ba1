"""What a run did not check, and what a failed test recorded."""

from django.http import Http404, HttpResponse
from django.shortcuts import render

from fixtures_app.content import store
from fixtures_app.content.comparisons import Sides
from fixtures_app.review.reports import load_report
from fixtures_app.rule.gate import NOT_RUNNING, Outcome
from fixtures_app.summaries import outcome
from fixtures_app.summaries.overview import prompt_coverage
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.diffs import render_diff
from fixtures_app.views.paging import page_of
from fixtures_app.views.runs import get_run
from promptreview.sources.outcome import HOW_TO_PIN


@member()
def coverage(request: ProjectRequest, run_id: int) -> HttpResponse:
    run = get_run(request, run_id)
    report = load_report(request.project, run.report)
    checks = report.checks
    untested = [
        (
            name.lstrip("/").partition("#")[0] if name.startswith("/") else name,
            *checks.results[name],
            name in checks.accepted,
            report.stale.get(name, {}).get("fixtures", ()),
        )
        for name in checks.named(*NOT_RUNNING, Outcome.EXCUSED)
    ]
    context = {
        "run": run,
        "summary": outcome.summary(run),
        "coverage": report.coverage,
        "prompt_text": prompt_coverage(run),
        "how_to_pin": HOW_TO_PIN,
        "page": page_of(request, untested, 200),
    }
    return render(request, "coverage.html", context)


@member()
def recording(request: ProjectRequest, run_id: int) -> HttpResponse:
    """It can be read, and not approved."""
    run, path = get_run(request, run_id), request.GET.get("path", "")
    report = load_report(request.project, run.report)
    if path not in report.checks.named(Outcome.TEST_FAILED):
        raise Http404
    committed = store.get_json(request.project, run.manifest).get(path, "")
    # With no candidate, it recorded the committed bytes again.
    recorded = report.candidates.get(path, [committed])[-1]
    context = {"run": run, "path": path, "reason": report.checks.results[path][1]}
    sides = Sides(path, committed, recorded, settings=run.settings)
    return render_diff(request, "recording.html", sides, context)
