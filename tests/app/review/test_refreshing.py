"""An older comparison is played by patching today's. Undoing the patch is the upgrade."""

from contextlib import contextmanager
from dataclasses import replace

import pytest

from fixtures_app.content import comparisons, store
from fixtures_app.drift import endings
from fixtures_app.models import Card, Change, ChangeSet, Decision, Project, Run
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from promptreview.compare.fixtures import compare
from promptreview.hashing import sha256
from tests.support.background import do_background_work
from tests.support.builders import answer, answering

OLD = {
    name: f"Always be kind.\nYou are {name}.\nRefund 40.\nThen close the ticket.\n"
    for name in "abc"
}
NEW = {name: text.replace("Always", "Never") for name, text in OLD.items()}


@pytest.fixture
def older_version(monkeypatch):
    @contextmanager
    def patched(alter):
        def altered(*arguments, **options):
            result = compare(*arguments, **options)
            alter(result)
            return result

        with monkeypatch.context() as patch:
            patch.setattr(comparisons, "compare", altered)
            yield
        for model in (Project, ChangeSet, Change):
            model.objects.update(comparison_version="older")

    return patched


def blind_to(word):
    def alter(result):
        result.edits = {key: each for key, each in result.edits.items() if word not in each.added}

    return alter


def open_cards(ci, run):
    do_background_work()
    return [card for card in ci.row(run).own.cards.order_by("position") if card.undecided]


def test_a_stored_change_that_a_new_run_shares_is_compared_again(ci, browsing, older_version):
    def finds_nothing(result):
        result.findings = []
        result.edits = {key: replace(each, added="") for key, each in result.edits.items()}

    ci.baseline(OLD)
    with older_version(finds_nothing):
        first = ci.propose(NEW)
        ci.propose(OLD)
    again = ci.propose(NEW, branch="other")
    assert first["changes"][0]["findings"] == []
    assert again["changes"][0]["findings"][0]["kind"] == "text_changed"
    assert "<ins>Never</ins>" in browsing.get(again["url"]).text


def test_a_run_that_is_no_longer_current_is_compared_again_too(ci, browsing, older_version):
    ci.baseline(OLD)
    with older_version(blind_to("400")):
        superseded = ci.propose(NEW | {"c": NEW["c"].replace("40", "400")})
        ci.propose(OLD)
    do_background_work()
    assert "<ins>400</ins>" in browsing.get(superseded["url"]).text


def test_until_a_run_is_compared_again_it_says_so_and_its_cards_take_no_decision(
    ci, browsing, older_version
):
    ci.baseline(OLD)
    with older_version(blind_to("400")):
        run = ci.propose(NEW | {"c": NEW["c"].replace("40", "400")})
    assert "is comparing these changes again" in browsing.get(run["url"]).text
    assert "is comparing these changes again" in ci.again(run)["reasons"][-1]
    assert ci.row(run).own.comparison_version == "older"
    with pytest.raises(RefusedError, match="Reload in a moment"):
        decisions.approve_card(ci.project, ci.reviewer, ci.row(run).own.cards.get().pk)


def test_an_approved_card_keeps_its_edits_and_covers_none_that_is_found_later(ci, older_version):
    ci.baseline(OLD)
    with older_version(blind_to("400")):
        run = ci.propose(NEW | {"c": NEW["c"].replace("40", "400") + "Say goodbye.\n"})
        shared, odd = open_cards(ci, run)
        decisions.approve_card(ci.project, ci.reviewer, shared.pk)
    decided = Decision.objects.count()
    (card,) = open_cards(ci, run)
    assert [edit.usual.added for edit in card.shared_edits] == ["400", "Say goodbye.\n"]
    assert Decision.objects.count() == decided
    with pytest.raises(RefusedError, match="changed since you loaded"):
        decisions.approve_card(ci.project, ci.reviewer, odd.pk)
    decisions.approve_card(ci.project, ci.reviewer, card.pk)
    assert ci.gate(run) == "passed"


def test_an_edit_found_later_is_not_covered_by_an_approved_card_of_the_same_fixtures(
    ci, older_version
):
    ci.baseline(OLD)
    with older_version(blind_to("400")):
        run = ci.propose({name: text.replace("40", "400") + name for name, text in NEW.items()})
        decisions.approve_card(ci.project, ci.reviewer, open_cards(ci, run)[0].pk)
    _, *own = open_cards(ci, run)
    for card in own:
        decisions.approve_card(ci.project, ci.reviewer, card.pk)
    states = {edit["added"]: edit["state"] for edit in ci.again(run)["edits"]}
    assert (states["Never"], states["400"]) == ("approved", "undecided")
    assert {change.state for change in ci.changes(run)} == {"undecided"}


