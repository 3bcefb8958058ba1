"""Where two rows of the acceptance table meet."""

import pytest

from fixtures_app.review import decisions
from promptreview.hashing import sha256
from tests.support.builders import prompt

A, B, C = ({"f.txt": text} for text in ("alpha", "beta", "gamma"))


def test_approving_a_rename_approves_no_plain_deletion(ci):
    ci.baseline({"old": "x", "kept": "y"})
    ci.approve(ci.propose({"new": "x", "kept": "y"}))
    assert ci.propose({"kept": "y"}, branch="other")["gate"] == "pending"


def test_rejecting_a_rename_leaves_room_for_a_better_one(ci):
    ci.baseline({"old": prompt({"base": "one"})})
    ci.reject(ci.propose({"new": prompt({"base": "two"})}))
    better = ci.propose({"new": prompt({"base": "three"})})
    ci.approve(better)
    assert ci.gate(better) == "passed"


def test_a_renamed_fixture_still_needs_its_verdict(ci):
    ci.baseline({"old": "x"}, verdicts={"old": "matched"})
    run = ci.propose({"new": "x"})
    ci.approve(run)
    assert ci.gate(run) == "pending"


def test_a_baseline_accepted_after_main_moved_on_still_guards_against_deletion(ci):
    first, second = ci.row(ci.land(A)), ci.land(B)
    decisions.accept_baseline(ci.project, ci.reviewer, first.pk, first.manifest)
    assert ci.change(second).old_content == sha256(b"alpha")
    assert ci.propose({})["gate"] == "pending"


def test_a_baseline_accepted_on_the_set_up_branch_guards_its_next_push_and_its_merge(ci):
    first = ci.row(ci.propose(A | {"g": "x"}))
    decisions.accept_baseline(ci.project, ci.reviewer, first.pk, first.manifest)
    assert [ci.propose(A)["gate"], ci.land(A)["gate"]] == ["pending", "pending"]


def test_a_stacked_branch_that_deletes_what_its_parent_added_is_reviewed_once_that_is_approved(ci):
    ci.baseline(A)
    parent = ci.propose(A | {"g": "x"}, commit="p")
    child = ci.upload(A, branch="child", target_branch="topic", ancestors=["p", "m1"])
    ci.approve(parent)
    assert child["gate"] == "passed"
    assert ci.gate(child) == "pending"


def test_a_candidate_that_landed_and_was_reverted_is_not_offered_again(ci):
    ci.baseline(A)
    ci.approve(ci.propose(A, candidates=B))
    ci.land(B)
    ci.merge_approved(A)
    assert ci.client.get("/api/v1/candidates?branch=topic").json()["candidates"] == []


def test_an_approved_deletion_and_an_approved_addition_are_not_asked_again_as_a_rename(ci):
    ci.baseline({"old": "x"})
    ci.approve(ci.propose({}, branch="one"))
    ci.approve(ci.propose({"old": "x", "new": "x"}, branch="two"))
    assert ci.land({"new": "x"})["gate"] == "passed"


def test_an_approved_rename_holds_although_the_merge_could_be_paired_otherwise(ci):
    ci.baseline({"b-old": "x"})
    renamed = ci.propose({"b-new": "x"})
    ci.approve(renamed)
    ci.approve(ci.propose({"b-old": "x", "a-copy": "x"}, branch="other"))
    merged = ci.land({"b-new": "x", "a-copy": "x"})
    assert merged["gate"] == "passed"
    assert [change.old_path for change in ci.changes(merged)] == ["", "b-old"]


def test_two_approved_renames_of_equal_files_hold_when_they_merge_together(ci):
    ci.baseline({"a": "x", "b": "x"})
    ci.approve(ci.propose({"z": "x", "b": "x"}, branch="one"))
    ci.approve(ci.propose({"a": "x", "y": "x"}, branch="two"))
    assert ci.land({"y": "x", "z": "x"})["gate"] == "passed"


@pytest.mark.parametrize("taken_back_by", ["withdrawing", "rejecting"])
def test_a_mask_whose_approval_is_taken_back_hides_nothing_again(ci, taken_back_by):
    ci.baseline({"a": "Refund 5 euros."})
    tree, loose = {"a": "Refund 6000 euros."}, {"mask_patterns": [r"\d+"]}
    settings, _ = ci.changes(ci.propose(tree, settings=loose))
    approval = decisions.approve(ci.project, ci.reviewer, settings.pk)
    run = ci.propose(tree, settings=loose)
    assert ci.changes(run)[1].findings == []
    if taken_back_by == "withdrawing":
        decisions.undo(ci.project, ci.reviewer, approval.batch)
    else:
        decisions.reject(ci.project, ci.reviewer, settings.pk, "It hides amounts.")
    assert [edit.added for edit in ci.changes(run)[1].edit_list] == ["6000"]
