"""The server's side of "why it changed": its questions, and what it does with the answers."""

import re

import pytest

from fixtures_app.models import SourceLines
from fixtures_app.review.cards import make_cards
from fixtures_app.review.locking import Turns
from promptreview.reporting.runs import listing
from tests.support.builders import answer, answering

BEFORE = {"a": "Be brief with people.", "b": "Be brief with people.", "c": "Offer a refund."}
AFTER = {"a": "Be kind with people.", "b": "Be kind with people.", "c": "Offer a voucher."}
LINE = {"path": "src/my rules.ts", "number": 41}


def tell(ci, run, **by_added_word):
    ids = {question["added"] or question["field"]: question["id"] for question in run["questions"]}
    sources = [{"id": ids[word], "lines": lines} for word, lines in by_added_word.items()]
    return ci.post({"sources": sources}, f"runs/{run['id']}/sources")


@pytest.fixture
def run(ci):
    ci.baseline(BEFORE)
    return ci.propose(AFTER, commit="c0ffee", commit_url="https://git.test/o/r/-/commit/c0ffee")


def test_an_unexplained_edit_comes_before_a_larger_explained_one(ci, run, browsing):
    groups = tell(ci, run, kind=[LINE], voucher=[]).json()["groups"]
    assert [group["count"] for group in groups] == [1, 2]
    assert groups[0]["sources"][0]["unexplained"]
    assert groups[1]["sources"][0]["text"] == "from src/my rules.ts:41"
    page = browsing.get(run["url"]).text
    assert page.index("no changed source line holds") < page.index("my rules.ts:41")


@pytest.mark.parametrize("is_named_in_code", [None, False, True])
def test_a_removed_field_stays_before_an_unexplained_edit(ci, browsing, is_named_in_code):
    ci.baseline(BEFORE | {"d.yaml": answering(answer(region="eu"))})
    run = ci.propose(AFTER | {"d.yaml": answering(answer())})
    field = {} if is_named_in_code is None else {"region": [LINE] * is_named_in_code}
    groups = tell(ci, run, kind=[LINE], voucher=[], **field).json()["groups"]
    assert [group["paths"][0] for group in groups] == ["d.yaml", "c", "a"]
    cards = browsing.get(run["url"]).context["cards"]
    assert [each.card.severity for each in cards] == ["urgent", "review", "review"]


def test_a_section_that_was_removed_on_purpose_comes_after_an_unexplained_edit(ci):
    role = "# Role\nYou sell tickets.\n"
    ci.baseline({"a": f"{role}# Pets\nDogs ride in the last carriage.\n", "c": BEFORE["c"]})
    run = ci.propose({"a": role, "c": AFTER["c"]})
    groups = tell(ci, run, voucher=[], **{"": [LINE]}).json()["groups"]
    assert [group["severity"] for group in groups] == ["review", "urgent"]


def test_what_unexplained_means_is_said_once_and_each_such_edit_is_marked(ci, browsing):
    ci.baseline({"a": "Be brief with people.\n\nSay hello first.\n\nOffer a refund."})
    run = ci.propose({"a": "Be kind with people.\n\nSay hello first.\n\nOffer a voucher."})
    groups = tell(ci, run, kind=[], voucher=[]).json()["groups"]
    terminal = "\n".join(
        line.text for line in listing([], groups, by_fixture=[None] * 99, after_groups=[])
    )
    page = browsing.get(run["url"]).text
    assert terminal.count("no changed source line") == 1
    assert terminal.count("unexplained") == 2
    assert page.count("no changed source line") == 1
    assert page.count(">unexplained<") == 2


def test_a_line_links_to_the_commit_that_has_it(ci, run, browsing):
    tell(ci, run, kind=[LINE], voucher=[LINE | {"removed": True}])
    assert re.findall(r'href="(\S+/blob/\S+)"', browsing.get(run["url"]).text) == [
        "https://git.test/o/r/-/blob/c0ffee/src/my%20rules.ts?plain=1#L41",
        "https://git.test/o/r/-/blob/m1/src/my%20rules.ts?plain=1#L41",
    ]


def test_answers_change_neither_the_gate_nor_a_state(ci, run):
    told = tell(ci, run, kind=[LINE], voucher=[LINE]).json()
    assert told["gate"] == run["gate"] == "pending"
    assert told["changes"] == run["changes"]


def test_a_path_stays_text(ci, run, browsing):
    tell(ci, run, kind=[LINE | {"path": '"><img src=x>'}])
    assert "<img src=x" not in browsing.get(run["url"]).text
    assert tell(ci, run, kind=[LINE | {"path": "../../other"}]).status_code == 422


def test_another_run_with_the_same_cards_has_its_own_sources(ci, run):
    tell(ci, run, kind=[LINE])
    other = ci.propose(AFTER, branch="other")
    assert [group["sources"] for group in other["groups"]] == [[None], [None]]


def test_sources_go_with_cards_that_are_made_again(ci, run):
    tell(ci, run, kind=[LINE])
    make_cards(Turns(ci.project), ci.row(run).own, ci.changes(run))
    assert tell(ci, run, kind=[LINE]).status_code == 200
    assert not SourceLines.objects.exists()


def test_an_edit_that_is_older_than_the_base_is_not_called_unexplained(ci):
    ci.baseline({"a": "Be brief. Offer a refund."})
    ci.land({"a": "Be kind. Offer a refund."})
    run = ci.propose({"a": "Be kind. Offer a voucher."})
    (group,) = tell(ci, run, kind=[], voucher=[LINE]).json()["groups"]
    assert [source and source["text"] for source in group["sources"]] == [
        None,
        "from src/my rules.ts:41",
    ]


def test_nothing_is_asked_about_text_if_the_base_is_a_guess(ci):
    ci.baseline(BEFORE)
    assert ci.upload(AFTER, branch="topic")["questions"] == []


def test_a_night_asks_who_reads_a_removed_field(ci):
    recorded = {"c.yaml": answering(answer(region="eu"))}
    ci.baseline(recorded)
    night = ci.nightly(recorded, {"c.yaml": answering(answer())})
    (group,) = tell(ci, night, region=[]).json()["groups"]
    (source,) = group["sources"]
    assert source["text"].endswith("an SDK still may")
    assert not source["unexplained"]
