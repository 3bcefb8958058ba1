"""The real frameworks with fake models. One pytest runs them all, since they are slow to import."""

import json

from tests.support.model import captured

APP = """
from promptreview import lane

RULES = lane("rules", "Never promise a date.")

def refund(order: int) -> str:
    "Refund one order after checking it."
    return "done"
"""
TESTS = """
import asyncio, uuid, pytest
import agents, pydantic_ai
from agents.models.interface import Model
from langchain_core.language_models import BaseChatModel, FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from openai.types.responses import ResponseOutputMessage, ResponseOutputText
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.test import TestModel as Canned
from app import RULES, refund

ASKED = [("system", RULES), ("user", "When?")]

class ReturnsItself(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self

class KeepsNames(FakeListChatModel):
    def bind_tools(self, tools, **options):
        return self.bind(tools=[{"name": each.__name__} for each in tools])

class Answering:
    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=AIMessage("Soon"))])

class FromMixin(Answering, BaseChatModel):
    _llm_type = property(lambda self: "fake")

ON_IMPORT = ReturnsItself(messages=iter(["Soon"])).bind_tools([refund], tool_choice="any")

def test_langchain_itself():
    assert ON_IMPORT.invoke(ASKED, temperature=0.5).text == "Soon"

def test_langchain_names():
    model = KeepsNames(responses=["Soon"]).bind_tools([refund]).with_config(tags=["a"])
    assert "".join(each.text for each in model.stream(ASKED)) == "Soon"

def test_langchain_mixin():
    call = {"name": "refund", "args": {"order": 1}, "id": str(uuid.uuid4())}
    turn = [AIMessage("", tool_calls=[call]), ToolMessage("done", tool_call_id=call["id"])]
    asyncio.run(FromMixin().bind(tools=[refund], client=object()).ainvoke(ASKED + turn))

def test_pydantic_streamed():
    agent = pydantic_ai.Agent(Canned(), system_prompt=RULES, tools=[refund])
    async def run():
        async with agent.run_stream("When?") as result:
            await result.get_output()
    asyncio.run(run())

def test_pydantic_function():
    def answer(messages, info):
        part = TextPart("Soon") if messages[1:] else ToolCallPart("refund", {"order": 1})
        return ModelResponse([part])
    agent = pydantic_ai.Agent(FunctionModel(answer), instructions=RULES, tools=[refund])
    assert asyncio.run(agent.run("When?", model_settings={"temperature": 0.5})).output == "Soon"

class Scripted(Model):
    async def get_response(self, *args, **kwargs):
        text = ResponseOutputText(type="output_text", text="Soon", annotations=[])
        said = ResponseOutputMessage(
            id="1", type="message", role="assistant", status="completed", content=[text]
        )
        return agents.ModelResponse([said], agents.Usage(), None)
    def stream_response(self, *args, **kwargs): ...

def test_agents():
    agent = agents.Agent(
        "Shop", instructions=RULES, model=Scripted(), tools=[agents.function_tool(refund)],
        model_settings=agents.ModelSettings(temperature=0.5),
    )
    assert asyncio.run(agents.Runner.run(agent, "When?")).final_output == "Soon"

def test_real():
    from langchain_openai import ChatOpenAI
    ChatOpenAI(model="m").bind_tools([refund]).invoke(ASKED)

def test_unreadable():
    assert FromMixin().bind(tools=[1]).invoke("When?").text == "Soon"
"""


def test_what_each_fake_model_is_handed_is_pinned(capturing, with_sdks):
    project = capturing
    project.write({"app.py": APP, "test_app.py": TESTS})
    said = project.pytest("-k", "mixin").stdout
    assert "captured nothing" in said
    assert "set `capture_fake_models = true`" in said

    project.write({"promptreview.toml": "capture = true\ncapture_fake_models = true\n"})
    said = project.pytest().stdout
    assert "8 passed" in said, said
    assert "could not pin: a call of FromMixin (in 1 test)" in said
    pinned = captured(project)
    assert ["endpoint" in each for each in pinned["test_real"]] == [True]
    assert all('"lane": "rules"' in json.dumps(each) for each in pinned.values())
    assert pinned["test_langchain_itself"][0]["body"]["tool_choice"] == "any"
    for name in ("test_langchain_itself", "test_pydantic_function", "test_agents"):
        assert pinned[name][0]["body"]["temperature"] == 0.5
    assert "7 of 7 captured fixtures matched" in project.pytest().stdout

    project.commit()
    project.edit("app.py", "Never", "Always")
    project.edit("app.py", "after", "without")
    assert "7 failed" in project.pytest().stdout
    groups = json.loads(project.promptreview("diff", "--json").stdout)["groups"]
    assert [each["count"] for each in groups] == [7]
    assert all(f"app.py:{line}" in json.dumps(groups[0]["sources"]) for line in (4, 7))
