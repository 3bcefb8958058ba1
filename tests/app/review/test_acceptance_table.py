"""One test for each row of the table in docs/reference/acceptance.md."""

import pytest
from django.apps import apps

from fixtures_app.models import Decision, Review, Role
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from fixtures_app.summaries import overview
from promptreview.hashing import sha256
from tests.support.builders import answer, answering, prompt

A, B, C = ({"f.txt": text} for text in ("alpha", "beta", "gamma"))


def test_rebase_squash_stack_merge_queue_and_rerun_keep_the_approval(ci):
    ci.baseline(A)
    ci.approve(ci.propose(B, commit="t1"))
    ci.merge_approved(A | {"other": "x"})
    both = B | {"other": "x"}
    later = [
        ci.propose(B, commit="t1", fork="m1", attempt=2),
        ci.propose(both),
        ci.upload(B, branch="stacked", target_branch="topic", ancestors=["t1", "m1"]),
        ci.propose(both, branch="queue/pr-1", event="merge_queue"),
        ci.land(both),
    ]
    assert [run["gate"] for run in later] == ["passed"] * 5
    assert Decision.objects.filter(content=sha256(b"beta")).count() == 1


def test_one_more_byte_is_undecided_again_and_the_page_offers_what_changed_since(ci, browsing):
    ci.baseline(A)
    ci.approve(ci.propose(B))
    run = ci.propose({"f.txt": "beta!"})
    assert run["gate"] == "pending"
    url = run["changes"][0]["url"]
    assert "Since the version you approved" in browsing.get(url).text
    assert "differs at char 4 of 5 (recorded 4)" in browsing.get(url + "?since=1").text


def test_an_approved_candidate_stays_red_until_it_is_committed(ci):
    ci.baseline(A)
    run = ci.propose(A, candidates=B, verdicts={"f.txt": "differed"})
    ci.approve(run)
    assert ci.gate(run) == "failed"
    assert ci.again(run)["reasons"] == ["1 candidate approved: run `promptreview pull` and commit."]
    assert ci.propose(B, verdicts={"f.txt": "matched"})["gate"] == "passed"


def test_of_two_approved_candidates_the_newest_approval_is_listed_first(ci):
    ci.baseline(A)
    first, second = ci.propose(A, candidates=B), ci.propose(A, candidates=C)
    ci.approve(second)
    ci.approve(first)
    listed = ci.client.get("/api/v1/candidates").json()["candidates"]
    assert [(each["sha256"], each["replaces"]) for each in listed] == [
        (sha256(text), sha256(b"alpha")) for text in (b"beta", b"gamma")
    ]


def test_an_old_branch_that_never_touched_the_fixture_has_nothing_to_review(ci):
    ci.baseline(A)
    ci.merge_approved(B)
    run = ci.propose(A, fork="m1")
    assert run["gate"] == "passed"
    assert run["changes"] == []


def test_a_revert_is_reviewed_again_and_its_rejection_does_not_touch_older_branches(ci):
    ci.baseline(A)
    ci.merge_approved(B)
    revert, older = ci.propose(A), ci.propose(A, branch="older", fork="m1")
    assert revert["gate"] == "pending"
    rejection = ci.reject(revert)
    assert ci.gate(revert) == "failed"
    assert ci.gate(older) == "passed"
    decisions.undo(ci.project, ci.reviewer, rejection.batch)
    ci.approve(revert)
    assert ci.land(A)["gate"] == "passed"
    assert ci.propose(B)["gate"] == "pending"


def test_two_approved_edits_that_git_merges_need_no_new_decision(ci):
    ci.baseline({"f.txt": "a\nb"})
    ci.approve(ci.propose({"f.txt": "a\nB"}, branch="one"))
    ci.merge_approved({"f.txt": "A\nb"})
    assert ci.propose({"f.txt": "A\nB"}, branch="one")["gate"] == "passed"


@pytest.mark.parametrize("landed", [B | {"kept": "x"}, {"kept": "x"}])
def test_what_lands_unapproved_stays_red_as_one_item_until_it_is_approved(ci, landed):
    ci.baseline(A | {"kept": "x"})
    runs = [ci.land(landed), ci.land(landed), ci.propose(landed)]
    assert [(run["gate"], run["changes"][0]["note"]) for run in runs] == [
        ("pending", "landed without approval")
    ] * 3
    assert len({ci.change(run).pk for run in runs}) == 1
    ci.approve(runs[2])
    assert [ci.gate(run) for run in runs] == ["passed"] * 3


