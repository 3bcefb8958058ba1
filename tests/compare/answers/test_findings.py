import pytest

from tests.support import answers
from tests.support.answers import STREAMS, WHOLES, body, chat_whole
from tests.support.builders import answering, cassette, chat, compared, events, found, interaction

DONE = "data: [DONE]\n\n"


def findings(old, new, status=200, **settings):
    return compared(answering(old), answering(new, status=status), **settings).findings


def broken(old, new):
    return [each.where for each in findings(old, new) if each.kind == "answer_broken"]


def conversation(*turns):
    """Each turn is the tools that the model calls in it."""
    return cassette(
        *(
            interaction(chat(*"abcdefg"[: 2 * n + 1]), chat_whole(*tools))
            for n, tools in enumerate(turns)
        )
    )


def about_calls(old, new, **settings):
    every = compared(old, new, **settings).findings
    return [each.message for each in every if each.kind.startswith("call_")]


@pytest.mark.parametrize("make", WHOLES + STREAMS)
def test_a_skipped_tool_is_the_one_finding_and_is_urgent(make):
    (finding,) = findings(body(make, "validate", "refund"), body(make, "refund"))
    assert finding.kind == "call_removed"
    assert finding.severity == "urgent"
    assert finding.where == "response 1, call validate"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ([["a"]], [["a", "b"]], ["the model now calls b"]),
        ([["a"]], [["a", "a"]], ["the model calls a twice, not once"]),
        ([["a", "b", "c"]], [["c", "a", "b"]], ["the model now calls c first"]),
        ([["a"], ["b"], []], [["b"], []], ["the model no longer calls a"]),
        ([["a"], []], [["a"], ["b"], []], ["the model now calls b"]),
        # The request that came or went is the finding.
        ([["a", "b"], []], [["a"], ["b"], []], []),
        ([["a"], []], [["a"], ["a"], []], []),
    ],
)
def test_calls_are_compared_over_the_whole_conversation(old, new, said):
    assert about_calls(conversation(*old), conversation(*new)) == said


def test_requests_saved_in_another_order_move_no_call():
    first, second = (interaction(chat(name), chat_whole(name)) for name in ("oak", "elm"))
    assert found(cassette(first, second), cassette(second, first)) == []


@pytest.mark.parametrize(
    "settings",
    [{"compare_called_tools": False}, {"only_tools": ["b"]}, {"mask_paths": ["$..tool_calls"]}],
)
def test_a_project_can_leave_calls_out(settings):
    assert about_calls(conversation(["a", "b"]), conversation(["b"]), **settings) == []


def test_a_search_that_the_provider_runs_itself_is_no_call():
    searched = answers.anthropic_whole()
    searched["content"].append({"type": "server_tool_use", "name": "web_search", "input": {}})
    searched["usage"]["server_tool_use"] = {"web_search_requests": 1}
    assert findings(searched, answers.anthropic_whole()) == []


def test_other_words_are_no_finding_and_the_card_says_so():
    reworded = chat_whole("refund", arguments='{"amount": 400}', text="No refunds.")
    result = compared(answering(chat_whole("refund")), answering(reworded))
    assert result.findings == []
    assert [edit.title for edit in result.edits.values()] == [
        "The model answers in other words",
        "The model calls refund with other arguments",
    ]


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("small-2026-01-10", "small-2026-09-30", True),
        ("small", "small-mini", True),
        ("small-4", "small-4-1", True),
        ("small-2026-01-10", "small", False),
    ],
)
def test_another_model_answering_is_for_information(old, new, changed):
    said = [
        (each.kind, each.severity)
        for each in findings(chat_whole(model=old), chat_whole(model=new))
    ]
    assert said == [("model_changed", "info")] * changed


def test_a_model_that_was_asked_for_is_a_change_to_the_request_only():
    old, new = (cassette(interaction(chat("Hi", model=m), chat_whole(model=m))) for m in "ab")
    assert [kind for kind, _ in found(old, new)] == ["request_changed"]


@pytest.mark.parametrize("make", STREAMS)
def test_a_stream_that_stops_early_is_broken(make):
    whole = make()
    cut = whole[: 3 if make is answers.interaction_events else min(len(whole) - 1, 2)]
    assert broken(events(*whole), events(*cut))[0] == "finish reason"
    assert findings(events(*cut), events(*cut, cut[-1])) == []


def test_a_closing_frame_is_missed_only_where_it_used_to_come():
    stream = events(*answers.chat_events())
    assert broken(stream + DONE, stream) == ["[DONE]"]
    assert findings(stream, stream + DONE) == []


@pytest.mark.parametrize(
    "ending",
    [
        "event: error\ndata: The worker died.\n\n",
        events({"error": {"message": "The worker died."}}),
        events({"type": "error", "message": "The worker died."}),
        events({"type": "response.failed", "response": {"error": "The worker died."}}),
    ],
)
def test_an_error_event_is_broken_in_any_stream(ending):
    start = "event: piece\ndata: Hello\n\n"
    (finding,) = (each for each in findings(start, start + ending) if each.severity == "urgent")
    assert "The worker died." in finding.message
    assert "failed_recording" not in finding.details


