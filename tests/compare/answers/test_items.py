"""APIs whose answer is a list of items: OpenAI's Responses and Gemini's Interactions."""

import pytest

from tests.support import answers
from tests.support.builders import answering, asking, cassette, compared, events, found, interaction

PATCH = {"type": "apply_patch_call", "operation": {"type": "update_file", "path": "a", "diff": "+"}}
CLICK = {"type": "computer_call", "action": {"type": "click", "x": 1, "y": 2}}
NOTE = {"type": "policy_note", "says": "Refunds need a manager."}


def response(*items):
    whole = answers.responses_whole()
    return whole | {"output": [*whole["output"], *items]}


def response_stream(*items):
    *start, closing = answers.responses_events()
    done = ({"type": "response.output_item.done", "item": item} for item in items)
    return events(*start, *done, closing | {"response": closing["response"] | {"output": []}})


def steps(*items):
    whole = answers.interaction_whole()
    return whole | {"steps": [*whole["steps"], *items]}


def step_stream(*items):
    *start, closing = answers.interaction_events()
    more = ({"event_type": "step.start", "index": n, "step": s} for n, s in enumerate(items, 9))
    return events(*start, *more, closing)


def result(old, new):
    return compared(answering(old), answering(new))


def said(old, new):
    return [(f.severity, f.message) for f in result(old, new).findings if f.severity != "info"]


@pytest.mark.parametrize("make", [response, response_stream])
@pytest.mark.parametrize(
    ("item", "name"),
    [
        ({"type": "mcp_approval_request", "name": "erase", "arguments": "{}"}, "erase"),
        ({"type": "mcp_call", "name": "erase", "arguments": "{}"}, "erase"),
        (PATCH, "apply_patch_call update_file"),
        (CLICK, "computer_call"),
        ({"type": "shell_call", "action": {"commands": ["ls"]}}, "shell_call"),
        ({"type": "tool_search_call", "execution": "client", "arguments": {}}, "tool_search_call"),
        ({"type": "robot_call", "moves": 3}, "robot_call"),
        ({"type": "robot_order", "name": "lift"}, "lift"),
    ],
)
def test_each_kind_of_call_is_missed(make, item, name):
    assert said(make(item), make()) == [("urgent", f"the model no longer calls {name}")]


@pytest.mark.parametrize(
    ("make", "item"),
    [
        (response, {"type": "web_search_call", "action": {"query": "kettles"}}),
        (response, {"type": "tool_search_call", "execution": "server", "arguments": {}}),
        (response, {"type": "shell_call", "environment": {"type": "container_reference"}}),
        (steps, {"type": "google_search_call", "arguments": {"queries": ["kettles"]}}),
        (step_stream, {"type": "code_execution_call", "arguments": {"code": "1"}}),
    ],
)
def test_what_the_provider_runs_is_named_on_the_card_and_is_no_finding(make, item):
    gone = result(make(item), make())
    assert gone.findings == []
    assert [edit.title for edit in gone.edits.values()] == [
        f"The model no longer calls {item['type']}"
    ]


@pytest.mark.parametrize("make", [response, response_stream, steps, step_stream])
def test_an_unknown_kind_of_item_is_shown_and_compared(make):
    assert said(make(NOTE), make()) == [("review", "the model no longer gives policy_note")]
    assert said(make(), make(NOTE)) == [("review", "the model now gives policy_note")]
    same = result(make(NOTE | {"id": "a"}), make(NOTE | {"id": "b"})).sections[0].replies
    assert same.answers[1].said[1] == [("policy_note", {"says": NOTE["says"]})]
    assert not same.differ


def test_results_and_bookkeeping_are_no_calls():
    kinds = ("shell_call_output", "compaction", "reasoning", "current_time_reminder")
    assert said(response(*({"type": kind} for kind in kinds)), response()) == []
    assert said(steps({"type": "function_result", "name": "refund"}), steps()) == []


def test_calls_of_different_kinds_keep_their_order():
    ask = {"type": "function_call", "name": "ask", "arguments": "{}"}
    (finding,) = result(response(ask, CLICK), response(CLICK, ask)).findings
    assert finding.kind == "call_moved"


def test_another_action_or_operation_is_no_change_to_the_api():
    typing = CLICK | {"action": {"type": "type", "text": "Hi"}}
    assert said(response(CLICK), response(typing)) == []
    deleting = PATCH | {"operation": {"type": "delete_file", "path": "a"}}
    kinds = {each.kind for each in result(response(PATCH), response(deleting)).findings}
    assert kinds - {"enum_new"} == {"call_added", "call_removed"}


def test_the_arguments_of_a_call_with_no_name_are_the_models_own():
    search = {"type": "tool_search_call", "execution": "client"}
    old, new = (response(search | {"arguments": {key: "refunds"}}) for key in ("goal", "topic"))
    assert result(old, new).findings == []


def test_an_interaction_in_its_first_form_is_read():
    call = {"type": "function_call", "id": "c", "name": "refund", "arguments": {"amount": 4}}
    outputs = [{"type": "text", "text": "Done."}, call]
    stream = events(
        *(
            event
            for n, each in enumerate(outputs)
            for event in (
                {"event_type": "content.start", "index": n, "content": {"type": each["type"]}},
                {"event_type": "content.delta", "index": n, "delta": each},
            )
        ),
        {"event_type": "interaction.complete", "interaction": {"status": "completed"}},
    )
    replies = result({"status": "completed", "outputs": outputs}, stream).sections[0].replies
    assert [each.said for each in replies.answers] == [("Done.", [("refund", {"amount": 4})])] * 2
    assert replies.new_problems == []


@pytest.mark.parametrize(
    "given",
    [
        str,
        lambda text: {"type": "text", "text": text},
        lambda text: [{"type": "text", "text": text}],
        lambda text: [{"type": "user_input", "content": [{"type": "text", "text": text}]}],
    ],
)
def test_each_form_of_an_interactions_input_is_the_users_message(given):
    old, new = (
        asking({"system_instruction": f"Be {word}.", "input": given(f"Is it {word}?")})
        for word in ("kind", "rude")
    )
    assert found(old, new) == [
        ("text_changed", "request 1, system"),
        ("text_changed", "request 1, message 1 (user)"),
    ]


def test_steps_that_are_sent_back_are_echoes():
    def recording(run):
        call = {"type": "function_call", "id": f"call_{run}", "name": "look", "arguments": {}}
        answered = answers.interaction_whole(text=f"I will look, take {run}.")
        answered |= {"id": f"v1_{run}", "steps": [*answered["steps"], call]}
        asked = [{"type": "user_input", "content": [{"type": "text", "text": "Where is it?"}]}]
        back = {"type": "function_result", "call_id": call["id"], "result": "In Leeds."}
        return cassette(
            interaction({"input": asked}, answered),
            interaction({"input": [*asked, *answered["steps"], back]}, steps()),
            interaction({"input": [back], "previous_interaction_id": answered["id"]}, steps()),
        )

    assert found(recording("one"), recording("two")) == []
