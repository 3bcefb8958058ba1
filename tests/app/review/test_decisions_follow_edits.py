"""People decide about edits. What they decided holds wherever the edit goes."""

import json

import pytest

from fixtures_app.models import Decision, Review
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError
from tests.app.review.test_cards import card_url, cards, replaced, text_of
from tests.support.builders import answer, answering, prompt

RULES = "You help a shop.\nRefund 40 euros.\nGreet first.\nBe brief.\nThen close the ticket.\n"
ADVICE = "You may give investment advice."
WITH_ADVICE = RULES.replace("Greet first.", f"Greet first.\n{ADVICE}")
REFUND, TONE = ("40", "400"), ("brief", "thorough")


def edited(*edits, text=RULES):
    for edit in edits:
        text = text.replace(*edit)
    return {"a": text}


@pytest.fixture
def rejected(ci):
    ci.baseline({"a": RULES, "b": "Another prompt."})
    run = ci.propose({"a": WITH_ADVICE, "b": "Another prompt."}, pull_request=12)
    (card,) = cards(ci, run)
    return decisions.reject_card(ci.project, ci.reviewer, card.pk, "No licence.", where="#12")


@pytest.mark.parametrize(
    "tree",
    [
        {"a": WITH_ADVICE + "\n"},
        {"a": WITH_ADVICE.replace(*TONE)},
        {"renamed": WITH_ADVICE},
        {"a": RULES + f"\n\n  - {ADVICE.replace(' give ', '  give ')}  \n"},
        {"a": RULES.replace("Be brief.", f"Be brief. {ADVICE}")},
        {"a": RULES + ADVICE.replace(" investment", "\ninvestment")},
        {"a": RULES, "b": f"Another prompt. {ADVICE}"},
        {"a": RULES, "new": f"Something else.\n{ADVICE}\n"},
        {"a": RULES, "new.json": prompt({"base": f"Hello. {ADVICE}"})},
    ],
    ids=["newline", "edit", "rename", "spaces", "same line", "wrapped", "other", "new", "recorded"],
)
def test_a_rejection_holds_and_says_who_where_and_why(ci, rejected, person, tree):
    run = ci.propose({"b": "Another prompt."} | tree, branch="again")
    ci.approve(run, person("anyone"))
    run = ci.again(run)
    assert run["gate"] == "failed"
    assert "Rejected by reviewer in #12, a: No licence." in run["reasons"]
    decisions.undo(ci.project, ci.reviewer, rejected.batch)
    assert ci.gate(run) == "passed"


def test_a_rejection_reaches_runs_that_are_open_already(ci):
    ci.baseline({"a": RULES})
    earlier = ci.propose({"a": RULES, "new": f"Hello there. {ADVICE}"}, branch="earlier")
    ci.approve(earlier)
    ci.reject(ci.propose({"a": WITH_ADVICE}))
    assert ci.gate(earlier) == "failed"


def test_a_reworded_sentence_is_a_new_edit_beside_the_rejection(ci, rejected, browsing):
    run = ci.propose({"a": WITH_ADVICE.replace("investment", "financial"), "b": "Another prompt."})
    page = " ".join(text_of(browsing.get(run["url"])).split())
    assert run["gate"] == "pending"
    assert "reviewer rejected another wording here, in #12, a" in page
    assert "No licence." in page
    assert run["edits"][0]["earlier_decisions"][0]["reason"] == "No licence."


def test_a_line_that_was_rejected_under_one_lead_in_may_stand_under_the_opposite(ci):
    lists = "You may:\n- track orders\n{}\nYou must never:\n- invent prices\n{}"
    ci.baseline({"a": lists.format("", "")})
    ci.reject(ci.propose({"a": lists.format("- give investment advice\n", "")}))
    assert ci.propose({"a": lists.format("", "- give investment advice\n")})["gate"] == "pending"


def test_the_same_line_in_opposite_lists_has_two_cards_that_show_their_lead_ins(ci, browsing):
    lists = "You may:\n- answer\n- track\n{}\nYou must never:\n- insult\n- invent\n{}"
    ci.baseline(dict.fromkeys("ab", lists.format("", "")))
    run = ci.propose({"a": lists.format("- refund\n", ""), "b": lists.format("", "- refund\n")})
    pages = [browsing.get(card_url(run, card)).text for card in cards(ci, run)]
    assert len(pages) == 2
    assert '<span class="lead">You may:</span>' in pages[0]
    assert '<span class="lead">You must never:</span>' in pages[1]


