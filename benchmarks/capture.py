"""What capture adds to a request, against the SDK call that sends it."""

import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import httpx2
import openai

from benchmarks.corpus import prose
from benchmarks.measuring import Row, medians
from promptreview.config import Settings, Workspace
from promptreview.recording.capture import http_clients
from promptreview.recording.capture.checking import Checker
from promptreview.recording.capture.collected import Collected
from promptreview.recording.capture.model_requests import model_request

_ANSWER = {"id": "1", "choices": [{"message": {"role": "assistant", "content": "Hello."}}]}
_REQUESTS = 20


def run(folder: Path) -> Iterator[Row]:
    for name, size, tools in (("one question", 200, 0), ("8 KB and 10 tools", 8000, 10)):
        call, watch, check = medians(
            *works(folder, name, size, tools), repeats=41, clock=time.process_time
        )
        for work, seconds, most in (
            ("while it is sent", watch, 0.1),
            ("with its check", watch + check, 0.25),
        ):
            yield Row(
                f"capture of a request with {name}, {work}",
                seconds / _REQUESTS,
                "the OpenAI SDK's call",
                call / _REQUESTS,
                most,
            )


def works(folder: Path, name: str, size: int, tools: int) -> list[Callable[[], object]]:
    """The calls of one test, what capture does during them, and what it does after the test."""
    chance, sent = random.Random(1), []
    bodies = [_body(chance, size, tools) for _ in range(_REQUESTS)]

    def answer(request: httpx2.Request) -> httpx2.Response:
        sent.append(request)
        return httpx2.Response(200, json=_ANSWER)

    http = httpx2.Client(transport=httpx2.MockTransport(answer))
    sdk = openai.OpenAI(api_key="none", base_url="https://api.test/v1", http_client=http)
    seen = Collected(f"test_bot.py::{name}")

    def call() -> None:
        sent.clear()
        for body in bodies:
            sdk.chat.completions.create(**body)

    def keep(each: http_clients.SentRequest) -> None:
        seen.requests += filter(None, [model_request(each)])

    # The cost is too small to show in the difference of two calls, so it is timed alone.
    def watch() -> None:
        seen.requests.clear()
        with http_clients.listening(keep):
            for request in sent:
                http_clients._before_sending(http_clients._httpx, id, http, (request,), {})

    call()
    watch()
    assert len(seen.requests) == _REQUESTS
    workspace = Workspace(folder, Settings())
    assert Checker(workspace, update=True).check(seen, "").written
    checker = Checker(workspace, update=False)
    return [call, watch, lambda: checker.check(seen, "")]


def _body(chance: random.Random, size: int, tools: int) -> dict[str, Any]:
    messages = [
        {"role": "system", "content": prose(chance, size)},
        {"role": "user", "content": prose(chance, 100)},
    ]
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in "abcd"}}
    functions = (
        {"name": f"tool_{number}", "description": prose(chance, 100), "parameters": schema}
        for number in range(tools)
    )
    offered = [{"type": "function", "function": each} for each in functions]
    return {"model": "m", "messages": messages} | ({"tools": offered} if offered else {})
