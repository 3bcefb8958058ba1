import json

import pytest

from promptreview import formats
from promptreview.compare.matching.files import pair_renames
from tests.formats.test_cassettes import frame
from tests.support.builders import answer, compared, events, found
from tests.support.recordings import EVENTS, deltas

STREAM_FORMS = {
    "JSON Lines": lambda chunks: "\n".join(map(json.dumps, chunks)),
    "an array": json.dumps,
    "server-sent events": lambda chunks: events(*chunks),
    "an array of text": lambda chunks: json.dumps([events(each) for each in chunks]),
    "under a key": lambda chunks: json.dumps({"chunks": chunks}),
    "AWS frames": lambda chunks: b"".join(frame("chunk", each) for each in chunks),
}
ANSWERS = {
    "OpenAI chat": answer(),
    "OpenAI responses": {"object": "response", "output": [], "tools": []},
    "Anthropic": {"type": "message", "role": "assistant", "content": [], "stop_reason": "end_turn"},
    "Gemini": {"candidates": [{"content": {"parts": [{"text": "Hi"}]}}]},
    "Bedrock": {"output": {"message": {}}, "stopReason": "end_turn"},
    "Ollama": {"model": "m", "created_at": "then", "done": True},
    "Cohere": {"finish_reason": "COMPLETE", "message": {"role": "assistant"}},
}


@pytest.mark.parametrize("whole", ANSWERS.values(), ids=ANSWERS)
def test_an_answer_alone_is_compared_like_a_response(whole):
    old, new = json.dumps(whole | {"id": "a", "extra": 1}), json.dumps(whole | {"id": "b"})
    assert found(old, new) == [("path_removed", "extra")]


@pytest.mark.parametrize("form", STREAM_FORMS.values(), ids=STREAM_FORMS)
def test_chunks_alone_are_compared_like_a_stream(form):
    old = [chunk | {"extra": 1} for chunk in deltas("Good ", "day")]
    assert found(form(old), form(deltas("Hel", "lo ", "you"))) == [("path_removed", "extra")]


@pytest.mark.parametrize("now", ['{"error": {"message": "No credit"}}', "Bad gateway", ""])
def test_what_takes_an_answers_place_is_an_urgent_change_of_that_answer(now):
    result = compared(json.dumps(answer()), now)
    assert result.kind == "cassette"
    assert result.severity == "urgent"


def test_a_stream_that_breaks_off_inside_an_event_is_unreadable():
    assert found(events(*EVENTS), events(*EVENTS)[:-9])[0] == ("unreadable", "response 1")


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"question": "Which?", "choices": ["a", "b"]}),
        json.dumps({"choices": [{"message": "Go left"}]}),
        json.dumps({"candidates": [{"name": "Cafe", "content": "CV"}]}),
        json.dumps({"type": "message", "role": "assistant", "content": "An example turn"}),
        json.dumps([{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Ho"}]),
        json.dumps(["data: a list", "of words"]),
        'data: {"rows": 3}\n',
        "event: a birthday\nWrite an invitation.",
    ],
)
def test_an_ordinary_file_is_not_taken_for_an_answer(text):
    assert formats.read(text.encode()).kind == "text"


@pytest.mark.parametrize(
    "value", [answer(messages=[{"role": "user", "content": "Hi"}]), [{"prompt": "Hi"}, answer()]]
)
def test_what_was_asked_is_not_hidden_beside_an_answer(value):
    old = json.dumps(value)
    assert compared(old, old.replace('"Hi"', '"Ho"')).severity == "review"


def test_a_list_of_tool_calls_stays_a_snapshot():
    calls = [{"type": "tool_use", "name": "find", "input": {}}]
    assert formats.read(json.dumps(calls).encode()).kind == "snapshot"


def test_two_answers_are_not_taken_for_a_rename_because_neither_has_a_request():
    files = {name: json.dumps(answer(name)).encode() for name in ("one", "other")}
    assert pair_renames({"a.json": "one"}, {"b.json": "other"}, files.get) == {}
