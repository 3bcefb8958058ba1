"""Requests and answers are found by their shape, however a file keeps them."""

import json

import pytest
import yaml

from promptreview import formats
from tests.support.answers import anthropic_whole, chat_events, chat_whole
from tests.support.builders import SECRET, answer, chat, compared, events
from tests.support.builders import found as all_found

URL = "https://api.test/v1/chat/completions"
ROLE = "You answer for a bakery.\n\n"
ALLERGIES = "# Allergies\nName every nut that a cake holds, even if nobody asks.\n\n"
HOURS = "# Hours\nThe shop opens at six and closes when the bread is gone.\n"
WHOLE, SHORTER = ROLE + ALLERGIES + HOURS, ROLE + HOURS


def found(old, new, path="fixture"):
    """Without the findings that go with any loss of text."""
    findings = all_found(old, new, path)
    is_loss = any(kind == "lane_removed" for kind, _ in findings)
    return [
        each for each in findings if not (is_loss and each[0] in ("text_changed", "lane_resized"))
    ]


def asking(system, question="Is there rye today?"):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": question}]
    return {"model": "m", "messages": messages}


def lines(*values):
    return "\n".join(map(json.dumps, values))


def proxy(sent, got):
    entry = {"RequestUri": URL, "RequestMethod": "POST", "RequestBody": sent}
    return {"Entries": [entry | {"StatusCode": 200, "ResponseBody": got}], "Variables": {}}


def polly(sent, got):
    request = {"method": "POST", "url": URL, "postData": {"textJSON": sent}}
    response = {"status": 200, "content": {"textJSON": got}}
    return {"log": {"entries": [{"request": request, "response": response}]}}


def span(sent, got):
    calls = got["choices"][0]["message"].get("tool_calls") or []
    parts = [{"type": "tool_call", **each["function"]} for each in calls]
    output = [{"role": "assistant", "parts": [*parts, {"type": "text", "content": "Yes"}]}]
    return {
        "gen_ai.request.model": "m",
        "gen_ai.input.messages": json.dumps(sent["messages"]),
        "gen_ai.output.messages": json.dumps(output),
        "gen_ai.response.id": got["id"],
    }


def otlp(sent, got):
    pairs = [{"key": k, "value": {"stringValue": v}} for k, v in span(sent, got).items()]
    return {"resourceSpans": [{"spans": [{"spanId": got["id"], "attributes": pairs}]}]}


def numbered_span(sent, got):
    attributes = {"gen_ai.completion.0.content": "Yes", "gen_ai.response.id": got["id"]}
    for at, message in enumerate(sent["messages"]):
        attributes |= {f"gen_ai.prompt.{at}.{key}": text for key, text in message.items()}
    for at, call in enumerate(got["choices"][0]["message"].get("tool_calls") or []):
        attributes[f"gen_ai.completion.0.tool_calls.{at}.name"] = call["function"]["name"]
    return [{"attributes": attributes}]


LAYOUTS = {
    "two bodies": lambda sent, got: {"request": sent, "response": got},
    "two strings": lambda sent, got: {"req": json.dumps(sent), "res": json.dumps(got)},
    "any names": lambda sent, got: {"steps": [{"got": got, "kwargs": sent}]},
    "one after the other": lambda sent, got: [sent, got],
    "the answer in the request": lambda sent, got: [sent | {"completion": got}],
    "by hash": lambda sent, got: {f"{len(str(sent)):016x}": {"input": sent, "output": got}},
    "no status": lambda sent, got: {
        "request": {"method": "POST", "url": URL, "body": sent},
        "response": {"body": {"__type__": "ChatCompletion", "__data__": got}},
    },
    "bodies under any names": lambda sent, got: {
        "request": {"method": "POST", "url": URL, "kwargs": sent},
        "response": {"status": 200, "result": got},
    },
    "flat": lambda sent, got: [{"url": URL, "request_body": sent, "response_body": got}],
    "capitals": lambda sent, got: {
        "Request": {"Method": "POST", "URL": URL, "Body": json.dumps(sent)},
        "Response": {"StatusCode": 200, "Body": json.dumps(got)},
    },
    "test proxy": proxy,
    "test proxy, in lines": lambda sent, got: proxy(
        *(json.dumps(each, indent=1).splitlines(keepends=True) for each in (sent, got))
    ),
    "Polly, parsed": polly,
    "span": lambda sent, got: [{"span_id": got["id"], "attributes": span(sent, got)}],
    "OTLP": otlp,
    "numbered attributes": numbered_span,
    "a span's values": lambda sent, got: [
        {"attributes": {"input.value": json.dumps(sent), "output.value": json.dumps(got)}}
    ],
}
each_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


def recorded(layout, system, *tools, run):
    return layout(asking(system), chat_whole(*tools) | {"id": f"run-{run}"})


