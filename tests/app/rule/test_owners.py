from dataclasses import replace

import pytest

from fixtures_app.rule.edits import EditId
from fixtures_app.rule.owners import (
    ANY_LANE,
    SOURCE_SETTINGS,
    URGENT,
    Need,
    Rule,
    needs_of,
    second_reviewer,
)
from fixtures_app.rule.verdicts import Decided, Fixture, Pair, Rejections

LEGAL = Rule(1, "Legal", ("safe*", "[x]"), (), frozenset({1, 2}))
NARROW, FILES = replace(LEGAL, paths=("eu/**",)), replace(LEGAL, lanes=(), paths=("eu/**",))

# fmt: off
OWNED = [
    (LEGAL, ["a"], ["Tone", "Safety"], "Safety"),
    (LEGAL, ["a"], ["[X]"], "[X]"),
    (LEGAL, ["a"], ["Tone", "x", URGENT], ""),
    (LEGAL, ["a"], [], ""),
    (LEGAL, ["a"], [ANY_LANE], "a"),
    (LEGAL, ["/settings"], [ANY_LANE, SOURCE_SETTINGS], ""),
    (NARROW, ["us/a"], ["Safety"], ""),
    (NARROW, ["us/a", "eu/a"], ["Safety"], "Safety"),
    (FILES, ["eu/a"], [], "eu/a"),
    (FILES, ["/source/eu/a.py"], [], "eu/a.py"),
    (FILES, ["us/a"], [ANY_LANE], ""),
    (FILES, ["/settings"], [], ""),
    (FILES, ["/settings"], [SOURCE_SETTINGS], "which source is reviewed"),
    (second_reviewer([1]), ["a"], ["Safety", URGENT], "a"),
    (second_reviewer([1]), ["a"], ["Safety"], ""),
]
# fmt: on


@pytest.mark.parametrize(("rule", "paths", "lanes", "place"), OWNED)
def test_what_a_rule_owns(rule, paths, lanes, place):
    assert needs_of([rule], paths, lanes) == [Need(rule, place)] * bool(place)


def test_a_rule_with_only_paths_names_no_lane():
    assert not FILES.matches_lane(ANY_LANE)


PAIR, EDIT = Pair("s", ("a", "old"), ("a", "new"), ""), EditId("edit", "identity")


def approval(review, user, keys=("edit",), others=(), **more):
    return Decided(review, True, PAIR, dict.fromkeys((*keys, "pair"), ""), others, user, **more)


# fmt: off
APPROVED = {
    "nobody": ([], 1, [1]),
    "a stranger": ([approval(1, 9)], 1, [1]),
    "an owner": ([approval(1, 9), approval(2, 1)], 1, []),
    "one owner twice": ([approval(1, 1), approval(2, 1)], 2, [1]),
    "both owners": ([approval(1, 1), approval(2, 2)], 2, []),
    "an override": ([approval(1, 9, overrides=True)], 2, []),
    "an owner, the other edit": ([approval(1, 9), approval(2, 1, ["other"], ["edit"])], 1, [1]),
    "an owner, these very contents": ([approval(1, 1, ["as an older differ saw it"])], 1, []),
}
# fmt: on


@pytest.mark.parametrize(("decided", "approvals", "lacking"), APPROVED.values(), ids=APPROVED)
def test_whose_approvals_count(decided, approvals, lacking):
    needs = {"edit": [Need(replace(LEGAL, approvals=approvals), "Safety")]}
    fixture = Fixture(decided, Rejections({}), ())
    (verdict,) = fixture.verdicts(PAIR, "pair", [EDIT], needs=needs)
    assert [wait.lacking for wait in verdict.waits] == lacking
    assert verdict.state == ("undecided" if lacking else "approved")
    (landed,) = fixture.verdicts(PAIR, "pair", [EDIT], needs=needs, has_landed=True)
    assert (landed.state, landed.waits) == ("approved", [])


@pytest.mark.parametrize(("approvals", "can_be_met"), [(2, True), (3, False)])
def test_a_rule_may_have_too_few_members(approvals, can_be_met):
    wait = Need(replace(LEGAL, approvals=approvals), "Safety").left_after([1])
    assert (wait.people, wait.can_be_met) == ([2], can_be_met)
