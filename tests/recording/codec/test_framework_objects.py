"""Real LangChain messages and agents' contexts, as a builder's arguments and as its result."""

import pytest

LANGCHAIN = """
import uuid
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.content import create_text_block
from langchain_core.prompt_values import ChatPromptValue
from promptreview import record

def exchange(question):
    call = {"name": "find", "args": {"order": 7}, "id": str(uuid.uuid4())}
    return [
        HumanMessage(question, id=str(uuid.uuid4())),
        AIMessage("", tool_calls=[call], response_metadata={"id": uuid.uuid4().hex}),
        ToolMessage("found", tool_call_id=call["id"]),
    ]

@record
def build(history):
    system = SystemMessage("Never promise a date.", id=str(uuid.uuid4()))
    return ChatPromptValue(messages=[system, *exchange("An example"), *history])

@record
def single(question):
    return HumanMessage([create_text_block(question)], id=str(uuid.uuid4()))

def ask(question):
    build(exchange(question))
    single("Hello")
"""
PYDANTIC_AI = """
import dataclasses, uuid
from pydantic_ai import Agent, RunContext
from pydantic_ai.messages import ModelRequest, SystemPromptPart
from promptreview import record

@dataclasses.dataclass
class Customer:
    name: str
    visit: uuid.UUID

agent = Agent("openai-chat:gpt-4.1", deps_type=Customer)

@agent.instructions
@record
def build(ctx: RunContext[Customer]) -> str:
    return f"Never promise a date. {ctx.deps.name} asks: {ctx.prompt}"

@record
def opening():
    return [ModelRequest([SystemPromptPart("Hello")])]

def ask(question):
    agent.run_sync(question, deps=Customer("Cafe", uuid.uuid4()), message_history=opening())
"""
AGENTS = """
import dataclasses, uuid
from agents import Agent, Runner, function_tool, set_tracing_disabled
from promptreview import record
set_tracing_disabled(True)

@dataclasses.dataclass
class Customer:
    question: str
    visit: str

@function_tool
def refund(order: int) -> str:
    return "done"

@record
def build(ctx, agent):
    return f"Never promise a date. {agent.name} is asked: {ctx.context.question}"

@record
def greeting():
    return "Hello"

def ask(question):
    agent = Agent(name="Shop", instructions=build, tools=[refund], model="gpt-4.1")
    Runner.run_sync(agent, greeting(), context=Customer(question, str(uuid.uuid4())))
"""
USE = "import app\nfor question in ('Where?', 'Where?', 'When?'):\n    app.ask(question)"


def record(project, source):
    project.write({"app.py": source, "promptreview.toml": 'builders = ["app"]'})
    done = project.python("-c", USE, PROMPTREVIEW_RECORD="1")
    assert done.returncode == 0, done.stderr
    assert "promptreview:" not in done.stderr
    return {file: file.read_bytes() for file in project.root.glob("fixtures/*/*.json")}


@pytest.mark.parametrize("source", [LANGCHAIN, PYDANTIC_AI, AGENTS], ids=["lc", "pai", "agents"])
def test_random_ids_make_no_duplicates_and_replay_still_sees_an_edit(with_sdks, source):
    first = record(with_sdks, source)
    assert record(with_sdks, source) == first
    assert "3 of 3 matched" in with_sdks.promptreview("replay").stdout
    with_sdks.edit("app.py", "Never", "Always")
    assert with_sdks.promptreview("replay").stdout.count("differed: ") == 2


def test_a_part_of_the_context_that_is_not_recorded_is_named_on_replay(with_sdks):
    record(with_sdks, PYDANTIC_AI.replace("{ctx.prompt}", "{ctx.model.model_name}"))
    said = with_sdks.promptreview("replay").stdout
    assert "the builder reads RunContext.model, which is not recorded" in said


def test_an_id_that_the_model_reads_is_still_compared(with_sdks):
    order = "3f2b8c1e-9d4a-4b6f-8a2c-5e7d1f0a9b3c"
    record(with_sdks, LANGCHAIN.replace('{"order": 7}', f'{{"order_id": "{order}"}}'))
    with_sdks.edit("app.py", order, order.replace("3f", "4f"))
    assert with_sdks.promptreview("replay").stdout.count("differed: ") == 2