@pytest.mark.parametrize(("decide", "gate"), [("approve", "passed"), ("reject", "failed")])
def test_a_decision_holds_for_its_contents_when_a_differ_finds_other_edits(
    ci, older_version, decide, gate
):
    def imagines_an_edit(result):
        ((shown, edit),) = result.edits.items()
        result.edits[shown] = replace(edit, key="other", added="imagined")
        result.occurrences[shown] = [(holder, None) for holder, _ in result.occurrences[shown]]

    ci.baseline({"a": OLD["a"]})
    with older_version(imagines_an_edit):
        run = ci.propose({"a": NEW["a"]})
        getattr(ci, decide)(run)
    do_background_work()
    assert [edit["added"] for edit in ci.again(run)["edits"]] == ["Never"]
    assert ci.gate(run) == gate


def test_rejected_drift_stays_rejected_when_its_words_and_its_key_change(ci, older_version):
    def in_other_words(result):
        for shown, edit in result.edits.items():
            result.edits[shown] = replace(edit, key="old key", title="gone")

    tree = {"tape.yaml": answering(answer(tier="x"))}
    ci.baseline(tree)
    with older_version(in_other_words):
        ci.reject(ci.nightly(tree, {"tape.yaml": answering(answer("Monday"))}))
    ci.land(tree)
    assert (
        ci.change(ci.nightly(tree, {"tape.yaml": answering(answer("Tuesday"))})).state == "rejected"
    )


def test_what_an_older_version_took_for_drift_may_be_a_failed_recording(ci, older_version):
    def sees_no_failure(result):
        result.findings = [replace(each, details={}) for each in result.findings]

    tree = {"tape.yaml": answering(answer())}
    ci.baseline(tree)
    with older_version(sees_no_failure):
        night = ci.nightly(tree, {"tape.yaml": answering({"error": {}}, status=401)})
    assert night["summary"] == "1 cassette recorded again; 1 drifted"
    do_background_work()
    assert ci.again(night)["summary"] == "1 cassette not checked"
    assert ci.again(night)["changes"] == []


def test_a_findings_detail_alone_makes_a_recording_a_failed_one(ci, older_version):
    def sees_a_failure(result):
        failed = {"failed_recording": True}
        result.findings = [replace(each, details=failed) for each in result.findings]

    tree = {"tape.yaml": answering(answer(tier="x"))}
    ci.baseline(tree)
    with older_version(sees_a_failure):
        night = ci.nightly(tree, {"tape.yaml": answering(answer())})
    assert night["summary"] == "1 cassette not checked"


def test_drift_that_had_ended_before_an_upgrade_leaves_its_night(ci, older_version, monkeypatch):
    tree = {"tape.yaml": answering(answer(tier="x"))}
    ci.baseline(tree)
    with older_version(lambda _: None), monkeypatch.context() as patch:
        patch.setattr(endings, "remove_ended", lambda _: None)
        night = ci.nightly(tree, {"tape.yaml": answering(answer())})
        ci.land({"other.txt": "The cassette is gone."})
        assert ci.gate(night) == "pending"
    do_background_work()
    assert ci.gate(night) == "passed"


def test_a_page_knows_the_same_enum_values_as_its_card(ci, browsing):
    tree = {"a": answering(answer()), "b": answering(answer(finish="length"))}
    ci.baseline(tree)
    (change,) = ci.propose(tree | {"a": answering(answer(finish="length"))})["changes"]
    assert change["findings"] == []
    assert "with no findings" in browsing.get(change["url"]).text


def test_stored_json_with_fields_of_another_version_still_opens(ci, browsing, monkeypatch):
    ci.baseline(OLD, settings={"only_tools": ["a"]}, verdicts={"a": "matched"})
    run = ci.propose(NEW, settings={"only_tools": ["a"]}, verdicts={"a": "matched"})
    row, get_json = ci.row(run), store.get_json
    for change in Change.objects.all():
        change.edits = [edit | {"later": 1} for edit in change.edits]
        change.save()
    for card in Card.objects.all():
        card.edits = [[edit | {"later": 1} for edit in variants] for variants in card.edits]
        card.save()

    def with_more_fields(project, content):
        is_manifest = Run.objects.filter(manifest=content).exists()
        return get_json(project, content) | ({} if is_manifest else {"later": 1})

    monkeypatch.setattr(store, "get_json", with_more_fields)
    for url in (run["url"], run["url"] + "coverage/", run["changes"][0]["url"]):
        assert browsing.get(url).status_code == 200
    assert store.get_settings(ci.project, row.settings).only_tools == ("a",)


def test_an_outcome_that_this_version_does_not_know_never_passes(ci):
    run = ci.baseline(OLD)
    Run.objects.update(stored_obligations=[{"owed": "verdict", "outcome": "difered"}])
    assert ci.gate(run) == "pending"
    assert "upload it again" in ci.again(run)["reasons"][0]


def test_each_decisions_row_rebuilds_its_key(ci):
    ci.baseline({"old": "x"})
    (step,) = ci.approve(ci.propose({"new": "x"}))
    decisions.undo(ci.project, ci.reviewer, step.batch)
    renames = Decision.objects.filter(path="old", renamed_to="new", content=sha256(b"x"))
    assert renames.count() == 2
    for decision in Decision.objects.all():
        assert decision.as_subject().key == decision.subject
