"""What needs a person. The list of projects and each project's home both count from here."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fixtures_app.models import Event, Project, Run, User
from fixtures_app.models.fields import batches
from fixtures_app.people.authors import Person
from fixtures_app.rule.gate import Gate, Owed
from fixtures_app.summaries.owners import is_for

DECIDED = (Owed.DECISION, Owed.OWNER)


@dataclass
class Item:
    """One piece of work: the run to open, and other runs of the same work."""

    run: Run
    also: list[Run] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return _is_open(self.run)

    @property
    def is_unchecked(self) -> bool:
        return _is_unchecked(self.run)

    @property
    def opens_inherited(self) -> bool:
        """On the default branch, what needs a person may have come before the newest push."""
        own = self.run.own
        if own is None or not self.run.landed:
            return False
        return not (own.waiting if self.run.waiting else own.rejected)


@dataclass
class Queue:
    # The default branch first, and then the newest.
    items: list[Item] = field(default_factory=list)

    @property
    def open(self) -> list[Item]:
        return [item for item in self.items if item.is_open]

    @property
    def to_review(self) -> int:
        return sum(bool(item.run.own_waiting) for item in self.items)

    @property
    def unchecked(self) -> int:
        return sum(item.is_unchecked for item in self.items)

    @property
    def to_revert(self) -> int:
        return sum(item.run.to_revert for item in self.items)


class Shares(NamedTuple):
    """Pieces of work, as one person sees them."""

    for_them: list[Item]
    # Their own changes that do not pass.
    own: list[Item]
    for_others: list[Item]

    @classmethod
    def of(cls, items: Sequence[Item], user: User) -> "Shares":
        shares, person = cls([], [], []), Person.of(user)
        for item in items:
            run = item.run
            if not run.landed and person.wrote(run):
                shares.own.extend([item] * (run.gate != Gate.PASSED))
            elif is_for(run, user.pk) or run.to_revert or item.is_unchecked:
                shares.for_them.append(item)
            elif item.is_open:
                shares.for_others.append(item)
        return shares


def queues(projects: Sequence[Project]) -> dict[int, Queue]:
    current = Run.objects.current().filter(project__in=projects)
    runs = list(current.with_gate().defer("skipped_ancestors"))
    work = {run.pk: Item(run) for run in runs}
    for push, request in _pushes_with_requests(runs):
        if push in work:
            work[request] = _joined([work[request], work.pop(push)])
    # One decision settles all runs that show the same changes.
    alike: dict[object, list[Item]] = defaultdict(list)
    for item in work.values():
        shown = item.run.own_id or item.run.inherited_id
        alike[shown if item.run.own_waiting or item.run.to_revert else item.run].append(item)
    found: dict[int, Queue] = defaultdict(Queue)
    items = map(_joined, alike.values())
    for item in sorted(items, key=lambda each: (each.run.landed, each.run.updated_at))[::-1]:
        found[item.run.project_id].items.append(item)
    return found


def _is_open(run: Run) -> bool:
    return bool(run.own_waiting or run.to_revert or _is_unchecked(run))


def _is_unchecked(run: Run) -> bool:
    """A failing branch is its author's to mend. A failing night has no author."""
    if run.event == Event.SCHEDULE:
        return any(not each.is_met and each.owed not in DECIDED for each in run.obligations)
    return run.event != Event.LOCAL and run.has_checks_to_accept


def _joined(items: list[Item]) -> Item:
    runs = [run for item in items for run in (item.run, *item.also)]
    # A pull request has the title that people know, unless its branch has moved on since.
    commit = max(runs, key=lambda run: run.created_at).head_commit
    first = max(
        runs,
        key=lambda run: (
            _is_open(run),
            run.landed,
            run.head_commit == commit,
            bool(run.pull_request),
            run.updated_at,
        ),
    )
    return Item(first, [run for run in runs if run != first])


def _pushes_with_requests(runs: list[Run]) -> list[tuple[int, int]]:
    """A push and a pull request are the same work if they share a branch name and a commit."""
    pushes = {
        (run.project_id, run.branch): run
        for run in runs
        if run.event == Event.PUSH and not run.landed
    }
    pairs = [
        (push, run)
        for run in runs
        if run.event == Event.PULL_REQUEST and (push := pushes.get((run.project_id, run.branch)))
    ]
    # Earlier commits are needed only while one of the two is behind, or for a fork.
    apart = {
        run.series for pair in pairs if pair[0].head_commit != pair[1].head_commit for run in pair
    }
    commits = {(run.project_id, run.series): {run.head_commit} for run in runs}
    for batch in batches(apart):
        earlier = Run.objects.filter(series__in=batch)
        for project, series, commit in earlier.values_list("project", "series", "head_commit"):
            commits.get((project, series), set()).add(commit)
    return [
        (push.pk, request.pk)
        for push, request in pairs
        if commits[push.project_id, push.series] & commits[push.project_id, request.series]
    ]
