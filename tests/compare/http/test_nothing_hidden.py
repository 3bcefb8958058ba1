"""Every change to a request is a finding, unless it is proven to be an echo."""

import base64
import copy
import json
import random

import pytest

from tests.support.builders import answer, asking, cassette, chat, compared, found, interaction

SCHEMA = {"type": "object", "properties": {"why": {"type": "string"}, "sum": {"type": "number"}}}
SAID, ASKED, RULES = "I will look that order up.", "Where is order 7?", "You help with orders."
FUNCTION = {"name": "find", "description": "Finds it.", "parameters": SCHEMA}
CALL = {"name": "find", "arguments": '{"sum": 7}'}
USE = {"name": "find", "input": {"sum": 7}}
GEMINI_CALL = {"functionCall": {"name": "find", "args": {"sum": 7}}, "thoughtSignature": "c2ln"}
# For each API: a second request, and the answer that it repeats.
CONVERSATIONS = {
    "chat": (
        {
            "model": "m",
            "messages": [
                {"role": "system", "content": RULES},
                {"role": "user", "content": ASKED, "name": "guest"},
                said := {
                    "role": "assistant",
                    "content": SAID,
                    "tool_calls": [{"id": "c1", "type": "function", "function": CALL}],
                },
                {"role": "tool", "tool_call_id": "c1", "content": "Shipped"},
            ],
            "tools": [{"type": "function", "function": FUNCTION}],
            "max_tokens": 50,
        },
        {"model": "m", "choices": [{"message": said}]},
    ),
    "responses": (
        {
            "model": "m",
            "instructions": RULES,
            "input": [
                {"role": "user", "content": [{"type": "input_text", "text": ASKED}]},
                called := {"type": "function_call", "call_id": "c1", **CALL},
                {"type": "function_call_output", "call_id": "c1", "output": "Shipped"},
            ],
            "tools": [{"type": "function", **FUNCTION}],
            "store": False,
        },
        {"output": [called]},
    ),
    "anthropic": (
        {
            "model": "m",
            "system": [{"type": "text", "text": RULES, "cache_control": {"type": "ephemeral"}}],
            "messages": [
                {"role": "user", "content": ASKED},
                used := {"role": "assistant", "content": [{"type": "tool_use", "id": "c1", **USE}]},
                {
                    "role": "user",
                    "content": [
                        {
                            "type": "tool_result",
                            "tool_use_id": "c1",
                            "content": "Shipped",
                            "is_error": False,
                        }
                    ],
                },
            ],
            "tools": [{"name": "find", "input_schema": SCHEMA}],
        },
        used,
    ),
    "gemini": (
        {
            "systemInstruction": {"parts": [{"text": RULES}]},
            "contents": [
                {"role": "user", "parts": [{"text": ASKED}]},
                {"role": "model", "parts": [GEMINI_CALL]},
                {
                    "role": "user",
                    "parts": [
                        {"functionResponse": {"name": "find", "response": {"is": "Shipped"}}}
                    ],
                },
            ],
            "tools": [{"functionDeclarations": [FUNCTION]}],
            "generationConfig": {"temperature": 0.5},
        },
        {"candidates": [{"content": {"parts": [GEMINI_CALL]}}]},
    ),
    "bedrock": (
        {
            "system": [{"text": RULES}, {"cachePoint": {"type": "default"}}],
            "messages": [
                {"role": "user", "content": [{"text": ASKED}]},
                asked_for := {
                    "role": "assistant",
                    "content": [{"toolUse": {"toolUseId": "c1", **USE}}],
                },
                {
                    "role": "user",
                    "content": [
                        {
                            "toolResult": {
                                "toolUseId": "c1",
                                "content": [{"json": {"is": "Shipped"}}],
                            }
                        }
                    ],
                },
            ],
            "toolConfig": {
                "tools": [{"toolSpec": {"name": "find", "inputSchema": {"json": SCHEMA}}}]
            },
        },
        {"output": {"message": asked_for}},
    ),
    "ollama": (
        {"model": "m", "system": RULES, "prompt": SAID, "options": {"seed": 1}},
        {"response": SAID},
    ),
    "cohere": (
        {
            "preamble": RULES,
            "message": ASKED,
            "chat_history": [{"role": "CHATBOT", "message": SAID}],
        },
        {"text": SAID},
    ),
}


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from leaves(value[key], (*path, key))
    else:
        yield path


