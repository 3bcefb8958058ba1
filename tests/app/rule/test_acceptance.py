import pytest

from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import PastVersion, State, Subject, ToApprove, to_approve, worst


def past(content, *, approved=True, landed=True, deleted=False, times=0):
    item = ToApprove(Subject("f", content, deleted, times), None)
    return PastVersion(item, approved, landed, [f"edit to {content}"])


def asked(content, old, *, deleted=False, times=0, spent=""):
    edits = frozenset(f"edit to {each}" for each in spent)
    return ToApprove(Subject("f", content, deleted, times), old, edits)


# fmt: off
TABLE = {
    "no file, and never one": ([], None, None),
    "a new file": ([], "a", asked("a", None)),
    "unchanged": ([past("a")], "a", None),
    "unchanged, but it can be withdrawn": ([past("a", landed=False)], "a", past("a").item),
    "edited": ([past("a")], "b", asked("b", "a", spent="a")),
    "deleted": ([past("a")], None, asked("a", "a", deleted=True, spent="a")),
    "still deleted": ([past("a"), past("a", deleted=True)], None, None),
    "restored": ([past("a"), past("a", deleted=True)], "a", asked("a", None, times=1, spent="a")),
    "reverted": ([past("a"), past("b")], "a", asked("a", "b", times=1, spent="ab")),
    "landed unapproved": ([past("a"), past("b", approved=False)], "b", asked("b", "a", spent="a")),
    "and that undone": ([past("a"), past("b", approved=False)], "a", None),
}
# fmt: on


@pytest.mark.parametrize(("history", "content", "expected"), TABLE.values(), ids=TABLE)
def test_what_has_to_be_approved(history, content, expected):
    assert to_approve("f", content, history) == expected


def test_a_rejection_is_worse_than_no_decision():
    assert worst(State) == "rejected"
    assert worst([State.APPROVED, State.UNDECIDED]) == "undecided"


@pytest.mark.parametrize(
    ("first", "second", "are_one"),
    [
        ({"branch": "a"}, {"branch": "b"}, False),
        ({"pull_request": 1}, {"pull_request": 2}, False),
        ({"pull_request": 1, "branch": "a"}, {"pull_request": 1, "branch": "b"}, True),
        ({"actor": "a"}, {"actor": "b"}, True),
        ({"event": "local", "actor": "a"}, {"event": "local", "actor": "b"}, False),
    ],
)
def test_which_runs_replace_each_other(first, second, are_one):
    usual = {"event": "push", "pull_request": None, "branch": "", "actor": ""}
    assert (keys.series(**usual | first) == keys.series(**usual | second)) == are_one


def test_a_change_is_another_once_other_edits_have_landed():
    facts = {"subjects": [], "old_content": "", "replaces": "", "settings": ""}
    facts |= {"candidate": False, "withheld": False}
    assert keys.change(**facts, spent=["a"]) != keys.change(**facts, spent=["b"])
