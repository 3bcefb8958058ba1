"""Whether a run passes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from typing import Any

from promptreview.stored import from_stored


class Gate(StrEnum):
    PASSED = "passed"
    PENDING = "pending"
    FAILED = "failed"


@dataclass(frozen=True)
class Tally:
    """What a run's checks came to. It is stored under these names, so renaming one needs a
    migration."""

    # Replay verdicts.
    matched: int = 0
    differed: int = 0
    error: int = 0
    skipped: int = 0
    # Fixtures that had a verdict in the base and have none now, and parts still to arrive.
    missing: int = 0
    parts_missing: int = 0
    no_replay: str = ""
    # Files that the client kept back because of a secret.
    withheld: int = 0
    # Exits recorded, and exits in all.
    exits: Sequence[int] = ()
    base_exits: Sequence[int] = ()
    coverage_fell: int = 0
    # Cassettes of a scheduled run: recorded again, those among them that the provider refused,
    # and those that should have been recorded and were not.
    rerecorded: int = 0
    failed_recordings: int = 0
    not_recorded: int = 0
    # Its drift: taken over from earlier nights, and taken out again since.
    carried: int = 0
    ended: int = 0
    # Path, verdict and reason of the first checks that did not match.
    problems: Sequence[Sequence[str]] = ()
    # Stored counts that this version does not know. They may be failures, so they never pass.
    unknown: Sequence[str] = ()

    @classmethod
    def from_stored(cls, data: Mapping[str, Any]) -> "Tally":
        known = {field.name for field in fields(cls)}
        unknown = tuple(name for name, value in data.items() if value and name not in known)
        return replace(from_stored(cls, data), unknown=unknown)

    @property
    def checks(self) -> int:
        return self.matched + self.differed + self.error + self.skipped + self.missing

    @property
    def checked(self) -> int:
        return self.rerecorded - self.failed_recordings

    @property
    def not_checked(self) -> int:
        return self.failed_recordings + self.not_recorded

    @property
    def has_failures(self) -> bool:
        return any((self.differed, self.error, self.withheld, self.not_checked, self.coverage_fell))

    @property
    def is_incomplete(self) -> bool:
        return any((self.missing, self.parts_missing, self.unknown))


@dataclass(frozen=True)
class ChangeCounts:
    # Committed content.
    undecided: int = 0
    rejected: int = 0
    # Content that is not committed yet.
    candidates: int = 0
    undecided_candidates: int = 0


def gate(changes: ChangeCounts, tally: Tally, *, scheduled: bool, no_base: bool) -> Gate:
    if scheduled:
        # It reports on the provider, not on the commit, so it never fails.
        waiting = changes.undecided_candidates or tally.is_incomplete or tally.has_failures
        return Gate.PENDING if waiting else Gate.PASSED
    if changes.rejected or changes.candidates or tally.has_failures:
        return Gate.FAILED
    waiting = changes.undecided or tally.is_incomplete or no_base
    return Gate.PENDING if waiting else Gate.PASSED