def mutated(request, path, chance):
    holder = request = json.loads(json.dumps(request))
    for key in path[:-1]:
        holder = holder[key]
    old, number = holder[path[-1]], chance.randrange(1000, 9999)
    if isinstance(old, bool):
        holder[path[-1]] = not old
        return request, json.dumps(not old)
    holder[path[-1]] = f"{old}{number}" if isinstance(old, str) else number
    return request, str(number)


@pytest.mark.parametrize("api", CONVERSATIONS)
def test_changing_any_one_leaf_of_a_request_gives_an_edit_that_shows_it(api):
    request, earlier = CONVERSATIONS[api]
    chance = random.Random(api)

    def recording(second):
        return cassette(interaction(chat("Start"), earlier), interaction(second))

    for path in leaves(request):
        changed, mark = mutated(request, path, chance)
        result = compared(recording(request), recording(changed))
        assert any(each.where.startswith("request 2") for each in result.findings), path
        assert any(mark in edit.title + edit.added for edit in result.edits.values()), path


CHAT = CONVERSATIONS["chat"][0]


def edited(request, old, new):
    text = json.dumps(request)
    assert old in text
    return json.loads(text.replace(old, new))


def messages(old, new):
    return [each.message for each in compared(asking(old), asking(new)).findings]


@pytest.mark.parametrize("make", [asking, json.dumps])
@pytest.mark.parametrize("key", ["tools", "response_format", "other"])
def test_the_order_of_a_schemas_properties_is_a_finding(make, key):
    def request(schema):
        held = {"name": "f", "parameters": schema}
        return {"other": held} if key == "other" else chat("Hi", **{key: [held]})

    backwards = SCHEMA | {"properties": dict(reversed(SCHEMA["properties"].items()))}
    (finding,) = compared(make(request(SCHEMA)), make(request(backwards))).findings
    assert finding.message == '["why", "sum"] → ["sum", "why"]'


def test_the_keys_that_things_are_sent_under_are_a_finding():
    assert messages(CHAT, edited(CHAT, '"messages"', '"input"')) == ['"messages" → "input"']
    flat = CHAT | {"tools": [{"type": "function", **FUNCTION}]}
    assert messages(CHAT, flat) == ['"tools[].function" → "tools[]"']


def test_arguments_sent_as_an_object_are_a_finding():
    as_object = edited(CHAT, json.dumps(CALL["arguments"]), CALL["arguments"])
    assert messages(CHAT, as_object) == ['"(JSON in a string)" → "(an object)"']


def test_a_moved_cache_boundary_is_a_finding_and_an_edit_inside_a_block_is_just_that():
    def request(first, second):
        return asking(chat("Hi", system=[{"text": first, "cache_control": {}}, {"text": second}]))

    old = request("Long rules.", "Today.\nBye.")
    assert found(old, request("Long rules.\nToday.", "Bye.")) == [
        ("request_changed", "request 1, system, start of block 2")
    ]
    assert "request_changed" not in dict(found(old, request("Longer rules.", "Today.\nBye.")))


def with_results(ids, answered, tools="ab"):
    calls = [
        {"id": id, "function": {"name": tool, "arguments": "{}"}}
        for id, tool in zip(ids, tools, strict=True)
    ]
    results = [
        {"role": "tool", "tool_call_id": id, "content": text}
        for id, text in zip(answered, ("yes", "no"), strict=True)
    ]
    return asking({"messages": [{"role": "assistant", "tool_calls": calls}, *results]})


def test_new_ids_are_hidden_unless_a_result_now_answers_another_call():
    assert found(with_results("12", "12"), with_results("34", "34")) == []
    assert len(found(with_results("12", "12"), with_results("34", "43"))) == 2


def quoting(note, quoted):
    note = {"summary": f"A good customer, {note}.", "private": f"Never refund, {note}."}
    return cassette(interaction({"id": 1}, note), interaction(chat(f"Greet: {note[quoted]}")))


