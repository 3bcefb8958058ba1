import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promptreview.compare.text.diff import diff_text
from promptreview.reporting.describe import describe
from tests.support.builders import EFFORT, compared, found, prompt

TEXT = st.lists(
    st.sampled_from(["a", "b", "word ", " ", "\n", "é", "e\u0301", "語", "😀", "\r\n", "."]),
    max_size=30,
).map("".join)


def applied(recorded, edits):
    """Edits as `diff --json` gives them."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda each: (each["recorded_offset"], len(each["removed"]))):
        start = edit["recorded_offset"]
        assert recorded[start : start + len(edit["removed"])] == edit["removed"]
        pieces.append(recorded[position:start])
        position = start + len(edit["removed"])
    text = "".join([*pieces, recorded[position:]])
    for edit in sorted(edits, key=lambda each: (each["offset"], len(each["added"]))):
        text = text[: edit["offset"]] + edit["added"] + text[edit["offset"] :]
    return text


def rebuilt(old, new):
    pieces, position = [], 0
    for edit in (each.refined() for each in diff_text(old, new).hunks):
        assert edit.old_start >= position
        pieces += [old[position : edit.old_start], new[edit.new_start : edit.new_end]]
        position = edit.old_end
    return "".join([*pieces, old[position:]])


@settings(max_examples=150 * EFFORT)
@given(TEXT, TEXT)
def test_applying_the_edits_gives_the_new_text(old, new):
    assert rebuilt(old, new) == new


@pytest.mark.parametrize("seed", range(20))
def test_that_holds_for_long_texts_with_moves_and_repeats(seed):
    chance = random.Random(seed)
    words = [
        f"w{chance.randrange(chance.choice([3, 3000]))}" + chance.choice("   \n")
        for _ in range(3000)
    ]
    edited = list(words)
    for _ in range(chance.randrange(1, 30)):
        at, source = chance.randrange(len(edited)), chance.randrange(len(edited))
        edited[at : at + chance.randrange(50)] = edited[source : source + chance.randrange(50)]
    assert rebuilt("".join(words), "".join(edited)) == "".join(edited)


LANES = st.dictionaries(st.sampled_from("abcde"), TEXT.filter(bool), max_size=5)


@settings(max_examples=150 * EFFORT)
@given(LANES, LANES, TEXT, TEXT)
def test_the_reported_edits_of_a_text_with_lanes_give_the_new_text(old, new, old_gap, new_gap):
    result = compared(prompt(old, separator=old_gap), prompt(new, separator=new_gap))
    recorded, now = old_gap.join(old.values()), new_gap.join(new.values())
    edits = [edit for finding in result.findings for edit in finding.details.get("edits", [])]
    assert applied(recorded, edits) == now


def test_a_rewrite_past_the_budget_is_coarser_never_wrong_and_says_so():
    chance = random.Random(1)
    old, new = (" ".join(str(chance.random()) for _ in range(20_000)) for _ in range(2))
    (finding,) = compared(old, new).findings
    assert applied(old, finding.details["edits"]) == new
    assert "coarser" in describe(finding)[-1]


def test_a_difference_is_described_with_its_offset_its_window_and_every_edit():
    old = "x" * 50 + ' say "always" and ' + "y" * 80 + " one"
    new = old.replace("always", "never").replace("one", "once")
    finding = compared(prompt({"base": old}), prompt({"base": new})).findings[0]
    assert describe(finding) == [
        "system: differs at char 56 of 152 (recorded 152)",
        f'  shared    "{"x" * 34} say \\""',
        f'  NOW       "never\\" and {"y" * 59}"',
        f'  RECORDED  "always\\" and {"y" * 58}"',
        '  char 56, lane base: "always" → "never"',
        '  char 150, lane base: "one" → "once"',
    ]


@pytest.mark.parametrize("before", ["😀👩‍👩‍👧 ", "注文はいつ届きますか", "أين طلبي "])
def test_offsets_count_code_points_in_any_script(before):
    (finding,) = compared(before + "1", before + "2").findings
    assert finding.details["offset"] == finding.details["edits"][0]["offset"] == len(before)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("a\nb", "a \nb", "trailing space"),
        ("a b", "a\u00a0b", "no-break space (U+00A0)"),
        ("ab c", "a\u200bb c", "zero width space (U+200B)"),
        ("a b", "a \u202eb", "right-to-left override (U+202E)"),
        ("a\nb", "a\r\nb", "line end (LF to CRLF)"),
        ("café", unicodedata.normalize("NFD", "café"), "Unicode normal form (NFC to NFD)"),
    ],
)
def test_an_invisible_difference_is_named(old, new, name):
    (finding,) = compared(old, new).findings
    assert describe(finding)[-1].endswith(f"[{name}]")
    assert "".join(describe(finding)).isprintable()


def test_lanes_are_added_removed_resized_and_moved():
    old = prompt({"base": "B", "memory": "M", "scope": "S", "tools": "T", "date": "D"})
    new = prompt({"date": "D", "base": "B, longer", "scope": "S", "tools": "T", "fence": "F"})
    assert set(found(old, new)) == {
        ("text_changed", "system"),
        ("lane_removed", "system, lane memory"),
        ("lane_added", "system, lane fence"),
        ("lane_resized", "system, lane base"),
        ("lane_moved", "system, lane date"),
    }


def test_a_renamed_lane_is_a_finding_though_no_byte_changed():
    assert [kind for kind, _ in found(prompt({"a": "x"}), prompt({"b": "x"}))] == [
        "lane_removed",
        "lane_added",
    ]


def test_a_pattern_mask_hides_its_match_and_the_offset_moves_to_the_real_edit():
    old, new = "at 10:15 say yes", "at 9:01 say no"
    assert found(old, "at 9:01 say yes", mask_patterns=[r"\d+:\d+"]) == []
    result = compared(old, new, mask_patterns=[r"\d+:\d+"])
    assert [finding.details["offset"] for finding in result.findings] == [12]
    assert [hidden.reason for hidden in result.hidden] == ["masked"]


def test_a_line_added_before_a_blank_one_is_one_edit():
    text = "You may:\n- track orders\n{}\nYou must never:\n- insult anyone\nRefund {} euros.\n"
    edits = compared(text.format("", 40), text.format("- give advice\n", 400)).edits.values()
    assert [edit.added for edit in edits] == ["- give advice\n", "400"]
