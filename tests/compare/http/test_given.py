"""What an MCP server gives to the model is compared as a request."""

import json

import pytest

from tests.support.builders import SECRET, answering, cassette, compared, events, found, interaction

ASK = {"jsonrpc": "2.0", "id": 1, "method": "any/list"}
TRANSPORTS = {
    "HTTP": lambda reply: cassette(interaction(ASK, reply)),
    "a stream": lambda reply: cassette(interaction(ASK, events(reply))),
    "a stream of its own": lambda reply: cassette(
        interaction("", "data: /post\n\n" + events(reply))
    ),
    "pairs": lambda reply: json.dumps({"interactions": [{"request": ASK, "response": reply}]}),
    "lines": lambda reply: f"{json.dumps(ASK)}\n{json.dumps(reply)}\n",
    "directions": lambda reply: json.dumps(
        [{"from": "client", "message": ASK}, {"from": "server", "message": reply}]
    ),
    "the reply alone": json.dumps,
}
each_transport = pytest.mark.parametrize("transport", TRANSPORTS.values(), ids=TRANSPORTS)


def tool(name, description="Ask the baker first."):
    return {"name": name, "description": description, "inputSchema": {"type": "object"}}


def reply(**result):
    return {"jsonrpc": "2.0", "id": 1, "result": result}


@each_transport
@pytest.mark.parametrize(
    "giving",
    [
        lambda text: reply(tools=[tool("cancel", text)]),
        lambda text: reply(protocolVersion="1", instructions=text),
        lambda text: reply(prompts=[{"name": "cancel", "description": text}]),
        lambda text: reply(messages=[{"role": "user", "content": {"type": "text", "text": text}}]),
    ],
)
def test_other_words_are_an_edit(transport, giving):
    result = compared(transport(giving("Ask first.")), transport(giving("Never ask.")))
    assert result.severity == "review"
    assert any("Never" in edit.added for edit in result.edits.values())


@each_transport
@pytest.mark.parametrize("kept", [[], [tool("order")]])
def test_a_lost_tool_is_a_lost_lane(transport, kept):
    old, new = transport(reply(tools=[*kept, tool("cancel")])), transport(reply(tools=kept))
    [(kind, where)] = found(old, new)
    assert kind == "lane_removed"
    assert where.endswith("tool cancel")


@each_transport
def test_a_secret_in_a_description_is_not_shown(transport):
    old, new = (transport(reply(tools=[tool("order", text)])) for text in ("Order.", SECRET))
    result = compared(old, new)
    assert result.secrets
    assert SECRET not in repr((result.findings, result.sections, result.edits, result.hidden))


def test_the_result_of_a_call_is_still_compared_by_shape():
    old, new = (reply(content=[{"type": "text", "text": text}]) for text in ("3 left", "4 left"))
    assert found(TRANSPORTS["HTTP"](old), TRANSPORTS["HTTP"](new)) == []


def test_an_added_listing_shows_its_tools():
    listing = interaction(ASK, reply(tools=[tool("cancel")]), url="https://shop.test/mcp")
    [edit] = compared(cassette(interaction()), cassette(interaction(), listing)).edits.values()
    assert "Ask the baker first." in edit.added


def test_tools_that_a_provider_lists_in_its_answer_are_compared():
    old, new = (
        answering({"object": "response", "output": [{"type": "mcp_list_tools", "tools": tools}]})
        for tools in ([tool("order"), tool("cancel")], [tool("order")])
    )
    assert found(old, new) == [("lane_removed", "response 1, tool cancel")]
