"""Each HTTP client, under each kind of mock."""

import pytest

from promptreview.recording.capture.http_clients import listening
from tests.support.model import captured

for module in ("aiohttp", "boto3", "httpx", "respx"):
    pytest.importorskip(module, reason="run `python3 dev.py frameworks`")

TESTS = """
import asyncio, json, os, pytest

URL = os.environ["MODEL_URL"] + "/v1/chat/completions"
TEXT = os.environ.get("TEXT", "When?")
BODY = {"model": "m", "messages": [{"role": "user", "content": TEXT}]}


@pytest.fixture(params=["httpx", "httpx2"])
def client(request):
    return __import__(request.param)

def test_sync(client):
    assert client.post(URL, json=BODY).json()["choices"]

def test_streamed(client):
    with client.stream("POST", URL, json=BODY | {"stream": True}) as response:
        assert "data: [DONE]" in response.iter_lines()

def test_async(client):
    async def run():
        async with client.AsyncClient() as session:
            return await session.post(URL, content=json.dumps(BODY))
    assert asyncio.run(run()).json()["choices"]

def test_mock_transport(client):
    transport = client.MockTransport(lambda request: client.Response(201))
    assert client.Client(transport=transport).post(URL, json=BODY).status_code == 201

def test_respx():
    import httpx, respx
    with respx.mock:
        respx.post(URL).respond(201)
        assert httpx.post(URL, json=BODY).status_code == 201

def test_prepared_by_hand():
    import requests
    assert requests.Session().send(requests.Request("POST", URL, json=BODY).prepare()).ok

async def with_aiohttp(way):
    import aiohttp
    async with aiohttp.ClientSession(os.environ["MODEL_URL"]) as session:
        sending = {
            "post": lambda: session.post("/v1/chat/completions", json=BODY),
            "request": lambda: session.request("post", URL, data=json.dumps(BODY)),
            "function": lambda: aiohttp.request("POST", URL, json=BODY),
        }[way]()
        async with sending as response:
            return await response.json()

@pytest.mark.parametrize("way", ["post", "request", "function"])
def test_aiohttp(way):
    assert asyncio.run(with_aiohttp(way))["choices"]

@pytest.mark.parametrize("name", ["requests", "httpx", "httpx2", "aiohttp"])
def test_vcr(name):
    import vcr
    with vcr.use_cassette(f"cassettes/{name}.yaml"):
        if name == "aiohttp":
            asyncio.run(with_aiohttp("request"))
        else:
            __import__(name).post(URL, json=BODY)

@pytest.mark.parametrize("stubbed", [False, True])
def test_botocore(stubbed):
    import boto3, botocore.stub
    bedrock = boto3.client(
        "bedrock-runtime", "us-east-1", endpoint_url=os.environ["MODEL_URL"],
        aws_access_key_id="test", aws_secret_access_key="test",
    )
    if stubbed:
        stubber = botocore.stub.Stubber(bedrock)
        stubber.add_response("invoke_model", {"body": b"", "contentType": "text/plain"})
        stubber.activate()
        bedrock.invoke_model(modelId="titan", body=json.dumps({"inputText": TEXT}))
    else:
        bedrock.converse(modelId="m", messages=[{"role": "user", "content": [{"text": TEXT}]}])
"""


def test_every_client_is_seen_once_and_sends_what_it_would_have(capturing, model):
    capturing.write({"test_all.py": TESTS})
    variables = {"AWS_EC2_METADATA_DISABLED": "true"}
    done = capturing.pytest(**variables)
    assert "19 passed" in done.stdout, done.stdout
    assert [len(requests) for requests in captured(capturing).values()] == [1] * 19
    watched = [each.body for each in model.requests]

    assert "19 failed" in capturing.pytest(TEXT="Why?", **variables).stdout

    model.requests.clear()
    for cassette in (capturing.root / "cassettes").iterdir():
        cassette.unlink()
    capturing.pytest("-pno:promptreview", **variables)
    assert [each.body for each in model.requests] == watched


def test_a_wrong_call_fails_as_it_would():
    import httpx

    with listening(print), pytest.raises(TypeError, match="send"):
        httpx.Client().send()