def test_beside_what_landed_unapproved_stands_the_last_approved_content_and_undoing_is_green(ci):
    ci.baseline(A)
    ci.land(B)
    assert ci.change(ci.propose(C)).old_content == sha256(b"alpha")
    assert overview.accepted(ci.row(ci.land(B)).project) == {"f.txt": sha256(b"alpha")}
    assert ci.land(A)["gate"] == "passed"


def test_an_undo_becomes_a_revert_once_what_it_undoes_is_approved(ci):
    ci.baseline(A)
    landed, undo = ci.land(B), ci.propose(A)
    assert undo["gate"] == "passed"
    ci.approve(landed)
    assert ci.gate(undo) == "pending"


def test_a_deletion_needs_approval_and_names_the_content_deleted(ci):
    ci.baseline(A | {"g": "x"})
    run = ci.propose({"g": "x"})
    assert run["gate"] == "pending"
    ci.approve(run)
    assert ci.gate(run) == "passed"
    assert Decision.objects.values_list("content", "deleted").last() == (sha256(b"alpha"), True)


@pytest.mark.parametrize("now", [prompt({"base": "one"}), prompt({"base": "two"})])
def test_a_renamed_fixture_is_one_diff_and_one_decision(ci, now):
    ci.baseline({"old.json": prompt({"base": "one"})})
    run = ci.propose({"new.json": now})
    assert ci.change(run).old_path == "old.json"
    assert ci.change(run).path == "new.json"
    assert run["gate"] == "pending"
    ci.approve(run)
    assert ci.land({"new.json": now})["gate"] == "passed"


def test_the_first_upload_is_undecided_and_a_baseline_is_offered_only_once(ci):
    first = ci.land(A | {"g": "x"})
    assert first["gate"] == "pending"
    assert first["change_count"] == 2
    decisions.accept_baseline(ci.project, ci.reviewer, first["id"], ci.row(first).manifest)
    assert ci.gate(first) == "passed"
    second = ci.row(ci.propose(B))
    with pytest.raises(RefusedError, match="has a baseline already"):
        decisions.accept_baseline(ci.project, ci.reviewer, second.pk, second.manifest)


def test_a_rejection_beats_an_approval_until_its_author_or_an_admin_withdraws_it(ci, person, admin):
    ci.baseline(A)
    run, critic = ci.propose(B), person("critic")
    ci.approve(run)
    for withdrawer in (critic, admin):
        rejection = ci.reject(run, critic, "drops the rule")
        assert ci.gate(run) == "failed"
        assert ci.again(run)["changes"][0]["note"] == "rejected by critic: drops the rule"
        with pytest.raises(RefusedError, match="Only the person"):
            decisions.undo(ci.project, ci.reviewer, rejection.batch)
        decisions.undo(ci.project, withdrawer, rejection.batch)
        assert ci.gate(run) == "passed"


def test_an_approval_can_be_taken_back_until_the_content_lands(ci):
    ci.baseline(A)
    run = ci.propose(B)
    decisions.undo(ci.project, ci.reviewer, ci.approve(run)[0].batch)
    assert ci.gate(run) == "pending"
    (approval,) = ci.approve(run)
    ci.land(B)
    with pytest.raises(RefusedError, match="revert it"):
        decisions.undo(ci.project, ci.reviewer, approval.batch)
    with pytest.raises(RefusedError, match="revert it"):
        ci.reject(run)


def test_a_missing_verdict_or_a_skip_keeps_the_gate_pending(ci):
    ci.baseline(A, verdicts={"f.txt": "matched"})
    assert ci.propose(A)["gate"] == "pending"
    skipped = ci.propose(A, verdicts={"f.txt": {"verdict": "skipped", "reason": "no model file"}})
    assert (skipped["gate"], skipped["summary"]) == ("pending", "0 of 1 matched; 1 skipped")
    for_other_bytes = {"verdict": "matched", "sha256": "0" * 64}
    assert ci.propose(A, verdicts={"f.txt": for_other_bytes})["gate"] == "pending"


