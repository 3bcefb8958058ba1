"""What reaches the default branch unapproved is laid at the commit that brought it."""

import pytest

from tests.support.outbox import connect, deliver
from tests.support.standin import StandIn

START = {"rules.txt": "Never promise a date.", "tone.txt": "Be dry."}
SLIPPED = START | {"rules.txt": "Always promise a date."}
LATER = SLIPPED | {"tone.txt": "Be warm."}
BLAME = 'Earlier edits landed without approval in m2 "Hotfix" (rules.txt).'
HOME = "/p/shop/"


@pytest.fixture
def culprit(ci):
    ci.baseline(START)
    return ci.land(SLIPPED, title="Hotfix")


@pytest.fixture
def head(ci, culprit):
    """An innocent commit, with an approved change of its own."""
    ci.approve(ci.propose(START | {"tone.txt": "Be warm."}, fork="m1"))
    return ci.land(LATER, title="Warm tone")


def test_the_home_names_the_commit_and_file_and_not_the_newest(head, read):
    queue = read(HOME).partition("Drift")[0]
    assert "landed without approval Hotfix" in queue
    assert "rules.txt" in queue
    assert "Warm tone" not in queue
    assert "tone.txt" not in queue


def test_the_homes_button_opens_the_changes_that_it_counts(head, browsing):
    button = browsing.get(HOME).text.partition('class="button" href="')[2].partition('"')[0]
    assert "0 of 1 decided" in " ".join(browsing.get(button).text.split())


def test_the_reasons_of_later_runs_and_branches_name_it(ci, head):
    assert head["reasons"] == [BLAME]
    assert ci.propose(LATER, branch="next")["reasons"] == [BLAME]


def test_the_run_page_and_the_change_page_name_it_and_link_to_its_run(
    ci, culprit, head, browsing, read
):
    change = next(each["url"] for each in head["changes"] if each["path"] == "rules.txt")
    link = f'href="{ci.row(culprit).get_absolute_url()}"'
    assert BLAME in read(head["url"])
    assert link in browsing.get(ci.land(LATER)["url"]).text
    assert "landed without approval in m2" in read(change)
    assert link in browsing.get(change).text


def test_a_notice_names_it(ci, head, settings):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]
    with StandIn() as hook:
        connect(ci.project, "webhook", hook.url)
        ci.land(LATER, title="Docs")
        deliver()
    assert [BLAME] in [request.json["run"]["reasons"] for request in hook.requests]


def test_each_commit_is_named_with_its_own_files(ci, culprit):
    ci.land(LATER, title="Tone")
    assert ci.land(LATER)["reasons"] == [
        'Earlier edits landed without approval in m3 "Tone" (tone.txt).',
        BLAME,
    ]


def test_content_that_landed_twice_is_laid_at_the_time_that_the_run_descends_from(ci, culprit):
    ci.land(START)
    ci.land(SLIPPED, title="Again")
    assert 'm4 "Again"' in ci.land(SLIPPED)["reasons"][0]
    assert ci.propose(SLIPPED, fork="m2")["reasons"] == [BLAME]


def test_many_commits_and_files_are_counted_and_only_the_first_are_named(ci):
    ci.baseline(START)
    tree = dict(START)
    for commit in range(8):
        tree |= {f"{commit}-{n}.txt": f"text {commit} {n}" for n in range(5)}
        reasons = ci.land(tree)["reasons"]
    assert reasons[0] == (
        "Edits landed without approval in m9 (7-0.txt, 7-1.txt, 7-2.txt and 2 more)."
    )
    assert reasons[-1] == "Edits to 15 more fixtures landed without approval in other commits."


def test_before_a_baseline_nothing_is_blamed(ci):
    ci.land(START)
    assert ci.land(START)["reasons"] == ["2 earlier edits to review, in 2 fixtures."]


def test_rejected_content_stays_in_the_queue_until_it_is_reverted(ci, culprit, read):
    ci.reject(culprit)
    later = ci.land(SLIPPED, title="Docs")
    assert "rejected: revert it Hotfix" in read(HOME)
    assert "1 edit to revert" in read(HOME)
    assert "1 edit to revert" in read("/")
    assert later["reasons"] == [
        'A rejected edit landed in m2 "Hotfix" (rules.txt): revert it.',
        "Rejected by reviewer in rules.txt: wrong.",
    ]
    assert "revert it" in read(later["changes"][0]["url"])
    ci.land(START)
    assert "Nothing to review" in read(HOME)


def test_a_branch_is_not_told_to_fix_what_was_rejected_on_the_default_branch(ci, culprit):
    ci.reject(culprit)
    reason, _ = ci.propose(SLIPPED)["reasons"]
    assert reason.endswith("revert it on main, then rebase.")


def test_merging_what_was_rejected_sends_a_notice(ci, settings):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]
    ci.baseline(START)
    ci.reject(ci.propose(SLIPPED))
    with StandIn() as hook:
        connect(ci.project, "webhook", hook.url)
        ci.land(SLIPPED)
        deliver()
    (request,) = hook.requests
    assert request.json["run"]["reasons"][0].endswith("revert it.")


def test_a_commits_title_stays_text(ci, browsing):
    ci.baseline(START)
    culprit = ci.land(SLIPPED, title="<img src=x>")
    later = ci.land(SLIPPED)
    for url in (HOME, later["url"], culprit["url"], culprit["changes"][0]["url"]):
        page = browsing.get(url).text
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page
