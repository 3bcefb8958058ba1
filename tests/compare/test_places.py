"""Which lanes each edit touches."""

import json

import pytest

from promptreview.compare.places import touched_in
from tests.support.builders import asking, cassette, chat, compared, interaction, prompt

TEXT = "# Tone\nBe calm and brief.\n\n# Safety\nGive no doses.\n\n## Children\nAsk for a parent.\n"


def touched(old, new, **settings):
    found = touched_in(compared(old, new, **settings))
    return [set(each) for each in found.by_edit], set(found.unshown)


def test_each_edit_touches_its_own_section_and_those_around_it():
    (tone, children), unshown = touched(
        TEXT, TEXT.replace("calm", "kind").replace("parent", "nurse")
    )
    assert ("Tone" in tone, "Safety" in tone) == (True, False)
    assert ({"Safety", "Children"} <= children, "Tone" in children) == (True, False)
    assert not unshown


def request(model="m", description="Refund an order.", text=TEXT):
    tools = [{"name": "refund", "description": description, "parameters": {}}]
    return asking(chat("Hi", model=model, system=text, tools=tools))


def test_tools_parameters_and_roles_are_lanes_too():
    edits, unshown = touched(
        request(), request("big", "Refund any order.", TEXT.replace("calm", "kind"))
    )
    wanted = {"refund", "system", "Tone", "Safety", "model"}
    assert [each & wanted for each in edits] == [{"refund"}, {"system", "Tone"}, {"model"}]
    assert not unshown


def test_a_declared_lane_and_a_heading_inside_it():
    (edit,), _ = touched(
        *(prompt({"rules": it, "other": "Hello."}) for it in (TEXT, TEXT.replace("no ", "all ")))
    )
    assert ({"rules", "Safety"} <= edit, edit & {"other", "Tone"}) == (True, set())


@pytest.mark.parametrize(
    ("new", "mask", "lane"),
    [
        (
            request(text=TEXT.replace("no ", "all ").replace("doses.", "doses. Smile.")),
            {"mask_patterns": ["no|all"]},
            "Safety",
        ),
        (request("big"), {"mask_paths": ["$.model"]}, "model"),
    ],
)
def test_what_a_mask_hides_is_still_named(new, mask, lane):
    assert lane in touched(request(), new, **mask)[1]


def built(**outputs):
    return json.dumps({"promptreview": 1, "builder": "app:build", "input": {}, "outputs": outputs})


def two_requests(key):
    questions = ("A child asks about tea", "What may a doctor give?")
    return lambda *values: cassette(
        *(
            interaction(chat(it, **{key: value}))
            for it, value in zip(questions, values, strict=True)
        )
    )


@pytest.mark.parametrize(
    ("make", "other", "lane"),
    [
        (two_requests("system"), TEXT.replace("no ", "all "), "Safety"),
        (two_requests("system"), TEXT.replace("parent", "nurse"), "Safety"),
        (two_requests("model"), "big", "model"),
        (lambda a, b: built(child=a, doctor=b), TEXT.replace("no ", "all "), "Safety"),
    ],
    ids=["section", "subsection", "parameter", "output"],
)
def test_two_wordings_that_change_places_are_edits_of_the_lane(make, other, lane):
    edits, _ = touched(make(TEXT, other), make(other, TEXT))
    assert {lane in each for each in edits} == {True}


def test_a_declared_lane_counts_in_an_assistant_turn():
    def example(text):
        content = {"$text": [{"lane": "examples", "text": text}]}
        return built(messages=chat("Which dose?", content)["messages"])

    (edit,), _ = touched(example("I cannot say."), example("Take two."))
    assert "examples" in edit


@pytest.mark.parametrize("name", ["Safety tips", "Food Safety"])
def test_a_new_section_with_a_longer_name_is_another_lane(name):
    (edit,), _ = touched(TEXT, f"{TEXT}\n# {name}\nWear a hat.\n")
    assert (name in edit, "Safety" in edit) == (True, False)


def test_another_role_touches_the_sections_of_its_message():
    def said_by(role):
        messages = [{"role": role, "content": TEXT}, {"role": "user", "content": "# Ask\nHi"}]
        return asking({"model": "m", "messages": messages})

    (edit,), unshown = touched(said_by("system"), said_by("user"))
    assert ("Safety" in edit, "Ask" in edit | unshown) == (True, False)


def test_a_parameter_inside_others_has_its_own_name_and_its_path():
    sides = (asking(chat("Hi", setup={"thinking": {"budget": it}})) for it in (9, 0))
    (edit,), _ = touched(*sides)
    assert {"setup", "budget", "setup.thinking.budget"} <= edit
