"""Each check of whole requests."""

import json

import pytest

from promptreview.flaws.finding import flaws_of_change
from tests.support.builders import cassette, chat, compared, interaction

ASK = "Is a kennel free on Friday?"
USER = {"role": "user", "content": ASK}
CALLS = {
    "openai": (
        {"role": "assistant", "tool_calls": [{"id": "c1", "function": {"name": "f"}}]},
        {"role": "tool", "tool_call_id": "c1", "content": "{{x}} None"},
    ),
    "responses": (
        {"type": "function_call", "id": "fc", "call_id": "c1", "name": "f", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "yes"},
    ),
    "anthropic": (
        {"role": "assistant", "content": [{"id": "c1", "name": "f", "input": {}}]},
        {"role": "user", "content": [{"tool_use_id": "c1", "content": "yes"}]},
    ),
    "bedrock": (
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c1", "input": {}}}]},
        {"role": "user", "content": [{"toolResult": {"toolUseId": "c1", "content": []}}]},
    ),
    "gemini": (
        {"role": "model", "parts": [{"functionCall": {"name": "f", "args": {}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}}}]},
    ),
}


def raised(old, new):
    sides = (cassette(*map(interaction, it if isinstance(it, list) else [it])) for it in (old, new))
    flaws = flaws_of_change("a.yaml", compared(*sides, "a.yaml"))
    return [f"{each.kind}: {each.message}" for each in flaws if not each.is_mended]


def kinds(old, new):
    return [each.partition(":")[0] for each in raised(old, new)]


def tool(name, description="Does it.", parameters=("dog",)):
    schema = {"type": "object", "properties": {each: {"type": "string"} for each in parameters}}
    return {"name": name, "description": description, "input_schema": schema}


@pytest.mark.parametrize(("call", "result"), CALLS.values(), ids=CALLS)
def test_a_call_and_its_result_need_each_other(call, result):
    whole = {"messages": [USER, call, result, USER]}
    assert raised(chat(ASK), whole) == []
    assert "without its call" in raised(whole, {"messages": [USER, result]})[0]
    assert "without its result" in raised(whole, {"messages": [USER, call, USER]})[0]
    assert raised(whole, {"messages": [USER, call]}) == []
    assert raised(whole, {"messages": [USER, result], "previous_response_id": "r"}) == []


def test_the_newest_message_twice_is_a_flaw_and_a_second_yes_is_not():
    assert kinds(chat(ASK), {"messages": [USER, USER]}) == ["said_twice"]
    assert raised(chat(ASK), chat(ASK, "Pardon?", ASK)) == []
    assert raised(chat(ASK), {"messages": [{"role": "user", "content": "yes"}] * 2}) == []


@pytest.mark.parametrize(
    ("now", "lacks"),
    [(tool("book", ""), "description"), (tool("book", parameters=()), "parameters")],
)
def test_a_tool_that_lost_something(now, lacks):
    (said,) = raised(chat(ASK, tools=[tool("book")]), chat(ASK, tools=[now]))
    assert said.endswith(f'"book" with no {lacks}')
    assert raised(chat(ASK), chat(ASK, tools=[now])) == []


def test_the_one_tool_with_no_description_stands_out():
    tools = [*map(tool, "abc"), tool("d", ""), {"type": "web_search"}]
    assert kinds(chat(ASK), chat(ASK, tools=tools)) == ["tool_empty"]


@pytest.mark.parametrize(
    ("system", "is_flaw"),
    [
        ("Call `find_kennel` first.", True),
        ("Always invoke find_kennel.", True),
        ("Use the `search` tool.", True),
        ("Use `find_kennel` to look for room.", True),
        ("Call `book_stay` first.", False),
        ("Do not call `find_kennel`.", False),
        ("Use `dog_name` as the title, and the `end_date` field.", False),
        ("Use `snake_case` for keys.", False),
        ("Install `some_thing` and list all `open_days`.", False),
    ],
)
def test_instructions_may_order_only_tools_that_are_offered(system, is_flaw):
    tools = [tool("book_stay", parameters=["dog_name"])]
    old, new = (chat(ASK, system=each, tools=tools) for each in ("Be kind.", system))
    assert kinds(old, new) == ["tool_unknown"] * is_flaw


def test_any_mention_of_a_tool_that_went_is_a_flaw():
    system = "Prices come from get_price."
    old = chat(ASK, system=system, tools=[tool("get_price")])
    assert kinds(old, chat(ASK, system=system)) == ["tool_unknown"]
    assert raised(old, chat(ASK, system="Be kind.")) == []


def turns(first, second):
    return [chat(ASK, **first), chat(ASK, "Yes.", "Book it.", **second)]


def blocks(time):
    cached = {"type": "text", "text": "Be kind.", "cache_control": {"type": "ephemeral"}}
    return {"system": [cached, {"type": "text", "text": f"It is {time}."}]}


def test_a_clock_or_the_order_of_tools_breaks_the_cache():
    steady = turns({}, {})
    clocks = ({"system": f"It is {time} now. " + "Be kind. " * 100} for time in ("9:01", "9:02"))
    (said,) = raised(steady, turns(*clocks))
    assert '"9:01" becomes "9:02"' in said
    assert "about 234 tokens" in said
    orders = ({"tools": list(map(tool, names))} for names in ("ab", "ba"))
    assert kinds(steady, turns(*orders)) == ["cache_broken"]


def test_another_agent_or_a_clock_after_the_cached_part_breaks_nothing():
    steady = turns({}, {})
    assert raised(steady, turns({"system": "You greet."}, {"system": "You book."})) == []
    assert raised(steady, turns(blocks("9:01"), blocks("9:02"))) == []


def test_a_request_in_a_snapshot_is_checked_too():
    old, new = (json.dumps({"sent": chat(ASK, system=f"Greet {it}.")}) for it in ("Ida", "{{a}}"))
    assert [each.text for each in flaws_of_change("a.json", compared(old, new))] == ["{{a}}"]
