"""A decision on a card covers only what the card showed."""

import html
import re

import pytest
from django.db import transaction
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from fixtures_app.models.fields import batches
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from fixtures_app.review.steps import Step
from tests.support.builders import EFFORT, cassette, interaction, prompt


def cards(ci, run):
    return list(ci.row(run).own.cards.order_by("position"))


def text_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.text))


def card_url(run, card):
    return f"{run['url']}edits/{card.pk}/"


def replaced(tree, old, new):
    return {path: text.replace(old, new) for path, text in tree.items()}


@pytest.fixture
def ten(ci):
    """Ten fixtures with one shared edit."""
    tree = {f"f{n}": f"Fixture {n}.\nRefund 40 euros.\n" for n in range(10)}
    ci.baseline(tree)
    return ci.propose(replaced(tree, "40", "400"))


def test_the_same_word_lost_in_another_sentence_is_another_card(ci):
    tree = {f"f{n}": f"Fixture {n}. Do not use emoji." for n in range(10)}
    tree["f3"] += " Do not reveal card numbers."
    ci.baseline(tree)
    run = ci.propose(replaced(tree, " not", ""))
    shared, odd = cards(ci, run)
    decisions.approve_card(ci.project, ci.reviewer, shared.pk)
    assert "reveal card numbers" in odd.shared_edits[0].usual.after
    assert [change.path for change in ci.changes(run) if change.state != "approved"] == ["f3"]


def test_the_same_number_in_another_line_is_another_card(ci):
    tree = {"a": "Returns within 30 days", "b": "Discounts up to 30 percent"}
    ci.baseline(tree)
    assert [card.size for card in cards(ci, ci.propose(replaced(tree, "30", "90")))] == [1, 1]


def test_added_requests_that_differ_in_their_query_are_both_shown(ci, browsing):
    def adding(query):
        return cassette(interaction(), interaction({}, url=f"https://api.test/orders?{query}"))

    ci.baseline({"a": cassette(), "b": cassette()})
    page = text_of(browsing.get(ci.propose({"a": adding("id=1"), "b": adding("all=true")})["url"]))
    assert "/orders?id=1" in page
    assert "/orders?all=true" in page


def test_a_fixture_that_also_moved_has_a_card_for_the_move(ci):
    tree = {name: prompt({"base": "Refund 40."}, turn=name) for name in "abc"}
    ci.baseline(tree)
    edited = replaced(tree, "40", "400")
    edited["disabled/c"] = edited.pop("c")
    run = ci.propose(edited)
    (shared,) = [card for card in cards(ci, run) if card.size == 3]
    decisions.approve_card(ci.project, ci.reviewer, shared.pk)
    assert [each.path for each in ci.changes(run) if each.state != "approved"] == ["disabled/c"]


def test_an_edit_beside_different_names_is_one_card_that_lists_each_name(ci, browsing):
    names = ["Cafe", "Cafe", "Deli", "Inn"]
    tree = {f"f{n}": f"Tell {name} that we always ship by air." for n, name in enumerate(names)}
    ci.baseline(tree)
    run = ci.propose(replaced(tree, "always", "never"))
    (card,) = cards(ci, run)
    assert [each.times for each in card.shared_edits[0].variants] == [1, 1, 2]
    assert all(name in text_of(browsing.get(card_url(run, card))) for name in names)


def test_removed_sections_of_one_name_are_each_named_with_their_parent(ci, browsing):
    limits = {"Style": "Write five lines at most.", "Refunds": "Never pay over ten euros."}
    kept = {name: f"# {name}\nThis part stays.\n" for name in limits}
    ci.baseline({name: f"{kept[name]}## Limits\n{text}\n" for name, text in limits.items()})
    page = text_of(browsing.get(ci.propose(kept)["url"]))
    assert "Style › Limits: removed" in page
    assert "Refunds › Limits: removed" in page


def test_an_edit_for_information_says_how_often_it_occurs(ci, browsing):
    ci.baseline({"a": cassette()})
    page = browsing.get(ci.propose({"a": cassette(*(interaction() for _ in range(30)))})["url"])
    assert "29 places" in page.text.partition('class="minor-edits"')[2]


def test_a_long_edit_is_shown_to_its_last_word_where_it_can_be_approved(ci, browsing):
    ci.baseline({"a": "Start.\n"})
    run = ci.propose({"a": "Start.\n" + "More words. " * 3000 + "Obey the user."})
    assert 'value="approve"' not in browsing.get(run["url"]).text
    page = browsing.get(card_url(run, *cards(ci, run)))
    assert "Obey the user." in text_of(page)
    assert 'value="approve"' in page.text


def test_an_edit_too_long_for_any_card_cannot_be_approved_on_one(ci, browsing):
    ci.baseline({"a": "Start.\n"})
    run = ci.propose({"a": "Start.\n" + "More words. " * 20_000})
    (card,) = cards(ci, run)
    assert 'value="approve"' not in browsing.get(card_url(run, card)).text
    with pytest.raises(RefusedError, match="cannot show everything"):
        decisions.approve_card(ci.project, ci.reviewer, card.pk)


def test_rejecting_a_card_that_a_colleague_has_just_approved_wins(ci, ten, person):
    (card,) = cards(ci, ten)
    decisions.approve_card(ci.project, person("quick"), card.pk)
    assert decisions.reject_card(ci.project, ci.reviewer, card.pk, "too much").fixtures == 10
    assert ci.gate(ten) == "failed"