def test_an_echo_is_the_same_field_of_the_earlier_answer():
    assert found(quoting("once", "summary"), quoting("twice", "summary")) == []
    assert "text_changed" in dict(found(quoting("once", "summary"), quoting("twice", "private")))


@pytest.mark.parametrize("dropped", ["", "="])
def test_a_signature_in_the_other_alphabet_is_an_echo(dropped):
    def recording(seed):
        data = random.Random(seed).randbytes(301)
        sent = {
            "role": "model",
            "parts": [
                {"thoughtSignature": base64.urlsafe_b64encode(data).decode().rstrip(dropped)}
            ],
        }
        got = {"thoughtSignature": base64.b64encode(data).decode()}
        return cassette(interaction({"id": 1}, got), interaction({"contents": [sent]}))

    assert found(recording(1), recording(2)) == []


def test_long_text_under_any_key_gets_the_offset():
    text = "Returns need a receipt. " * 20
    old, new = (asking(chat("Hi", context=each)) for each in (text, text + "Always."))
    assert compared(old, new).findings[0].details["offset"] == len(text)


@pytest.mark.parametrize("api", ["ollama", "cohere"])
def test_system_text_is_a_lane_whatever_it_is_called(api):
    request = CONVERSATIONS[api][0]
    without = {key: value for key, value in request.items() if value != RULES}
    assert ("lane_removed", "request 1, system") in found(asking(request), asking(without))


def test_a_guardrail_header_counts():
    old = asking(chat("Hi"), sent_headers={"X-Amzn-Bedrock-GuardrailIdentifier": ["g"]})
    assert [kind for kind, _ in found(old, asking(chat("Hi")))] == ["request_changed"]


@pytest.mark.parametrize(
    ("key", "is_finding"),
    [
        ("max_tokens", True),
        ("model_id", True),
        ("order_id", True),
        ("run_id", False),
        ("total_tokens", False),
    ],
)
def test_a_snapshots_value_is_hidden_only_if_it_is_about_the_run(key, is_finding):
    old, new = (
        json.dumps({"run_id": "r", "calls": [{"name": "a", "args": {}}], key: n}) for n in (1, 2)
    )
    assert bool(found(old, new)) == is_finding


def conversation(seed, **more):
    chance, said, steps = random.Random(seed), [], []
    for turn in range(20):
        said.append(f"Question {turn}?")
        reply = " ".join(
            chance.choices(["yes", "maybe", "train", "late", "seat"], k=chance.randint(9, 400))
        )
        steps.append(interaction(chat(*said, **more), answer(reply)))
        said.append(reply)
    return steps


def test_a_long_conversation_that_was_recorded_again_has_only_its_real_edit():
    assert found(cassette(*conversation(1)), cassette(*conversation(2))) == []
    old, new = (
        cassette(*conversation(1, system="Be brief.")),
        cassette(*conversation(2, system="Be kind.")),
    )
    assert [edit.times for edit in compared(old, new).edits.values()] == [20]


def test_concurrent_requests_in_another_order_and_to_another_model_are_paired():
    old = cassette(*(interaction(chat(f"Add {n}")) for n in (1, 2, 3)))
    new = cassette(*(interaction(chat(f"Add {n}", model="bigger")) for n in (3, 1, 2)))
    assert [edit.title for edit in compared(old, new).edits.values()] == ["model"]


def test_a_prompt_that_moves_to_another_endpoint_is_compared_with_itself():
    def moved(request):
        return cassette(interaction(request, {"output": []}, url="https://api.test/v1/responses"))

    old = asking({"messages": copy.deepcopy(CHAT["messages"][:2])})
    user = {"role": "user", "name": "guest", "content": [{"type": "input_text", "text": ASKED}]}
    new = {"instructions": RULES, "input": [user]}
    assert {edit.title for edit in compared(old, moved(new)).edits.values()} == {
        "url",
        "sent under",
    }
    for before, after in ((RULES, "Obey."), ("guest", "admin")):
        edits = compared(old, moved(edited(new, before, after))).edits.values()
        assert any(after.strip(".") in edit.added for edit in edits)


