import gzip
import json

import pytest

from promptreview import credentials, formats
from promptreview.config import Settings
from tests.support.builders import SECRET, answering, asking, cassette, chat, compared, interaction

OPAQUE = "9f3Kx7Qm2Lp8Zr4Tn6Vb1Wd5"


def secrets_in(text, **settings):
    return credentials.find(
        "a.yaml", text.encode(), formats.read(text.encode()), Settings.parse(settings)
    )


@pytest.mark.parametrize(
    ("text", "where"),
    [
        (
            asking(None, sent_headers={"Authorization": [f"Bearer {OPAQUE}"]}),
            "request 1, header authorization",
        ),
        (asking(None, sent_headers={"x-api-key": [OPAQUE]}), "request 1, header x-api-key"),
        (asking(None, sent_headers={"api-key": [OPAQUE]}), "request 1, header api-key"),
        (
            asking(None, sent_headers={"Cookie": [f"a=1; session={OPAQUE}"]}),
            "request 1, header cookie",
        ),
        (
            answering(None, headers={"Set-Cookie": [f"session={OPAQUE}; Path=/"]}),
            "response 1, header set-cookie",
        ),
        (
            cassette(interaction(url=f"https://g.test/v1?alt=sse&key={OPAQUE}")),
            "request 1, query parameter key",
        ),
        (asking(f"grant_type=x&client_secret={OPAQUE}"), "request 1, body, client_secret"),
        (
            answering(gzip.compress(json.dumps({"access_token": OPAQUE}).encode())),
            "response 1, body, access_token",
        ),
        (asking(chat(f"my key:\n{SECRET}")), "request 1, body"),
        (f"one\ntwo {SECRET}", "line 2"),
        (f"<<<<<<< HEAD\n  api-key:\n  - {OPAQUE}\n", "line 3"),
        (asking(chat(json.dumps({"api_key": OPAQUE}))), "request 1, body"),
    ],
)
def test_a_credential_is_found_wherever_it_hides(text, where):
    assert [secret.where for secret in secrets_in(text)] == [where]


@pytest.mark.parametrize(
    "value",
    [
        "REDACTED",
        "**REDACTED**",
        "test_api_key",
        "Bearer test_openai_api_key",
        "Bearer <AUTH_TOKEN>",
        "XXXXXXXXXXXXXXXX",
        "sk-dummy-key-for-tests-000000000000",
        "not-a-real-key",
        "",
        "${OPENAI_API_KEY}",
        "$OPENAI_API_KEY",
        "myTestApiKey",
    ],
)
def test_a_placeholder_raises_no_alarm(value):
    assert (
        secrets_in(asking(None, sent_headers={"authorization": [value], "x-api-key": [value]}))
        == []
    )


def test_a_false_alarm_is_waived_by_its_fingerprint_or_its_path():
    (secret,) = secrets_in(SECRET)
    assert secret.fingerprint in secret.remedy
    assert (
        secrets_in(SECRET, allow_secrets=[secret.fingerprint])
        == secrets_in(SECRET, allow_secrets=["*.yaml"])
        == []
    )


@pytest.mark.parametrize("wrap", [str, lambda text: asking(chat(text))])
def test_a_comparison_reports_a_secret_and_never_quotes_it(wrap):
    result = compared(wrap("Use the key."), wrap(f"Use the key {SECRET} now."))
    assert result.findings[0].kind == "secret"
    assert SECRET[8:16] not in repr([result.findings, result.edits, result.hidden, result.sections])
