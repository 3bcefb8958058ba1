"""What the overview and the headings say is true, and says the thing."""

import json
import re

from hypothesis import example, given, settings
from hypothesis import strategies as st

from promptreview.compare.groups import group_edits
from promptreview.reporting.describe import describe_edit, replacement
from promptreview.reporting.overview import heading, overview
from tests.support.builders import EFFORT, asking, chat, compared

QUOTED = r'("(?:[^"\\]|\\.)*")'
WORDS = st.sampled_from(["never", "refund", "the", "order", "40", "400", "naïve", "请", "x" * 90])
LINES = st.one_of(
    st.lists(WORDS, min_size=1, max_size=9).map(lambda words: " ".join(words) + "."),
    st.sampled_from(["", "# Rules", "## Tone", "You may:", "- refund", "<memory>", "</memory>"]),
)


@st.composite
def edited_texts(draw):
    old = draw(st.lists(LINES, min_size=1, max_size=12))
    new = list(old)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(new)))
        new[at : at + draw(st.integers(0, 2))] = draw(st.lists(LINES, max_size=2))
    return "\n".join(old), "\n".join(new)


def summary(old, new):
    found = group_edits({"f": compared(old, new).edits.values()})
    return [line.text for line in overview(found)], found


@settings(max_examples=150 * EFFORT)
@given(edited_texts())
def test_what_is_quoted_is_in_its_text_and_was_not_there_before(texts):
    old, new = texts
    result = compared(old, new)
    for shown, edit in result.edits.items():
        line = describe_edit(edit, brief=True)
        sides = [
            (text, re.search(f"{verb} {QUOTED}", line))
            for verb, text in ((": added", new), (" →", new), (": removed", old))
        ]
        for text, match in [*sides, (old, re.search(f": {QUOTED} →", line))]:
            assert not match or json.loads(match[1]).strip("…") in text
        for _, stretch in result.occurrences[shown]:
            if stretch and not edit.is_moved:
                span = stretch.span
                assert stretch.old[span.old_start : span.old_end] == edit.removed != edit.added
                assert stretch.new[span.new_start : span.new_end] == edit.added
    lines, _ = summary(old, new)
    assert len(set(lines)) == len(lines)


@settings(max_examples=100 * EFFORT)
@given(st.lists(LINES, min_size=2, max_size=10, unique=True), st.data())
def test_nothing_is_said_to_be_added_when_lines_only_go(lines, data):
    gone = data.draw(st.sets(st.sampled_from(lines), min_size=1))
    old, new = (
        "".join(f"{x}\n" for x in side) for side in (lines, [x for x in lines if x not in gone])
    )
    assert not [line for line in summary(old, new)[0] if re.search(r'added "|^Added', line)]


VALUES = st.one_of(
    st.integers(0, 2), st.booleans(), st.sampled_from(["1", "true", "a", "a ", "a\n"])
)


@settings(max_examples=60 * EFFORT)
@given(st.sampled_from(["", "/long" * 40]), VALUES, VALUES, st.sampled_from(["", "-end" * 40]))
@example("", True, "true", "")
def test_the_two_sides_of_an_arrow_differ(start, old, new, end):
    sides = (start + each + end if isinstance(each, str) else each for each in (old, new))
    result = compared(*(asking(chat("Hi", user=each)) for each in sides))
    edits = result.edits.values()
    lines = [describe_edit(each, brief=brief) for each in edits for brief in (True, False)]
    for line in [*lines, *(f": {each.message}" for each in result.findings)]:
        left, _, right = line.partition(": ")[2].partition(" → ")
        assert left != right


def test_quotes_and_backslashes_are_not_escaped_unless_the_sides_would_read_the_same():
    assert summary("Use x", 'Use "C:\\tmp"')[0] == ['text: "x" → ""C:\\tmp""']
    assert replacement("a\\nb", "a\nb") == r'"a\\nb" → "a\nb"'


def test_edits_that_fit_are_quoted_and_white_space_comes_last():
    old = "# Tone\nBe calm.\nSmile.\n\n# Money\nRefund 40.\nAsk first.\nNever round.\n"
    new = "# Tone\nBe calm.\n\nSmile.\n\n# Money\nRefund 400.\nAsk first.\nAlways round.\n"
    lines, (group,) = summary(old, new)
    assert lines == ['Money: "40" → "400"', 'Money: "Never" → "Always"', "Tone: added 1 line break"]
    assert heading(group.edits) == 'Money: "40" → "400", and 2 more edits'


def test_a_count_stands_only_for_what_does_not_fit_and_names_its_places():
    old, new = (
        "".join(f"# Part {name}\nThe {name} desk says {word}{name}.\n\n" for name in "abcdefg")
        for word in ("yes", "no")
    )
    lines, _ = summary(old, new)
    assert lines[4:] == ['Part e: "yese" → "noe"', "and 2 more edits: Part f, Part g"]


def test_a_long_value_is_cut_around_the_difference():
    old, new = (asking(chat("Hi", model="/team" * 14 + f"/{name}")) for name in ("pro", "flash"))
    assert summary(old, new)[0] == ["model: …team/team/team/team/pro → …team/team/team/team/flash"]
