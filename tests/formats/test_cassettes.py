import base64
import gzip
import json
import struct
import zlib

import brotli
import pytest
import yaml

from promptreview import formats
from promptreview.formats.compression import zstd
from promptreview.hashing import sha256
from tests.support.builders import (
    answer,
    answering,
    asking,
    cassette,
    chat,
    compared,
    events,
    found,
    interaction,
)

URL, SENT, GOT = "https://api.test/v1/chat", json.dumps(chat("Olá")), json.dumps(answer())
PACKED = gzip.compress(GOT.encode())
BASE64 = base64.b64encode(PACKED).decode()
REQUEST = {"method": "POST", "uri": URL, "headers": {}, "body": SENT}
RESPONSE = {"status": {"code": 200}, "headers": {}, "body": {"string": GOT}}


def har(content):
    request = {"method": "POST", "url": URL, "headers": [], "postData": {"text": SENT}}
    response = {
        "status": 200,
        "headers": [{"name": "Content-Encoding", "value": "gzip"}],
        "content": content,
    }
    return json.dumps({"log": {"entries": [{"request": request, "response": response}]}})


def vcr(request=REQUEST, response=RESPONSE, key="interactions", dump=yaml.safe_dump):
    return dump({key: [{"request": request, "response": response}]})


LAYOUTS = {
    "VCR.py YAML": vcr(),
    "VCR.py JSON": vcr(dump=json.dumps),
    "VCR.py with httpx, old": vcr(response={"content": GOT, "status_code": 200, "headers": {}}),
    "VCR.py before 1.0": f"""
- request: !!python/object:vcr.request.Request
    body: '{SENT}'
    headers: !!python/object/apply:__builtin__.frozenset
    - - !!python/tuple [Accept, '*/*']
    host: api.test
    method: POST
    path: /v1/chat
    port: 443
    protocol: https
  response:
    body: {{string: !!python/unicode '{GOT}'}}
    headers: ["server: x\\r\\n"]
    status: {{code: 200, message: OK}}
""",
    "parsed_body": vcr(
        {"method": "POST", "uri": URL, "parsed_body": chat("Olá")},
        {"status": {"code": 200}, "parsed_body": answer()},
    ),
    "LangChain": gzip.compress(
        yaml.safe_dump(
            {"requests": [REQUEST | {"body": SENT.encode()}], "responses": [RESPONSE]}
        ).encode()
    ),
    "Ruby VCR": vcr(
        REQUEST | {"method": "post", "body": {"encoding": "UTF-8", "string": SENT}},
        RESPONSE | {"body": {"string": PACKED}},
        "http_interactions",
    ).replace("!!binary", "!binary"),
    "Betamax": vcr(
        response={"status_code": 200, "body": {"base64_string": BASE64}},
        key="http_interactions",
        dump=json.dumps,
    ),
    "go-vcr": vcr(
        {"method": "POST", "url": URL, "body": SENT}, {"code": 200, "status": "200 OK", "body": GOT}
    ),
    "HAR": har({"text": GOT}),
    "Polly": har({"encoding": "base64", "text": json.dumps([BASE64])}),
    "Polly, old": har(
        {"_isBinary": True, "text": json.dumps([PACKED[:9].hex(), PACKED[9:].hex()])}
    ),
    "nock": json.dumps(
        [
            {
                "scope": "https://api.test:443",
                "method": "POST",
                "path": "/v1/chat",
                "body": chat("Olá"),
                "status": 200,
                "response": [PACKED.hex()],
                "rawHeaders": ["Content-Encoding", "gzip"],
            }
        ]
    ),
    "byte-order mark and CRLF": "\ufeff" + vcr().replace("\n", "\r\n"),
    "UTF-16": vcr(dump=json.dumps).encode("utf-16"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_reads_as_the_same_interaction_whatever_its_name(layout):
    data = LAYOUTS[layout]
    (read,) = formats.read(
        data if isinstance(data, bytes) else data.encode(), "no-suffix"
    ).interactions
    assert read.request.method == "POST"
    assert read.request.url == URL
    assert read.request.body.value == chat("Olá")
    assert read.response.status == 200
    assert read.response.body.value == answer()


def raw_deflate(data):
    return zlib.compress(data)[2:-4]


@pytest.mark.parametrize(
    "pack", [gzip.compress, zlib.compress, raw_deflate, brotli.compress, zstd.compress, bytes]
)
@pytest.mark.parametrize("claim", [{}, {"Content-Encoding": ["gzip"]}])
def test_how_a_body_is_packed_is_no_finding_whatever_the_headers_claim(pack, claim):
    assert found(answering(GOT), answering(pack(GOT.encode()), headers=claim)) == []
    assert found(answering(answer(extra=1)), answering(pack(GOT.encode()), headers=claim)) == [
        ("path_removed", "extra")
    ]


def test_an_empty_body_that_announces_gzip_is_empty():
    assert found(answering(""), answering(b"", headers={"Content-Encoding": ["gzip"]})) == []


def test_key_order_and_a_byte_order_mark_in_a_body_are_no_finding():
    assert (
        found(
            asking(chat("Hi")), asking("\ufeff" + json.dumps(chat("Hi"), sort_keys=True, indent=1))
        )
        == []
    )


def test_a_multipart_boundary_is_no_finding_and_a_part_is():
    def upload(boundary, purpose):
        return asking(
            f'--{boundary}\r\nContent-Disposition: form-data; name="purpose"\r\n\r\n'
            f"{purpose}\r\n--{boundary}--\r\n"
        )

    assert found(upload("aa", "batch"), upload("bbb", "batch")) == []
    assert found(upload("aa", "batch"), upload("bbb", "vision")) == [
        ("request_changed", "request 1, purpose")
    ]


def frame(name, payload):
    headers = b"\x0b:event-type\x07" + struct.pack(">H", len(name)) + name.encode()
    body = json.dumps(payload).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(body), len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + body
    return message + struct.pack(">I", zlib.crc32(message))


def body_of(stored, **more):
    return formats.read(answering(stored, **more).encode()).interactions[0].response.body


def test_aws_frames_lose_their_padding_and_their_base64():
    wrapped = {"bytes": base64.b64encode(b'{"outputText": "hi"}').decode(), "p": "abc"}
    assert body_of(
        frame("messageStop", {"stopReason": "end", "p": "a"}) + frame("chunk", wrapped)
    ).value == [{"stopReason": "end"}, {"outputText": "hi"}]


@pytest.mark.parametrize(
    ("stored", "kind", "value"),
    [
        (
            ': ping\r\n\r\nevent: a\r\ndata: {"n": 1}\r\n\r\ndata: [DONE]\r\n\r\n',
            "stream",
            [{"n": 1}],
        ),
        ('{"n": 1}\n{"n": 2}\n', "stream", [{"n": 1}, {"n": 2}]),
        ("a=1&b=x+y", "form", {"a": "1", "b": "x y"}),
        ("plain words", "text", "plain words"),
    ],
)
def test_a_body_is_known_by_its_content(stored, kind, value):
    assert body_of(stored).kind == kind
    assert body_of(stored).value == value


@pytest.mark.parametrize(
    "broken", [PACKED[:-20], GOT[:-9], frame("a", {})[:-3], events({"a": 1})[:-5]]
)
def test_a_body_that_cannot_be_decoded_is_named_and_never_called_unchanged(broken):
    result = compared(answering(GOT), answering(broken))
    assert [(f.kind, f.severity, f.where) for f in result.findings] == [
        ("unreadable", "urgent", "response 1")
    ]


def test_an_interaction_may_have_no_response():
    assert found(cassette(), cassette(interaction() | {"response": None})) == [
        ("status_changed", "status")
    ]


def test_a_python_tag_is_data_and_is_never_run(tmp_path):
    witness = tmp_path / "ran"
    text = vcr().replace(
        "headers: {}", f"headers:\n      x: !!python/object/apply:os.mkdir ['{witness}']", 1
    )
    assert formats.read(text.encode()).interactions[0].request.headers == {"x": str(witness)}
    assert not witness.exists()


@pytest.mark.parametrize(
    ("charset", "text"),
    [
        ("windows-1251", "Привет, мир"),
        ("Shift_JIS", "こんにちは"),
        ("iso-8859-1", "café"),
        ("utf-16le", "Olá"),
    ],
)
def test_a_body_is_read_in_its_declared_charset(charset, text):
    headers = {"Content-Type": [f'text/plain; charset="{charset}"']}
    assert body_of(text.encode(charset), headers=headers).value == text
    assert body_of(gzip.compress(text.encode(charset)), headers=headers).value == text
    assert body_of(text, headers=headers).value == text


def test_an_unknown_charset_is_taken_for_utf_8():
    assert body_of("é".encode(), headers={"Content-Type": ["text/plain; charset=hex"]}).value == "é"


@pytest.mark.parametrize("line_end", ["\r\n", "\n"])
def test_each_part_of_a_multipart_body_keeps_its_name_and_its_bytes(line_end):
    def part(disposition, content, *headers):
        lines = ["--b", f"Content-Disposition: form-data; {disposition}", *headers, "", ""]
        return line_end.join(lines).encode() + content + line_end.encode()

    audio = b"\xff\x00\r\n--\xfe"
    body = b"".join(
        [
            part('name="prompt"', "Two\r\nlines é".encode()),
            part('name="ru"', "мир".encode("cp1251"), "Content-Type: text/plain; charset=cp1251"),
            part('filename="été; 1.wav"; name="file"', audio, "Content-Type: audio/wav"),
            b"--b--",
        ]
    )
    assert body_of(body).value == {
        "prompt": "Two\r\nlines é",
        "ru": "мир",
        "file": {
            "filename": "été; 1.wav",
            "type": "audio/wav",
            "content": f"7 bytes, sha256 {sha256(audio)}",
        },
    }
