import base64
import gzip
import json
import random

import pytest
import yaml

from promptreview import credentials, formats
from promptreview.compare.fixtures import compare_raw
from promptreview.config import Settings
from promptreview.credentials.shortening import shortened
from tests.support import recordings
from tests.support.builders import (
    SECRET,
    answering,
    asking,
    cassette,
    chat,
    compared,
    events,
    interaction,
)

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


BEARER = f"Bearer {OPAQUE}"
SPELLED = events(
    *recordings.deltas("It is ", *(SECRET[at : at + 4] for at in range(0, 40, 4)), ".")
)
LINKS = [
    f"https://files.test/a.png?X-Amz-Expires=900&X-Amz-Security-Token={OPAQUE}",
    f"https://files.test/a.png?X-Goog-Signature={OPAQUE}",
    f"https://files.test/a.png?sv=2024-08-04&sig={OPAQUE}",
    f"<a href='https://app.test/in?u=1&amp;token={OPAQUE}'>",
    f"postgres://app:{OPAQUE}@db.test/shop",
]
HOLDERS = [
    {"headers": [{"name": "X-Api-Key", "value": OPAQUE}]},
    {"headers": [{"value": OPAQUE, "name": "X-Api-Key"}]},
    {"headers": [{"key": "Authorization", "values": [BEARER]}]},
    {"headers": [["Authorization", BEARER]]},
    {"headers": {"Authorization": {"contains": BEARER}}},
    {"headers": {"x-api-key": [{"is": OPAQUE}]}},
    {"Credentials": {"SessionToken": OPAQUE}},
    {"mistralApiKey": OPAQUE},
    {"bearerToken": OPAQUE},
    {"env": {"HF_TOKEN": OPAQUE}},
    {"env": [{"name": "SHOP_WEBHOOK_SECRET", "value": OPAQUE}]},
    {"output": f"HOME=/home/app\nHF_TOKEN={OPAQUE}\nLANG=C"},
    *({"link": link} for link in LINKS),
]
PLACES = {
    "an unknown JSON layout": json.dumps,
    "an unknown YAML layout": lambda value: yaml.safe_dump(value, sort_keys=False),
    "Go's JSON": lambda value: json.dumps([value], indent=2).replace("&", "\\u0026"),
    "an answer": answering,
    "a packed answer": lambda value: answering(gzip.compress(json.dumps(value).encode())),
    "a message's text": lambda value: asking(chat(json.dumps(value))),
    "another field of an interaction": lambda value: cassette(interaction() | value),
    "a YAML comment": lambda value: f"# {json.dumps(value)}\n{cassette()}",
    "a tool's result": lambda value: json.dumps([{"name": "a", "args": {}, "result": value}]),
}


def all_that_is_shown(old, new):
    old, new = (each if isinstance(each, bytes) else each.encode() for each in (old, new))
    result = compared(old, new, "a.yaml")
    views = result, compare_raw(result, old, new)
    return repr([(each.findings, each.edits, each.hidden, each.sections) for each in views])


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize("holder", HOLDERS)
def test_a_secret_beside_or_below_its_name_or_in_a_link_is_found_and_never_shown(place, holder):
    assert [secret.value for secret in secrets_in(place(holder))] == [OPAQUE]
    assert OPAQUE[:12] not in all_that_is_shown(place({"a": 1}), place(holder))


@pytest.mark.parametrize("layout", recordings.LAYOUTS.values(), ids=recordings.LAYOUTS)
def test_a_header_is_found_and_never_shown_in_each_layout(layout):
    leaking = layout(headers={"authorization": BEARER})
    assert (
        compared(layout(), leaking, "a.yaml").findings[0].where == "request 1, header authorization"
    )
    assert OPAQUE[:12] not in all_that_is_shown(layout(), leaking)


@pytest.mark.parametrize(
    "place",
    [
        answering,
        str,
        lambda wire: recordings.streaming({"chunks": [wire]}),
        lambda wire: json.dumps({"a layout of our own": wire}),
    ],
)
def test_a_key_that_a_stream_spells_out_is_found_and_no_piece_is_shown(place):
    shown = all_that_is_shown(place(recordings.WIRE), place(SPELLED))
    assert [secret.value for secret in secrets_in(place(SPELLED))] == [SECRET]
    assert [at for at in range(8, 40, 4) if SECRET[at : at + 4] in shown] == []


def test_a_key_is_found_in_the_arguments_of_two_calls_that_stream_in_turn():
    def piece(index, text):
        call = {"index": index, "function": {"arguments": text}}
        return {"choices": [{"delta": {"tool_calls": [call]}}]}

    wire = events(piece(0, SECRET[:15]), piece(1, '{"a": '), piece(0, SECRET[15:]), piece(1, "1}"))
    assert [secret.value for secret in secrets_in(answering(wire))] == [SECRET]