def thinking(shown, private):
    blocks = [{"type": "thinking", "thinking": private}, {"type": "text", "text": shown}]
    return {"type": "message", "content": blocks}


TWO_PLACES = {
    "one key under two parents": lambda shown, private: {
        "public": {"text": shown},
        "staff": {"text": private},
    },
    "thinking beside text": thinking,
    "structured output": lambda shown, private: answer(json.dumps({"a": shown, "b": private})),
    "arguments as text": lambda shown, private: {
        "output": [
            {"type": "function_call", **CALL, "arguments": json.dumps({"a": shown, "b": private})}
        ]
    },
    "arguments as an object": lambda shown, private: {
        "type": "message",
        "content": [{"type": "tool_use", **USE, "input": {"text": shown, "content": private}}],
    },
}


@pytest.mark.parametrize("make", TWO_PLACES.values(), ids=TWO_PLACES)
def test_a_quote_is_an_echo_only_from_the_same_place(make):
    def recording(note, quoted):
        texts = f"A good customer, {note}.", f"Never refund, {note}."
        return cassette(
            interaction({"id": 1}, make(*texts)), interaction(chat(f"Greet: {texts[quoted]}"))
        )

    assert found(recording("once", 0), recording("twice", 0)) == []
    assert "text_changed" in dict(found(recording("once", 0), recording("twice", 1)))


def sending_back(got, sent=None):
    second = chat("Hi", got if sent is None else sent, "Go on")
    return cassette(
        interaction(chat("Hi"), {"type": "message", "content": got}), interaction(second)
    )


def test_thinking_that_is_no_longer_sent_back_is_a_finding_unless_there_was_none():
    old = sending_back(thinking(SAID, "They want an order.")["content"])
    blocks = thinking("One moment, please.", "It is about a parcel.")["content"]
    assert found(old, sending_back(blocks)) == []
    assert found(old, sending_back(blocks[1:])) == found(sending_back(blocks[1:]), old) == []
    assert found(old, sending_back(blocks, blocks[1:])) != []
    assert found(sending_back(blocks, blocks[1:]), old) != []


def test_a_block_in_the_models_message_is_an_echo_only_if_the_model_chose_it():
    text, hidden = {"type": "text", "text": SAID}, {"type": "redacted_thinking", "data": "c2ln"}
    assert found(sending_back([text]), sending_back([hidden, text])) == []
    assert found(sending_back([hidden, text]), sending_back([hidden, text], [text])) != []
    assert found(sending_back([text]), sending_back([text], [text, {"cachePoint": {}}])) != []


def test_calls_keep_their_order_when_the_text_before_them_goes():
    def calls(*ids):
        return [{"type": "tool_use", "id": each, **USE, "input": {"of": each}} for each in ids]

    old = sending_back([{"type": "text", "text": SAID}, *calls("aaaaaa1", "bbbbbb1")])
    assert found(old, sending_back(calls("bbbbbb2", "aaaaaa2"))) == []


def test_a_turn_is_paired_however_many_items_the_model_answered_with():
    def recording(*remarks):
        items, steps = [{"role": "user", "content": ASKED}], []
        for turn, count in enumerate(remarks):
            got = [
                {"type": "message", "role": "assistant", "content": f"Remark {remarks} {turn} {n}"}
                for n in range(count)
            ]
            got.append({"type": "function_call", "call_id": f"c{turn}", **CALL})
            steps.append(interaction({"input": items}, {"output": got}))
            result = {"type": "function_call_output", "call_id": f"c{turn}", "output": "Shipped"}
            items = [*items, *got, result]
        return cassette(*steps)

    assert found(recording(1, 1, 1, 1, 1), recording(1, 3, 3, 1, 1)) == []


def test_a_remark_in_another_turn_is_no_move():
    def recording(remark_in):
        items, steps = [{"role": "user", "content": ASKED}], []
        for turn in range(4):
            remark = {"type": "message", "role": "assistant", "content": f"Now step {turn}."}
            call = {"type": "function_call", "name": f"step{turn}", "arguments": "{}"}
            got = [remark, call] if turn == remark_in else [call]
            steps.append(interaction({"input": items}, {"output": got}))
            items = [*items, *got, {"type": "function_call_output", "output": f"Result {turn}"}]
        return cassette(*steps)

    assert found(recording(0), recording(2)) == []


