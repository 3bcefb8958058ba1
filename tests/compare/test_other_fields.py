"""No part of a file goes uncompared."""

import json
import random
import re

import pytest
import yaml

from promptreview.compare.other_fields import BOOKKEEPING, ONLY_LAYOUT, WRITTEN_OTHERWISE
from promptreview.formats import yamltext
from tests.compare import test_calls
from tests.formats import test_cassettes, test_files
from tests.support import recordings
from tests.support.builders import (
    EFFORT,
    answer,
    answering,
    asking,
    cassette,
    compared,
    found,
    interaction,
    prompt,
)

CALL = {"id": "c1", "type": "function", "function": {"name": "pay", "arguments": '{"sum": 4}'}}
FILES = {
    **{name: text for name, text in test_cassettes.LAYOUTS.items() if isinstance(text, str)},
    **{f"{name}, in full": make() for name, make in recordings.LAYOUTS.items() if name != "httprr"},
    **{f"chunks {name}": recordings.streaming(each) for name, each in recordings.CHUNKED.items()},
    **{name: make(test_calls.BEFORE[:2], "a") for name, make in test_calls.LAYOUTS.items()},
    "LangChain": yaml.safe_dump(
        {"requests": [test_cassettes.REQUEST], "responses": [test_cassettes.RESPONSE]}
    ),
    "OpenAI's calls": json.dumps([CALL]),
    "our calls": json.dumps({"promptreview": 1, "calls": [{"name": "a", "arguments": {"b": 1}}]}),
    "a prompt fixture": prompt({"base": "Be brief.", "date": "Monday"}),
    "a home-made prompt fixture": json.dumps({"input": {"args": [1]}, "output": "Hi", "at": 1}),
    "JSON entries": test_files.SYRUPY_JSON.format("always"),
    "an answer": json.dumps(answer()),
    "chunks alone": json.dumps({"chunks": recordings.EVENTS, "recorded_at": "Monday"}),
}


def load(text):
    """The value, and how to write it again."""
    if text.startswith('{"type": "trace_meta"'):
        return list(map(json.loads, text.splitlines())), lambda v: "\n".join(map(json.dumps, v))
    value, _ = yamltext.loads_with_comments(text.removeprefix("\ufeff"))
    return value, json.dumps if text[0] in "[{" else yaml.safe_dump


def changed(leaf, chance):
    if isinstance(leaf, bool):
        return not leaf
    if isinstance(leaf, int | float):
        return leaf + chance.randint(1, 9)
    if isinstance(leaf, bytes):
        return leaf[:-12]
    letters = [match.start() for match in re.finditer("[a-z0-9]", leaf or "")]
    if not letters:
        return "q"
    at = chance.choice(letters)
    return leaf[:at] + ("z" if leaf[at] == "q" else "q") + leaf[at + 1 :]


def variants(value, change_leaf=None, more=None, path=""):
    """A copy for each leaf with that leaf changed, or for each mapping with `more` put in."""
    if isinstance(value, dict):
        if more:
            yield path, value | more
        for key, item in value.items():
            for place, variant in variants(item, change_leaf, more, f"{path}.{key}"):
                yield place, value | {key: variant}
    elif isinstance(value, list):
        for at, item in enumerate(value):
            for place, variant in variants(item, change_leaf, more, f"{path}[{at}]"):
                yield place, [*value[:at], variant, *value[at + 1 :]]
    elif change_leaf:
        yield path, change_leaf(value)


def is_named(old, new):
    result = compared(old, new, "a.yaml" if old[:4] == "then" else "a")
    reasons = {each.reason for each in result.hidden}
    return bool(result.findings or reasons - {ONLY_LAYOUT, WRITTEN_OTHERWISE})


@pytest.mark.parametrize("name", FILES)
def test_any_changed_leaf_is_a_finding_or_a_named_hidden_difference(name):
    chance, (value, dump) = random.Random(name), load(FILES[name])
    for _ in range(EFFORT):
        each = dict(variants(value, lambda leaf: changed(leaf, chance)))
        assert each
        assert [place for place in each if not is_named(dump(value), dump(each[place]))] == []


@pytest.mark.parametrize("name", FILES)
def test_a_key_added_anywhere_is_a_finding_or_a_named_hidden_difference(name):
    value, dump = load(FILES[name])
    each = dict(variants(value, more={"tone": "curt"}))
    assert each
    assert [place for place in each if not is_named(dump(value), dump(each[place]))] == []


@pytest.mark.parametrize(
    "text",
    [recordings.httprr().decode(), test_files.AMBER, test_files.JEST, "id: 7\n" + recordings.WIRE],
    ids=["httprr", "syrupy", "Jest", "a stream"],
)
def test_any_changed_word_of_a_text_layout_is_named(text):
    words = list(re.finditer(r"[A-Za-z0-9]\b", text))
    edited = {word.start(): text[: word.start()] + "Q" + text[word.end() :] for word in words}
    assert [text[: at + 1][-20:] for at in edited if not is_named(text, edited[at])] == []


def with_more(part, **more):
    entry = interaction()
    return cassette(entry | {part: entry[part] | more} if part else entry | more)


