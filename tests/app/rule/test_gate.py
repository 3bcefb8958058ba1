import pytest

from fixtures_app.rule.gate import Obligation, Outcome, Owed, counted, gate

PASSES = ["met", "accepted", "excused"]
WAITS = [
    "stale",
    "missing",
    "skipped",
    "never tested",
    "awaited",
    "not checked",
    "failed recording",
]
WAITS += ["test failed", "from a later version"]
FAILS = ["rejected", "differed", "uncommitted", "error", "withheld"]


def owing(*outcomes):
    return [Obligation(Owed.VERDICT, outcome) for outcome in outcomes]


def test_the_tables_here_name_every_outcome():
    assert set(Outcome) <= {*PASSES, *WAITS, *FAILS}


@pytest.mark.parametrize(
    ("outcome", "of_a_commit", "of_a_night"),
    [(each, "passed", "passed") for each in PASSES]
    + [(each, "pending", "pending") for each in WAITS]
    + [(each, "failed", "pending") for each in FAILS],
)
def test_one_obligation_among_met_ones_sets_the_gate(outcome, of_a_commit, of_a_night):
    obligations = owing("met", outcome, "met")
    assert gate(obligations, scheduled=False) == of_a_commit
    assert gate(obligations, scheduled=True) == of_a_night
    assert obligations[1].is_met == (outcome in PASSES)


def test_a_failure_counts_before_what_is_pending():
    assert gate(owing("missing", "error"), scheduled=False) == "failed"


@pytest.mark.parametrize("owed", Owed)
def test_an_obligation_starts_unmet(owed):
    assert gate([Obligation(owed)], scheduled=False) == "pending"


def test_a_reviewer_can_accept_only_that_a_check_is_not_running():
    assert {(a, b) for a in Owed for b in Outcome if Obligation(a, b).can_be_accepted} == {
        (owed, outcome)
        for owed in ("verdict", "recording", "suite", "coverage", "fixtures", "source")
        for outcome in ("missing", "skipped", "never tested", "stale")
    }


def test_none_of_a_thing_is_no_obligation():
    counts = {Outcome.REJECTED: 0, Outcome.MISSING: 2}
    assert counted(Owed.DECISION, counts) == [Obligation("decision", "missing", 2)]
