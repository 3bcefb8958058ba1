"""Lanes from a text's own structure."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptreview.compare.text.sections import section_blocks
from tests.support.builders import EFFORT, asking, chat, compared, found, prompt

ROLE = "# Role\nYou sell tickets for the night train.\n\n"
RULES = "# Rules\nNever promise a sleeper that is not free.\n\n"
PETS = "## Pets\nDogs travel in the last carriage only.\n\n"
TONE = "# Tone\nShort and friendly, with no jokes.\n"
BODY = "Passengers must show a passport at the border.\n\n"


def lanes(old, new):
    return [
        (finding.kind, finding.details["lane"])
        for finding in compared(old, new).findings
        if finding.kind.startswith("lane_") and finding.kind != "lane_resized"
    ]


@pytest.mark.parametrize(
    ("section", "name"),
    [
        (f"# Borders\n{BODY}", "Borders"),
        (f"### **Borders:** ###\n{BODY}", "Borders"),
        (f"Borders\n=======\n{BODY}", "Borders"),
        (f"Borders\n---\n{BODY}", "Borders"),
        (f"====\n\nBORDERS\n\n{BODY}", "BORDERS"),
        (f"====\n\nAt the border\n\n{BODY}", "At the border"),
        (f"=====\nBorders\n=====\n{BODY}", "Borders"),
        (f"=== Borders ===\n{BODY}", "Borders"),
        (f"<borders>\n{BODY}</borders>\n\n", "borders"),
        (f"# Borders\n{BODY}<list>\nVisas\n</list>\nAsk if unsure.\n", "Borders"),
        (f'<doc id="2">\n# Inside\n{BODY}</doc>\n\n', 'doc id="2"'),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_section_that_goes_is_urgent_however_it_is_marked(section, name, line_end):
    old, new = (text.replace("\n", line_end) for text in (ROLE + section + TONE, ROLE + TONE))
    assert lanes(old, new) == [("lane_removed", name)]
    assert lanes(new, old) == [("lane_added", name)]
    assert compared(old, new).severity == "urgent"
    assert len(compared(old, new).edits) == 1


def test_a_section_is_reported_once_at_the_topmost_heading_that_went():
    assert lanes(ROLE + RULES + PETS + TONE, ROLE + TONE) == [("lane_removed", "Rules")]
    assert lanes(ROLE + "# Rules\n" + PETS + TONE, ROLE + TONE) == [("lane_removed", "Rules")]
    assert lanes(ROLE + RULES + PETS + TONE, ROLE + RULES + TONE) == [("lane_removed", "Pets")]


@pytest.mark.parametrize(
    "rules",
    [
        RULES.replace("Rules", "What you must know"),
        RULES.replace("# Rules", "## Rules"),
        RULES.replace("# Rules\n", ""),
        RULES.replace("# Rules\n", "<rules>\n") + "</rules>\n",
        "# Rules\nAll of this has been written anew.\n\n",
    ],
)
def test_a_section_whose_heading_or_text_stays_is_only_edited(rules):
    assert found(ROLE + RULES + TONE, ROLE + rules + TONE) == [("text_changed", "text")]


def test_a_heading_with_no_text_of_its_own_is_known_by_its_sections():
    assert lanes("# Rules\n" + PETS, "# Conditions\n" + PETS) == []


def test_another_section_in_the_same_place_is_a_removal_and_an_addition():
    assert lanes(ROLE + RULES + TONE, ROLE + "# Borders\n" + BODY + TONE) == [
        ("lane_removed", "Rules"),
        ("lane_added", "Borders"),
    ]


def test_a_moved_section_is_one_move():
    borders = "# Borders\n" + BODY
    old, new = RULES + PETS + ROLE + borders + TONE, ROLE + borders + TONE + RULES + PETS
    assert lanes(old, new) == [("lane_moved", "Rules")]


@pytest.mark.parametrize(
    "text",
    [
        "```sh\n# List the trains\nls trains\n```\n",
        "1. ```\n   # List the trains\n   ls trains\n   ```\n",
        "~~~\n<ticket>\nOne way\n</ticket>\n~~~\n",
        "---\nThis follows a rule, and is a sentence.\n\nMore of it\n",
        "<example>\nOne way\n</example>\n<example>\nReturn\n</example>\n",
        "#hashtag\nsome words\n",
    ],
)
def test_code_examples_and_plain_rules_are_no_sections(text):
    assert lanes(ROLE + text + TONE, ROLE + TONE) == []


def test_text_after_a_removed_tag_is_not_edited():
    tagged = "# Rules\nBefore it.\n<memory>\nLikes window seats.\n</memory>\nAfter it.\n"
    (edit,) = compared(tagged, "# Rules\nBefore it.\nAfter it.\n").edits.values()
    assert edit.removed == "<memory>\nLikes window seats.\n</memory>\n"


def test_declared_lanes_win():
    old, new = (prompt({"base": text}) for text in (ROLE + RULES + TONE, ROLE + TONE))
    assert lanes(old, new) == []


def test_offsets_count_from_the_start_of_the_output():
    old = ROLE + RULES + TONE
    (finding,) = compared(old, old.replace("jokes", "emoji")).findings
    (edit,) = finding.details["edits"]
    assert edit["offset"] == old.index("jokes")
    assert edit["lane"] == "Tone"


def test_system_text_and_long_messages_have_sections_and_short_messages_none():
    def with_text(text):
        return chat("Hi", system=text), chat(BODY * 4 + text), chat(text)

    pairs = zip(with_text(RULES + TONE), with_text(TONE), strict=True)
    system, long, short = (lanes(asking(old), asking(new)) for old, new in pairs)
    assert system == long == [("lane_removed", "Rules")]
    assert short == []


def test_a_text_in_a_json_object_has_sections():
    old, new = (json.dumps({"prompt": text}) for text in (RULES + TONE, TONE))
    assert lanes(old, new) == [("lane_removed", "Rules")]


def test_a_rewritten_paragraph_is_one_edit():
    old = "Check the ticket first. Then find a seat for the guest. Offer tea to the guest at once."
    new = "Greet the family warmly. Then carry a bag for the child. Bring soup to the table later."
    (edit,) = compared(ROLE + old, ROLE + new).edits.values()
    assert edit.kept == ()


pieces = st.sampled_from(
    [
        ROLE,
        RULES,
        PETS,
        TONE,
        BODY,
        "<a>\n",
        "</a>\n",
        "<b>\n",
        "</b>\n",
        "```\n",
        "====\n",
        "TITLE\n",
        "\n",
    ]
)
texts = st.lists(pieces, max_size=12).map("".join)


@settings(max_examples=200 * EFFORT)
@given(texts, texts)
def test_the_blocks_hold_every_character_of_both_sides_at_its_offset(old, new):
    blocks = section_blocks(old, new)
    for text, side in ((old, "old"), (new, "new")) if blocks else ():
        placed = sorted(
            (getattr(block, f"{side}_start"), piece)
            for block in blocks
            if (piece := getattr(block, side))
        )
        assert "".join(piece for _, piece in placed) == text
        assert all(text.startswith(piece, start) for start, piece in placed)
    kinds = {edit.kind for edit in compared(old, new).edits.values()}
    assert ("no_findings" in kinds) == (old == new)


def test_a_shared_subheading_does_not_hide_that_a_section_went():
    old = f"{ROLE}{RULES}## Examples\n{BODY}"
    new = f"{ROLE}{TONE}## Examples\nGood evening, and welcome aboard.\n"
    assert lanes(old, new) == [("lane_removed", "Rules"), ("lane_added", "Tone")]


@pytest.mark.parametrize("new", ['<day n="1">Sunny</day>\n', '<day n="2">\nRainy\n</day>\n'])
def test_a_tag_that_stays_in_another_form_is_only_edited(new):
    assert lanes(ROLE + '<day n="1">\nSunny\n</day>\n', ROLE + new) == []


def test_the_same_edit_under_another_heading_names_both():
    text = "# Staff\n## May\n- read\n# Guests\n## May\n- read\n"
    edits = compared(text, text.replace("read\n", "read\n- delete\n")).edits.values()
    assert [edit.title for edit in edits] == ["Staff › May", "Guests › May"]


def test_a_prompt_inside_a_printed_object_has_sections():
    old, new = (json.dumps([{"prompt": text}]) for text in (RULES + TONE, TONE))
    assert lanes(old, new) == [("lane_removed", "Rules")]
