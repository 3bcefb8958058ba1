import json

import pytest

from tests.support.builders import answer, answering, compared, events, found
from tests.support.programs import promptreview


def drift(old, new, **settings):
    return [
        (f.kind, f.severity, f.where)
        for f in compared(answering(old), answering(new), **settings).findings
    ]


def test_removed_changed_and_added_paths_are_reported_apart():
    old, new = {"gone": {"deep": {"er": 1}}, "n": 1}, {"n": "1", "fresh": [1]}
    assert drift(old, new) == [
        ("path_removed", "urgent", "gone"),
        ("type_changed", "urgent", "n"),
        ("path_added", "info", "fresh"),
    ]


def test_a_rename_is_suggested_only_for_a_twin():
    def suggestion(new):
        return (
            compared(answering({"total_tokens": 5}), answering(new))
            .findings[0]
            .details.get("renamed_to")
        )

    assert suggestion({"totalTokens": 6}) == "totalTokens"
    assert suggestion({"totalTokens": "6"}) is None
    assert suggestion({"region": 9}) is None


def test_every_element_is_looked_at_grouped_by_its_discriminator():
    text, call = (
        {"type": "text", "text": "a"},
        {"type": "tool_use", "id": "1", "name": "f", "input": {}},
    )
    without_id = {key: value for key, value in call.items() if key != "id"}
    assert drift({"content": [text, call]}, {"content": [without_id, text]}) == [
        ("path_removed", "urgent", "content[type=tool_use].id")
    ]


def test_a_late_stream_event_is_looked_at():
    delta = {"type": "content_block_delta", "delta": {"type": "text_delta", "text": "a"}}
    old, new = (
        events(delta, delta, {"type": "message_delta", "usage": usage}) for usage in ({"n": 1}, {})
    )
    assert drift(old, new) == [("path_removed", "urgent", "[type=message_delta].usage.n")]


CHUNK = {"choices": [{"delta": {"content": "a"}}]}
NO_DRIFT = {
    "1 against 1.0": ({"n": 1}, {"n": 1.0}),
    "an array that is empty this time": ({"a": [{"b": 1}]}, {"a": []}),
    "a map keyed by ids": (
        {"files": {"file_a1b2c3": {"n": 1}}},
        {"files": {"file_9z8y7x": {"n": 2}}},
    ),
    "arguments that the model made up": (
        {"c": {"name": "f", "input": {"a": 1}}},
        {"c": {"name": "f", "input": {"b": ""}}},
    ),
    "another number of chunks": (events(CHUNK), events(CHUNK, CHUNK, CHUNK)),
    "a block that did not occur": (
        {"content": [{"type": "text", "text": "a"}]},
        {"content": [{"type": "thinking", "thinking": "b"}]},
    ),
    "a Gemini part that did not occur": (
        {"parts": [{"text": "a"}, {"functionCall": {"name": "f"}}]},
        {"parts": [{"text": "b"}]},
    ),
    "ids, counts and prose": (answer("One."), answer("Another one.")),
}


@pytest.mark.parametrize("case", NO_DRIFT)
def test_these_are_no_drift_and_are_counted_as_hidden(case):
    result = compared(*map(answering, NO_DRIFT[case]))
    assert result.findings == []
    assert result.hidden


def test_null_against_a_value_is_said_and_is_not_urgent():
    assert drift({"a": None}, {"a": {"b": 1}}) == [("null_changed", "info", "a")]


def test_a_changed_status_is_one_finding_and_may_be_a_failed_recording():
    def changed(status):
        (finding,) = compared(answering(answer()), answering({"error": {}}, status=status)).findings
        return finding.kind, finding.details["failed_recording"]

    assert [changed(status) for status in (400, 401, 429, 503)] == [
        ("status_changed", failed) for failed in (False, True, True, True)
    ]


def test_a_changed_content_type_is_reported():
    old, new = (
        answering(body, headers={"Content-Type": [kind]})
        for body, kind in (("{}", "application/json"), ("<p>", "text/html"))
    )
    assert found(old, new) == [("content_type_changed", "content-type")]


@pytest.mark.parametrize(
    ("shape", "where"),
    [
        (lambda value: answer(finish=value), "choices[].finish_reason"),
        (lambda value: {"stop_reason": value}, "stop_reason"),
        (lambda value: {"error": {"type": value}}, "error.type"),
        (lambda value: {"type": value}, "type"),
        (lambda value: {"candidates": [{"finishReason": value}]}, "candidates[].finishReason"),
        (lambda value: {"stopReason": value}, "stopReason"),
    ],
)
def test_a_new_value_at_an_enum_path_is_flagged(shape, where):
    assert drift(shape("stop"), shape("paused")) == [("enum_new", "review", where)]


def test_a_project_adds_enum_paths_and_masks():
    old, new = {"job": {"state": "done"}, "debug": {"a": 1}}, {"job": {"state": "lost"}}
    assert drift(old, new) == [("path_removed", "urgent", "debug")]
    assert drift(old, new, enum_paths=["job.state"], mask_paths=["$.debug"]) == [
        ("enum_new", "review", "job.state")
    ]


def test_a_value_that_another_cassette_of_the_tree_holds_is_not_new(tmp_path):
    for side, finishes in (
        ("old", ("stop", "stop", "length")),
        ("new", ("length", "paused", "length")),
    ):
        (tmp_path / side).mkdir()
        for name, finish in zip("abc", finishes, strict=True):
            (tmp_path / side / f"{name}.yaml").write_text(answering(answer(finish=finish)))
    report = json.loads(promptreview("diff", "--json", "old", "new", cwd=tmp_path).stdout)
    assert {
        each["path"]: [f["value"] for f in each["findings"]] for each in report["fixtures"]
    } == {"a.yaml": [], "b.yaml": ["paused"]}


def test_a_renamed_delta_and_an_error_in_mid_stream_are_urgent():
    assert drift(events(CHUNK), events({"choices": [{"delta": {"text": "a"}}]}))[0] == (
        "path_removed",
        "urgent",
        "choices[].delta.content",
    )
    assert drift(events(CHUNK), events(CHUNK, {"error": {"message": "x"}})) == [
        ("answer_broken", "urgent", "error")
    ]


def test_a_key_that_one_later_element_lost_is_said():
    assert drift({"data": [{"b": 1}, {"b": 1}]}, {"data": [{"b": 1}, {}]}) == [
        ("path_optional", "info", "data[].b")
    ]


def test_the_normalised_diff_has_paths_and_types_and_only_the_drift_differs():
    old = {"id": "a", "n": 1, "content": [{"type": "thinking"}]}
    (outline,) = (
        compared(answering(old), answering({"id": "b", "n": "1", "content": []}))
        .sections[-1]
        .blocks
    )
    assert outline.old == "content: array\nid: string\nn: number\n"
    assert outline.new == "content: array\nid: string\nn: string\n"