def test_a_key_that_the_recorder_cut_in_two_is_not_shown_as_text():
    wire = events(*recordings.deltas(f"It is {SECRET}"))
    cut = wire.index(SECRET) + 14
    new = recordings.streaming({"chunks": [wire[:cut], wire[cut:]]})
    assert SECRET[14:] not in all_that_is_shown(
        recordings.streaming(recordings.CHUNKED["timed"]), new
    )


def test_a_bodys_second_copy_in_base64_is_starred_out_too():
    body = json.dumps({"access_token": OPAQUE})
    old, new = (json.dumps([recordings.serve_event(got=got)]) for got in ("{}", body))
    assert recordings.encoded(body)[28:48] not in all_that_is_shown(old, new)


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
@pytest.mark.parametrize(
    "harmless",
    [
        {"headers": [{"name": "Authorization", "value": "Bearer <API_KEY>"}]},
        {"headers": [{"name": "x-request-id", "value": OPAQUE}]},
        {"password": {"type": "string", "$ref": "defs/Password2024Rules/v1"}},
        {"api_key": {"id": OPAQUE, "name": "staging"}},
        {"api_key": None, "trace": OPAQUE},
        {"api_key": "os.environ['SHOP_API_KEY']"},
        {"api_key": "os.environ/SHOP_API_KEY"},
        {"password": "パスワードを入力してください"},
        {"nextPageToken": OPAQUE, "forgotPassword": "Forgot password?"},
        {"NEXT_PAGE_TOKEN": OPAQUE, "EOS_TOKEN": "<|end_of_text_0|>", "HF_TOKEN": "ask the admin"},
        {"required": ["password", "confirmation_of_password2"]},
        {"link": f"https://api.test/list?page_token={OPAQUE}&monkey={OPAQUE}"},
        {"link": f"https://books.test/read?id=1&sig={OPAQUE}"},
        {"link": f"https://images.test/a.png?se=2026-06-01&skoid=1&sig={OPAQUE}"},
        {"link": "postgres://user:password@localhost:5432/shop"},
        {"link": "https://shop.test:8443/by/@a9f3Kx7Qm2Lp8Zr4"},
        {"thoughtSignature": OPAQUE, "bank": "ASIANDEVELOPMENTBANK"},
    ],
)
def test_what_only_looks_like_a_secret_raises_no_alarm(place, harmless):
    assert secrets_in(place(harmless)) == []


IMAGE = base64.b64encode(b"\x89PNG\r\n\x1a\n\0" + random.Random(1).randbytes(90_000)).decode()


@pytest.mark.parametrize("after", ["", " ", "="])
def test_a_key_right_after_an_image_is_found_as_without_the_shortcut(after):
    data = answering({"image": f"{IMAGE}{after}={SECRET}"}).encode()
    found = credentials.find_in_bytes("c.yaml", data, Settings())
    assert len(shortened(data)) < len(data) / 5
    assert [each.value for each in found] == [SECRET]


def test_long_base64_that_is_no_image_is_read_whole():
    padding = random.Random(1).randbytes(40_000).hex()
    packed = gzip.compress(json.dumps({"a": padding, "b": SECRET, "c": padding[::-1]}).encode())
    response = {
        "status": {"code": 200},
        "body": {"base64_string": base64.b64encode(packed).decode()},
    }
    request = {"method": "POST", "uri": "https://api.test/", "body": json.dumps({"image": IMAGE})}
    data = json.dumps({"http_interactions": [{"request": request, "response": response}]}).encode()
    assert [each.value for each in credentials.find_in_bytes("c", data, Settings())] == [SECRET]


def test_a_key_in_a_list_of_numbers_is_found():
    vector = [0.125] * 2000
    response = {"status": {"code": 200}, "parsed_body": {"data": [*vector, SECRET, *vector]}}
    entry = {"request": {"method": "GET", "uri": "https://api.test/"}, "response": response}
    data = yaml.dump({"interactions": [entry]}).encode()
    assert len(shortened(data)) < 500
    assert [each.value for each in credentials.find_in_bytes("c", data, Settings())] == [SECRET]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_key_in_a_pair_is_found_in_an_unknown_layout(indent):
    text = json.dumps({"headers": [["x-api-key", OPAQUE]]}, indent=indent)
    assert [secret.value for secret in secrets_in(text)] == [OPAQUE]
    assert secrets_in(json.dumps({"columns": ["id", "api_key", OPAQUE]}, indent=indent)) == []