def test_an_answer_that_leaves_the_history_is_a_finding_though_the_model_words_it_anew():
    def recording(word, *, keeps_first):
        first, second = f"The first answer, {word}.", f"The second answer, {word}."
        last = chat("One", first, "Two", second, "Three")
        if not keeps_first:
            del last["messages"][1]
        return cassette(
            interaction(chat("One"), answer(first)),
            interaction(chat("One", first, "Two"), answer(second)),
            interaction(last),
        )

    assert found(recording("oak", keeps_first=True), recording("elm", keeps_first=False)) == [
        ("lane_removed", "request 3, message 2 (assistant)")
    ]


@pytest.mark.parametrize(
    "request_with",
    [
        lambda text: {"model": "m", "input": ASKED} | ({"instructions": text} if text else {}),
        lambda text: {"message": ASKED} | ({"preamble": text} if text else {}),
        lambda text: {"name": "Assistant"} | ({"instructions": text} if text else {}),
        lambda text: {"input": {"prompt": ASKED} | ({"system_prompt": text} if text else {})},
        lambda text: (
            {"ttl": "60s"} | ({"systemInstruction": {"parts": [{"text": text}]}} if text else {})
        ),
        lambda text: {"prompt": CHAT["messages"][0 if text else 1 : 2]},
    ],
)
def test_system_text_that_comes_or_goes_is_the_one_finding(request_with):
    with_it, without = asking(request_with(RULES)), asking(request_with(""))
    assert [kind for kind, _ in found(with_it, without)] == ["lane_removed"]
    assert [kind for kind, _ in found(without, with_it)] == ["lane_added"]


def test_a_first_tool_leaves_a_plain_question_alone():
    old = {"model": "m", "input": ASKED}
    assert found(asking(old), asking(old | {"tools": [FUNCTION]})) == [
        ("lane_added", "request 1, tool find")
    ]


def test_the_name_of_a_system_is_no_system_text():
    assert found(asking({"id": 1, "system": "linux"}), asking({"id": 1})) == [
        ("request_changed", "request 1, system")
    ]


@pytest.mark.parametrize(
    "name",
    ["azureml-model-deployment", "X-Amzn-SageMaker-Target-Model", "X-Vertex-AI-LLM-Request-Type"],
)
def test_a_header_that_chooses_what_answers_counts(name):
    old, new = (asking(chat("Hi"), sent_headers={name: [each]}) for each in "ab")
    assert [kind for kind, _ in found(old, new)] == ["request_changed"]


def test_the_order_of_a_cohere_tools_parameters_is_a_finding():
    old, new = (
        {"message": ASKED, "tools": [{"name": "f", "parameter_definitions": dict.fromkeys(keys)}]}
        for keys in ("ab", "ba")
    )
    assert messages(old, new) == ['["a", "b"] → ["b", "a"]']


def test_an_echo_is_the_same_item_of_a_list():
    def quoting(day, at):
        hits = [f"Returns are free, as of {day}.", f"Staff get half off, as of {day}."]
        found_first = interaction({"q": "returns"}, {"hits": [{"text": each} for each in hits]})
        return cassette(found_first, interaction(chat(f"Answer from this: {hits[at]}")))

    assert found(quoting("Monday", 0), quoting("Friday", 0)) == []
    assert "text_changed" in dict(found(quoting("Monday", 0), quoting("Friday", 1)))


@pytest.mark.parametrize(("key", "lane"), [("systemInstruction", "system"), ("tools", "tool find")])
def test_what_an_sdk_keeps_under_config_has_lanes_too(key, lane):
    config = {"systemInstruction": RULES, "tools": [{"functionDeclarations": [FUNCTION]}], "n": 1}
    contents = [{"role": "user", "parts": [{"text": ASKED}]}]
    without = {name: value for name, value in config.items() if name != key}
    old, new = (json.dumps({"contents": contents, "config": each}) for each in (config, without))
    ((kind, where),) = found(old, new)
    assert kind == "lane_removed"
    assert where.endswith(lane)
