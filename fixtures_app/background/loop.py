"""The one loop. It asks each job what is due, and gives that a thread, so none holds up another."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db import close_old_connections, connection
from django.utils import timezone

from fixtures_app.models import JobFailure

logger = logging.getLogger(__name__)
_ROUND_SECONDS = 0.5
# After this long, a task makes way for the one that has waited longest.
_TURN_SECONDS = 5
_LONGEST_PAUSE = 600


class Task(NamedTuple):
    project_id: int
    # What the job's step is called with, such as a project or an integration.
    target_id: int
    # Each group has the job's threads to itself.
    group: Hashable = None


@dataclass(frozen=True)
class Job:
    # It starts the sentence that tells of a failure.
    title: str
    due: Callable[[], Iterable[Task]]
    # Does a little of the work. False if none is left.
    step: Callable[[int], bool]
    every_seconds: float = 0
    threads: int = 1


class Loop:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._jobs = jobs
        self._asked_at: dict[Job, float] = {}
        # Those that were due when a job was last asked, until they are done.
        self._due: dict[Job, dict[Task, None]] = {}
        self._started_at: dict[tuple[Job, int], float] = {}
        self._running: dict[tuple[Job, Task], threading.Thread] = {}

    def run_forever(self) -> None:
        while True:
            self.start_due_tasks()
            close_old_connections()
            time.sleep(_ROUND_SECONDS)

    def start_due_tasks(self) -> list[threading.Thread]:
        """Returns the threads that are at work."""
        for job in self._jobs:
            try:
                self._ask(job)
                if self._due.get(job):
                    self._start(job)
            except Exception:
                logger.exception("%s could not be started, and will be tried again", job.title)
        return list(self._running.values())

    def _ask(self, job: Job) -> None:
        if time.monotonic() >= self._asked_at.get(job, -job.every_seconds) + job.every_seconds:
            self._asked_at[job] = time.monotonic()
            tasks = list(job.due())
            self._due[job] = dict.fromkeys(tasks)
            # An upload or another process may have done the work meanwhile.
            due = {task.project_id for task in tasks}
            failures = JobFailure.objects.filter(job=job.title)
            _forget(each for each in failures if each.project_id not in due)

    def _start(self, job: Job) -> None:
        self._running = {key: each for key, each in self._running.items() if each.is_alive()}
        running = [task for its_job, task in self._running if its_job == job]
        busy = Counter(task.group for task in running)
        taken = {task.target_id for task in running}
        tasks = _not_paused(job, list(self._due[job]))
        for task in sorted(tasks, key=lambda each: self._started_at.get((job, each.target_id), 0)):
            if task.target_id not in taken and busy[task.group] < job.threads:
                busy[task.group] += 1
                self._started_at[job, task.target_id] = time.monotonic()
                thread = threading.Thread(target=self._take_turn, args=(job, task), daemon=True)
                self._running[job, task] = thread
                thread.start()

    def _take_turn(self, job: Job, task: Task) -> None:
        until = time.monotonic() + _TURN_SECONDS
        try:
            while (has_more := job.step(task.target_id)) and time.monotonic() < until:
                pass
        except Exception as error:
            logger.exception("%s failed in project %s", job.title, task.project_id)
            _note_failure(job, task, error)
        else:
            if not has_more:
                self._due[job].pop(task, None)
            if not self._due[job]:
                self._asked_at.pop(job, None)  # More may have come up meanwhile.
            _forget(JobFailure.objects.filter(job=job.title, project=task.project_id))
        finally:
            connection.close()


def _not_paused(job: Job, tasks: list[Task]) -> list[Task]:
    failures = JobFailure.objects.filter(job=job.title, retry_at__gt=timezone.now())
    paused = set(failures.values_list("project", flat=True))
    return [task for task in tasks if task.project_id not in paused]


def _note_failure(job: Job, task: Task, error: Exception) -> None:
    failure, _ = JobFailure.objects.get_or_create(project_id=task.project_id, job=job.title)
    failure.attempts += 1
    # Only its kind: the message may quote a fixture.
    failure.error = type(error).__name__
    failure.retry_at = timezone.now() + timedelta(seconds=min(2**failure.attempts, _LONGEST_PAUSE))
    failure.save()


def _forget(failures: Iterable[JobFailure]) -> None:
    for failure in failures:
        failure.delete()
