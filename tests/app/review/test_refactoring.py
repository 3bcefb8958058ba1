import json

import pytest

from fixtures_app.review import decisions
from tests.app.review.test_cards import cards, replaced, text_of
from tests.support.shop import REAL_EDIT, REFACTORINGS, Shop


@pytest.fixture
def shop(repository, ci):
    made = Shop(repository)
    ci.baseline(made.fixtures)
    return made


@pytest.mark.parametrize("refactor", REFACTORINGS)
def test_a_pure_refactoring_is_one_card_and_stays_approved_when_it_lands(
    ci, browsing, shop, refactor
):
    refactor(shop)
    shop.record_afresh()
    run = ci.propose(shop.fixtures)
    (card,) = cards(ci, run)
    assert card.size == 12
    assert "Refactored, and the prompts are unchanged" in text_of(browsing.get(run["url"]))
    decisions.approve_card(ci.project, ci.reviewer, card.pk)
    assert ci.land(shop.fixtures)["gate"] == "passed"


@pytest.mark.parametrize("refactor", REFACTORINGS)
def test_a_real_edit_in_a_refactoring_has_the_first_card_to_itself(ci, browsing, shop, refactor):
    refactor(shop)
    shop.replace(*REAL_EDIT)
    shop.record_afresh()
    run = ci.propose(shop.fixtures)
    edit, refactoring = cards(ci, run)
    assert [each.usual.added for each in edit.shared_edits] == [REAL_EDIT[1]]
    assert "unchanged" not in text_of(browsing.get(run["url"]))
    decisions.approve_card(ci.project, ci.reviewer, refactoring.pk)
    assert ci.gate(run) == "pending"


def test_the_overview_quotes_both_of_two_text_edits(repository):
    old = "Be polite.\nGreet first.\nQuote euros.\nNever promise.\n"
    new = old.replace("polite", "warm").replace("Never", "Always")
    repository.write({"old.txt": old, "new.txt": new})
    found = json.loads(repository.promptreview("diff", "--json", "old.txt", "new.txt").stdout)
    overview = " ".join(text for _, text in found["overview"])
    assert '"polite" → "warm"' in overview
    assert '"Never" → "Always"' in overview


def test_diff_gives_the_same_two_cards(repository, tmp_path):
    shop = Shop(repository)
    (shop.root / "fixtures").rename(tmp_path / "old")
    shop.move_the_module()
    shop.replace(*REAL_EDIT)
    shop.record()
    found = json.loads(
        repository.promptreview("diff", "--json", tmp_path / "old", "fixtures").stdout
    )
    assert [group["count"] for group in found["groups"]] == [12, 12]
    assert REAL_EDIT[1] in found["overview"][0][1]


TREE = {name: f"Refund 40 euros.\nFor {name}.\nBe brief.\nGreet first.\n" for name in "abc"}
REFUND, TONE, GREETING = ("40", "400"), ("brief", "thorough"), ("Greet", "Sell")


def with_edits(*edits):
    tree = TREE
    for edit in edits:
        tree = replaced(tree, *edit)
    return tree


def said_under(browsing, run, word):
    """The text of the card's row that holds this word."""
    rows = browsing.get(run["url"]).text.partition('<ul class="edits">')[2].split("<li>")
    return " ".join(next(row for row in rows if word in row).partition("</li>")[0].split())


def test_a_card_says_who_approved_each_edit_before_and_that_approves_nothing(ci, browsing, person):
    ci.baseline(TREE)
    ci.approve(ci.propose(with_edits(REFUND), branch="refund"), person("first"))
    ci.approve(ci.propose(with_edits(TONE), branch="tone"), person("second"))
    merged = ci.propose(with_edits(REFUND, TONE, GREETING), branch="tone")
    assert "Approved before by <b>first</b>" in said_under(browsing, merged, "400")
    assert "Approved before by <b>second</b>" in said_under(browsing, merged, "thorough")
    assert "No earlier approval found" in said_under(browsing, merged, "Sell")
    assert ci.gate(merged) == "pending"


def test_an_approval_is_named_after_a_rebase_onto_another_edit(ci, browsing, person):
    ci.baseline(TREE)
    ci.approve(ci.propose(with_edits(TONE), branch="tone"), person("second"))
    ci.merge_approved(with_edits(REFUND))
    rebased = ci.propose(with_edits(REFUND, TONE), branch="tone")
    assert "Approved before by <b>second</b>" in said_under(browsing, rebased, "thorough")


def test_an_edit_is_credited_to_who_approved_its_card_and_not_to_the_last_click(
    ci, browsing, person
):
    ci.baseline(TREE)
    first = ci.propose(with_edits(REFUND) | {"c": with_edits(REFUND, TONE)["c"]})
    for card, name in zip(cards(ci, first), ("first", "second"), strict=True):
        decisions.approve_card(ci.project, person(name), card.pk)
    second = ci.propose(with_edits(REFUND, TONE))
    assert "Approved before by <b>first</b> </p>" in said_under(browsing, second, "400")
    assert "<b>second</b>, in 1 or more of these" in said_under(browsing, second, "thorough")


@pytest.mark.parametrize("ending", ["withdrawn", "rejected"])
def test_an_approval_that_no_longer_holds_is_not_named(ci, browsing, admin, ending):
    ci.baseline(TREE)
    first = ci.propose(TREE | {"a": with_edits(REFUND)["a"]})
    (step,) = ci.approve(first)
    second = ci.propose(TREE | {"a": with_edits(REFUND, TONE)["a"]})
    assert "Approved before" in browsing.get(second["url"]).text
    if ending == "withdrawn":
        decisions.undo(ci.project, admin, step.batch)
    else:
        ci.reject(first, admin)
    assert "Approved before" not in browsing.get(second["url"]).text


def test_the_same_words_in_another_sentence_were_not_approved_before(ci, browsing):
    text = "Refund {} euros.\nSay so.\nWait {} days.\n"
    ci.baseline({"a": text.format(40, 40)})
    ci.approve(ci.propose({"a": text.format(400, 40)}))
    same_sentence = ci.propose({"a": text.format(400, 50)})
    other_sentence = ci.propose({"a": text.format(40, 400)})
    assert "Approved before" in browsing.get(same_sentence["url"]).text
    assert "Approved before" not in browsing.get(other_sentence["url"]).text