@each_layout
@pytest.mark.parametrize(("dump", "path"), [(json.dumps, "a.json"), (yaml.safe_dump, "a.yaml")])
def test_a_lost_section_is_the_only_finding_of_a_new_recording(layout, dump, path):
    old, new = recorded(layout, WHOLE, run=1), recorded(layout, SHORTER, run=2)
    [(kind, where)] = found(dump(old), dump(new), path)
    assert len(compared(dump(old), dump(new), path).edits) == 1
    assert kind == "lane_removed"
    assert where.endswith("Allergies")


@each_layout
def test_a_skipped_call_is_found(layout):
    old = recorded(layout, WHOLE, "stock", "order", run=1)
    new = recorded(layout, WHOLE, "order", run=2)
    assert found(json.dumps(old), json.dumps(new)) == [("call_removed", "response 1, call stock")]


@each_layout
def test_a_secret_is_found_and_not_shown(layout):
    old, new = recorded(layout, WHOLE, run=1), recorded(layout, f"{WHOLE}Use {SECRET}", run=1)
    result = compared(json.dumps(old), json.dumps(new))
    assert "secret" in [finding.kind for finding in result.findings]
    assert SECRET not in repr((result.findings, result.sections, result.edits, result.hidden))


@each_layout
def test_what_else_the_file_holds_is_compared(layout):
    run = recorded(layout, WHOLE, run=1)
    old, new = (json.dumps({"limit": limit, "run": run}) for limit in (1, 2))
    assert found(old, new) == [("value_changed", "file, limit")]


def test_a_prompt_beside_an_answer_keeps_its_sections():
    old, new = (json.dumps([{"prompt": text, "got": answer()}]) for text in (WHOLE, SHORTER))
    assert [kind for kind, _ in found(old, new)] == ["lane_removed"]


def test_a_prompt_that_is_the_key_of_its_answer_is_compared():
    old, new = (json.dumps({text: answer()}) for text in ("Is there rye?", "Is there spelt?"))
    assert compared(old, new).severity == "review"


def test_a_prompt_is_not_hidden_when_an_error_takes_the_place_of_its_answer():
    old = json.dumps({"prompt": WHOLE, "got": answer()})
    new = json.dumps({"prompt": SHORTER, "got": {"error": "busy"}})
    assert any("Allergies" in edit.removed for edit in compared(old, new).edits.values())


def test_chunks_between_requests_answer_the_request_before_them():
    old, new = (
        lines(asking(WHOLE), *chat_events(), asking(WHOLE, "And spelt?"), *chat_events(*tools))
        for tools in (["stock", "order"], ["order"])
    )
    assert found(old, new) == [("call_removed", "response 2, call stock")]


def test_a_stream_in_a_string_is_an_answer():
    old, new = (
        json.dumps({"sent": asking(WHOLE), "wire": events(*chat_events(*tools))})
        for tools in (["stock", "order"], ["order"])
    )
    assert found(old, new) == [("call_removed", "response 1, call stock")]


@pytest.mark.parametrize(
    "line",
    [
        lambda name, body: {"custom_id": name, "method": "POST", "url": "/v1/chat", "body": body},
        lambda name, body: {"custom_id": name, "params": body},
        lambda name, body: {"key": name, "request": body},
        lambda name, body: {"case": name, "call": body},
        lambda name, body: body,
    ],
)
def test_a_new_line_of_a_batch_leaves_the_others_alone(line):
    rye, spelt = line("a", asking(WHOLE)), line("b", asking(WHOLE, "And spelt?"))
    new = lines(line("c", asking(WHOLE, "Any buns left?")), rye, line("b", chat("And spelt?")))
    added, *rest = sorted(found(lines(rye, spelt), new, "a.jsonl"), key=lambda each: each[1])
    assert added[0] in ("interaction_added", "output_added")
    assert [(kind, where[-18:]) for kind, where in rest] == [("lane_removed", "message 1 (system)")]


def test_the_results_of_a_batch_are_paired_by_their_names():
    first, second = (
        {"custom_id": tool, "response": {"status_code": 200, "body": answer(**{tool: 1})}}
        for tool in ("stock", "order")
    )
    assert found(lines(first, second), lines(second, first)) == []


def test_requests_that_change_places_in_a_list_are_a_finding():
    first, second = asking(WHOLE), asking(SHORTER, "And spelt?")
    [(_, where)] = found(json.dumps([first, second]), json.dumps([second, first]))
    assert where.endswith("position")


def test_a_request_in_plain_yaml_has_its_lanes():
    old, new = (yaml.safe_dump({"cases": [asking(text)]}) for text in (WHOLE, SHORTER))
    assert [kind for kind, _ in found(old, new, "a.yaml")] == ["lane_removed"]


def test_a_request_in_a_string_has_its_lanes():
    old, new = (json.dumps({"log": [json.dumps(asking(text))]}) for text in (WHOLE, SHORTER))
    assert [kind for kind, _ in found(old, new)] == ["lane_removed"]


def test_yaml_that_loses_its_last_request_is_compared_as_text():
    old, new = yaml.safe_dump({"cases": [asking("Be brief.")], "n": 1}), "cases: []\nn: 1\n"
    assert {where for _, where in found(old, new, "a.yaml")} == {"text"}


