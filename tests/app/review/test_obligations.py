"""A check that did not run stays owed, until it runs or a reviewer accepts that."""

import pytest

from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from promptreview.hashing import git_oid
from tests.support.shop import Shop

TREE = {"a.txt": "alpha", "b.txt": "beta"}
BOTH = dict.fromkeys(TREE, "matched")
ONLY_A = {"a.txt": "matched"}


def unmet(run):
    return [(it["owed"], it["outcome"], it["paths"]) for it in run["obligations"] if not it["met"]]


def accept(ci, run, user=None, reason="the model is retired"):
    row = ci.row(run)
    return decisions.accept_untested(ci.project, user or ci.reviewer, row.pk, row.report, reason)


def exits(*recorded):
    found = [{"line": line, "recorded": each} for line, each in enumerate(recorded, 1)]
    return {"builders": [{"name": "app:build", "file": "app.py", "exits": found}]}


@pytest.fixture
def tested(ci):
    ci.baseline(TREE, verdicts=BOTH)


@pytest.fixture
def untested(ci, tested):
    return ci.propose(TREE, verdicts=ONLY_A)


def test_the_page_the_api_and_the_status_say_the_same(ci, untested, browsing):
    said = "1 fixture is no longer tested (b.txt)"
    assert unmet(untested) == [("verdict", "missing", ["b.txt"])]
    assert untested["reasons"] == [
        f"{said}: run the tests before the upload, delete a fixture whose test is gone, "
        "or have a reviewer accept that."
    ]
    assert ci.status(untested) == "Fixtures are no longer tested"
    assert said in browsing.get(untested["url"]).text
    assert untested["url"].partition("testserver")[2] in browsing.get("/p/shop/").text


def test_one_shards_no_replay_does_not_excuse_another_shards_crash(ci):
    def shards(first, second, **facts):
        ci.upload(TREE, part="1/2", pipeline_id=1, **first, **facts)
        return ci.upload(TREE, part="2/2", pipeline_id=1, **second, **facts)

    a, b, excused = {"verdicts": ONLY_A}, {"verdicts": {"b.txt": "matched"}}, {"no_replay": "docs"}
    row = ci.row(shards(a, b, commit="m1", branch="main"))
    decisions.accept_baseline(ci.project, ci.reviewer, row.pk, row.manifest)
    topic = {"branch": "topic", "ancestors": ["m1"]}
    assert unmet(shards(excused, {}, commit="t1", **topic)) == [("verdict", "missing", ["b.txt"])]
    assert shards(excused, b, commit="t2", **topic)["gate"] == "passed"


def test_a_suite_in_which_every_test_is_skipped_does_not_pass(ci):
    ci.baseline(TREE, suite={"verdict": "matched"})
    assert ci.status(ci.propose(TREE, suite={"verdict": "skipped"})) == "Every test was skipped"
    assert ci.status(ci.propose(TREE)) == "No test report"


def test_recorded_fixtures_that_nothing_replays_do_not_pass(ci, repository):
    recorded = Shop(repository).fixtures
    run = ci.again(ci.baseline(recorded | TREE, suite={"verdict": "matched"}))
    assert (run["gate"], run["summary"]) == ("pending", "0 of 12 matched; the tests passed")
    assert unmet(run) == [("verdict", "never tested", sorted(recorded))]


def test_a_later_pass_of_the_same_commit_erases_no_failure_unless_it_is_a_retry(ci, tested):
    ci.propose(TREE, commit="t1", verdicts=BOTH | {"b.txt": "differed"})
    second = ci.propose(TREE, commit="t1", verdicts=BOTH)
    assert second["gate"] == "failed"
    assert "--attempt" in second["verdicts"][0]["reason"]
    assert ci.propose(TREE, commit="t1", verdicts=BOTH, attempt=2)["gate"] == "passed"


def test_losing_all_exit_coverage_does_not_pass(ci):
    required = {"settings": {"require_exit_coverage": True}}
    ci.baseline(TREE, coverage=exits(True, True), **required)
    gates = [
        ci.propose(TREE, coverage=coverage, **required)["gate"]
        for coverage in (exits(True, True), exits(True, False), exits(), None)
    ]
    assert gates == ["passed", "failed", "pending", "pending"]