@pytest.mark.parametrize(
    ("make", "emptied"),
    [
        (chat_whole, {"choices": []}),
        (chat_whole, {"choices": chat_whole(text=None)["choices"]}),
        (answers.anthropic_whole, {"content": []}),
        (answers.gemini_whole, {"candidates": []}),
        (answers.responses_whole, {"output": []}),
        (answers.bedrock_whole, {"output": {"message": {"content": []}}}),
    ],
)
def test_an_answer_with_nothing_in_it_is_broken(make, emptied):
    assert len(broken(make(), make() | emptied)) == 1


def test_an_image_or_an_answer_that_is_not_ready_is_not_empty():
    image = answers.gemini_whole()
    image["candidates"][0]["content"]["parts"] = [{"inlineData": {"data": "AAAA"}}]
    queued = answers.responses_whole() | {"status": "queued", "output": []}
    assert broken(answers.gemini_whole(), image) == []
    assert broken(answers.responses_whole(), queued) == []


def test_arguments_that_no_longer_parse_are_broken():
    whole = answers.anthropic_events("refund")
    cut = [each for each in whole if answers.HALVES[1] not in str(each)]
    assert broken(events(*whole), events(*cut)) == ["arguments of refund"]
    assert broken(chat_whole("refund"), chat_whole("refund", arguments="")) == []


def test_usage_that_is_always_null_is_broken():
    whole = answers.chat_events()
    assert broken(events(*whole), events(*whole[:-1])) == ["usage"]
    assert broken(chat_whole(), chat_whole() | {"usage": None}) == ["usage"]


def test_a_broken_answer_to_an_added_request_is_urgent_too():
    added = interaction(chat("More"), events(*answers.chat_events()[:2]))
    kinds = [kind for kind, _ in found(cassette(), cassette(interaction(), added))]
    assert kinds == ["answer_broken", "interaction_added"]


@pytest.mark.parametrize(
    ("status", "response"),
    [
        (400, {"error": {"message": "API key not valid. Please pass a valid API key."}}),
        (400, [{"error": {"details": [{"reason": "API_KEY_INVALID"}]}}]),
        (400, {"type": "error", "error": {"message": "Your credit balance is too low to go on."}}),
        (402, "Payment required"),
        (
            200,
            events(
                answers.anthropic_events()[0],
                {"type": "error", "error": {"type": "overloaded_error"}},
            ),
        ),
        (200, events({"error": {"code": 502, "message": "Upstream went away"}})),
    ],
)
def test_a_bad_key_no_credit_or_an_overload_is_a_failed_recording(status, response):
    (finding,) = findings(body(answers.anthropic_events, "refund"), response, status)
    assert finding.details["failed_recording"]
    assert finding.severity == "urgent"


def test_a_refused_parameter_is_no_failed_recording():
    (finding,) = findings(chat_whole(), {"error": {"message": "Unknown parameter: top_k"}}, 400)
    assert not finding.details["failed_recording"]


def test_a_failure_that_a_test_records_on_purpose_is_no_finding():
    old, new = (answering({"error": f"Incorrect API key {n}"}, status=400) for n in (1, 2))
    assert found(old, new) == []


def test_an_error_inside_a_choice_is_a_failed_recording():
    new = chat_whole()
    new["choices"][0] |= {"finish_reason": "error", "error": {"code": 502, "message": "Gone"}}
    (finding,) = findings(chat_whole(), new)
    assert finding.kind == "answer_broken"
    assert finding.details["failed_recording"]


def test_a_message_that_calls_a_tool_needs_no_content():
    new = answers.cohere_whole("refund")
    del new["message"]["content"]
    assert [each.kind for each in findings(answers.cohere_whole(), new)] == ["call_added"]


def test_a_prompt_that_is_no_longer_blocked_loses_no_path_and_a_blocked_one_is_urgent():
    answered = answers.gemini_whole()
    blocked = {
        "promptFeedback": {"blockReason": "SAFETY"},
        "usageMetadata": {"promptTokenCount": 9},
    }
    assert "path_removed" not in [each.kind for each in findings(blocked, answered)]
    assert compared(answering(answered), answering(blocked)).severity == "urgent"


def test_a_call_without_arguments_and_an_answer_without_reasoning_lose_no_path():
    new = answers.gemini_whole("refund")
    del new["candidates"][0]["content"]["parts"][-1]["functionCall"]["args"]
    assert findings(answers.gemini_whole("refund"), new) == []
    old = chat_whole()
    old["choices"][0]["message"]["reasoning"] = "They ask for money."
    assert findings(old, chat_whole()) == []
    settings = answers.responses_whole() | {"reasoning": {"effort": "low"}}
    assert [each.kind for each in findings(settings, answers.responses_whole())] == ["path_removed"]