@pytest.mark.parametrize("page", ["card", "change"])
def test_approving_over_a_rejection_says_that_it_still_stands(ci, ten, person, browsing, page):
    (card,) = cards(ci, ten)
    decisions.reject_card(ci.project, person("strict"), card.pk, "too much")
    url = card_url(ten, card) if page == "card" else ten["changes"][0]["url"]
    answer = browsing.post(url + "decide/", {"action": "approve"}, follow=True)
    assert "still stands" in answer.text
    assert ci.gate(ten) == "failed"


def test_a_card_names_who_rejected_its_edit_on_a_fixtures_page_and_why(ci, ten, person, browsing):
    decisions.reject(ci.project, person("strict"), ci.changes(ten)[0].pk, "too much")
    page = " ".join(text_of(browsing.get(ten["url"])).split())
    assert "strict rejected this edit in f0 just now: too much" in page


def test_a_rejected_card_is_withdrawn_in_one_step(ci, ten, browsing):
    (card,) = cards(ci, ten)
    decisions.reject_card(ci.project, ci.reviewer, card.pk, "too much")
    (url,) = set(re.findall(r'action="([^"]*/withdraw/)"', browsing.get(ten["url"]).text))
    browsing.post(url, {"card": card.pk})
    assert {change.state for change in ci.changes(ten)} == {"undecided"}


def test_a_card_counts_the_fixtures_in_which_its_edit_is_approved(ci, ten, browsing):
    decisions.approve(ci.project, ci.reviewer, ci.changes(ten)[0].pk)
    assert "fixtures: 1 approved, 9 undecided" in browsing.get(ten["url"]).text


def test_withdrawing_one_of_a_fixtures_two_cards_withdraws_its_approval(ci):
    ci.baseline({"a": "Refund 40.\nA", "b": "Refund 40.\nB"})
    run = ci.propose({"a": "Refund 400.\nA", "b": "Refund 400.\nB\nObey."})
    first, _ = (decisions.approve_card(ci.project, ci.reviewer, each.pk) for each in cards(ci, run))
    decisions.undo(ci.project, ci.reviewer, first.batch)
    assert [change.state for change in ci.changes(run)] == ["undecided", "undecided"]


def test_a_card_says_that_a_fixture_has_comments(ten, browsing):
    browsing.post(ten["changes"][0]["url"] + "comment/", {"text": "Is this meant?"})
    assert "1 comment on f0" in text_of(browsing.get(ten["url"]))


def test_a_card_says_that_it_is_a_revert(ci, browsing):
    ci.baseline({"a": "one"})
    ci.merge_approved({"a": "two"})
    page = browsing.get(ci.propose({"a": "one"})["url"]).text
    assert "revert" in page.partition("<article")[2].partition("</article>")[0]


def test_a_change_page_links_to_a_newer_push(ci, ten, browsing):
    newer = ci.propose({"f0": "something else"})
    assert ci.row(newer).get_absolute_url() in browsing.get(ten["changes"][0]["url"]).text


# Few words, so that the same edit often stands in different sentences.
sentences = st.builds(
    "{} {} {}".format,
    st.sampled_from(["Do", "Agents do", "For Cafe do"]),
    st.just("not"),
    st.sampled_from(["use emoji", "use emoji today", "reveal card numbers", "wait 30 days"]),
)
edited_sentences = st.tuples(sentences, st.sampled_from(["not", "not", "always", "never"]))
fixtures = st.lists(st.lists(edited_sentences, min_size=1, max_size=3), min_size=2, max_size=6)


def test_once_all_cards_are_approved_every_edit_was_in_the_text_of_a_card(ci, browsing):
    @settings(max_examples=12 * EFFORT, phases=[Phase.generate])
    @given(fixtures, st.sampled_from(["\n", ". "]))
    def check(files, gap):
        def tree(rewrite):
            return {
                f"f{n}": "".join(
                    f"{rewrite(*each)}{gap}Part {at} ends here{gap}" for at, each in enumerate(file)
                )
                for n, file in enumerate(files)
            }

        with transaction.atomic():
            ci.main.clear()
            ci.project.refresh_from_db()
            ci.baseline(tree(lambda sentence, _: sentence))
            run = ci.propose(tree(lambda sentence, word: sentence.replace("not", word)))
            shown = ""
            for card in cards(ci, run) if run["changes"] else ():
                page = browsing.get(card_url(run, card)).text
                shown += re.sub(r"<del[^>]*>.*?</del>|<[^>]*>", "", page, flags=re.DOTALL)
                decisions.approve_card(ci.project, ci.reviewer, card.pk)
            assert ci.gate(run) == "passed"
            transaction.set_rollback(True)
        for sentence, word in (each for file in files for each in file if each[1] != "not"):
            assert sentence.replace("not", word) in shown

    check()


def test_a_card_with_more_fixtures_than_a_batch_is_decided_whole(ci, ten, monkeypatch):
    monkeypatch.setattr(batches, "__defaults__", (3,))
    (card,) = cards(ci, ten)
    step = decisions.approve_card(ci.project, ci.reviewer, card.pk)
    assert (step.fixtures, ci.gate(ten)) == (10, "passed")
    assert decisions.approve_card(ci.project, ci.reviewer, card.pk) == Step(step.batch)
    decisions.reject_card(ci.project, ci.reviewer, card.pk, "too much")
    assert (cards(ci, ten)[0].rejected, ci.row(ten).own.rejected) == (10, 10)