def test_neither_a_crash_nor_no_replay_on_the_default_branch_excuses_the_next_run(ci):
    ci.baseline(A, verdicts={"f.txt": "matched"})
    assert [ci.land(A)["gate"], ci.land(A)["gate"]] == ["pending", "pending"]
    assert ci.land(A, no_replay="docs only")["gate"] == "passed"
    assert [ci.land(A)["gate"], ci.propose(A)["gate"]] == ["pending", "pending"]


def test_an_upload_without_ancestors_is_compared_with_the_newest_default_branch_run(ci):
    ci.baseline(A)
    ci.merge_approved(B)
    run = ci.upload(B, branch="topic")
    assert run["gate"] == "passed"
    assert run["base"] == "m2"
    assert "No known ancestor was sent" in run["compared_with"]


def test_ancestry_decides_when_default_branch_uploads_arrive_out_of_order(ci):
    ci.baseline(A)
    ci.approve(ci.propose(A | {"g": "x"}))
    third = ci.upload(A, commit="m3", branch="main", ancestors=["m2", "m1"])
    assert third["gate"] == "passed"
    ci.upload(A | {"g": "x"}, commit="m2", branch="main", ancestors=["m1"])
    ci.project.refresh_from_db()
    assert ci.project.head.commit == "m3"
    assert ci.again(third)["base"] == "m2"
    assert ci.gate(third) == "pending"


def test_rewriting_the_default_branchs_history_does_not_hide_a_deletion(ci):
    ci.baseline(A | {"g": "x"})
    assert ci.upload(A, branch="main", ancestors=["unrelated"])["gate"] == "pending"


@pytest.mark.parametrize(
    "facts",
    [{"event": "pull_request"}, {"pull_request": 7}, {"event": "schedule"}, {"event": "local"}],
)
def test_only_a_push_lands_even_if_the_branch_is_called_main(ci, facts):
    ci.baseline(A)
    (approval,) = ci.approve(ci.propose(B))
    ci.propose(B, branch="main", **facts)
    assert decisions.undo(ci.project, ci.reviewer, approval.batch).fixtures == 1
    assert ci.project.head.commit == "m1"


TAPE = {"tape.yaml": answering(answer())}


def drifted(text):
    return {"tape.yaml": answering({"id": text, "choices": answer(text)["choices"]})}


def test_a_scheduled_rerecord_of_the_same_shape_marks_the_cassette_as_checked(ci, browsing):
    ci.baseline(TAPE)
    night = ci.nightly(TAPE, {"tape.yaml": answering(answer("Other words."))})
    assert night["gate"] == "passed"
    assert night["changes"] == []
    assert "Checked against the live API on" in browsing.get("/p/shop/fixture/?path=tape.yaml").text


def test_the_same_findings_as_last_night_are_the_same_item_also_once_decided(ci):
    commit = ci.baseline(TAPE)
    first = ci.change(ci.nightly(TAPE, drifted("Monday")))
    second = ci.nightly(TAPE, drifted("Tuesday, later"))
    assert second["gate"] == "pending"
    assert ci.gate(commit) == "passed"
    ci.approve(second)
    ci.land(TAPE)
    third = ci.change(ci.nightly(TAPE, drifted("Wednesday")))
    assert third.pk == first.pk
    assert third.new_content == first.new_content
    assert third.first_seen == first.first_seen
    assert third.state == "approved"
    assert third.last_seen > first.last_seen


def test_a_failed_recording_is_no_drift_and_ends_none(ci):
    ci.baseline(TAPE)
    refused = {"tape.yaml": answering({"error": {}}, status=429)}
    night = ci.nightly(TAPE, refused)
    assert night["changes"] == []
    assert night["failed_recordings"] == 1
    assert ci.project.checks.count() == 0
    item = ci.change(ci.nightly(TAPE, drifted("Monday")))
    assert ci.change(ci.nightly(TAPE, refused)) == item


def test_approving_urgent_drift_asks_how_the_code_handles_it(ci):
    ci.baseline(TAPE)
    with pytest.raises(RefusedError, match="note or a link"):
        ci.approve(ci.nightly(TAPE, drifted("Monday")), note=" ")


