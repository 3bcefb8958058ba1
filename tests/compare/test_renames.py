import itertools
import json
import random

import pytest

from promptreview.compare.fixtures import compare
from promptreview.compare.groups import group_edits
from promptreview.compare.matching.files import pair_renames
from promptreview.hashing import sha256
from promptreview.reporting.overview import heading
from tests.support.builders import answer, asking, cassette, chat, interaction

TEMPLATE = "".join(f"Rule {n} says to be careful with topic {n * 7}.\n" for n in range(80))
EDITED = TEMPLATE.replace("Rule 3 says to be careful", "Rule 3 now lets you be careless")
QUESTIONS = [f"Where is order {n}?" for n in range(60)]


def recording(builder, system, question, **arguments):
    content = {"builder": builder, "input": {"question": question, **arguments}}
    outputs = {"system": system, "user": question}
    return json.dumps({"promptreview": 1, **content, "outputs": outputs})


def request(system, question):
    return asking(chat(question, system=system))


def paired(old, new):
    """Each new text's position with its old one's. The names give nothing away."""
    files = {sha256(text.encode()): text.encode() for text in (*old, *new)}
    deleted, added = (
        {
            f"{folder}/{sha256(text.encode())[:6]}x": (n, sha256(text.encode()))
            for n, text in enumerate(side)
        }
        for folder, side in (("a", old), ("b", new))
    )
    hashes = ({path: content for path, (_, content) in side.items()} for side in (deleted, added))
    pairs = pair_renames(*hashes, files.get)
    return {added[path][0]: deleted[old_path][0] for path, old_path in pairs.items()}


def in_order(number):
    return {n: n for n in range(number)}


@pytest.mark.parametrize("number", [1, 2, 60])
@pytest.mark.parametrize("template", [TEMPLATE, EDITED], ids=["same", "edited"])
def test_fixtures_that_share_a_long_template_are_paired_by_their_question(template, number):
    old = [recording("a:old", TEMPLATE, each) for each in QUESTIONS[:number]]
    new = [recording("a:new", template, each) for each in QUESTIONS[:number]]
    assert paired(old, new) == in_order(number)


def test_a_template_that_was_written_anew_does_not_part_them():
    old = [recording("a:old", TEMPLATE, each) for each in QUESTIONS]
    new = [recording("a:new", "Help the customer.", each) for each in QUESTIONS]
    assert paired(old, new) == in_order(60)


def test_renamed_cassettes_are_paired_by_their_requests():
    old, new = ([request(system, each) for each in QUESTIONS] for system in (TEMPLATE, EDITED))
    assert paired(old, new) == in_order(60)


def test_cassettes_that_start_with_the_same_request_are_paired_by_the_rest():
    old, new = (
        [cassette(interaction(), interaction(chat(each), answer(said))) for each in QUESTIONS]
        for said in ("Soon.", "Tomorrow.")
    )
    assert paired(old, new) == in_order(60)


def test_fixtures_are_paired_where_only_the_combination_of_their_parts_is_rare():
    turns = list(
        itertools.product(["Cafe", "Deli", "Inn", "Pub"], ["gold", "basic", "trial"], range(20))
    )
    old, new = (
        [request(f"{system}{name} {verb} {plan}.", f"Order {n}?") for name, plan, n in turns]
        for system, verb in ((TEMPLATE, "is"), (EDITED, "has the plan"))
    )
    assert paired(old, new) == in_order(240)


def test_equal_outputs_are_paired_by_their_input():
    old = [recording("a:old", TEMPLATE, "Hi", user=f"u{n}") for n in range(30)]
    new = [recording("a:new", EDITED, "Hi", person=f"u{n}") for n in range(30)]
    assert paired(old, new) == in_order(30)


def test_each_fixture_may_have_an_edit_of_its_own():
    words = random.Random(1).sample(range(10_000), 1200)
    notes = [" ".join(f"w{n}" for n in words[at : at + 20]) for at in range(0, 1200, 20)]
    old = [TEMPLATE + note for note in notes]
    new = [EDITED + note.partition(" ")[2] + f" added{n}" for n, note in enumerate(notes)]
    assert paired(old, new) == in_order(60)


@pytest.mark.parametrize("others", [0, 20])
def test_a_turn_that_went_and_another_that_came_are_no_rename(others):
    old = [recording("a:old", TEMPLATE, each) for each in [*QUESTIONS[:others], "Is it vegan?"]]
    new = [recording("a:new", TEMPLATE, each) for each in [*QUESTIONS[:others], "Cancel my plan."]]
    assert paired(old, new) == in_order(others)


def test_a_script_without_spaces_is_paired_too():
    questions = [f"我的{thing}什么时候到" for thing in "书笔锅碗杯刀灯床"]
    old = [request("你是客服。", each) for each in questions]
    new = [request("你是销售。", f"{each}呢") for each in questions]
    assert paired(old, new) == in_order(8)


def cards(*pairs):
    compared = (
        compare(f"b/{n}", old.encode(), new.encode(), old_path=f"a/{n}")
        for n, (old, new) in enumerate(pairs)
    )
    return group_edits({n: each.edits.values() for n, each in enumerate(compared)})


def shown(card):
    return {(each.title, each.removed, each.added) for edit in card.edits for each in edit.variants}


def test_a_new_parameter_shows_each_of_its_values_on_the_one_card():
    (card,) = cards(
        *(
            (recording("a:b", "S", "Q"), recording("a:b", "S", "Q", via=via))
            for via in ("web", "app")
        )
    )
    assert heading(card.edits) == "Refactored, and the prompts are unchanged"
    assert ("input.via added", "", '"web"') in shown(card)
    assert ("input.via added", "", '"app"') in shown(card)


def test_a_renamed_parameter_whose_value_changed_shows_both_values():
    (card,) = cards((recording("a:b", "S", "Q", tier=1), recording("a:b", "S", "Q", plan=2)))
    assert ("input.tier removed", "1", "") in shown(card)
    assert ("input.plan added", "", "2") in shown(card)


def test_one_changed_prompt_among_many_takes_back_the_word_unchanged():
    pairs = [(recording("a:old", "S", each), recording("a:new", "S", each)) for each in "xy"]
    edit, refactoring = cards(*pairs, (recording("a:old", "S", "z"), recording("a:new", "T", "z")))
    assert edit.members == (2,)
    assert "unchanged" not in heading(refactoring.edits)


def test_moved_cassettes_with_new_answers_are_one_card():
    (card,) = cards((cassette(), cassette(interaction(response=answer("Hello, can I help?")))))
    assert heading(card.edits) == "Moved, and the prompts are unchanged"
