"""What a run owes. It passes when all of that is met."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum


class Gate(StrEnum):
    PASSED = "passed"
    PENDING = "pending"
    FAILED = "failed"


class Owed(StrEnum):
    # On each edit.
    DECISION = "decision"
    # The approvals of each rule that owns an edit.
    OWNER = "owner"
    # For each fixture that promptreview wrote, or that has ever had one.
    VERDICT = "verdict"
    # Of each cassette, in a scheduled run.
    RECORDING = "recording"
    # A whole test run's report, once there has been one.
    SUITE = "suite"
    COVERAGE = "coverage"
    # The prompt text in the source was checked, and no fixture holds words that it has lost.
    SOURCE = "source"
    # At least one.
    FIXTURES = "fixtures"
    # The bytes of each file.
    CONTENT = "content"
    PART = "part"
    BASE = "base"


class Outcome(StrEnum):
    MET = "met"
    # A check is not running, and a reviewer or `--no-replay` has said why.
    ACCEPTED = "accepted"
    EXCUSED = "excused"

    MISSING = "missing"
    SKIPPED = "skipped"
    NEVER_TESTED = "never tested"
    STALE = "stale"
    # It may come with a part that has not arrived.
    AWAITED = "awaited"

    REJECTED = "rejected"
    DIFFERED = "differed"
    # It differed, and a candidate shows how.
    UNCOMMITTED = "uncommitted"
    ERROR = "error"
    WITHHELD = "withheld"

    NOT_CHECKED = "not checked"
    FAILED_RECORDING = "failed recording"
    TEST_FAILED = "test failed"


NOT_RUNNING = (Outcome.MISSING, Outcome.SKIPPED, Outcome.NEVER_TESTED, Outcome.STALE)
_MET = (Outcome.MET, Outcome.ACCEPTED, Outcome.EXCUSED)
_FAILED = (Outcome.REJECTED, Outcome.DIFFERED, Outcome.UNCOMMITTED, Outcome.ERROR, Outcome.WITHHELD)
_CHECKS = (Owed.VERDICT, Owed.RECORDING, Owed.SUITE, Owed.COVERAGE, Owed.FIXTURES, Owed.SOURCE)


@dataclass(frozen=True)
class Obligation:
    """`count` things that a run owes, all with one outcome. It is stored under these names."""

    owed: str
    outcome: str = Outcome.MISSING
    count: int = 1
    # The first few, each as its name and what was said of it.
    examples: Sequence[Sequence[str]] = ()
    # The reviews that accepted them.
    reviews: Sequence[int] = ()

    @property
    def state(self) -> Gate:
        """An outcome that this version does not know is not met."""
        if self.outcome in _MET:
            return Gate.PASSED
        return Gate.FAILED if self.outcome in _FAILED else Gate.PENDING

    @property
    def is_met(self) -> bool:
        return self.state == Gate.PASSED

    @property
    def can_be_accepted(self) -> bool:
        return self.owed in _CHECKS and self.outcome in NOT_RUNNING


def counted(owed: Owed, counts: dict[Outcome, int]) -> list[Obligation]:
    return [Obligation(owed, outcome, count) for outcome, count in counts.items() if count]


def gate(obligations: Iterable[Obligation], *, scheduled: bool) -> Gate:
    states = {each.state for each in obligations}
    if states <= {Gate.PASSED}:
        return Gate.PASSED
    # A scheduled run reports on the provider, not on the commit, so it never fails.
    return Gate.FAILED if Gate.FAILED in states and not scheduled else Gate.PENDING
