"""What counts as accepted. Pure functions: the database is somebody else's business."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from promptreview.hashing import fingerprint


class State(StrEnum):
    UNDECIDED = "undecided"
    APPROVED = "approved"
    REJECTED = "rejected"


class Gate(StrEnum):
    PASSED = "passed"
    PENDING = "pending"
    FAILED = "failed"


class Subject(NamedTuple):
    """What a decision is about: these bytes at this path, or their deletion from it.

    `epoch` counts how often history has held and replaced that very thing. A revert is
    therefore a new subject: old approvals do not cover it, and old branches do not feel it.
    """

    path: str
    content: str
    deleted: bool = False
    epoch: int = 0
    # For the deletion in a rename, the new path: approving a rename approves no plain deletion.
    successor: str = ""

    @property
    def columns(self) -> dict[str, object]:
        """As decisions and landings store it."""
        return {
            "subject": self.key,
            "path": self.path,
            "content": self.content,
            "deleted": self.deleted,
            "epoch": self.epoch,
        }

    @property
    def key(self) -> str:
        return fingerprint(*self)


class Need(NamedTuple):
    """A subject that has to be approved, and the last approved content to show beside it."""

    subject: Subject
    before: str | None


class Held(NamedTuple):
    """One step in a path's history."""

    need: Need
    approved: bool
    # On the default branch, where an approval can no longer be taken back.
    landed: bool


def need_for(path: str, content: str | None, history: Sequence[Held]) -> Need | None:
    """What it takes for `content` (None: no file) to be accepted after `history`, oldest first."""
    current: Held | None = None
    epochs: dict[tuple[str, bool], int] = {}
    for held in history:
        if held.approved:
            if current:
                replaced = current.need.subject
                epochs[replaced.content, replaced.deleted] = replaced.epoch + 1
            current = held
    accepted = (
        current.need.subject.content if current and not current.need.subject.deleted else None
    )
    if content == accepted:
        return None if current is None or current.landed else current.need
    named, deleted = content or accepted or "", content is None
    return Need(Subject(path, named, deleted, epochs.get((named, deleted), 0)), accepted)


def state_of(standing: Iterable[str]) -> State:
    """From the actions of the decisions that nobody has withdrawn."""
    actions = set(standing)
    if "reject" in actions:
        return State.REJECTED
    return State.APPROVED if "approve" in actions else State.UNDECIDED


def worst(states: Iterable[State]) -> State:
    return min(states, key=[State.REJECTED, State.UNDECIDED, State.APPROVED].index)


@dataclass(frozen=True)
class Evidence:
    """Everything that the gate looks at, as counts."""

    undecided: int = 0
    rejected: int = 0
    candidates: int = 0
    undecided_candidates: int = 0
    failed_checks: int = 0
    missing_checks: int = 0
    scheduled: bool = False


def gate(evidence: Evidence) -> Gate:
    if evidence.scheduled:
        # It reports on the provider, not on the commit, so it never fails.
        waiting = evidence.undecided_candidates or evidence.missing_checks or evidence.failed_checks
        return Gate.PENDING if waiting else Gate.PASSED
    if evidence.rejected or evidence.candidates or evidence.failed_checks:
        return Gate.FAILED
    return Gate.PENDING if evidence.undecided or evidence.missing_checks else Gate.PASSED
