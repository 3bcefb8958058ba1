"""What the loop does. A new kind of background work is one more entry in `JOBS`."""

import threading
from functools import partial

from django.db.models import Q, QuerySet

from fixtures_app.background import new_files, upgrading
from fixtures_app.background.loop import Job, Loop, Task
from fixtures_app.content.giving_way import watch_requests
from fixtures_app.integrations import delivering
from fixtures_app.integrations.forges import FORGES
from fixtures_app.models import ChangeSet, Delivery, Project
from fixtures_app.prompts import indexing


def start() -> None:
    watch_requests()
    threading.Thread(target=Loop(JOBS).run_forever, name="background", daemon=True).start()


def _for_projects(projects: QuerySet[Project]) -> list[Task]:
    return [Task(pk, pk) for pk in projects.values_list("pk", flat=True)]


def _for_their_projects(change_sets: QuerySet[ChangeSet]) -> list[Task]:
    return [Task(pk, pk) for pk in change_sets.values_list("project", flat=True).distinct()]


def _sending(name: str, among: Q) -> Job:
    tasks = partial(_integrations_with_deliveries, among)
    return Job(name, tasks, partial(delivering.deliver_next, among=among), threads=6)


def _integrations_with_deliveries(among: Q) -> list[Task]:
    """Grouped so that no number of dead webhooks can delay a working forge's status."""
    if not Delivery.objects.filter(due_at__isnull=False).exists():
        return []  # It is asked twice a second, and this is by far the cheaper question.
    fields = (
        "integration__project",
        "integration",
        "integration__kind",
        "integration__last_failure",
    )
    due = delivering.due().filter(among)
    return [
        Task(project, pk, group=(kind in FORGES, bool(failure)))
        for project, pk, kind, failure in due.values_list(*fields).distinct()
    ]


def _upgrade(project_id: int) -> bool:
    upgrading.refresh_project(Project.objects.get(pk=project_id))
    return False


def _projects_that_moved_on() -> list[Task]:
    projects = Project.objects.filter(has_baseline=True)
    return [Task(each.pk, each.pk) for each in projects if not indexing.stored(each)]


def _read_accepted_fixtures(project_id: int) -> bool:
    """So that no page and no upload has to wait for them to be parsed."""
    project = Project.objects.get(pk=project_id)
    if not indexing.stored(project):  # A page may have done it meanwhile.
        indexing.build(project)
    return False


JOBS = [
    # Two jobs, so that a status never waits for a comment that hangs.
    _sending("Sending statuses", delivering.STATUSES),
    _sending("Sending updates", ~delivering.STATUSES),
    Job("Comparing open reviews again", lambda: _for_projects(upgrading.outdated()), _upgrade),
    Job(
        "Comparing older runs again",
        lambda: _for_their_projects(upgrading.older_sets()),
        upgrading.refresh_an_older_set,
        every_seconds=10,
    ),
    Job(
        "Reading new files",
        lambda: _for_their_projects(new_files.waiting()),
        new_files.read_some,
        every_seconds=2,
    ),
    Job(
        "Reading the accepted fixtures",
        _projects_that_moved_on,
        _read_accepted_fixtures,
        every_seconds=60,
    ),
]
