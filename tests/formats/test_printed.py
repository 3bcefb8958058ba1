"""Requests and tools as snapshot tools print them."""

import json

import pytest
from syrupy.extensions.amber import AmberDataSerializer

from promptreview.formats.printed import read_value
from tests.support.builders import compared, found

SYSTEM = {"role": "system", "content": 'Say "hello",\n  "twice": yes\n\nIt\'s fine.'}
USER = {"role": "user", "content": "When's the train?"}
REQUEST = {"messages": [SYSTEM, USER], "model": "m", "n": 1.5, "stop": None, "tools": [], "x": True}
PRINTED = """{
  "messages": [
    {
      "content": "Say "hello",
  "twice": yes

It's fine.",
      "role": "system",
    },
    {
      "content": "When's the train?",
      "role": "user",
    },
  ],
  "model": "m",
  "n": 1.5,
  "stop": null,
  "tools": [],
  "x": true,
}"""


def tool(name):
    return {"name": name, "description": "Does it.", "inputSchema": {"type": "object"}}


def amber(value):
    body = AmberDataSerializer.serialize(value).replace("\n", "\n  ")
    return f"# serializer version: 1\n# name: test_it\n  {body}\n# ---\n"


def test_jest_and_vitest_objects_are_read():
    assert read_value(PRINTED) == REQUEST
    assert read_value(PRINTED.replace("{", "Object {").replace("[", "Array [")) == REQUEST


def test_syrupy_objects_are_read():
    assert read_value(AmberDataSerializer.serialize(REQUEST)) == REQUEST


@pytest.mark.parametrize("text", [PRINTED[:-9], PRINTED + "\nmore", "{\nplain words\n}", "Hello"])
def test_what_is_not_wholly_an_object_stays_text(text):
    assert read_value(text) == text


@pytest.mark.parametrize("printer", [amber, json.dumps])
def test_a_snapshotted_request_or_tool_list_has_the_lanes_of_a_cassette(printer):
    ((kind, where),) = found(printer(REQUEST), printer(REQUEST | {"messages": [USER]}))
    assert kind == "lane_removed"
    assert where.partition(", ")[2] == "message 1 (system)"
    ((kind, where),) = found(printer([tool("book"), tool("cancel")]), printer([tool("cancel")]))
    assert kind == "lane_removed"
    assert where.partition(", ")[2] == "tool book"
    assert [kind for kind, _ in found(printer([tool("book")]), printer([]))] == ["lane_removed"]


def test_if_only_the_printing_differs_the_text_shows_it():
    assert found(PRINTED, PRINTED.replace("1.5", "1.50")) == [("text_changed", "text")]


INSTA = "---\nsource: src/lib.rs\nassertion_line: 10\ninfo:\n  mode: a\n---\nBe brief.\n"


def test_instas_header_is_hidden_and_offsets_count_from_its_end():
    assert [each.where for each in compared(INSTA, INSTA.replace("10", "14")).hidden] == ["header"]
    (finding,) = compared(INSTA, INSTA.replace("brief", "kind")).findings
    assert finding.details["offset"] == 3


def test_the_front_matter_of_a_markdown_prompt_is_text():
    text = "---\ndescription: Books trains\nsource: wiki\n---\nBe brief.\n"
    assert found(text, text.replace("Books", "Sells")) == [("text_changed", "text")]


def test_jests_undefined_is_not_the_word_undefined():
    bare, quoted = (PRINTED.replace("null", each) for each in ("undefined", '"undefined"'))
    assert read_value(bare) != read_value(quoted)
