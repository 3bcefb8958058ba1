import gzip
import json

import pytest
import yaml

from promptreview import formats
from tests.support import recordings
from tests.support.builders import answer, chat, compared, found
from tests.support.recordings import CHUNKED, EVENTS, GOT, LAYOUTS, WIRE, httprr, streaming


def read(data, path=""):
    return formats.read(data if isinstance(data, bytes) else data.encode(), path)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
class TestEachLayout:
    def test_it_is_read_whatever_its_name(self, layout):
        text = layout()
        (interaction,) = read(text, "a.yaml" if text[:4] == "then" else "").interactions
        assert interaction.request.method == "POST"
        assert interaction.request.url.endswith("/v1/chat?beta=1")
        assert interaction.request.headers["anthropic-version"] == "2023-06-01"
        assert interaction.request.body.value == chat("Olá")
        assert interaction.response.status == 200
        assert interaction.response.body.value == answer()

    def test_a_lost_field_is_the_one_finding_among_new_prose(self, layout):
        old, new = json.dumps(answer(extra=1)), json.dumps(answer("Quite other words."))
        assert found(layout(got=old), layout(got=new), "a.yaml") == [("path_removed", "extra")]

    def test_a_prompt_edit_is_the_one_finding(self, layout):
        edited = layout(sent=json.dumps(chat("Alô")))
        assert [kind for kind, _ in found(layout(), edited, "a.yaml")] == ["text_changed"]


def test_httpmock_has_one_document_for_each_request():
    text = "---\n".join([recordings.httpmock(), recordings.httpmock(), ""])
    assert len(read(text, "a.yaml").interactions) == 2


def test_httpmock_keeps_a_packed_body_as_base64():
    text = f"when:\n  path: /a\nthen:\n  body_base64: {recordings.encoded(GOT)}\n"
    assert read(text).interactions[0].response.body.value == answer()


def test_wiremocks_journal_is_read_oldest_first():
    journal = [recordings.serve_event(json.dumps(chat(str(at))), at=at) for at in (2, 1)]
    first, _ = read(json.dumps({"requests": journal})).interactions
    assert first.request.body.value == chat("1")


def test_a_wiremock_stub_may_hold_its_bodies_as_json():
    request = {"url": "/a", "bodyPatterns": [{"equalToJson": chat("Hi")}]}
    stub = {"request": request, "response": {"jsonBody": answer()}}
    (interaction,) = read(json.dumps(stub)).interactions
    assert interaction.request.body.value == chat("Hi")
    assert interaction.response.body.value == answer()


@pytest.mark.parametrize(
    "trace",
    [httprr(chunked=True), httprr(got=gzip.compress(GOT.encode())), gzip.compress(httprr())],
    ids=["chunked", "packed body", "packed file"],
)
def test_an_httprr_body_loses_its_framing(trace):
    assert read(trace).interactions[0].response.body.value == answer()


@pytest.mark.parametrize("broken", [httprr()[:-5], httprr().replace(b"\r\n", b"\n")])
def test_an_httprr_trace_with_wrong_sizes_says_so(broken):
    assert "record 1 of the httprr trace does not fit" in read(broken).cause


@pytest.mark.parametrize("response", CHUNKED.values(), ids=CHUNKED)
def test_chunks_read_as_the_stream_that_they_were(response):
    body = read(streaming(response)).interactions[0].response.body
    assert body.kind == "stream"
    assert body.value == EVENTS


@pytest.mark.parametrize(
    "file",
    [
        {"when": {"path": "/a"}, "then": {"status": 200, "chunks": [WIRE]}},
        {"request": {"urlPath": "/a"}, "response": {"chunks": [WIRE]}},
        [{"scope": "https://a.test", "path": "/a", "response": [WIRE[:9], WIRE[9:]]}],
        {"log": {"entries": [{"request": {}, "response": {"status": 200, "chunks": [WIRE]}}]}},
    ],
)
def test_chunks_are_read_in_any_layout(file):
    assert read(json.dumps(file)).interactions[0].response.body.value == EVENTS


def test_where_a_stream_was_cut_and_when_its_chunks_came_is_no_finding():
    assert found(streaming(CHUNKED["timed"]), streaming(CHUNKED["events as text"])) == []


@pytest.mark.parametrize("body", [["one", "two"], {"events": [{"text": "a"}]}, [{"data": 1}]])
def test_a_parsed_body_with_a_list_is_not_taken_for_chunks(body):
    assert read(streaming({"body": body})).interactions[0].response.body.value == body


@pytest.mark.parametrize(
    "value",
    [
        {"when": {"user": "asks twice"}, "then": {"say": "no"}},
        {"request": {"messages": []}, "response": {"text": "hi"}},
        {"request": {"method": "tools/call"}, "response": {"result": 1}},
        {"mappings": [{"from": "a", "to": "b"}]},
        {"requests": [{"request": {"prompt": "a"}, "response": {"text": "b"}}]},
    ],
)
@pytest.mark.parametrize(("dump", "path"), [(json.dumps, "a.json"), (yaml.safe_dump, "a.yaml")])
def test_a_file_with_like_keys_is_no_cassette(value, dump, path):
    assert read(dump(value), path).kind == "text"


def test_prose_that_starts_like_httpmock_is_text():
    assert compared("when: asked: be brief", "when: asked: be kind").kind == "text"
