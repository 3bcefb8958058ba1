"""Replays `cassettes/` with pytest-recording: `pytest check_chat.py`."""

import re
from pathlib import Path

import pytest
import requests
from shopbot.chat import chat_request
from shopbot.prompt import GREETED, Plan, Turn

URL = "http://127.0.0.1:8765/v1/chat/completions"
MEMORIES = ("Owns the 1.7 l steel kettle.", "Prefers delivery to a parcel locker.")

pytestmark = pytest.mark.vcr


@pytest.fixture(scope="module")
def vcr_cassette_dir():
    return str(Path(__file__).parent / "cassettes")


def ask(turn, channel="web", **options):
    GREETED.clear()
    request = chat_request(turn, {}, channel) | options
    # The body is matched, so what changes by itself has to be pinned.
    system = request["messages"][0]
    system["content"] = re.sub(r"Today is [\d-]+", "Today is 2026-12-25", system["content"])
    return requests.post(URL, json=request, timeout=30)


@pytest.mark.default_cassette("broken_kettle")
def test_a_broken_kettle():
    assert ask(Turn("c-1", "My kettle arrived broken.", Plan.CLUB, MEMORIES)).json()["choices"]


@pytest.mark.default_cassette("voice_shipping")
def test_shipping_on_the_phone():
    assert ask(Turn("c-3", "Do you ship to Norway?"), "voice").json()["choices"]


@pytest.mark.default_cassette("shipping_streamed")
def test_shipping_as_a_stream():
    assert "[DONE]" in ask(Turn("c-3", "Do you ship to Norway?"), stream=True).text
