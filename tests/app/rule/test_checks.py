import pytest

from fixtures_app.rule.checks import (
    COVERAGE,
    FIXTURES,
    STALE,
    SUITE,
    Checks,
    Commit,
    Job,
    check_commit,
    check_night,
    handed_down,
    obligations_of,
)
from fixtures_app.rule.gate import Obligation, Owed

NOTHING, TESTED = Checks(), Checks(tested_by={"a": ["one"]})
IN_SHARDS = Checks(tested_by={"a": ["one"], "b": ["two"]})
EXCUSE = "docs only"


def job(name="one", no_replay="", **verdicts):
    return Job(name, {path: (verdict, "") for path, verdict in verdicts.items()}, no_replay)


def outcomes(checks):
    return {name: outcome for name, (outcome, _) in checks.results.items()}


def row(name, before, jobs, expected, **commit):
    return pytest.param(before, jobs, Commit(**commit), expected, id=name)


# fmt: off
COMMITS = [
    row("nothing has ever tested it", NOTHING, [job()], {}),
    row("it matched", TESTED, [job(a="matched")], {"a": "met"}),
    row("the tests crashed", TESTED, [job()], {"a": "missing"}),
    row("its test was skipped", TESTED, [job(a="skipped")], {"a": "skipped"}),
    row("a new test was skipped", NOTHING, [job(a="skipped")], {"a": "skipped"}),
    row("recorded, not replayed", NOTHING, [job()], {"a": "never tested"}, recorded=["a"]),
    row("recorded and replayed", NOTHING, [job(a="matched")], {"a": "met"}, recorded=["a"]),
    row("a pass after a failure", TESTED, [job(a="differed"), job(a="matched")], {"a": "differed"}),
    row("an error after that", TESTED, [job(a="differed"), job(a="error")], {"a": "error"}),
    row("one job skips it", TESTED, [job(a="skipped"), job("two", a="matched")], {"a": "met"}),
    row("a part is to come", IN_SHARDS, [job(a="error")], {"a": "error", "b": "awaited"},
        parts_missing=1),
    row("no replay", TESTED, [job(no_replay=EXCUSE)], {"a": "excused"}),
    row("no replay, yet a failure", TESTED, [job(no_replay=EXCUSE, a="error")], {"a": "error"}),
    row("one shard excuses only itself", IN_SHARDS, [job("one", EXCUSE), job("two")],
        {"a": "excused", "b": "missing"}),
    row("its job is gone, and one of two excuses", TESTED, [job("x", EXCUSE), job("y")],
        {"a": "missing"}),
    row("its job is gone, and all excuse", TESTED, [job("x", EXCUSE), job("y", EXCUSE)],
        {"a": "excused"}),
    row("its job is not known", Checks(tested_by={"a": []}), [job()], {"a": "missing"}),
    row("a candidate", TESTED, [job(a="matched")], {"a": "uncommitted"}, uncommitted=["a"]),
    row("a candidate and an error", TESTED, [job(a="error")], {"a": "error"}, uncommitted=["a"]),
    row("an empty run", NOTHING, [job()], {FIXTURES: "missing"}, has_fixtures=False),
    row("an empty run has no excuse", NOTHING, [job(no_replay=EXCUSE)], {FIXTURES: "missing"},
        has_fixtures=False),
]
# fmt: on


@pytest.mark.parametrize(("before", "jobs", "commit", "expected"), COMMITS)
def test_what_a_commit_owes(before, jobs, commit, expected):
    assert outcomes(check_commit(before, jobs, commit)) == expected


@pytest.mark.parametrize(
    ("before", "commit", "expected"),
    [
        ((2, 4), {"exits": (3, 6)}, ("met", "")),
        ((2, 4), {"exits": (2, 5)}, ("differed", "from 2 of 4 to 2 of 5")),
        ((2, 4), {}, ("missing", "")),
        ((2, 4), {"exits": (1, 4), "parts_missing": 1}, ("awaited", "")),
        ((2, 4), {"require_exit_coverage": False}, None),
        ((), {"exits": (0, 4)}, None),
    ],
)
def test_exit_coverage_must_not_fall_or_go(before, commit, expected):
    commit = Commit(**{"require_exit_coverage": True} | commit)
    checks = check_commit(Checks(exits=before), [job()], commit)
    assert checks.results.get(COVERAGE) == expected
    assert checks.exits == (commit.exits or before)


def test_an_excuse_ends_with_its_run():
    excused = check_commit(TESTED, [job(no_replay=EXCUSE)], Commit())
    later = check_commit(handed_down([excused], {"a"}, {}), [job()], Commit())
    assert outcomes(later) == {"a": "missing"}