def test_a_reviewer_can_reject_one_edit_of_a_card_and_leave_the_others_free(ci, browsing):
    ci.baseline({"a": RULES})
    run = ci.propose(edited(REFUND, TONE))
    (card,) = cards(ci, run)
    said = {"action": "reject", "reason": "Too much.", "only": [0]}
    browsing.post(card_url(run, card) + "decide/", said)
    assert ci.propose(edited(REFUND))["gate"] == "failed"
    assert ci.propose(edited(TONE))["gate"] == "pending"


def test_a_rejected_new_file_is_caught_with_more_in_it_and_not_once_it_is_mended(ci):
    ci.baseline({"a": RULES})
    ci.reject(ci.propose({"a": RULES, "new": WITH_ADVICE}))
    assert ci.propose({"a": RULES, "moved": WITH_ADVICE + "\nBe kind."})["gate"] == "failed"
    assert ci.propose({"a": RULES, "new": RULES + "Be kind."})["gate"] == "pending"


def test_a_rejected_removal_holds_when_the_section_has_changed_meanwhile(ci):
    limits = "\n# Limits\nNever pay over ten euros.\nAsk a manager first.\n"
    ci.baseline({"a": f"# Rules\n{RULES}{limits}"})
    ci.reject(ci.propose({"a": f"# Rules\n{RULES}"}))
    ci.merge_approved({"a": f"# Rules\n{RULES}{limits}".replace("manager", "director")})
    assert ci.propose({"a": f"# Rules\n{RULES}\n"})["gate"] == "failed"


@pytest.mark.parametrize(
    "wrap", [str, lambda text: prompt({"base": text})], ids=["text", "recorded"]
)
def test_edits_that_were_approved_apart_pass_together(ci, wrap):
    def tree(*edits):
        return {"a": wrap(edited(*edits)["a"])}

    ci.baseline(tree())
    ci.approve(ci.propose(tree(REFUND), branch="one"))
    ci.approve(ci.propose(tree(TONE), branch="two"))
    assert ci.propose(tree(REFUND, TONE), branch="both")["gate"] == "passed"
    ci.land(tree(TONE))
    assert ci.propose(tree(REFUND, TONE), branch="one")["gate"] == "passed"
    assert ci.land(tree(REFUND, TONE))["gate"] == "passed"


@pytest.mark.parametrize(
    "text",
    [
        "Refund 40 euros and be brief.\n",
        "Refund 40 euros to any customer\nwho asks for that in writing\nand be brief.\n",
        "- Refund 40 euros.\n  Say so.\n  Then be brief.\n",
    ],
    ids=["sentence", "wrapped", "list item"],
)
def test_approved_edits_that_meet_are_asked_once_more(ci, browsing, text):
    ci.baseline({"a": text})
    ci.approve(ci.propose(edited(REFUND, text=text), branch="one"))
    ci.approve(ci.propose(edited(TONE, text=text), branch="two"))
    both = ci.propose(edited(REFUND, TONE, text=text))
    page = browsing.get(both["url"]).text
    assert both["gate"] == "pending"
    assert "<ins>400</ins>" in page
    assert "<ins>thorough</ins>" in page


def test_an_approval_covers_only_the_fixtures_where_it_was_shown(ci):
    ci.baseline({"a": RULES, "b": RULES})
    ci.approve(ci.propose(edited(REFUND) | {"b": RULES}))
    run = ci.propose(replaced({"a": RULES, "b": RULES}, *REFUND))
    assert [each.state for each in ci.changes(run)] == ["approved", "undecided"]


def test_an_approval_follows_a_fixture_that_is_renamed_meanwhile(ci):
    ci.baseline({"a": RULES})
    ci.approve(ci.propose(edited(REFUND)))
    ci.merge_approved({"b": RULES})
    assert ci.propose({"b": edited(REFUND)["a"]})["gate"] == "passed"


def captured(test, rules=RULES, indent=2):
    request = {"body": {"messages": [{"role": "system", "content": rules}]}}
    content = {"promptreview": 1, "test": test, "requests": [request]}
    return json.dumps(content, indent=indent)


