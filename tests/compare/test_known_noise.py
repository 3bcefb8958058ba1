"""Only what is known to be noise is hidden."""

import json

import pytest

from promptreview.formats.documents import Body, Request
from promptreview.recording.capture.writing import _entry
from promptreview.recording.record.scrubbing import Scrubber
from tests.support.builders import SECRET, asking, chat, compared, found, prompt

TOKEN, OTHER_TOKEN = "Zq8RbN4vLw2KpX7tYc9HdM3s", "Jf6GaE1uZq8RbN4vLw2KpX7t"
GOOGLE_KEY = "AI" + "za" + TOKEN + "Jf6GaE1uTb5"


def with_query(name, value):
    return asking(chat("Hi"), url="https://api.test/v1" + f"?{name}={value}" * (value is not None))


def with_gemini_query(name, value):
    return asking(chat("Hi"), url=f"https://gateway.test/models/a:generateContent?{name}={value}")


def with_header(name, value):
    return asking(chat("Hi"), sent_headers={} if value is None else {name: value})


def with_field(name, value):
    return asking(chat("Hi", **{name: value}))


@pytest.mark.parametrize(
    ("request_with", "name", "old", "new"),
    [
        (with_query, "key", "strict", "lenient"),
        (with_query, "key", None, "strict"),
        (with_query, "key", "test", "live"),
        (with_query, "key", "test-prompt-a", "test-prompt-b"),
        (with_query, "key", "support-gpt-4o-mini", "claude-3-5-sonnet-20241022"),
        (with_query, "key", "primary_key", "foreign_key"),
        (with_query, "key", "filtered", "unfiltered"),
        (with_header, "x-amzn-bedrock-guardrailidentifier", None, "guardrail/gr7x2k9ab1cd"),
        (with_query, "key", "prompt_v2b", "prompt_v2c"),
        (with_query, "key", "10000001", "10000002"),
        (with_query, "token", "ETH", "BTC"),
        (with_query, "signature", "formal", "casual"),
        (with_query, "x-amz-acl", "private", "public-read"),
        (with_header, "x-gateway-model", "small", "large"),
        (with_header, "x-portkey-config", None, "pc-cheap-3f9a2c"),
        (with_header, "x-portkey-virtual-key", "openai-prod", "groq-prod"),
        (with_header, "x-routing-key", "support-gpt-4o-mini", "claude-3-5-sonnet-20241022"),
        (with_header, "accept", "application/json", "application/vnd.shop.v2+json"),
        (with_header, "accept-language", "*", "de"),
        (with_field, "key", "strict", "lenient"),
        (with_field, "token", "strict", "claude-3-5-sonnet-20241022"),
    ],
)
def test_a_choice_is_a_finding_whatever_its_name(request_with, name, old, new):
    (finding,) = compared(request_with(name, old), request_with(name, new)).findings
    assert finding.kind == "request_changed"
    assert new in finding.message


@pytest.mark.parametrize(
    ("request_with", "name", "old", "new"),
    [
        (with_query, "key", "DUMMY", "REDACTED"),
        (with_query, "key", None, "%3CGEMINI_KEY%3E"),
        (with_query, "key", "mock-api-key", "test_key"),
        (with_query, "key", GOOGLE_KEY, "DUMMY"),
        (with_gemini_query, "key", GOOGLE_KEY, "anything"),
        (with_header, "x-shop-pass", "one", "two"),
        (with_header, "content-type", "**REDACTED**", "application/json; charset=utf-8"),
        (with_query, "token", "a8Fk2x9Q", "Zq8RbN4v"),
        (with_query, "api_key", "one", "two"),
        (with_query, "X-Amz-Date", "20260101T000000Z", "20260102T000000Z"),
        (with_header, "authorization", "Bearer one", None),
        (with_header, "helicone-auth", "one", "two"),
        (with_header, "x-shop-token", "Bearer one", "[FILTERED]"),
        (with_header, "x-shop-signature", TOKEN, OTHER_TOKEN),
        (with_header, "x-upstream", "Basic dTpw", "Basic dTpx"),
        (with_header, "cookie", "a=1", "a=2"),
        (with_header, "x-stainless-os", "Linux", "MacOS"),
        (with_header, "x-portkey-trace-id", "1", "2"),
        (with_header, "idempotency-key", "1", "2"),
        (with_header, "accept", "*/*", "application/json, text/event-stream"),
    ],
)
def test_credentials_and_what_an_sdk_adds_are_hidden(request_with, name, old, new):
    result = compared(request_with(name, old), request_with(name, new))
    assert result.findings == []
    assert GOOGLE_KEY not in str(result.hidden)
    assert TOKEN not in str(result.hidden)


