"""Each wording here is named "section: sentences", and each sentence is one letter."""

from fixtures_app.prompts.sentences import Said
from fixtures_app.prompts.timeline import Step, Timeline


class Sentences(dict):
    def __missing__(self, wording):
        section, letters = wording.split(":")
        return [Said(each, each, f"{section}:{each}") for each in letters]


def lives(*runs, unapproved=(), reverts=()):
    """Each run maps paths to wordings. For each sentence, the runs of its life."""
    timeline = Timeline(Sentences())
    for n, run in enumerate(runs, 1):
        subject, approved = "" if n in reverts else "s", n not in unapproved
        timeline.advance(
            [(Step(n, path, subject, approved), own and own.split()) for path, own in run.items()]
        )
    return {
        key: {name: step.run for name, step in life._asdict().items() if step}
        | ({"unsure": True} if life.came.is_unsure else {})
        for key, life in timeline.lives.items()
    }


def test_an_edit_leaves_its_neighbours_as_they_were():
    assert lives({"f": "S:ab"}, {"f": "S:ac"}) == {
        "S:a": {"came": 1},
        "S:b": {"came": 1, "gone": 2},
        "S:c": {"came": 2},
    }


def test_a_sentence_is_gone_when_its_last_fixture_loses_it():
    found = lives({"f": "S:a", "g": "S:a"}, {"f": ""}, {"g": ""})
    assert found == {"S:a": {"came": 1, "gone": 3}}


def test_a_rename_does_nothing():
    assert lives({"f": "S:a"}, {"f": "", "g": "S:a"}) == {"S:a": {"came": 1}}


def test_a_move_keeps_the_origin_and_is_no_removal():
    assert lives({"f": "S:a"}, {"f": "T:a"}) == {"T:a": {"came": 1, "moved": 2}}


def test_a_copy_is_new_even_if_its_source_is_edited():
    assert lives({"f": "S:ab"}, {"f": "S:ac T:a"})["T:a"] == {"came": 2}


def test_a_sentence_that_is_written_again_starts_again():
    assert lives({"f": "S:a"}, {"f": ""}, {"f": "S:a"}) == {"S:a": {"came": 3}}


def test_a_revert_brings_back_the_origin():
    found = lives({"f": "S:a"}, {"f": "S:b"}, {"f": "S:a"}, unapproved=[2], reverts=[3])
    assert found == {"S:a": {"came": 1}, "S:b": {"came": 2, "gone": 3}}


def test_a_later_approval_of_the_file_accepts_what_came_and_went_before():
    found = lives({"f": "S:a"}, {"f": "S:b"}, {"f": "S:bc"}, unapproved=[2])
    assert found["S:a"] == {"came": 1, "gone": 2, "gone_accepted": 3}
    assert found["S:b"] == {"came": 2, "accepted": 3}


def test_what_follows_an_erased_version_may_be_older():
    found = lives({"f": "S:a"}, {"f": None}, {"f": "S:ab"})
    assert found == {"S:a": {"came": 1}, "S:b": {"came": 3, "unsure": True}}
