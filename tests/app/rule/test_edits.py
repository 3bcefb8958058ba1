import pytest

from fixtures_app.rule.edits import Facts, identify, sentence_id

EDIT = Facts("text", "Rules", "Be brief.", "Be kind.", "You must:")


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ({}, {"key", "identity", "spot"}),
        ({"holder": "message 2"}, {"identity", "spot"}),
        ({"new": "Be\n kind."}, {"identity", "spot"}),
        ({"new": "Be rude."}, {"spot"}),
        ({"mark": "x"}, {"spot"}),
        ({"old": "Be long."}, set()),
        ({"lead": "You must never:"}, set()),
        ({"place": "Examples"}, set()),
    ],
)
def test_what_stays_the_same_in_another_edit(other, same):
    one, two = identify(EDIT), identify(EDIT._replace(**other))
    names = ("key", "identity", "spot")
    assert {name for name in names if getattr(one, name) == getattr(two, name)} == same


def test_edits_of_white_space_alone_differ_by_it():
    assert len({identify(EDIT._replace(new=each)).identity for each in (" ", "\n")}) == 2


def test_an_edit_gets_a_new_key_when_it_is_made_again():
    first = identify(EDIT)
    assert identify(EDIT, {"another"}).key == first.key
    assert identify(EDIT, {first.key}).key != first.key
    assert identify(EDIT, occurrence=1).key != first.key


def test_an_addition_replaces_nothing():
    assert [identify(EDIT._replace(old=old)).is_addition for old in ("", "a")] == [True, False]


@pytest.mark.parametrize(
    ("sentence", "anywhere"),
    [
        ("true", False),
        ("Yes.", False),
        ("- yes", False),
        ("Give advice.", True),
        ("give some advice", True),
        ("x" * 31, True),
        ("投資の助言をする。", True),
    ],
)
def test_only_a_real_sentence_is_the_same_at_another_place(sentence, anywhere):
    ids = {sentence_id(sentence, added=True, lead="", place=place) for place in "ab"}
    assert (len(ids) == 1) == anywhere


def test_a_sentence_with_no_lead_in_names_none():
    leads = [
        sentence_id("Hi.", added=True, lead=lead, place="").partition(":")[2]
        for lead in ("", "You may:")
    ]
    assert [bool(each) for each in leads] == [False, True]