@pytest.mark.parametrize(
    ("request_with", "name", "value"),
    [
        (with_query, "key", TOKEN),
        (with_query, "key", f"strict&key={TOKEN}"),
        (with_query, "key", f"sk_test_{TOKEN}"),
        (with_header, "x-shop-route", TOKEN),
        (with_header, "x-portkey-config", json.dumps({"api_key": TOKEN})),
    ],
)
def test_what_may_be_a_credential_is_not_shown_beside_a_choice(request_with, name, value):
    result = compared(request_with(name, "strict"), request_with(name, value), allow_secrets="*")
    assert len(result.findings) == 1
    assert TOKEN not in str((result.findings, result.edits))


@pytest.mark.parametrize(
    "key", [GOOGLE_KEY, TOKEN, "3f9a2c7e1b4d8a60", "k3x9-7qz2-m4n8-p1w5", "ltgfUhzCdzKcmcqU"]
)
def test_a_real_key_in_the_query_is_a_secret_and_is_never_shown(key):
    result = compared(with_query("key", "strict"), with_query("key", key))
    assert [each.kind for each in result.findings] == ["secret", "request_changed"]
    assert key not in str(result)


def test_another_token_in_an_unknown_header_is_a_finding_that_shows_neither():
    result = compared(with_header("x-route", TOKEN), with_header("x-route", OTHER_TOKEN))
    assert len(result.findings) == 1
    assert "Zq8RbN4v" not in str((result.findings, result.edits))


def test_a_header_can_be_masked():
    old, new = (with_header("x-shop-build", each) for each in "12")
    assert found(old, new, mask_paths=["$['x-shop-build']"]) == []


def test_capture_pins_choices_and_writes_no_credential(tmp_path):
    headers = {
        "x-gateway-model": "small",
        "x-shop-pass": "open sesame",
        "x-shop-route": OTHER_TOKEN,
        "x-gateway-config": json.dumps({"api_key": "Zq8RbN4v-Lw2KpX7t-Yc9HdM3s"}),
        "authorization": f"Bearer {SECRET}",
        "user-agent": "sdk",
    }
    url = f"https://api.test/v1?key=strict&token={TOKEN}"
    request = Request("POST", url, headers, Body("json", chat("Hi")))
    entry = _entry(request, [], Scrubber.for_this_machine(tmp_path))
    assert entry["endpoint"] == "POST api.test/v1?key=strict"
    assert entry["headers"].keys() == {"x-gateway-model", "x-shop-route", "x-gateway-config"}
    assert "Zq8RbN4v" not in str(entry)


def snapshot(**more):
    return json.dumps({"recorded_at": "noon", "tool_calls": [{"name": "a", "args": {}}]} | more)


@pytest.mark.parametrize(
    "fixture_with",
    [
        lambda value: snapshot(version=value),
        lambda value: snapshot(metadata={"model": value, "run_id": value, "timestamp": value}),
        lambda value: snapshot(meta={"prompt": value, "generated_at": value}),
        lambda value: json.dumps(json.loads(prompt({"a": "Hi"})) | {"version": value}),
        lambda value: f"---\nsource: {value}.rs\ninfo:\n  model: {value}\n---\nHi\n",
        lambda value: f"---\nsource: a.rs\ndescription: {value}\nexpression: {value}\n---\nHi\n",
    ],
)
def test_a_snapshots_metadata_counts_but_for_its_ids_and_times(fixture_with):
    assert len(found(fixture_with("a"), fixture_with("b"))) == 1
