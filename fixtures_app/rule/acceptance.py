"""What has to be approved before content counts as accepted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from fixtures_app.rule import keys


class State(StrEnum):
    UNDECIDED = "undecided"
    APPROVED = "approved"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Subject:
    """What a decision is about: these bytes at this path, or their deletion from it."""

    path: str
    content: str
    deleted: bool = False
    # How often history has held this very thing and then replaced it. That makes a revert a new
    # subject: old approvals do not cover it, and rejecting it does not affect old branches.
    times_replaced: int = 0
    # For the deletion in a rename, the new path: approving a rename approves no plain deletion.
    renamed_to: str = ""

    @property
    def key(self) -> str:
        return keys.subject(
            path=self.path,
            content=self.content,
            deleted=self.deleted,
            times_replaced=self.times_replaced,
            renamed_to=self.renamed_to,
        )


class ToApprove(NamedTuple):
    """A subject that has to be approved, and the last approved content to show beside it."""

    subject: Subject
    old_content: str | None
    # The keys of the edits that led to the old content.
    spent: frozenset[str] = frozenset()


class PastVersion(NamedTuple):
    """One step in a path's history."""

    item: ToApprove
    approved: bool
    # On the default branch, where an approval can no longer be taken back.
    landed: bool
    # The keys of the edits that it brought.
    edits: Sequence[str] = ()


def to_approve(path: str, content: str | None, history: Sequence[PastVersion]) -> ToApprove | None:
    """What it takes for `content` (None: no file) to be accepted after `history`, oldest first."""
    current: PastVersion | None = None
    times_replaced: dict[tuple[str, bool], int] = {}
    spent: set[str] = set()
    for version in history:
        if version.approved:
            if current:
                replaced = current.item.subject
                times_replaced[replaced.content, replaced.deleted] = replaced.times_replaced + 1
            current = version
            spent.update(version.edits)
    has_file = current and not current.item.subject.deleted
    accepted = current.item.subject.content if current and has_file else None
    if content == accepted:
        return None if current is None or current.landed else current.item
    named, deleted = content or accepted or "", content is None
    subject = Subject(path, named, deleted, times_replaced.get((named, deleted), 0))
    return ToApprove(subject, accepted, frozenset(spent))


def worst(states: Iterable[State]) -> State:
    return min(states, key=[State.REJECTED, State.UNDECIDED, State.APPROVED].index)