def test_committed_rerecords_of_the_same_shape_are_one_group_and_one_decision(ci):
    ci.baseline({name: answering(answer(name)) for name in "abc"})
    run = ci.propose({name: answering(answer(name * 9)) for name in "abc"})
    (group,) = ci.row(run).own.cards.all()
    assert run["gate"] == "pending"
    assert group.size == 3
    decisions.approve_card(ci.project, ci.reviewer, group.pk)
    assert ci.gate(run) == "passed"


def test_loosened_settings_are_reviewed_and_hide_nothing_until_they_are_approved(ci):
    ci.baseline(A)
    loose = {"mask_patterns": [".+"]}
    run = ci.propose(B, settings=loose)
    assert {each["path"]: each["findings"][0]["kind"] for each in run["changes"]} == {
        "Project settings": "fixture_added",
        "f.txt": "text_changed",
    }
    assert "New settings" in [group["heading"] for group in run["groups"]]
    decisions.approve(ci.project, ci.reviewer, ci.changes(run)[0].pk)
    masked = ci.propose(B, settings=loose)
    assert masked["gate"] == "pending"
    assert masked["changes"][0]["findings"] == []


def test_withheld_content_fails_the_gate_and_cannot_be_approved_until_it_is_sent(ci):
    ci.baseline(A)
    withheld = {"sha256": sha256(b"beta"), "withheld": ["line 1 holds a key. Revoke it"]}
    run = ci.post(
        {"commit": "t", "branch": "topic", "fixtures": [{"path": "f.txt", "committed": withheld}]}
    ).json()
    assert run["gate"] == "failed"
    assert run["changes"][0]["findings"][0]["message"] == "line 1 holds a key. Revoke it"
    with pytest.raises(RefusedError, match="not on the server"):
        ci.approve(run)
    waived = ci.propose(B)
    ci.approve(waived)
    assert ci.gate(waived) == "passed"


def test_approving_on_a_stale_page_covers_only_the_bytes_shown(ci, browsing):
    ci.baseline(A)
    shown = ci.propose(A, commit="t", candidates=B)["changes"][0]["url"]
    newer = ci.propose(A, commit="t", candidates=C, attempt=2)
    assert browsing.post(shown + "decide/", {"action": "approve"}).status_code == 302
    assert ci.change(newer).state == "undecided"
    assert Decision.objects.last().content == sha256(b"beta")


def test_the_queue_shows_only_the_newest_run_of_each_recently_active_branch(ci, browsing):
    ci.baseline(A)
    ci.propose(B, title="superseded push")
    ci.propose(C, title="newest push")
    dead = ci.row(ci.propose(B, branch="dead", title="dead branch"))
    dead.updated_at = dead.updated_at.replace(year=2001)
    dead.save()
    page = browsing.get("/p/shop/").text
    assert [title in page for title in ("newest push", "superseded push", "dead branch")] == [
        True,
        False,
        False,
    ]


@pytest.mark.parametrize("accepted", [True, False])
def test_a_run_that_changes_nothing_costs_two_rows(ci, accepted):
    def rows():
        return sum(
            model.objects.count()
            for model in apps.get_app_config("fixtures_app").get_models(include_auto_created=True)
        )

    tree = {f"f{number}": str(number) for number in range(50)}
    (ci.baseline if accepted else ci.land)(tree)
    before = rows()
    ci.land(tree)
    assert rows() == before + 2


def test_a_decision_records_who_when_and_which_bytes_and_is_never_edited(ci, person):
    ci.baseline(A)
    run = ci.propose(B)
    with pytest.raises(RefusedError, match="Say why"):
        ci.reject(run, reason=" ")
    with pytest.raises(RefusedError, match="Only a reviewer"):
        ci.approve(run, person("viewer", Role.VIEWER))
    ci.approve(run)
    ci.approve(run)
    decision = Decision.objects.get(review__via="single")
    assert decision.review.user == ci.reviewer
    assert decision.content == sha256(b"beta")
    assert decision.compared_with == sha256(b"alpha")
    for change in (
        decision.save,
        decision.delete,
        decision.review.save,
        Review.objects.all().delete,
        Decision.objects.all().delete,
        Decision.objects.update,
    ):
        with pytest.raises(TypeError, match="appended"):
            change()
