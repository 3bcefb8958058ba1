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
            if time.monotonic() >= self._asked_at.get(job, -job.every_seconds) + job.every_seconds:
                self._asked_at[job] = time.monotonic()
                try:
                    self._start(job)
                except Exception:
                    logger.exception("%s could not be started, and will be tried again", job.title)
        return list(self._running.values())

    def _start(self, job: Job) -> None:
        self._running = {key: each for key, each in self._running.items() if each.is_alive()}
        running = [task for its_job, task in self._running if its_job == job]
        busy = Counter(task.group for task in running)
        taken = {task.target_id for task in running}
        tasks = _not_paused(job, list(job.due()))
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
            while job.step(task.target_id) and time.monotonic() < until:
                pass
        except Exception as error:
            logger.exception("%s failed in project %s", job.title, task.project_id)
            _note_failure(job, task, error)
        else:
            _forget(JobFailure.objects.filter(job=job.title, project=task.project_id))
        finally:
            connection.close()
            # Another project may be waiting for this thread.
            self._asked_at.pop(job, None)


def _not_paused(job: Job, tasks: list[Task]) -> list[Task]:
    failures, due = JobFailure.objects.filter(job=job.title), {each.project_id for each in tasks}
    # An upload or another process may have done the work meanwhile.
    _forget(each for each in failures if each.project_id not in due)
    paused = {each.project_id for each in failures if each.retry_at > timezone.now()}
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
