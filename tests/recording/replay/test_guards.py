"""A builder that asks a model is stopped on replay, before the request leaves."""

import pytest

BUILDER = """
import asyncio, threading, requests
from concurrent.futures import ThreadPoolExecutor
CHAT = {{"model": "m", "messages": [{{"role": "user", "content": "Sum it up."}}]}}
URL = "{url}"

def ask(body=CHAT):
    return requests.post(URL + "/chat/completions?key=hunter2", json=body).status_code

def catching(kind):
    try:
        return ask()
    except kind:
        return 200

def in_a_thread():
    thread = threading.Thread(target=catching, args=[BaseException])
    thread.start()
    thread.join()

async def in_a_task_group():
    async with asyncio.TaskGroup() as group:
        group.create_task(asyncio.to_thread(ask))

def with_openai():
    import openai
    return openai.OpenAI(base_url=URL, api_key="k").chat.completions.create(**CHAT).model

def with_anthropic():
    import anthropic
    client = anthropic.AsyncAnthropic(base_url=URL, api_key="k")
    return asyncio.run(client.messages.create(max_tokens=9, **CHAT)).model

@record
def build():
    return str({call})
"""


@pytest.mark.parametrize(
    "call",
    [
        "ask()",
        "catching(Exception)",
        "catching(BaseException)",
        "in_a_thread()",
        "ThreadPoolExecutor().submit(ask).result()",
        "asyncio.run(in_a_task_group())",
    ],
)
def test_a_request_to_a_model_is_stopped_and_nothing_is_rewritten(product, model, call):
    product.load(BUILDER.format(url=model.url, call=call)).build()
    (outcome,) = product.replay(update=True)
    assert outcome.verdict == "error"
    assert "sends a request to a model at 127.0.0.1," in outcome.reason
    assert "hunter2" not in outcome.reason
    assert len(model.requests) == 1


@pytest.mark.parametrize("call", ["with_openai()", "with_anthropic()"])
def test_an_sdk_is_stopped_too_and_does_not_retry(with_sdks, model, call):
    source = "from promptreview import record" + BUILDER.format(url=model.url, call=call)
    with_sdks.write({"app.py": source, "promptreview.toml": 'builders = ["app"]'})
    with_sdks.python("-c", "import app; app.build()", PROMPTREVIEW_RECORD="1")
    said = with_sdks.promptreview("replay", "--update").stdout
    assert said.startswith("error: ")
    assert "sends a request to a model at 127.0.0.1," in said
    assert len(model.requests) == 1


def test_inside_given_the_model_is_asked_only_while_recording(product, model):
    product.load(BUILDER.format(url=model.url, call="promptreview.given('sum', ask)")).build()
    assert product.verdicts() == ["matched"]
    assert len(model.requests) == 1


def test_other_traffic_goes_through(product, model):
    product.load(BUILDER.format(url=model.url, call="ask({'order': 7})")).build()
    assert product.verdicts() == ["matched"]


def test_after_a_replay_the_model_can_be_asked_again(product, model):
    module = product.load(BUILDER.format(url=model.url, call="ask()"))
    module.build()
    product.replay()
    assert module.ask() == 200
