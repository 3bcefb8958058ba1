import json

import pytest

from fixtures_app.review import decisions
from tests.app.review.test_cards import cards, text_of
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
    replayed = dict.fromkeys(shop.fixtures, "matched")
    assert ci.land(shop.fixtures, verdicts=replayed)["gate"] == "passed"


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
