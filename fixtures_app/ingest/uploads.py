"""Taking in an upload. All of it is stored, or none of it is visible."""

from contextlib import suppress

from django.utils import timezone

from fixtures_app.background.upgrading import refresh_project
from fixtures_app.content import store
from fixtures_app.drift import endings, nights
from fixtures_app.ingest.contents import store_contents
from fixtures_app.ingest.parts import save_part
from fixtures_app.ingest.runs import (
    check_source_base,
    default_branch_of,
    run_for,
    supersede_older_runs,
)
from fixtures_app.ingest.schema import Upload
from fixtures_app.integrations import outbox
from fixtures_app.models import Event, Project, Run
from fixtures_app.review import bases, evaluation
from fixtures_app.review.consequences import apply_landing
from fixtures_app.review.locking import PrunedError
from fixtures_app.review.planning import Planner
from fixtures_app.review.reports import Report
from fixtures_app.review.source_changes import owned_among
from promptreview.compare.patterns import MaskBudget

# How often a large upload is compared without the lock, if people keep deciding on its files.
_TRIES = 3


def receive(project: Project, upload: Upload) -> Run:
    # After an upgrade, the upload may be here before the background loop.
    refresh_project(project)

    # 1. Store the contents.
    pruned_at = project.pruned_at
    manifest, report = store_contents(project, upload)
    # A slow mask is refused, but the commit that removes one must get through.
    planner = Planner(project, MaskBudget(refuses=upload.settings.get("mask_patterns", ())))
    _compare_ahead(project, upload, manifest, report, planner)

    with project.locked():
        if project.pruned_at != pruned_at:
            store_contents(project, upload)
            planner = Planner(project, planner.budget)

        # 2. Find the run and its base.
        run = run_for(project, upload, manifest, report)
        if upload.as_data and not run.as_data:
            return run  # The same commit was tested, which says more.
        check_source_base(run, upload)
        if run.landed:
            # By today's rules, since a later one does not reach back to what has landed.
            report.source_edits += owned_among(project, report.for_owners)
        is_new, earlier_report = run.pk is None, run.report
        newer_pipeline = (upload.pipeline_id or 0) > (run.pipeline_id or 0)
        if is_new or newer_pipeline:
            run.pipeline_id, run.build_url = upload.pipeline_id, upload.build_url
        if is_new:
            store.put_json(project, manifest)
            run.save()
        if not save_part(project, run, upload, report):
            return run  # A newer attempt is stored already.
        run.updated_at = timezone.now()
        if run.event != Event.SCHEDULE:
            run.description = upload.description or run.description

        # 3. Compare.
        compared = evaluation.compare(project, run, planner, manifest)

        # 4. Record the result, and what it means for other runs.
        record = nights.record if run.event == Event.SCHEDULE else evaluation.record
        record(project, run, compared)
        if is_new or (not run.landed and (newer_pipeline or run.event == Event.SCHEDULE)):
            supersede_older_runs(project, run)
        affected = []
        if is_new:
            affected = bases.become_base_of_later_runs(project, run)
            if not project.default_branch and run.event != Event.LOCAL:
                project.default_branch = default_branch_of(project, upload)
            project.save()
        elif run.report != earlier_report:
            # Its verdicts decide which ones the branches built on it must have.
            affected = list(project.runs.current().filter(base=run, landed=False))
        affected = evaluation.evaluate_with_dependents(project, affected)
        endings.remove_ended(project)

        # 5. Notify the forges and webhooks.
        outbox.enqueue(project, [run, *affected])
        if is_new and project.head_id == run.pk:
            apply_landing(project, run)
    return run


def _compare_ahead(
    project: Project, upload: Upload, manifest: dict[str, str], report: Report, planner: Planner
) -> None:
    """Comparing is the slow part. The planner keeps the results, so the lock is held briefly."""
    # Pruning or erasing may remove what this reads. What counts is worked out under the lock.
    with suppress(Run.DoesNotExist, PrunedError):
        for _ in range(_TRIES):
            run = run_for(project, upload, manifest, report)
            check_source_base(run, upload)
            evaluation.prepare(project, run, planner, manifest, report)
            if not planner.has_large_plan:
                return
            if planner.is_current(run_for(project, upload, manifest, report), report):
                return