@pytest.mark.parametrize(
    ("other", "has_pipeline", "says_so"),
    [("matched", False, True), ("matched", True, False), ("skipped", False, False)],
)
def test_a_failure_says_when_a_retry_may_have_been_taken_for_another_job(
    other, has_pipeline, says_so
):
    jobs = [Job("", {"a": (each, "why")}, "", has_pipeline) for each in ("differed", other)]
    _, reason = check_commit(NOTHING, jobs, Commit()).results["a"]
    assert reason.startswith("why")
    assert ("--attempt" in reason) == says_so


@pytest.mark.parametrize(("verdict", "kept"), [("differed", "why"), ("skipped", "")])
def test_a_candidate_keeps_only_the_reason_why_it_differed(verdict, kept):
    checks = check_commit(NOTHING, [Job("", {"a": (verdict, "why")})], Commit(uncommitted=["a"]))
    assert checks.results["a"] == ("uncommitted", kept)


def test_what_is_owed_follows_a_rename_and_ends_with_the_fixture():
    base = Checks(tested_by={"old": ["x"], "gone": ["x"], SUITE: ["x"]}, accepted={"old": 1})
    start = handed_down([base], {"new"}, {"old": "new"})
    assert start == Checks(tested_by={"new": ["x"], SUITE: ["x"]}, accepted={"new": 1}, used=[])


def test_among_earlier_runs_the_first_that_knows_counts():
    runs = [Checks(), *(Checks({}, {"a": [n]}, (n, 9), {"a": n}, [n]) for n in (1, 2))]
    assert handed_down(runs, {"a"}, {}) == Checks({}, {"a": [1]}, (1, 9), {"a": 1}, [1, 2])


@pytest.mark.parametrize(
    ("outcome", "shown", "lasts"),
    [
        ("missing", "accepted", True),
        ("skipped", "accepted", True),
        ("never tested", "accepted", True),
        ("awaited", "awaited", True),
        ("excused", "excused", True),
        ("met", "met", False),
        ("error", "error", False),
    ],
)
def test_an_acceptance_lasts_until_its_check_runs_again(outcome, shown, lasts):
    checks = Checks({"a": (outcome, "")}).accepting({"a": 7})
    assert [each.outcome for each in obligations_of(checks, Owed.VERDICT)] == [shown]
    assert (checks.accepted, checks.used) == (({"a": 7}, [7]) if lasts else ({}, []))


def test_an_acceptance_covers_only_the_checks_that_it_names():
    results = {"a": ("missing", ""), "b": ("missing", "why"), "c": ("met", ""), SUITE: ("met", "")}
    checks = Checks(results).accepting({"a": 7})
    assert checks.to_accept == ["b"]
    assert obligations_of(checks, Owed.VERDICT) == [
        Obligation("suite", "met", 1, [], []),
        Obligation("verdict", "accepted", 1, [("a", "")], [7]),
        Obligation("verdict", "missing", 1, [("b", "why")], []),
        Obligation("verdict", "met", 1, [], []),
    ]


@pytest.mark.parametrize(
    ("before", "said", "parts_missing", "expected", "owed_next"),
    [
        (NOTHING, {"a": "met"}, 0, {"a": "met"}, {"a"}),
        (NOTHING, {"a": "test failed"}, 0, {"a": "test failed"}, set()),
        (TESTED, {"b": "met"}, 0, {"a": "missing", "b": "met"}, {"a", "b"}),
        (TESTED, {}, 1, {"a": "awaited"}, {"a"}),
        (NOTHING, {}, 0, {FIXTURES: "missing"}, set()),
    ],
)
def test_what_a_night_owes(before, said, parts_missing, expected, owed_next):
    said = {name: (outcome, "") for name, outcome in said.items()}
    checks = check_night(before, said, parts_missing=parts_missing)
    assert outcomes(checks) == expected
    assert set(checks.tested_by) == owed_next


def test_no_replay_does_not_excuse_a_stale_fixture_and_its_acceptance_is_handed_down():
    name = STALE + "abc"
    commit = Commit(source={name: ("stale", "why")})
    checks = check_commit(Checks(), [Job("a", {}, no_replay="docs")], commit)
    (owed,) = obligations_of(checks, Owed.VERDICT)
    assert (owed.owed, owed.is_met, owed.can_be_accepted) == ("source", False, True)
    assert handed_down([checks.accepting({name: 7})], [], {}).accepted == {name: 7}