def test_a_mock_that_no_longer_calls_a_tool_is_a_skipped_call():
    old, new = (
        json.dumps({"fixtures": [{"match": {"userMessage": "Bake"}, "response": response}]})
        for response in ({"toolCalls": [{"name": "stock", "arguments": {}}]}, {"content": "Done"})
    )
    urgent = [each for each in compared(old, new).findings if each.severity == "urgent"]
    assert [(each.kind, each.where) for each in urgent] == [
        ("call_removed", "response 1, call stock")
    ]


FRAMES = {
    "direction": lambda sent, data: {"direction": "sent" if sent else "received", "data": data},
    "strings": lambda sent, data: {"type": "send" if sent else "recv", "data": json.dumps(data)},
    "as keys": lambda sent, data: {"out" if sent else "in": data},
    "untold": lambda sent, data: data,
}


def session(frame, instructions=WHOLE, question="Any rye?", words=("Yes",), tools=(), late=False):
    item = {"type": "message", "role": "user", "content": [{"text": question}]}
    output = [{"type": "function_call", "name": name, "arguments": "{}"} for name in tools]
    output.append({"type": "message", "content": [{"text": "".join(words)}]})
    noted = [frame(False, {"type": "conversation.item.created", "item": item, "id": words[0]})]
    return lines(
        frame(True, {"type": "session.update", "session": {"instructions": instructions}}),
        frame(True, {"type": "conversation.item.create", "item": item}),
        *([] if late else noted),
        frame(True, {"type": "response.create"}),
        *(noted if late else []),
        *(frame(False, {"type": "response.output_text.delta", "delta": each}) for each in words),
        frame(False, {"type": "response.done", "response": {"output": output}}),
    )


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
class TestFrames:
    def test_a_lost_section_is_the_only_finding(self, frame):
        new = session(frame, SHORTER, words=("We ", "do"), late=True)
        assert [kind for kind, _ in found(session(frame), new)] == ["lane_removed"]

    def test_a_question_that_the_server_repeats_is_no_echo(self, frame):
        old, new = (session(frame, question=f"Is there any {it} left?") for it in ("rye", "bun"))
        assert compared(old, new).severity == "review"

    def test_a_skipped_call_is_found(self, frame):
        assert ("call_removed", "response 3, call stock") in found(
            session(frame, tools=["stock"]), session(frame)
        )


@pytest.mark.parametrize(
    "value",
    [
        [{"direction": "in", "data": {"subject": "Rye"}}, {"direction": "out", "data": {}}],
        {"staff": [{"name": "Ana", "role": "baker"}]},
        {"endpoints": [{"method": "GET", "url": "/bread", "description": "List the loaves"}]},
        {"interactions": [{"request": "Any rye?", "response": "Yes"}]},
        {"name": "nightly", "parameters": {"oven": 2}},
    ],
)
def test_other_data_stays_text(value):
    assert formats.read(yaml.safe_dump(value).encode(), "a.yaml").kind == "text"


def test_a_tool_in_a_file_of_its_own_is_compared_as_a_tool():
    schema = {"type": "object", "properties": {"loaf": {"type": "string"}}}
    tool = {"name": "order", "description": "Order bread.", "inputSchema": schema}
    new = json.dumps(tool | {"inputSchema": schema | {"required": ["loaf"]}}, sort_keys=True)
    assert {where for _, where in found(json.dumps(tool), new)} == {"definition, tool order"}


def message(*tools):
    return anthropic_whole(*tools) | {"type": "message", "role": "assistant"}


def test_a_log_of_whole_messages_is_no_conversation():
    old, new = (lines(chat("Rye?"), message(*tools)) for tools in (["stock", "order"], ["order"]))
    assert found(old, new) == [("call_removed", "response 1, call stock")]


@pytest.mark.parametrize(
    "holding",
    [
        lambda text: [{"role": "user", "content": text}, message()],
        lambda text: [{"role": "tool", "content": json.dumps({"jsonrpc": "2.0", "result": text})}],
        lambda text: [{"jsonrpc": "2.0", "id": 1, "result": {"content": [{"text": text}]}}],
    ],
)
def test_what_the_product_may_have_written_is_not_hidden_as_a_response(holding):
    assert compared(json.dumps(holding("Rye")), json.dumps(holding("Buns"))).severity == "review"


def test_the_name_that_an_answer_is_kept_under_counts_as_hidden():
    result = compared(json.dumps({"rye": answer("Yes")}), json.dumps({"buns": answer("No")}))
    assert any("recording name" in each.where for each in result.hidden)


def test_strings_within_strings_are_searched_only_so_deep():
    def nested(word):
        value = chat(word)
        for _ in range(12):
            value = "[" * 90 + json.dumps(value) + "]" * 90
        return json.dumps({"deep": value})

    assert found(nested("Rye"), nested("Buns"))