def test_an_empty_run_does_not_pass(ci):
    assert ci.status(ci.land({})) == "No fixture was checked"


def test_a_revert_of_a_merge_whose_upload_was_missed_does_not_pass(ci):
    ci.baseline(TREE)
    merged = TREE | {"a.txt": "merged"}
    ci.approve(ci.propose(merged))

    def forked_at_the_merge(tree, changed):
        oids = {path: git_oid(merged[path].encode()) for path in changed}
        fork = {"commit": "m2", "changed": oids}
        return ci.propose(tree, branch="next", ancestors=["m2", "m1"], merge_base=fork)

    revert = forked_at_the_merge(TREE, ["a.txt"])
    assert revert["gate"] == "pending"
    assert "left main at m2, which was not uploaded" in revert["reasons"][0]
    elsewhere = forked_at_the_merge(merged | {"b.txt": "other"}, ["b.txt"])
    assert unmet(elsewhere) == [("decision", "missing", [])]
    ci.land(merged)
    assert unmet(ci.again(revert)) == [("decision", "missing", [])]


def test_a_reviewer_accepts_it_once_for_later_pushes_and_the_merge(ci, untested, browsing):
    form = {"report": ci.row(untested).report, "reason": "the model is retired"}
    browsing.post(f"{untested['url']}untested/", form)
    later = [ci.again(untested), ci.propose(TREE, verdicts=ONLY_A), ci.land(TREE, verdicts=ONLY_A)]
    later.append(ci.propose(TREE, branch="next", verdicts=ONLY_A))
    assert [run["gate"] for run in later] == ["passed"] * 4
    assert ci.status(later[-1]) == "Every edit is approved; not everything was replayed"
    assert later[-1]["reasons"] == [
        "reviewer accepted that 1 check need not run: the model is retired"
    ]
    assert "the model is retired" in browsing.get("/p/shop/audit/").text


def test_an_acceptance_covers_no_other_check_and_no_other_branch(ci, untested):
    accept(ci, untested)
    assert unmet(ci.propose(TREE)) == [("verdict", "missing", ["a.txt"])]
    assert ci.propose(TREE, branch="other", verdicts=ONLY_A)["gate"] == "pending"
    assert ci.propose(TREE, verdicts=ONLY_A | {"b.txt": "error"})["gate"] == "failed"


def test_an_acceptance_ends_when_the_check_runs_again(ci, untested):
    accept(ci, untested)
    gates = [ci.land(TREE, verdicts=verdicts)["gate"] for verdicts in (ONLY_A, BOTH, ONLY_A)]
    assert gates == ["passed", "passed", "pending"]


def test_an_acceptance_can_be_withdrawn(ci, untested):
    step = accept(ci, untested)
    later = ci.propose(TREE, verdicts=ONLY_A)
    decisions.undo(ci.project, ci.reviewer, step.batch)
    assert [ci.gate(untested), ci.gate(later)] == ["pending", "pending"]


def test_an_acceptance_needs_a_reason_and_covers_only_what_the_page_showed(ci, tested):
    run = ci.propose(TREE, commit="t1", verdicts=ONLY_A)
    with pytest.raises(RefusedError, match="Say why"):
        accept(ci, run, reason=" ")
    shown = ci.row(run)
    ci.propose(TREE, commit="t1", attempt=2)
    with pytest.raises(RefusedError, match="have changed"):
        decisions.accept_untested(ci.project, ci.reviewer, shown.pk, shown.report, "retired")


def test_a_renamed_fixture_still_owes_its_verdict_and_a_deleted_one_does_not(ci, tested):
    renamed = ci.propose({"a.txt": "alpha", "c.txt": "beta"}, verdicts=ONLY_A)
    assert ("verdict", "missing", ["c.txt"]) in unmet(renamed)
    assert unmet(ci.propose({"a.txt": "alpha"}, verdicts=ONLY_A)) == [("decision", "missing", [])]


def test_the_settings_are_not_counted_as_a_fixture(ci):
    run = ci.land({"a.txt": "One."}, settings={"fixtures": ["a.txt"]})
    assert run["reasons"] == ["2 edits to review."]
