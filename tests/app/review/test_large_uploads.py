"""A large upload is planned and stored in turns, while people go on deciding."""

from datetime import timedelta

import pytest

from fixtures_app.models import Change
from fixtures_app.operations.pruning import prune
from fixtures_app.operations.verifying import faults_in
from fixtures_app.review import (
    analysis,
    cards,
    change_sets,
    decisions,
    evaluation,
    planning,
)
from tests.support.background import do_background_work
from tests.support.builders import answering

BEFORE = {f"f{number}": "Be brief." for number in range(5)}
AFTER = dict.fromkeys(BEFORE, "Be kind.")


@pytest.fixture(autouse=True)
def five_is_large(monkeypatch):
    monkeypatch.setattr(planning, "LARGE_PLAN", 2)
    monkeypatch.setattr(change_sets, "ROWS_IN_A_TURN", 2)
    monkeypatch.setattr(cards, "ROWS_IN_A_TURN", 2)


@pytest.fixture
def meanwhile(monkeypatch):
    """Does something once, just before the upload calls that function without the lock."""

    def arrange(module, name, action):
        real = getattr(module, name)

        def interrupted(*arguments):
            monkeypatch.setattr(module, name, real)
            action()
            return real(*arguments)

        monkeypatch.setattr(module, name, interrupted)

    return arrange


def test_no_change_is_inserted_under_the_uploads_own_lock(ci, monkeypatch):
    ci.baseline(BEFORE)
    real, locked = evaluation.save_set, []

    def watched(project, changes):
        before, was_locked = Change.objects.count(), project.is_locked
        saved = real(project, changes)
        locked.extend([was_locked] * (Change.objects.count() - before))
        return saved

    monkeypatch.setattr(evaluation, "save_set", watched)
    assert ci.propose(AFTER)["groups"][0]["count"] == 5
    assert locked == [False] * 5


def test_an_approval_between_two_turns_counts(ci, meanwhile):
    ci.baseline(BEFORE)
    small = ci.propose(BEFORE | {"f3": "Be kind."}, branch="small")
    meanwhile(change_sets, "make_cards", lambda: ci.approve(small))
    run = ci.row(ci.propose(AFTER))
    assert run.own.undecided == 4
    assert run.own.cards.get().undecided == 4


def test_a_decision_on_the_base_makes_it_plan_again(ci, meanwhile):
    ci.baseline(BEFORE)
    landed = ci.land(BEFORE | {"f3": "Be rude."})
    meanwhile(change_sets, "make_cards", lambda: ci.approve(landed))
    run = ci.propose(AFTER | {"f3": "Be brief."})
    assert [change.path for change in ci.changes(run) if change.is_revert] == ["f3"]


def test_a_base_that_arrives_meanwhile_makes_it_plan_again(ci, meanwhile):
    ci.baseline(BEFORE)
    meanwhile(change_sets, "make_cards", lambda: ci.merge_approved(BEFORE | {"f3": "Be rude."}))
    run = ci.upload(AFTER | {"f3": "Be brief."}, branch="topic", ancestors=["m2", "m1"])
    assert run["base"] == "m2"
    assert run["change_count"] == 5


def test_the_same_changes_may_be_stored_by_another_upload_meanwhile(ci, meanwhile):
    ci.baseline(BEFORE)
    others = []
    meanwhile(evaluation, "save_set", lambda: others.append(ci.propose(AFTER | {"g": "new"})))
    assert set(ci.changes(ci.propose(AFTER, branch="large"))) < set(ci.changes(others[0]))


def test_pruning_between_two_turns_loses_nothing(ci, meanwhile):
    ci.baseline(BEFORE)
    meanwhile(change_sets, "make_cards", lambda: prune(ci.project, timedelta(0), timedelta(0)))
    run = ci.propose(AFTER)
    assert len(ci.changes(run)) == 5
    assert run["groups"][0]["count"] == 5
    assert list(faults_in(ci.project)) == []


def test_an_upload_that_dies_between_turns_shows_nothing_and_can_be_repeated(ci, meanwhile):
    ci.baseline(BEFORE)
    meanwhile(change_sets, "make_cards", lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        ci.propose(AFTER)
    assert ci.project.runs.count() == 1
    assert ci.propose(AFTER)["groups"][0]["count"] == 5


@pytest.fixture
def with_new_files(ci, monkeypatch):
    monkeypatch.setattr(analysis, "_NEW_FILES_AT_ONCE", 1)
    ci.baseline(BEFORE)
    return lambda files: ci.propose(BEFORE | files)


def test_a_broken_new_file_is_flagged_once_it_is_read(ci, with_new_files):
    run = with_new_files({"good.yaml": answering({"a": 1}), "bad.yaml": "interactions: [{"})
    assert "still being read" in run["reasons"][-1]
    do_background_work()
    run = ci.again(run)
    assert run["groups"][0]["severity"] == "urgent"
    assert run["groups"][0]["paths"] == ["bad.yaml"]
    assert run["reasons"] == ["3 edits to review, in 2 fixtures."]


def test_cards_stay_if_reading_finds_nothing(ci, with_new_files):
    run = with_new_files({"a.yaml": answering({"a": 1}), "b.yaml": answering({"b": 1})})
    before = list(ci.row(run).own.cards.all())
    do_background_work()
    assert list(ci.row(run).own.cards.all()) == before
    assert {change.kind for change in ci.changes(run)} == {"cassette"}


@pytest.fixture
def first_upload(ci, monkeypatch):
    monkeypatch.setattr(analysis, "_NEW_FILES_AT_ONCE", 1)
    return ci.land({"a.yaml": answering({"a": 1}), "z.yaml": "interactions: [{"})


def test_a_broken_file_moves_to_the_top_of_the_list_once_it_is_read(ci, first_upload):
    do_background_work()
    assert ci.row(first_upload).own.entries.get(position=0).change.path == "z.yaml"


def test_the_offer_of_a_baseline_names_a_broken_file(ci, first_upload, client):
    do_background_work()
    client.force_login(ci.reviewer)
    page = client.get(first_upload["url"]).text
    offer = page.partition("First baseline")[2].partition("Accept as first baseline")[0]
    assert "z.yaml, line 2: the new file is unreadable" in offer


def test_a_baseline_cannot_be_accepted_while_files_are_being_read(ci, first_upload, browsing):
    run = ci.row(first_upload)
    with pytest.raises(decisions.RefusedError, match="still being read"):
        decisions.accept_baseline(ci.project, ci.reviewer, run.pk, run.manifest)
    assert "Accept as first baseline" not in browsing.get(first_upload["url"]).text
    assert "still being read" in ci.again(first_upload)["reasons"][-1]