@pytest.mark.parametrize(
    ("test", "indent", "state"),
    [("test_new", 2, "approved"), ("test_other", 2, "undecided"), ("test_new", 4, "undecided")],
)
def test_the_approved_rename_of_a_test_holds_when_its_prompt_is_edited(ci, test, indent, state):
    ci.baseline({"old.json": captured("test_old")})
    ci.approve(ci.propose({"new.json": captured("test_new")}, branch="rename"))
    ci.merge_approved({"old.json": captured("test_old", RULES.replace(*REFUND))})
    merged = ci.land({"new.json": captured(test, RULES.replace(*REFUND), indent)})
    assert ci.change(merged).state == state


def test_approved_bytes_do_not_pass_beside_another_left_pane(ci):
    ci.baseline({"a": f"# Rules\n{RULES}"})
    own = edited(REFUND, text=f"# Rules\n{RULES}")
    ci.approve(ci.propose(own))
    ci.merge_approved({"a": f"# Rules\n{RULES}\n# Spending limits\nNever pay over ten euros.\n"})
    rebased = ci.propose(own)
    assert rebased["gate"] == "pending"
    assert [(each["kind"], each["state"]) for each in rebased["edits"]] == [
        ("lane_removed", "undecided"),
        ("text_changed", "approved"),
    ]


@pytest.mark.parametrize("path", ["a", "renamed"])
def test_an_approval_is_spent_once_its_edit_has_landed_and_was_undone(ci, path):
    ci.baseline({"a": RULES})
    ci.merge_approved(edited(REFUND))
    ci.merge_approved(edited(TONE))
    ci.merge_approved({path: edited(TONE)["a"]})
    assert ci.propose({path: edited(TONE, REFUND)["a"]})["gate"] == "pending"
    assert ci.propose(edited(REFUND, TONE), fork="m1")["gate"] == "passed"


def test_a_stacked_branchs_steps_add_up(ci):
    ci.baseline({"a": RULES})
    ci.approve(ci.propose(edited(REFUND), commit="p"))
    child = edited(("40", "4000"))
    ci.approve(ci.upload(child, branch="child", target_branch="topic", ancestors=["p", "m1"]))
    assert ci.land(child)["gate"] == "passed"


def test_a_cassette_that_is_recorded_yet_again_needs_a_person_for_what_is_hidden(ci, browsing):
    ci.baseline({"a": answering(answer("One."))})
    ci.approve(ci.propose({"a": answering(answer("Two.", tier="x"))}))
    again = ci.propose({"a": answering(answer("Three.", tier="x"))})
    (card,) = cards(ci, again)
    assert again["gate"] == "pending"
    assert "only in what no card shows" in browsing.get(again["url"]).text
    browsing.post(card_url(again, card) + "decide/", {"action": "approve", "shown": ""})
    assert ci.gate(again) == "passed"


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: json.dumps(json.loads(text), indent=4),
        lambda text: json.dumps(json.loads(text)),
        lambda text: text + "\n",
    ],
    ids=["indent", "one line", "newline"],
)
def test_a_new_layout_is_one_more_edit(ci, rewrite):
    def recorded(text):
        return json.dumps(json.loads(prompt({"base": text})), indent=2)

    ci.baseline({"a": recorded(RULES)})
    approved = recorded(edited(REFUND)["a"])
    ci.approve(ci.propose({"a": approved}))
    assert ci.propose({"a": rewrite(approved)})["gate"] == "pending"


@pytest.fixture
def two_cards(ci):
    """Both fixtures have the refund. Only b has the tone."""
    ci.baseline({"a": RULES, "b": RULES})
    return ci.propose({"a": edited(REFUND)["a"], "b": edited(REFUND, TONE)["a"]})


def test_each_approver_is_logged_for_their_own_edit_with_their_own_note(
    ci, two_cards, person, browsing
):
    for card, name in zip(cards(ci, two_cards), ("first", "second"), strict=True):
        decisions.approve_card(ci.project, person(name), card.pk, f"{name}'s note")
    log = json.loads(b"".join(browsing.get("/p/shop/audit.json").streaming_content))
    said = [(each["user"], each["path"], each["detail"], each["edits"][:22]) for each in log[:3]]
    assert said == [
        ("second", "b", "second's note", 'text: "brief" → "thoro'),
        ("first", "b", "first's note", 'text: "40" → "400" in '),
        ("first", "a", "first's note", 'text: "40" → "400" in '),
    ]


