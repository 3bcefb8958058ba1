import pytest

from promptreview import formats
from promptreview.compare.fixtures import lanes_of
from tests.support.builders import (
    answer,
    asking,
    cassette,
    chat,
    compared,
    events,
    found,
    interaction,
)

TOOL = {"name": "refund", "description": "Pays back."}
DIALECTS = {
    "OpenAI chat": lambda system: {
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": "Hi"}],
        "tools": [{"type": "function", "function": TOOL}],
    },
    "OpenAI responses": lambda system: {"instructions": system, "input": "Hi", "tools": [TOOL]},
    "Anthropic": lambda system: {
        "system": [{"type": "text", "text": system}],
        "messages": [{"role": "user", "content": "Hi"}],
        "tools": [TOOL],
    },
    "Gemini": lambda system: {
        "systemInstruction": {"parts": [{"text": system}]},
        "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
        "tools": [{"functionDeclarations": [TOOL]}],
    },
    "Bedrock Converse": lambda system: {
        "system": [{"text": system}],
        "messages": [{"role": "user", "content": [{"text": "Hi"}]}],
        "toolConfig": {"tools": [{"toolSpec": TOOL}]},
    },
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_lanes_are_derived_from_each_providers_request(dialect):
    old, new = (asking(DIALECTS[dialect](text)) for text in ("Be brief.", "Be very brief."))
    tool, system, user, parameters = lanes_of(formats.read(old.encode()))
    assert tool == "tool refund"
    assert "system" in system
    assert "user" in user
    assert parameters == "parameters"
    changed, resized = compared(old, new).findings
    assert [changed.details[key] for key in ("offset", "now_length", "recorded_length")] == [
        3,
        14,
        9,
    ]
    assert resized.kind == "lane_resized"
    assert resized.details["lane"] == system


def test_one_inserted_message_leaves_the_later_ones_alone():
    old = chat("one", "two", "three", "four")
    new = chat("one", "two", "three", "four")
    new["messages"].insert(1, {"role": "user", "content": "extra"})
    assert found(asking(old), asking(new)) == [("lane_added", "request 1, message 2 (user)")]


def test_what_is_not_text_in_a_message_is_compared_too():
    def request(**more):
        return asking(chat([{"type": "text", "text": "Hi", **more}]))

    assert found(request(), request(cache_control={"type": "ephemeral"})) == [
        ("request_changed", "request 1, message 1 (user), content[0].cache_control")
    ]


def test_parameters_and_version_headers_are_findings_and_other_headers_are_hidden():
    old = asking(
        chat("Hi", temperature=0, top_p=1),
        sent_headers={"anthropic-version": "1", "user-agent": "a"},
    )
    new = asking(
        chat("Hi", temperature=1, top_p=1.0),
        sent_headers={"anthropic-version": "2", "user-agent": "b"},
    )
    assert found(old, new) == [
        ("request_changed", "request 1, header anthropic-version"),
        ("request_changed", "request 1, temperature"),
    ]


def conversation(said, call_id, follow_up="Thanks", streamed=False):
    call = {
        "id": call_id,
        "type": "function",
        "function": {"name": "look", "arguments": f'{{"q": "{said}"}}'},
    }
    response = answer(said)
    response["choices"][0]["message"]["tool_calls"] = [call]
    if streamed:
        pieces = [
            {"content": said[:5]},
            {"content": said[5:]},
            {"tool_calls": [call | {"index": 0}]},
        ]
        response = events(*({"choices": [{"index": 0, "delta": piece}]} for piece in pieces))
    second = chat("Hi")
    second["messages"] += [
        {"role": "assistant", "content": said, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": "found"},
        {"role": "user", "content": follow_up},
    ]
    return cassette(interaction(chat("Hi"), response), interaction(second))


@pytest.mark.parametrize("streamed", [False, True])
def test_a_request_that_only_echoes_an_earlier_answer_is_no_change(streamed):
    old = conversation("Let me look that up.", "call_1", streamed=streamed)
    assert found(old, conversation("One moment, please.", "call_2", streamed=streamed)) == []
    edited = conversation("One moment, please.", "call_2", "Thankz", streamed=streamed)
    assert found(old, edited) == [("text_changed", "request 2, message 4 (user)")]


def test_an_assistant_message_that_the_user_wrote_is_no_echo():
    def few_shot(example):
        return cassette(interaction(), interaction(chat("Question", example, "Next")))

    assert ("text_changed", "request 2, message 2 (assistant)") in found(
        few_shot("Yes."), few_shot("No!!")
    )


def test_dropping_the_earlier_answer_from_the_history_is_a_change():
    said = "Hello there, how can I help?"
    forgetful = {
        "model": "m",
        "messages": [{"role": "user", "content": text} for text in ("Hi", "More")],
    }
    old, new = (
        cassette(interaction(), interaction(second))
        for second in (chat("Hi", said, "More"), forgetful)
    )
    assert found(old, new) == [("lane_removed", "request 2, message 2 (assistant)")]


A, B, C = (interaction(chat(name), {name: 1}) for name in ("alpha", "beta", "gamma"))


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        ((C, A, B), []),
        ((A, C), [("interaction_removed", "request 2")]),
        ((A, B, B, C), [("interaction_added", "request 3")]),
        (
            (interaction(url="https://auth.test/token"), A, B, C),
            [("interaction_added", "request 1")],
        ),
    ],
)
def test_interactions_are_paired_when_reordered_dropped_repeated_or_added(now, expected):
    assert found(cassette(A, B, C), cassette(*now)) == expected


@pytest.mark.parametrize(
    "url", ["https://g.test/v1/models/{}:generateContent", "https://b.test/model/{}/converse"]
)
def test_another_model_in_the_url_is_the_same_interaction_and_may_be_ones_own_doing(url):
    old = cassette(interaction(response={"a": 1, "b": 1}, url=url.format("flash")))
    removed, changed = compared(
        old, cassette(interaction(response={"a": 1}, url=url.format("pro-2")))
    ).findings
    assert removed.kind == "path_removed"
    assert changed.where == "request 1, url"
    assert "your own doing" in removed.details["note"]


@pytest.mark.parametrize(
    ("template", "is_change"),
    [("Check this: {}", False), ("Check this: ", True), ("Check this: {0} {0}", True)],
)
def test_a_quoted_answer_may_differ_and_may_not_go_or_double(template, is_change):
    def chained(said, quoting):
        return cassette(interaction(response=answer(said)), interaction(chat(quoting.format(said))))

    assert (
        bool(
            found(
                chained("The first long answer.", "Check this: {}"),
                chained("Another long answer.", template),
            )
        )
        == is_change
    )


def test_only_a_credential_in_the_query_is_hidden():
    old, new = (
        cassette(interaction(url=f"https://a.test/s?keyword={word}&api_key={word}"))
        for word in "ab"
    )
    assert found(old, new) == [("request_changed", "request 1, query.keyword")]
