"""Comparing a project's changes again after an upgrade: open reviews first, then older runs."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from fixtures_app.content.giving_way import give_way
from fixtures_app.drift import endings
from fixtures_app.integrations import outbox
from fixtures_app.models import ChangeSet, Project, Run
from fixtures_app.prompts.indexing import forget_unread
from fixtures_app.review.refreshing import refresh_sets
from promptreview.compare.version import COMPARISON_VERSION


def outdated() -> QuerySet[Project]:
    return Project.objects.exclude(comparison_version=COMPARISON_VERSION)


def refresh_project(project: Project) -> None:
    if project.comparison_version == COMPARISON_VERSION:
        return
    runs = list(project.runs.current().with_gate())
    refresh_sets(project, {each for run in runs for each in run.sets})
    with project.locked():
        endings.remove_misread(project)
        endings.remove_ended(project)
        project.readings.all().delete()
        forget_unread(project)
        project.comparison_version = COMPARISON_VERSION
        project.save(update_fields=["comparison_version"])
        outbox.enqueue(project, project.runs.current())


def older_sets() -> QuerySet[ChangeSet]:
    """Not those that no run shows: an upload may still be writing them."""
    is_shown = Exists(Run.objects.filter(Q(own=OuterRef("pk")) | Q(inherited=OuterRef("pk"))))
    upgraded = ChangeSet.objects.filter(is_shown, project__comparison_version=COMPARISON_VERSION)
    return upgraded.exclude(comparison_version=COMPARISON_VERSION)


def refresh_an_older_set(project_id: int) -> bool:
    give_way()
    if newest := older_sets().filter(project=project_id).last():
        refresh_sets(newest.project, [newest])
    return newest is not None
