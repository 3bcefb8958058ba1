"""Fixtures of each kind, made for the tests."""

import json
import os

import yaml

from promptreview.compare.fixtures import compare
from promptreview.compare.rules import Rules
from promptreview.config import Settings

EFFORT = int(os.environ.get("TEST_EFFORT", "1"))
# Put together here, so that no scanner takes this file for a leak.
SECRET = "sk-" + "proj-" + "Zq8RbN4vLw2KpX7tYc9HdM3sJf6GaE1u"
SLOW_PATTERN, SLOW_TEXT = r"(a|aa)+\d", "a" * 60 + " 1"


def prompt(lanes, turn=1, separator="\n\n"):
    pieces = [
        piece for name, text in lanes.items() for piece in (separator, {"lane": name, "text": text})
    ]
    outputs = {"system": {"$text": pieces[1:]}}
    return json.dumps(
        {"promptreview": 1, "builder": "app:build", "input": {"turn": turn}, "outputs": outputs}
    )


def chat(*messages, **more):
    roles = ("user", "assistant")
    return {
        "model": "m",
        "messages": [{"role": roles[n % 2], "content": text} for n, text in enumerate(messages)],
        **more,
    }


def answer(text="Hello there, how can I help?", finish="stop", **more):
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish}
    return {
        "id": f"id-{len(text)}",
        "choices": [choice],
        "usage": {"total_tokens": len(text)},
        **more,
    }


def interaction(
    request=None,
    response=None,
    *,
    url="https://api.test/v1/chat/completions",
    status=200,
    headers=None,
    sent_headers=None,
):
    def body(value):
        return value if isinstance(value, str | bytes) else json.dumps(value)

    return {
        "request": {
            "method": "POST",
            "uri": url,
            "headers": sent_headers or {},
            "body": body(chat("Hi") if request is None else request),
        },
        "response": {
            "status": {"code": status},
            "headers": headers or {},
            "body": {"string": body(answer() if response is None else response)},
        },
    }


def cassette(*interactions):
    return yaml.safe_dump({"interactions": list(interactions or [interaction()]), "version": 1})


def answering(response, **more):
    return cassette(interaction(response=response, **more))


def asking(request, **more):
    return cassette(interaction(request, **more))


def events(*payloads):
    return "".join(f"data: {json.dumps(payload)}\n\n" for payload in payloads)


def compared(old, new, path="fixture", **settings):
    old, new = (
        side.encode("utf-8", "surrogateescape") if isinstance(side, str) else side
        for side in (old, new)
    )
    return compare(path, old, new, Rules(Settings.parse(settings)))


def found(old, new, path="fixture", **settings):
    """Each finding's kind and place."""
    return [
        (finding.kind, finding.where) for finding in compared(old, new, path, **settings).findings
    ]