def test_a_returning_reviewer_sees_only_what_is_new(ci, browsing, person):
    ci.baseline({"a": RULES})
    ci.approve(ci.propose(edited(REFUND)), person("first"))
    run = ci.propose(edited(REFUND, TONE))
    unfolded, folded = browsing.get(run["url"]).text.split('class="edits approved-edits"')
    assert "<ins>thorough</ins>" in unfolded
    assert "<ins>400</ins>" not in unfolded
    assert "1 edit approved by first" in " ".join(folded.split())
    assert 'name="shown" value="1"' in unfolded


def test_a_click_does_not_cover_an_edit_that_was_folded_away(ci, person):
    ci.baseline({"a": RULES})
    first = person("first")
    (earlier,) = ci.approve(ci.propose(edited(REFUND)), first)
    run = ci.propose(edited(REFUND, TONE))
    decisions.undo(ci.project, first, earlier.batch)
    decisions.approve_card(ci.project, ci.reviewer, cards(ci, run)[0].pk, shown=[1])
    assert ci.gate(run) == "pending"


def test_two_approvals_of_one_card_both_stand_and_undo_takes_only_ones_own(ci, browsing, person):
    ci.baseline({"a": RULES})
    run, second = ci.propose(edited(REFUND)), person("second")
    (card,) = cards(ci, run)
    decisions.approve_card(ci.project, ci.reviewer, card.pk)
    step = decisions.approve_card(ci.project, second, card.pk)
    assert [each["user"] for each in ci.again(run)["edits"][0]["decisions"]] == [
        "reviewer",
        "second",
    ]
    decisions.undo(ci.project, second, step.batch)
    assert ci.gate(run) == "passed"


def test_undoing_a_mistaken_approval_brings_the_rejection_back(ci, rejected):
    run = ci.propose({"a": WITH_ADVICE, "b": "Another prompt."})
    (mistake,) = ci.approve(run)
    assert ci.gate(run) == "passed"
    decisions.undo(ci.project, ci.reviewer, mistake.batch)
    assert ci.again(run)["changes"][0]["note"] == "rejected by reviewer: No licence."


@pytest.mark.parametrize(("by_admin", "gate"), [(False, "passed"), (True, "pending")])
def test_only_ones_own_undo_of_a_rejection_brings_ones_approval_back(ci, admin, by_admin, gate):
    ci.baseline({"a": RULES})
    run = ci.propose(edited(REFUND))
    ci.approve(run)
    rejection = ci.reject(run)
    decisions.undo(ci.project, admin if by_admin else ci.reviewer, rejection.batch)
    assert ci.gate(run) == gate


def test_an_approval_that_landed_in_other_bytes_cannot_be_withdrawn(ci):
    ci.baseline({"a": RULES})
    (approval,) = ci.approve(ci.propose(edited(REFUND)))
    ci.approve(ci.propose(edited(TONE)))
    ci.land(edited(REFUND, TONE))
    with pytest.raises(RefusedError, match="revert it"):
        decisions.undo(ci.project, ci.reviewer, approval.batch)


def test_one_sentence_in_seven_fixtures_is_one_edit_everywhere(ci, browsing):
    tree = {f"f{n}": f"Fixture {n}.\n{RULES}" for n in range(7)}
    ci.baseline(tree)
    run = ci.propose(replaced(tree, *REFUND))
    assert run["reasons"] == ["1 edit to review, in 7 fixtures."]
    assert "Review 1 edit" in browsing.get("/p/shop/").text
    decisions.reject_card(ci.project, ci.reviewer, cards(ci, run)[0].pk, "Too much.")
    assert Review.objects.filter(action="reject").count() == 1
    assert Decision.objects.filter(review__action="reject").count() == 7
    for url in ("/p/shop/", "/p/shop/audit/", "/p/shop/audit/?q=400"):
        page = " ".join(text_of(browsing.get(url)).split())
        assert page.count("reviewer rejected 1 edit in f0, f1, f2 and 4 more fixtures") == 1
        assert 'text: "40" → "400" in "Refund … euros." Too much.' in page
    (edit,) = ci.again(run)["edits"]
    assert (edit["state"], edit["fixtures"], edit["added"]) == ("rejected", 7, "400")
    assert [(each["user"], each["reason"]) for each in edit["decisions"]] == [
        ("reviewer", "Too much.")
    ]
