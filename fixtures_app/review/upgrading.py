"""Bringing a project's open reviews up to this version, when the server first meets it."""

from fixtures_app.integrations import outbox
from fixtures_app.models import Project
from fixtures_app.review import drift
from fixtures_app.review.refreshing import refresh_sets
from promptreview.compare.version import COMPARISON_VERSION


def refresh_project(project: Project) -> None:
    if project.comparison_version == COMPARISON_VERSION:
        return
    runs = list(project.runs.current().with_gate())
    refresh_sets(project, {each for run in runs for each in run.sets})
    with project.locked():
        drift.remove_misread(project)
        drift.remove_ended(project)
        project.readings.all().delete()
        project.comparison_version = COMPARISON_VERSION
        project.save(update_fields=["comparison_version"])
        outbox.enqueue(project, project.runs.current())
