"""Which requests are pinned, and which are counted. Nothing here leaves the machine."""

import asyncio
import io
import json

import pytest
import requests

from promptreview.recording.capture.http_clients import SentRequest, listening
from promptreview.recording.capture.model_requests import missed_endpoint, model_request

OPENAI, GATEWAY = "https://api.openai.com", "http://gateway.test"
BODY = json.dumps({"model": "m", "messages": [{"role": "user", "content": "When?"}]}).encode()


def fate(url, body):
    sent = SentRequest("POST", url, {}, body and json.dumps(body).encode())
    return "pinned" if model_request(sent) else "counted" if missed_endpoint(sent) else "ignored"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1beta/interactions", {"agent": "deep-research", "input": "When?"}),
        ("/v1beta/cachedContents", {"model": "m", "systemInstruction": {"parts": [{"text": "a"}]}}),
        ("/model/arn%3Aprompt%2FA1/converse", {"promptVariables": {"topic": {"text": "a"}}}),
        ("/retrieveAndGenerate", {"input": {"text": "When?"}}),
        ("/v1/conversations", {"items": [{"role": "user", "content": "When?"}]}),
        ("/v1/responses", {"prompt": {"id": "pmpt_1", "variables": {"topic": "a"}}}),
    ],
)
def test_a_known_route_is_pinned_at_any_host_if_its_body_fits(path, body):
    assert fate(GATEWAY + path, body) == "pinned"
    assert fate(GATEWAY + path, {"answer": 5}) == "ignored"
    assert fate(f"{GATEWAY}/orders", body) == "ignored"


@pytest.mark.parametrize(
    ("url", "body", "expected"),
    [
        (f"{OPENAI}/v1/responses", {"conversation": "c"}, "pinned"),
        (f"{OPENAI}.example.test/v1/responses", {"conversation": "c"}, "ignored"),
        (f"{OPENAI}/v1/batches", {"input_file_id": "f"}, "counted"),
        (f"{GATEWAY}/v1/audio/transcriptions", None, "counted"),
        (f"{GATEWAY}/upload", None, "ignored"),
    ],
)
def test_the_host_decides_where_the_body_does_not(url, body, expected):
    assert fate(url, body) == expected


def pieces():
    yield from (BODY[:9], BODY[9:])


async def pieces_async():
    for piece in pieces():
        yield piece


def test_a_streamed_body_is_seen_once_and_sent_whole():
    httpx = pytest.importorskip("httpx")
    echo = httpx.MockTransport(lambda request: httpx.Response(200, content=request.content))
    seen = []
    with listening(seen.append):
        for content in (pieces(), list(pieces()), io.BytesIO(BODY)):
            assert httpx.Client(transport=echo).post(GATEWAY, content=content).content == BODY
        sending = httpx.AsyncClient(transport=echo).post(GATEWAY, content=pieces_async())
        assert asyncio.run(sending).content == BODY
        request = requests.Request("POST", GATEWAY, data=pieces())
        assert b"".join(requests.Session().prepare_request(request).body) == BODY
    assert [each.body for each in seen] == [BODY] * 5


def test_aiohttp_sends_a_streamed_body_whole(model):
    aiohttp = pytest.importorskip("aiohttp")

    async def send():
        length = {"Content-Length": str(len(BODY))}
        async with aiohttp.request("POST", model.url, data=pieces_async(), headers=length):
            pass

    seen = []
    with listening(seen.append):
        asyncio.run(send())
    assert [each.body for each in (*seen, *model.requests)] == [BODY] * 2


def test_a_stream_that_nothing_reads_is_told_without_its_body():
    seen = []
    with listening(seen.append):
        requests.Session().prepare_request(requests.Request("POST", GATEWAY, data=pieces()))
    assert [each.body for each in seen] == [None]
