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


@pytest.mark.parametrize("printer", [amber, json.dumps])
@pytest.mark.parametrize(
    ("wrap", "place"),
    [
        (lambda request: [[request]], "[0][0]"),
        (lambda request: [[REQUEST, {"timeout": 5}], [request, {"timeout": 5}]], "[1][0]"),
        (lambda request: {"sent": {"body": request, "url": "/v1/chat"}}, "body"),
    ],
)
def test_a_request_inside_other_values_has_its_lanes(printer, wrap, place):
    old, new = printer(wrap(REQUEST)), printer(wrap(REQUEST | {"messages": [USER]}))
    ((kind, where),) = found(old, new)
    assert kind == "lane_removed"
    assert where.endswith(f"{place}, message 1 (system)")


def test_what_stands_around_a_request_is_compared_too():
    old = amber([[REQUEST, {"timeout": 5}]])
    new = amber([[REQUEST | {"model": "other"}, {"timeout": 90}]])
    model, timeout = compared(old, new).findings
    assert model.where == "test_it, [0][0], model"
    assert timeout.where == "test_it, [0][1].timeout"
    assert timeout.message == "5 → 90"


def test_a_lane_beside_a_request_is_compared_when_its_text_is_the_same():
    def fixture(lane):
        note = {"$text": [{"lane": lane, "text": "Be brief."}]}
        return json.dumps({"promptreview": 1, "outputs": {"turn": {"sent": REQUEST, "note": note}}})

    assert found(fixture("tone"), fixture("style")) == [
        ("lane_removed", "turn, note, lane tone"),
        ("lane_added", "turn, note, lane style"),
    ]


def test_a_whole_jest_mock_is_read():
    start = '[MockFunction create] {\n  "calls": [\n    [\n      {\n        "messages": [\n'
    message = '          {\n            "content": "Hi",\n            "role": "%s",\n          },\n'
    end = "        ],\n      },\n    ],\n  ],\n}"
    old, new = start + message % "system" + message % "user" + end, start + message % "user" + end
    assert found(old, new) == [("lane_removed", "text, calls[0][0], message 1 (system)")]


def test_if_only_the_printing_differs_the_text_shows_it():
    assert found(PRINTED, PRINTED.replace("1.5", "1.50")) == [("text_changed", "text")]


INSTA = "---\nsource: src/lib.rs\nassertion_line: 10\ninfo:\n  mode: a\n---\nBe brief.\n"


def test_instas_header_is_hidden_and_offsets_count_from_its_end():
    assert [each.where for each in compared(INSTA, INSTA.replace("10", "14")).hidden] == ["header"]
    (finding,) = compared(INSTA, INSTA.replace("brief", "kind")).findings
    assert finding.details["offset"] == 3


def test_the_front_matter_of_a_markdown_prompt_is_not_taken_for_instas_header():
    text = "---\ndescription: Books trains\nsource: wiki\n---\nBe brief.\n"
    assert found(text, text.replace("Books", "Sells")) == [
        ("text_changed", "front matter, description")
    ]


def test_jests_undefined_is_not_the_word_undefined():
    bare, quoted = (PRINTED.replace("null", each) for each in ("undefined", '"undefined"'))
    assert read_value(bare) != read_value(quoted)


def lost(old, new):
    return [where for kind, where in found(old, new) if kind == "lane_removed"]


@pytest.mark.parametrize(
    "store", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")]
)
def test_a_file_saved_on_windows_has_the_same_lanes(store):
    without = PRINTED[: PRINTED.index("    {")] + PRINTED[PRINTED.rindex("    {") :]
    assert lost(store(PRINTED), store(without)) == ["text, message 1 (system)"]
    old, new = (json.dumps(list(map(tool, names)), indent=2) for names in ("ab", "b"))
    assert lost(store(old), store(new)) == ["text, tool a"]
    role, tone = "# Role\nYou sell tickets.\n\n", "# Tone\nBe brief.\n"
    assert lost(store(role + tone), store(tone)) == ["text, lane Role"]


def test_other_line_ends_beside_an_edit_are_still_shown():
    new = "\ufeff" + PRINTED.replace("1.5", "2").replace("\n", "\r\n")
    assert any("\r" in edit.added for edit in compared(PRINTED, new).edits.values())


@pytest.mark.parametrize(
    ("start", "holder"),
    [
        ("", "exports"),
        ("// Rstest Snapshot v1\n\n", "exports"),
        ("export const snapshot = {};\n\n", "snapshot"),
    ],
    ids=["node", "rstest", "deno"],
)
def test_other_runners_files_are_read_entry_by_entry(start, holder):
    old, new = (
        f"{start}{holder}[`tools 1`] = `\n{json.dumps(list(map(tool, names)), indent=2)}\n`;\n"
        for names in ("ab", "b")
    )
    assert found(old, new) == [("lane_removed", "tools 1, tool a")]
