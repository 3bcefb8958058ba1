import json

import pytest

from tests.support import answers
from tests.support.answers import ARGUMENTS, STREAMS, TEXT, WHOLES, body
from tests.support.builders import answering, compared, events


def read(response):
    return compared(None, answering(response)).sections[0].replies.answers[1]


@pytest.mark.parametrize("make", WHOLES + STREAMS)
def test_every_api_gives_the_same_answer_whole_and_streamed(make):
    answer = read(body(make, "validate", "refund", "refund"))
    assert answer.text == TEXT
    assert [call.name for call in answer.calls] == ["validate", "refund", "refund"]
    assert [json.loads(call.arguments) for call in answer.calls] == [ARGUMENTS] * 3
    assert answer.finish_reason
    assert answer.usage.input == 20
    assert answer.usage.output == 7


def test_gemini_may_stream_one_json_array():
    assert read(answers.gemini_events()).text == TEXT


def test_only_the_first_of_several_choices_is_read():
    chunks = (
        {"choices": [{"index": index, "delta": {"content": text}}]}
        for index, text in ((0, "Yes"), (1, "No"), (0, "."), (1, "!"))
    )
    assert read(events(*chunks)).text == "Yes."


def test_a_server_may_repeat_a_calls_name_or_give_each_call_position_0():
    def piece(name, arguments):
        call = {"index": 0, "function": {"name": name, "arguments": arguments}}
        return {"choices": [{"delta": {"tool_calls": [call]}}]}

    stream = events(
        piece("a", '{"n"'), piece("a", ": 1}"), piece("a", '{"n": 2}'), piece("b", "{}")
    )
    assert read(stream).said[1] == [("a", {"n": 1}), ("a", {"n": 2}), ("b", {})]


def test_a_closing_event_with_no_output_does_not_empty_the_answer():
    *start, closing = answers.responses_events("refund")
    closing["response"]["output"] = []
    answer = read(events(*start, closing))
    assert answer.text == TEXT
    assert answer.finish_reason == "completed"


@pytest.mark.parametrize(
    "response",
    [{"choices": ["red", "green"]}, {"done": True, "response": {"id": 1}}, [{"text": "Hi"}], "Hi"],
)
def test_another_services_response_is_no_answer(response):
    assert read(response) is None


def test_bedrock_events_may_stand_under_their_names():
    names = ("messageStart", "contentBlockDelta", "contentBlockDelta", "messageStop", "metadata")
    saved = [{name: event} for name, event in zip(names, answers.bedrock_events(), strict=True)]
    answer = compared(None, json.dumps(saved)).sections[0].replies.answers[1]
    assert answer.text == TEXT
    assert answer.usage.output == 7
