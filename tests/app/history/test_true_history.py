"""What the history pages say happened did happen, and their advice can be followed."""

from datetime import timedelta

import pytest

from fixtures_app.operations.pruning import prune
from fixtures_app.review import decisions
from promptreview.hashing import sha256
from promptreview.paths import SETTINGS_PATH
from tests.support.builders import cassette, chat, interaction

PAGE, HOME = "/p/shop/fixture/", "/p/shop/"
GOOD, BAD = {"a.txt": "Never promise a date."}, {"a.txt": "Always promise a date."}


def name(tree):
    return sha256(tree["a.txt"].encode())


@pytest.fixture
def reverted(ci):
    ci.baseline(GOOD)
    ci.reject(ci.land(BAD, title="Hotfix"))
    ci.land(BAD, title="Docs")
    ci.land(GOOD, title="Undo")
    ci.land(GOOD, title="More docs")


def test_a_revert_to_accepted_content_is_in_the_history(reverted, read):
    page = read(PAGE, path="a.txt")
    assert f"reverted {name(BAD)[:8]} back to {name(GOOD)[:8]} in m4 Undo" in page
    assert f"landed, but rejected {name(BAD)[:8]} in m2 Hotfix" in page
    assert "Docs" not in page
    assert "m2 Hotfix, landed, then reverted" in page


def test_pruning_keeps_the_revert(ci, reverted, read):
    ci.land(GOOD)
    assert prune(ci.project, timedelta(0)).runs == 1
    assert "in m4 Undo" in read(PAGE, path="a.txt")


def test_taking_out_an_unapproved_new_file_is_a_revert(ci, read):
    ci.baseline(GOOD)
    ci.land(GOOD | {"b.txt": "New."})
    ci.land(GOOD)
    page = read(PAGE, path="b.txt")
    assert "by deleting the file in m3" in page
    assert "landed without approval" in page


def test_a_push_of_several_commits_is_named_by_its_range_and_no_author(ci, read):
    ci.baseline(GOOD)
    ci.main += ["m2", "m3"]
    run = ci.land(BAD, title="Docs", actor="bystander")
    ci.reject(run)
    assert "in m1..m4 (a.txt): revert it" in ci.again(run)["reasons"][0]
    assert "A push of 3 commits at m1..m4" in read(HOME)
    assert "bystander" not in read(HOME)
    assert "in m1..m4" in read(PAGE, path="a.txt")
    assert "in m1..m4" in read(run["changes"][0]["url"])


def test_a_deleted_fixtures_only_version_can_be_read(ci, read):
    ci.baseline(GOOD | {"b.txt": "Stays."})
    ci.merge_approved({"b.txt": "Stays."})
    assert GOOD["a.txt"] in read(PAGE, path="a.txt")


def test_the_settings_history_says_what_is_accepted(ci, read):
    ci.baseline(GOOD, settings={"stale_after_days": 7})
    assert "Accepted now" in read(PAGE, path=SETTINGS_PATH)


def test_two_old_versions_are_older_and_newer(ci, read):
    ci.baseline(GOOD)
    ci.merge_approved(BAD)
    ci.merge_approved({"a.txt": "Third."})
    page = read(PAGE, path="a.txt", old=name(GOOD), new=name(BAD))
    assert f"Newer {name(BAD)[:8]}" in page
    assert "Now" not in page


def test_hygiene_gives_no_advice_on_a_matcher_that_it_cannot_see(ci, read):
    ci.baseline({"a.yaml": cassette(interaction(chat("One")), interaction(chat("Two")))})
    assert "match_on" not in read(HOME + "hygiene/", kind="body_not_matched")


def test_hygiene_asks_for_no_masks_in_a_deleted_file(ci, read):
    ci.baseline(GOOD)
    for number in range(8):
        ci.land(GOOD | {"b.txt": str(number)})
    ci.approve(ci.land(GOOD | {"b.txt": "last"}))
    assert "keeps changing" in read(HOME + "hygiene/", kind="chronic")
    ci.merge_approved(GOOD)
    assert "keeps changing" not in read(HOME + "hygiene/", kind="chronic")


@pytest.mark.parametrize(
    "facts", [{"verdicts": {"a.txt": "matched"}}, {"coverage": {"builders": []}}]
)
def test_the_coverage_tile_asks_for_no_replay_that_was_done(ci, read, facts):
    ci.baseline(GOOD)
    assert "Run promptreview replay" in read(HOME)
    ci.land(GOOD, **facts)
    assert "Run promptreview replay" not in read(HOME)


def test_the_log_says_whose_decision_was_withdrawn(ci, admin, read, browsing):
    ci.baseline(GOOD)
    decisions.undo(ci.project, admin, ci.reject(ci.propose(BAD)).batch)
    assert "admin withdrew reviewer's rejection of 1 edit" in read(HOME + "audit/")
    exported = browsing.get(HOME + "audit.json", {"action": "withdraw"}).getvalue().decode()
    assert '"withdraws": "reviewer\'s rejection"' in exported


def test_the_logs_exports_send_the_filters_as_they_are_typed(ci, browsing):
    page = browsing.get(HOME + "audit/").text
    form = page.partition('role="search">')[2].partition("</form>")[0]
    assert 'formaction="/p/shop/audit.csv"' in form
