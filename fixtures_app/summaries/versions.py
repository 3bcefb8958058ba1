"""One fixture's history, under all of its paths: what was decided, and what landed."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from fixtures_app.models import Decision, Landing, Project, Review
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.landings import base_chain
from fixtures_app.summaries.renames import Renames


class Fate(StrEnum):
    BASELINE = "first baseline"
    LANDED = "landed"
    LANDED_UNDECIDED = "landed without approval"
    LANDED_REJECTED = "landed, but rejected"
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

    @property
    def is_main_line(self) -> bool:
        return self.fate not in (*_IF_NOT_LANDED.values(), Fate.PARTLY_APPROVED)

    @property
    def is_rejected(self) -> bool:
        return self.fate in (Fate.REJECTED, Fate.LANDED_REJECTED)


@dataclass(frozen=True)
class FixtureHistory:
    earlier_paths: list[str]
    next_path: str
    # Both oldest first.
    decisions: list[Decision]
    landings: list[Landing]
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
            for each in landed.filter(path_hash__in=hashes).select_related("run")
            if each.path == path or each.run.created_at <= left[each.path]
        ]
        # Uploads may arrive in any order, so ancestry decides.
        chain = base_chain(project, project.head) if project.head and landings[1:] else []
        order = {pk: position for position, pk in enumerate(chain)}
        landings.sort(key=lambda each: (order.get(each.run_id, -1), each.run_id))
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
        return cls(list(left), renames.next_path(path), decisions, landings, states)

    def _state(self, subject: str) -> State:
        return State(self.states.get(subject, State.UNDECIDED))

    @cached_property
    def steps(self) -> list[Version]:
        """Oldest first. Content that landed twice is in it twice; a mere rename is not."""
        steps: list[Version] = []
        for landing in self.landings:
            if not landing.deleted and not (steps and steps[-1].content == landing.content):
                fate = _IF_LANDED[self._state(landing.subject)]
                steps.append(Version(landing.path, landing.content, landing.run.created_at, fate))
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
            steps.insert(
                next(later, len(steps)), Version(each.path, each.content, each.created_at, fate)
            )
        return steps

    @property
    def versions(self) -> list[Version]:
        """Each content once, newest first."""
        newest: dict[str, Version] = {}
        for each in reversed(self.steps):
            newest.setdefault(each.content, each)
        return list(newest.values())

    @property
    def events(self) -> list[tuple[Decision | Landing, str]]:
        """Newest first, each with the path that it renamed. A rename's two rows are one event."""
        rows: list[Decision | Landing] = [*self.decisions, *self.landings]
        arrived = {(_step_of(each), each.path) for each in rows if not each.deleted}
        renamed = {(_step_of(each), each.renamed_to): each.path for each in rows if each.renamed_to}
        return [
            (each, renamed.get((_step_of(each), each.path), ""))
            for each in sorted(rows, key=_time_of)[::-1]
            if (_step_of(each), each.renamed_to) not in arrived
        ]


def _standing(decisions: list[Decision]) -> list[Decision]:
    return [each for each in decisions if not (each.withdraws_id or hasattr(each, "withdrawal"))]


def _states_of_pruned(decisions: list[Decision]) -> dict[str, str]:
    standing = _standing(decisions)
    states: dict[str, str] = {each.subject: State.APPROVED for each in standing if not each.others}
    rejected = (each for each in standing if each.review.action == Review.Action.REJECT)
    return states | {each.subject: State.REJECTED for each in rejected}


def _step_of(row: Decision | Landing) -> object:
    return row.review.batch if isinstance(row, Decision) else row.run_id


def _time_of(row: Decision | Landing) -> datetime:
    return row.created_at if isinstance(row, Decision) else row.run.created_at