@pytest.mark.parametrize(
    ("new", "finding"),
    [
        (with_more("request", method="PUT"), ("request_changed", "request 1, method")),
        (with_more("request", form={"a": ["1"]}), ("request_changed", "request 1, form.a")),
        (with_more("request", version="v2"), ("request_changed", "request 1, version")),
        (with_more("response", error="reset"), ("value_changed", "response 1, error")),
        (with_more("", persona="curt"), ("value_changed", "interaction 1, persona")),
        (cassette() + "prompt: {id: 7}\n", ("value_changed", "file, prompt.id")),
        (cassette() + "prompt_version: 7\n", ("value_changed", "file, prompt_version")),
    ],
)
def test_what_the_product_may_have_written_is_a_finding_on_a_card_and_on_the_page(new, finding):
    result = compared(cassette(), new)
    assert [(each.kind, each.where) for each in result.findings] == [finding]
    assert [edit.kind for edit in result.edits.values()] == [finding[0]]
    assert any(block.notes for section in result.sections for block in section.blocks)


def test_long_text_in_another_field_gets_the_char_offset_diff():
    old, new = (with_more("", system=f"Be brief.\nYou {word} ask.") for word in ("must", "never"))
    (finding,) = compared(old, new).findings
    assert finding.details["offset"] == 14


def test_another_field_can_be_masked():
    assert found(with_more("", nonce=1), with_more("", nonce=2), mask_paths=["$.nonce"]) == []


def test_a_recorders_note_is_hidden_with_its_values():
    result = compared(with_more("", recorded_at="May"), with_more("", recorded_at="June"))
    assert result.findings == []
    assert result.hidden == [("interaction 1, recorded_at", BOOKKEEPING, '"May"', '"June"')]


def test_a_note_stays_with_its_request_when_the_order_changes():
    first, second = (interaction({"q": word}) | {"persona": word} for word in ("a", "b"))
    assert found(cassette(first, second), cassette(second, first)) == []


@pytest.mark.parametrize("name", ["go-vcr", "Polly", "WireMock's journal"])
def test_a_query_that_the_recorder_keeps_twice_is_one_finding(name):
    old = recordings.LAYOUTS[name]()
    new = re.sub(r"""(beta=|- '|"value": "|\[")1\b""", r"\g<1>2", old)
    assert found(old, new) == [("request_changed", "request 1, query.beta")]


def test_a_loose_wiremock_matcher_is_compared():
    old = json.dumps(recordings.stub()).replace("equalToJson", "contains")
    assert [kind for kind, _ in found(old, old.replace("user", "system"))] == ["request_changed"]


def test_another_key_of_a_prompt_fixture_or_of_a_lane_is_a_finding():
    old = prompt({"base": "Be brief."})
    assert found(old, old[:-1] + ', "model": "m"}') == [("value_changed", "file, model")]
    assert found(old, old.replace('"lane"', '"cache": true, "lane"')) == [
        ("value_changed", "file, lane base.cache")
    ]


def test_a_calls_second_set_of_arguments_is_a_finding():
    old, new = (json.dumps([{"name": "pay", "args": {}, "input": sum_}]) for sum_ in (4, 400))
    assert found(old, new) == [("argument_changed", "call 1 (pay), input")]


def test_yaml_comments_are_hidden_with_their_text():
    (hidden,) = compared("# Checked\n" + cassette(), cassette() + "# Not checked\n").hidden
    assert hidden.where == "YAML comments"
    assert hidden.old == "# Checked"
    assert hidden.new == "# Not checked"


def test_a_hash_inside_a_value_is_no_comment():
    text = "é😀: 'a # b' # one\nc: | # two\n  # d\n# three\ne: f#g\nh: [i, # four\n  j]\n#five"
    comments = yamltext.loads_with_comments(text)[1]
    assert comments == ["# one", "# two", "# three", "# four", "#five"]


@pytest.mark.parametrize("line", ["id: 7", ": keep-alive", "retry: 500", "event: ping"])
def test_a_streams_upkeep_is_hidden_with_its_text(line):
    result = compared(answering(recordings.WIRE), answering(f"{line}\n\n{recordings.WIRE}"))
    assert result.findings == []
    assert [each.new for each in result.hidden] == [json.dumps([line])]


def test_text_after_a_streams_events_is_a_finding():
    new = answering(recordings.WIRE + "upstream timed out\n")
    assert ("value_changed", "response 1, lines that are no event") in found(
        answering(recordings.WIRE), new
    )


def test_a_header_of_a_part_is_a_finding():
    body = (
        '--b\r\nContent-Disposition: form-data; name="q"\r\nContent-Language: en\r\n\r\nv\r\n--b--'
    )
    assert found(asking(body), asking(body.replace(": en", ": pt"))) == [
        ("request_changed", "request 1, part headers.q.content-language")
    ]


def test_a_value_that_a_repeated_key_overrides_is_shown():
    (hidden,) = compared(cassette(), "version: 0\n" + cassette()).hidden
    assert hidden.reason == WRITTEN_OTHERWISE
    assert hidden.new == "version: 0"


def test_other_indentation_and_key_order_are_only_layout():
    old = recordings.polly()
    (hidden,) = compared(old, json.dumps(json.loads(old), indent=2, sort_keys=True)).hidden
    assert hidden.reason == ONLY_LAYOUT
