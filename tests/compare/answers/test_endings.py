"""Answers that end in a refusal, in an error, or not at all."""

import pytest

from tests.support import answers
from tests.support.builders import answering, compared, events

NO = "I cannot help with that."


def broken(old, new):
    findings = compared(answering(old), answering(new)).findings
    return [f"{each.where}: {each.message}" for each in findings if each.kind == "answer_broken"]


def chat(**fields):
    return {"choices": [{"message": {"content": None, **fields}, "finish_reason": "stop"}]}


def chat_stream(**fields):
    deltas = ({"choices": [{"delta": {key: c}}]} for key, text in fields.items() for c in text)
    return events(*deltas, {"choices": [{"delta": {}, "finish_reason": "stop"}]})


def response(**fields):
    kinds = {"content": ("output_text", "text"), "refusal": ("refusal", "refusal")}
    parts = [{"type": kinds[key][0], kinds[key][1]: text} for key, text in fields.items()]
    return answers.responses_whole() | {"output": [{"type": "message", "content": parts}]}


def response_stream(**fields):
    return events({"type": "response.completed", "response": response(**fields)})


@pytest.mark.parametrize("make", [chat, chat_stream, response, response_stream])
def test_a_new_refusal_is_broken(make):
    assert broken(make(content="Yes."), make(refusal=NO)) == [f"refusal: the model refuses: {NO}"]
    assert broken(make(refusal="No."), make(refusal=NO)) == []
    assert broken(make(refusal=NO), make(content="Yes.")) == []


def test_anthropic_refuses_in_its_stop_reason():
    old = answers.anthropic_whole()
    assert broken(old, old | {"stop_reason": "refusal"}) == ["refusal: the model refuses"]


@pytest.mark.parametrize(
    ("ending", "said"),
    [
        ({"finish_reason": "ERROR", "error": "The worker died."}, "The worker died."),
        ({"error": "The worker died."}, "The worker died."),
        ({"finish_reason": "TIMEOUT"}, "it finished with TIMEOUT"),
    ],
)
def test_an_error_in_coheres_closing_event_is_broken(ending, said):
    *start, end = answers.cohere_events()
    failed = events(*start, end | {"delta": end["delta"] | ending})
    assert broken(events(*start, end), failed) == [f"error: the answer holds an error: {said}"]


@pytest.mark.parametrize(
    ("make", "ending"),
    [
        (answers.cohere_whole, {"finish_reason": "ERROR"}),
        (answers.interaction_whole, {"status": "failed"}),
        (answers.responses_whole, {"status": "failed"}),
    ],
)
def test_a_finish_reason_that_means_failure_is_broken(make, ending):
    assert len(broken(make(), make() | ending)) == 1


def test_coheres_first_api_may_close_with_an_error():
    def stream(reason):
        end = {"event_type": "stream-end", "finish_reason": reason, "response": {"text": "Hi"}}
        return events({"event_type": "text-generation", "text": "Hi"}, end)

    assert len(broken(stream("COMPLETE"), stream("ERROR_TOXIC"))) == 1


@pytest.mark.parametrize(
    ("going", "done"),
    [
        ({"token": "a"}, {"token": "", "details": {"finish_reason": "eos_token"}}),
        ({"out": [{"stop_reason": "not_finished"}]}, {"out": [{"stop_reason": "eos"}]}),
        ({"output": {"finish_reason": "null"}}, {"output": {"finish_reason": "stop"}}),
        ({"endReason": "STILL_WRITING"}, {"endReason": "ALL_SAID"}),
        ({"piece": "a", "stopReason": None}, {"piece": "", "stopReason": "end"}),
        ({"piece": "a", "is_end": False}, {"piece": "", "is_end": True}),
    ],
)
def test_an_unknown_providers_stream_that_no_longer_reaches_a_stop_reason_is_broken(going, done):
    whole, cut = events(going, going, done), events(going, going)
    assert broken(whole, cut) == ["finish reason: the answer ends with no finish reason"]
    assert broken(whole, events(going, done)) == []
    assert broken(whole, events(done)) == []
    assert broken(cut, events(going)) == []
    assert broken(cut, whole) == []


def test_an_unknown_providers_stream_may_stop_for_another_reason():
    old, new = (events({"piece": "a"}, {"stop_reason": each}) for each in ("eos", "limit"))
    assert broken(old, new) == []
