import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from fixtures_app.background import upgrading
from fixtures_app.background.jobs import JOBS
from fixtures_app.background.loop import Job, Loop, Task
from fixtures_app.models import JobFailure, Project

# The loop's threads have connections of their own.
pytestmark = pytest.mark.django_db(transaction=True)


def go_round(loop, times=1):
    for _ in range(times):
        for thread in loop.start_due_tasks():
            thread.join()


def test_a_project_that_fails_is_shown_and_tried_again_and_the_others_go_on(
    project, browsing, monkeypatch, caplog
):
    Project.objects.create(name="Other", slug="other")
    Project.objects.update(comparison_version="older")
    refresh, tried = upgrading.refresh_project, []

    def refresh_or_fail(its):
        tried.append(its.slug)
        if tried == ["shop"]:
            raise KeyError("words of a prompt")
        refresh(its)

    monkeypatch.setattr(upgrading, "refresh_project", refresh_or_fail)
    loop = Loop(JOBS)
    go_round(loop, times=3)
    assert tried == ["shop", "other"]
    assert [each.slug for each in upgrading.outdated()] == ["shop"]
    assert "Traceback" in caplog.text
    page = browsing.get("/p/shop/").text
    assert "Comparing open reviews again failed with KeyError" in page
    assert "words of a prompt" not in page

    JobFailure.objects.update(retry_at=timezone.now())
    go_round(loop)
    assert not upgrading.outdated()
    assert "failed with" not in browsing.get("/p/shop/").text


def test_a_failure_is_forgotten_when_its_work_was_done_elsewhere(project):
    project.job_failures.create(job="Counting", retry_at=timezone.now() + timedelta(hours=1))
    go_round(Loop([Job("Counting", due=list, step=bool)]))
    assert not project.job_failures.exists()


def test_a_job_that_hangs_or_cannot_start_holds_up_no_other(project):
    released, done = threading.Event(), threading.Event()

    def due():
        return [Task(project.pk, project.pk)]

    hanging = Job("Hanging", due, lambda _: not released.wait(30))
    broken = Job("Broken", lambda: 1 / 0, bool)
    threads = Loop([hanging, broken, Job("Working", due, lambda _: done.set())]).start_due_tasks()
    assert done.wait(20)
    released.set()
    for thread in threads:
        thread.join()


def test_a_rare_job_is_asked_again_when_all_the_projects_that_waited_had_their_turn(project):
    projects = [project, *(Project.objects.create(slug=name) for name in "ab")]
    tasks, done = [Task(each.pk, each.pk) for each in projects], []
    # The first project moves on while it is being read.
    answers = [tasks, tasks[:1], [], tasks]
    job = Job("Reading", lambda: answers.pop(0), done.append, every_seconds=60)
    go_round(Loop([job]), times=7)
    assert done == [each.pk for each in (*projects, project)]
    assert answers == [tasks]
