import pytest

from fixtures_app.rule.edits import EditId
from fixtures_app.rule.verdicts import Decided, Fixture, Pair, Rejections

EDIT = EditId("key", "identity", "spot", "sentence:may", words="words")


def pair(old="a", new="b", settings=""):
    return Pair(f"to {new}", ("f", old), ("f", new), settings)


def said(review, *keys, of=None, approves=True, others=(), spot="elsewhere"):
    return Decided(review, approves, of or pair(), dict.fromkeys(keys, spot), others)


def verdict(*decided, edit=EDIT, rejected=None, overruled=(), landed=(), of=None, **facts):
    fixture = Fixture(decided, Rejections(rejected or {}, overruled), landed)
    return fixture.verdicts(of or pair(), "pair", [edit], **facts)[0]


def row(name, approvals, *decided, **facts):
    return pytest.param(decided, facts, approvals, id=name)


STEPS = said(1, "x", of=pair("a", "m")), said(2, "y", of=pair("m", "b"))
# fmt: off
APPROVALS = [
    row("no decision", set()),
    row("this edit, in other contents", {1}, said(1, "key", of=pair("c", "d"))),
    row("its words on an old card", {1}, said(1, "words")),
    row("another edit", set(), said(1, "other")),
    row("overruled", set(), said(1, "key"), overruled={(1, "key")}),
    row("a rejection", set(), said(1, "key", approves=False, of=pair("c", "d"))),
    row("these contents, whatever is found now", {1}, said(1, "pair")),
    row("under the same settings", {1}, said(1, "pair", of=pair(settings="s")),
        of=pair(settings="s")),
    row("under settings that hid more", set(), said(1, "pair", of=pair(settings="s"))),
    row("with an edit overruled since", set(), said(1, "pair", "x"), overruled={(1, "x")}),
    row("with an edit left open", set(), said(1, "pair", others=["x"])),
    row("with that edit approved before", {2}, said(1, "x"), said(2, "pair", others=["x"])),
    row("with that edit approved later", set(), said(1, "pair", others=["x"]), said(2, "x")),
    row("in two steps", {1, 2}, *STEPS),
    row("in steps of which one has landed", set(), *STEPS, landed={"to m"}),
    row("only the last step", set(), STEPS[1]),
    row("in steps that lead elsewhere", set(), STEPS[0], said(2, "y", of=pair("m", "c"))),
    row("a step that names no edit", set(), said(1, of=pair("a", "m")), STEPS[1]),
]
# fmt: on


@pytest.mark.parametrize(("decided", "facts", "approvals"), APPROVALS)
def test_which_approvals_cover_an_edit(decided, facts, approvals):
    found = verdict(*decided, **facts)
    assert found.approvals == approvals
    assert found.state == ("approved" if approvals else "undecided")


def other(sentences="", is_new_file=False):
    return EditId("other key", "other", sentences=sentences, is_new_file=is_new_file)


FILE = other("one two", is_new_file=True)
# fmt: off
REJECTIONS = {
    "the same edit": (EDIT._replace(sentences=""), EDIT, True),
    "another edit": (other("another:may"), EDIT, False),
    "its sentence in a larger edit": (other("sentence:may"), EDIT, True),
    "its sentence under another lead-in": (other("sentence:never"), EDIT, False),
    "its sentence, which had no lead-in": (other("sentence"), EDIT, True),
    "its sentence, which has no lead-in": (EDIT, other("sentence"), True),
    "a new file with all of a rejected one": (FILE, FILE._replace(identity="x"), True),
    "an old file with all of it": (FILE, FILE._replace(identity="x", is_new_file=False), False),
    "a file with part of it": (FILE, FILE._replace(identity="x", sentences="one"), False),
    "a new file, after an empty one": (other(is_new_file=True), FILE._replace(identity="x"), False),
}
# fmt: on


@pytest.mark.parametrize(("rejected", "edit", "caught"), REJECTIONS.values(), ids=REJECTIONS)
def test_what_a_rejection_catches_although_it_is_approved(rejected, edit, caught):
    found = verdict(said(2, edit.key), edit=edit, rejected={1: [rejected]})
    assert found.state == ("rejected" if caught else "approved")
    assert found.reviews == ({1, 2} if caught else {2})


def test_a_rejection_does_not_reach_what_has_landed_with_approval_or_was_overruled():
    assert verdict(rejected={1: [EDIT]}, has_landed=True).state == "approved"
    assert verdict(rejected={1: [EDIT]}, overruled={(1, "identity")}).state == "undecided"


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({}, {(1, "to b")}),
        ({"of": pair(new="c")}, set()),
        ({"overruled": {(1, "to b")}}, set()),
        ({"rejected": {1: [EDIT]}}, {(1, "identity")}),
    ],
)
def test_rejected_bytes_stay_rejected_when_the_edit_is_no_longer_found(facts, expected):
    assert verdict(said(1, "gone", approves=False), **facts).rejections == expected


@pytest.mark.parametrize(
    ("approves", "edit", "named"),
    [
        (True, {}, True),
        (False, {"is_addition": True}, True),
        (True, {"is_addition": True}, False),
        (True, {"spot": ""}, False),
        (True, {"key": "reworded"}, False),
    ],
)
def test_an_open_edit_names_the_reviews_of_another_wording(approves, edit, named):
    edit = EDIT._replace(**edit)
    earlier = said(1, "reworded", approves=approves, of=pair("c", "d"), spot=edit.spot)
    assert verdict(earlier, edit=edit).earlier == ({1} if named else set())
