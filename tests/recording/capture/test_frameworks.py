"""Real SDKs and frameworks against a stand-in: green, red on an edit, approved, green again."""

import pytest

from tests.support.model import captured
from tests.support.server import review_link

SETTINGS = """
INSTRUCTIONS = "Never promise a date."
DESCRIPTION = "Refund one order after checking it."
MODEL = "gpt-4.1"
"""
# It knows nothing of promptreview.
APP = """
import os
from settings import DESCRIPTION, INSTRUCTIONS, MODEL

SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}

def refund(order: int) -> str:
    return "done"
refund.__doc__ = DESCRIPTION

def with_openai(question):
    import openai
    function = {"name": "refund", "description": DESCRIPTION, "parameters": SCHEMA}
    messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": question}]
    chunks = openai.OpenAI().chat.completions.create(
        model=MODEL, messages=messages, stream=True,
        tools=[{"type": "function", "function": function}],
    )
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)

def with_anthropic(question):
    import anthropic
    tool = {"name": "refund", "description": DESCRIPTION, "input_schema": SCHEMA}
    return anthropic.Anthropic().messages.create(
        model=MODEL, max_tokens=99, system=INSTRUCTIONS, tools=[tool],
        messages=[{"role": "user", "content": question}],
    ).content[0].text

def with_langchain(question):
    from langchain_openai import ChatOpenAI
    model = ChatOpenAI(model=MODEL).bind_tools([refund])
    return model.invoke([("system", INSTRUCTIONS), ("user", question)]).text

def with_pydantic_ai(question):
    from pydantic_ai import Agent
    agent = Agent(f"openai-chat:{MODEL}", instructions=INSTRUCTIONS, tools=[refund])
    return agent.run_sync(question).output

def with_agents(question):
    from agents import Agent, Runner, function_tool
    agent = Agent("Shop", instructions=INSTRUCTIONS, model=MODEL, tools=[function_tool(refund)])
    return Runner.run_sync(agent, question).final_output
"""
TESTS = """
import app, pytest

@pytest.mark.parametrize("name", ["openai", "anthropic", "langchain", "pydantic_ai", "agents"])
def test_answer(name):
    assert getattr(app, f"with_{name}")("My kettle broke.") == "I will refund you."
"""


@pytest.fixture
def project(capturing, with_sdks, server):
    capturing.variables |= server.create_project("frameworks")
    capturing.write({"settings.py": SETTINGS, "app.py": APP, "test_app.py": TESTS})
    return capturing


def test_each_changed_word_shows_in_each_until_it_is_approved_and_pulled(project, server):
    first = project.pytest()
    assert "5 passed" in first.stdout, first.stdout
    assert len(captured(project)) == 5
    project.commit()
    server.admin().accept_baseline(review_link(project.promptreview("upload", "--event", "push")))
    project.git("switch", "--quiet", "--create", "topic")

    edits = (("Never", "Always"), ("after", "without"), ("gpt-4.1", "gpt-5.4"))
    for old, new in edits:
        project.edit("settings.py", old, new)
    project.commit()
    red = project.pytest(CI="true")
    assert "5 failed" in red.stdout
    for old, new in edits:
        assert red.stdout.count(f'"{old}" → "{new}"') >= 5

    uploaded = project.promptreview("upload", "--event", "push")
    assert uploaded.returncode == 1
    assert "model: gpt-4.1 → gpt-5.4 (in 5 fixtures)" in uploaded.stdout
    server.admin().decide_all(review_link(uploaded))
    assert project.promptreview("pull").returncode == 0
    project.commit()
    assert "5 passed" in project.pytest(CI="true").stdout
    assert project.promptreview("upload", "--event", "push").returncode == 0
