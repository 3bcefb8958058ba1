import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from promptreview import formats
from promptreview.config import Workspace
from promptreview.formats import yamltext
from tests.support.builders import cassette, compared, found, prompt

JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**20), 10**20)
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
)


@given(JSON_VALUES, st.booleans())
def test_yaml_is_read_to_the_values_that_pyyaml_gives(value, flow):
    text = yaml.safe_dump(value, default_flow_style=flow)
    assert yamltext.loads_with_comments(text)[0] == yaml.safe_load(text)


def test_the_ten_line_recorders_file_is_a_prompt_fixture():
    def recorded(text):
        return json.dumps({"input": {"args": ["x"], "kwargs": {}}, "output": text})

    (finding,) = compared(recorded("a\nb é c"), recorded("a\nb é d")).findings
    assert finding.where == "output"
    assert finding.details["offset"] == 6


def test_a_home_made_recording_of_messages_gets_lanes():
    def recorded(*roles):
        return json.dumps(
            {"input": {"args": []}, "output": [{"role": role, "content": role} for role in roles]}
        )

    assert found(recorded("system", "user"), recorded("user")) == [
        ("lane_removed", "output, message 1 (system)")
    ]


def test_any_other_text_gets_a_text_diff_and_no_byte_is_lost():
    (finding,) = compared(b"caf\xe9 noir", b"caf\xe8 noir", "notes.txt").findings
    assert finding.details["edits"][0]["invisible"] == [
        "byte 0xE8, not UTF-8",
        "byte 0xE9, not UTF-8",
    ]


@pytest.mark.parametrize(
    ("path", "good", "broken", "line", "cause"),
    [
        ("a.json", '{\n"a": 1\n}', '{\n"a": one\n}', 2, "not JSON"),
        (
            "a.yaml",
            cassette(),
            cassette().replace("- request:", "<<<<<<< HEAD\n- request:"),
            3,
            "not YAML",
        ),
        (
            "a.json",
            prompt({"a": "b"}),
            prompt({"a": "b"}).replace('view": 1', 'view": 2'),
            None,
            "upgrade promptreview",
        ),
        (
            "a.json",
            prompt({"a": "b"}),
            prompt({"a": "b"}).replace('"lane"', '"line"'),
            None,
            "a lane must look like",
        ),
    ],
)
def test_a_broken_file_is_unreadable_with_line_and_cause_and_still_has_a_diff(
    path, good, broken, line, cause
):
    unreadable, text = compared(good, broken, path).findings
    assert unreadable.kind == "unreadable"
    assert unreadable.severity == "urgent"
    assert unreadable.details["line"] == line
    assert cause in unreadable.message
    assert text.kind == "text_changed"


AMBER = (
    "# serializer version: 1\n# name: one\n  'same'\n# ---\n# name: two\n  '''\n  Be brief.\n  \n"
    "  You must {} ask.\n  '''\n# ---\n"
)
JEST = (
    '// Jest Snapshot v1, https://jestjs.io\n\nexports[`one`] = `"same"`;\n\nexports[`two`] = `\n'
    '"Be \\`rief.\n\nYou must {} ask."\n`;\n'
)
SYRUPY_JSON = '{{"one": "same", "two": "Be brief.\\n\\nYou must {} ask."}}'


@pytest.mark.parametrize("template", [AMBER, JEST, SYRUPY_JSON, AMBER.replace("\n", "\r\n")])
def test_snapshot_files_are_read_entry_by_entry(template):
    (finding,) = compared(template.format("always"), template.format("never")).findings
    assert finding.where == "two"
    assert finding.details["offset"] == 20


JEST_LINE = "// Jest Snapshot v1, https://jestjs.io\n\nexports[`one`] = `{}`;\n"
AMBER_LINE = "# serializer version: 1\n# name: one\n  {}\n# ---\n"


@pytest.mark.parametrize(
    ("template", "printed", "offset"),
    [
        (JEST_LINE, '"Be {}."', 3),
        (JEST_LINE, '"Say "hi", {}."', 10),
        (AMBER_LINE, "'Be {}.'", 3),
        (AMBER_LINE, '"Don\'t be {}."', 9),
        (AMBER_LINE, r"'Be\t{}.'", 3),
    ],
)
def test_offsets_in_a_one_line_string_do_not_count_its_quotes(template, printed, offset):
    old, new = (template.format(printed.format(word)) for word in ("brief", "kind"))
    (finding,) = compared(old, new).findings
    assert finding.details["offset"] == offset


@pytest.mark.parametrize(
    ("template", "value"),
    [
        *((JEST_LINE, each) for each in ("5", "null", "[]", "Map {}", "[Function]", "/a+/g")),
        *((AMBER_LINE, each) for each in ("-1.5", "None", "Decimal('1')", "<Size.BIG: 1>")),
    ],
)
def test_a_string_that_turns_into_the_value_that_it_spells_is_an_edit(template, value):
    old, new = template.format(f'"{value}"'), template.format(value)
    assert found(old, new) == [("text_changed", "one")]


def test_text_between_snapshot_entries_does_not_go_unseen():
    assert found(JEST, JEST + "process.exit(0);\n") == [("text_changed", "text")]


def test_the_first_released_prompt_format_still_reads():
    released = {
        "promptreview": 1,
        "outputs": {
            "system": {"$text": ["a\n", {"lane": "memory", "text": ["b\n", "c"], "machine": True}]}
        },
    }
    text = formats.read(json.dumps(released).encode()).outputs["system"]
    assert text == "a\nb\nc"
    assert text.spans == (("a\n", None, False), ("b\nc", "memory", True))


def test_adding_a_byte_order_mark_to_a_text_is_an_edit():
    (finding,) = compared(b"Be brief.", b"\xef\xbb\xbfBe brief.").findings
    assert finding.details["edits"][0]["invisible"] == ["byte-order mark (U+FEFF)"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_are_read_as_windows_tools_save_them(tmp_path, encoding):
    (tmp_path / "promptreview.toml").write_bytes('record_to = "é"'.encode(encoding))
    assert Workspace.find(tmp_path).settings.record_to == "é"


def test_a_broken_pyproject_that_does_not_name_us_is_left_alone(tmp_path):
    (tmp_path / "pyproject.toml").write_text("{{ cookiecutter }}")
    assert Workspace.find(tmp_path).settings.builders == ()
