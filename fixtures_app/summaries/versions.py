"""One fixture's history, under all of its paths: what was decided, and what landed."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from fixtures_app.models import Decision, Landing, Project, Review, Run
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.main_line import MainLine
from fixtures_app.summaries.renames import Renames


class Fate(StrEnum):
    BASELINE = "first baseline"
    LANDED = "landed"
    LANDED_UNDECIDED = "landed without approval"
    LANDED_REJECTED = "landed, but rejected"
    REVERTED = "landed, then reverted"
    APPROVED = "approved, not landed"
    REJECTED = "rejected"
    PARTLY_APPROVED = "partly approved"
    WITHDRAWN = "withdrawn"


_IF_LANDED = {
    State.APPROVED: Fate.LANDED,
    State.UNDECIDED: Fate.LANDED_UNDECIDED,
    State.REJECTED: Fate.LANDED_REJECTED,
}
_IF_NOT_LANDED = {
    State.APPROVED: Fate.APPROVED,
    State.UNDECIDED: Fate.WITHDRAWN,
    State.REJECTED: Fate.REJECTED,
}


class Version(NamedTuple):
    path: str
    content: str
    time: datetime
    fate: Fate
    # The commit that brought it, or where it was decided on.
    origin: str

    @property
    def is_main_line(self) -> bool:
        return self.fate not in (*_IF_NOT_LANDED.values(), Fate.PARTLY_APPROVED)

    @property
    def is_rejected(self) -> bool:
        return self.fate in (Fate.REJECTED, Fate.LANDED_REJECTED)


class Push(NamedTuple):
    """What one run did to the fixture on the default branch: a landing, or else a revert."""

    run: Run
    path: str
    # What the path held afterwards. "" is no file.
    content: str
    fate: Fate
    landing: Landing | None = None
    undone: Landing | None = None


@dataclass(frozen=True)
class FixtureHistory:
    earlier_paths: list[str]
    next_path: str
    # Both oldest first.
    decisions: list[Decision]
    pushes: list[Push]
    # By subject. Other fixtures' rejections and other versions' approvals count too.
    states: dict[str, str]

    @classmethod
    def of(cls, project: Project, path: str) -> "FixtureHistory":
        landed = Landing.objects.filter(run__project=project)
        has_landed = landed.filter(path_hash=keys.path(path)).exists()
        renames = Renames.landed(project) if has_landed else Renames.with_proposed(project, path)
        left = renames.earlier_paths(path)
        hashes = [keys.path(each) for each in (path, *left)]
        landings = [
            each
            for each in landed.filter(path_hash__in=hashes).select_related("run__base")
            if each.path == path or each.run.created_at <= left[each.path]
        ]
        rows = (
            project.decisions.filter(path_hash__in=hashes)
            .exclude(review__via=Review.Via.UNTESTED)
            .select_related("review__user", "withdrawal")
            .defer("review__rejected", "review__overrules")
        )
        decisions = list(rows.order_by("pk"))
        # A decision may come long after the landing, and a withdrawal long after the decision.
        subjects = {each.subject for each in landings} | {
            each.subject
            for each in decisions
            if each.path == path or each.created_at <= left[each.path]
        }
        decisions = [each for each in decisions if each.subject in subjects]
        changes = project.changes.filter(path_hash__in=hashes).order_by("pk")
        states = _states_of_pruned(decisions) | dict(changes.values_list("subject", "state"))
        states |= {each.subject: State.APPROVED for each in landings if each.approved}
        return cls(
            list(left),
            renames.next_path(path),
            decisions,
            _pushes(project, landings, states),
            states,
        )

    def _state(self, subject: str) -> State:
        return State(self.states.get(subject, State.UNDECIDED))

    @cached_property
    def steps(self) -> list[Version]:
        """Oldest first. Content that landed twice is in it twice; a mere rename is not."""
        steps: list[Version] = []
        undone = {each.undone for each in self.pushes if each.undone}
        for run, path, content, fate, landing, _ in self.pushes:
            if content and not (steps and steps[-1].content == content):
                became = Fate.REVERTED if landing in undone else fate
                steps.append(Version(path, content, run.created_at, became, run.pushed))
        seen = {each.content for each in steps}
        approved_in_part = {each.subject for each in _standing(self.decisions) if each.others}
        for each in self.decisions:
            if each.deleted or each.content in seen:
                continue
            seen.add(each.content)
            state = self._state(each.subject)
            is_baseline = each.review.via == Review.Via.BASELINE and state == State.APPROVED
            fate = Fate.BASELINE if is_baseline else _IF_NOT_LANDED[state]
            if fate == Fate.WITHDRAWN and each.subject in approved_in_part:
                fate = Fate.PARTLY_APPROVED
            later = (n for n, step in enumerate(steps) if step.time > each.created_at)
            version = Version(each.path, each.content, each.created_at, fate, each.review.where)
            steps.insert(next(later, len(steps)), version)
        return steps

    @property
    def versions(self) -> list[Version]:
        """Each content once, newest first."""
        newest: dict[str, Version] = {}
        for each in reversed(self.steps):
            newest.setdefault(each.content, each)
        return list(newest.values())

    @property
    def events(self) -> list[tuple[Decision | Push, str]]:
        """Newest first, each with the path that it renamed. A rename's two rows are one event."""
        landed = {each.landing: each for each in self.pushes if each.landing}
        rows: list[Decision | Landing] = [*self.decisions, *landed]
        arrived = {(_step_of(each), each.path) for each in rows if not each.deleted}
        renamed = {(_step_of(each), each.renamed_to): each.path for each in rows if each.renamed_to}
        events: list[tuple[Decision | Push, str]] = [
            (
                landed[each] if isinstance(each, Landing) else each,
                renamed.get((_step_of(each), each.path), ""),
            )
            for each in rows
            if (_step_of(each), each.renamed_to) not in arrived
        ]
        events += [(each, "") for each in self.pushes if each.undone]
        return sorted(events, key=lambda each: _time_of(each[0]))[::-1]


def _pushes(project: Project, landings: list[Landing], states: dict[str, str]) -> list[Push]:
    pushes = []
    for each in landings:
        fate = _IF_LANDED[State(states.get(each.subject, State.UNDECIDED))]
        pushes.append(Push(each.run, each.path, "" if each.deleted else each.content, fate, each))
    if len(landings) < 2 and all(each.approved for each in landings):
        return pushes
    line = MainLine(project)
    for run_id, content, undone in line.reverts(landings):
        run = project.runs.get(pk=run_id)
        pushes.append(Push(run, undone.path, content, Fate.LANDED, undone=undone))
    return sorted(pushes, key=lambda each: (line.order.get(each.run.pk, -1), each.run.pk))


def _standing(decisions: list[Decision]) -> list[Decision]:
    return [each for each in decisions if not (each.withdraws_id or hasattr(each, "withdrawal"))]


def _states_of_pruned(decisions: list[Decision]) -> dict[str, str]:
    standing = _standing(decisions)
    states: dict[str, str] = {each.subject: State.APPROVED for each in standing if not each.others}
    rejected = (each for each in standing if each.review.action == Review.Action.REJECT)
    return states | {each.subject: State.REJECTED for each in rejected}


def _step_of(row: Decision | Landing) -> object:
    return row.review.batch if isinstance(row, Decision) else row.run_id


def _time_of(row: Decision | Push) -> datetime:
    return row.created_at if isinstance(row, Decision) else row.run.created_at
