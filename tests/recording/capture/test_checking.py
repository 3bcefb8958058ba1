"""What is written and what differs, with real requests but without a second pytest."""

import datetime
import json
import re
import tomllib
import uuid

import pytest
import requests

from promptreview import lane
from promptreview.config import Workspace
from promptreview.recording.capture.checking import Checker
from promptreview.recording.capture.collected import Collected
from promptreview.recording.capture.http_clients import listening
from promptreview.recording.capture.model_requests import model_request
from promptreview.recording.record.marks import collecting
from tests.support.builders import SECRET


@pytest.fixture
def file(tmp_path):
    return tmp_path / "fixtures/test_app/test_one.json"


@pytest.fixture
def ask(model):
    def send(question, **more):
        body = {"model": "m", "messages": [{"role": "user", "content": question}], **more}
        requests.post(f"{model.url}/v1/chat/completions", json=body)

    return send


@pytest.fixture
def failure(tmp_path):
    """Runs a function as capture would run a test. Returns why that test fails, or ""."""

    def run(test, settings="", update=False):
        (tmp_path / "promptreview.toml").write_text(f"capture = true\n{settings}\n")
        collected = Collected("test_app.py::test_one")

        def keep(sent):
            collected.requests += filter(None, [model_request(sent)])

        with listening(keep), collecting(collected.lanes.append):
            test()
        checker = Checker(Workspace.find(tmp_path), update=update)
        return "\n".join(checker.check(collected, "test_app.py").lines)

    return run


def test_other_traffic_is_left_out(failure, model, file):
    def other_traffic():
        requests.get(f"{model.url}/v1/models")
        requests.post(f"{model.url}/cars", json={"model": "Corolla", "text": "For sale"})
        requests.post(f"{model.url}/users", json=[{"role": "admin"}])
        requests.post(f"{model.url}/traces", json={"inputs": {"messages": [{"role": "user"}]}})
        requests.post(f"{model.url}/broken", data=b' {"messages": [')

    def unusual_model_requests():
        batch = {"requests": [{"params": {"model": "m", "prompt": "Hi"}}]}
        requests.post(f"{model.url}/gateway", json={"model": "e", "input": ["Embed this"]})
        requests.post(f"{model.url}/batch", json=batch)

    assert failure(other_traffic) == ""
    assert not file.exists()
    assert failure(unusual_model_requests) == ""
    assert len(json.loads(file.read_text())["requests"]) == 2


def test_no_credential_and_no_path_of_this_machine_is_written(failure, model, file, tmp_path):
    body = {"model": "m", "input": f"Key {SECRET}, token Zq8RbN4vLw2KpX7t in {tmp_path}"}
    headers = {"Authorization": "Bearer Zq8RbN4vLw2KpX7t", "OpenAI-Beta": "v2"}
    url = model.url.replace("//", "//me:Pa55wordPa55@") + "/x?key=Tc9HdM3sJf6GaE1u&alt=sse"
    assert failure(lambda: requests.post(url, json=body, headers=headers, auth=lambda r: r)) == ""
    assert json.loads(file.read_text())["requests"] == [
        {
            "endpoint": "POST 127.0.0.1/x?alt=sse",
            "headers": {"openai-beta": "v2"},
            "body": {"model": "m", "input": "Key <SECRET>, token <SECRET> in <PROJECT_ROOT>"},
        }
    ]


def test_a_machine_lane_may_say_anything(failure, ask):
    for now in ("morning", "late at night"):
        assert failure(lambda now=now: ask("Now: " + lane("now", now, machine=True))) == ""


@pytest.mark.parametrize("varies", ["text", "field"])
def test_the_mask_that_the_message_gives_makes_the_test_pass(failure, ask, varies):
    def test(rule="Never promise."):
        if varies == "text":
            ask(f"{rule} Ticket {uuid.uuid4()} at {datetime.datetime.now(datetime.UTC)}")
        else:
            ask(rule, metadata={"request_id": uuid.uuid4().int % 10**8})

    assert failure(test) == ""
    (mask,) = re.findall(r"mask_\w+ = .*", failure(test))
    assert tomllib.loads(mask)
    assert failure(test, mask) == ""
    assert '"Never" → "Always"' in failure(lambda: test("Always promise."), mask)


@pytest.mark.parametrize(
    ("name", "old", "new"), [("model", "m-2026-01-10", "m-2026-09-30"), ("max_tokens", 100, 200)]
)
def test_no_mask_is_offered_for_the_products_own_choices(failure, ask, name, old, new):
    assert failure(lambda: ask("When?", **{name: old})) == ""
    said = failure(lambda: ask("When?", **{name: new}))
    assert "the requests differ" in said
    assert "To hide it" not in said


def test_another_order_alone_points_to_sets(failure, ask):
    tools = [{"name": name, "parameters": {}} for name in ("refund", "search")]
    failure(lambda: ask("When?", tools=tools))
    assert "PYTHONHASHSEED" in failure(lambda: ask("When?", tools=tools[::-1]))
    assert "PYTHONHASHSEED" not in failure(lambda: ask("Why?", tools=tools[::-1]))


def test_a_broken_fixture_fails_with_its_cause_and_can_be_rewritten(failure, ask, file):
    failure(lambda: ask("When?"))
    file.write_text("<<<<<<< HEAD\n" + file.read_text())
    assert "fixtures/test_app/test_one.json is unreadable" in failure(lambda: ask("When?"))
    failure(lambda: ask("When?"), update=True)
    assert failure(lambda: ask("When?")) == ""


def test_a_fixture_that_upload_would_leave_out_is_refused(failure, ask):
    said = failure(lambda: ask("When?"), 'fixtures = ["cassettes"]')
    assert "Add the folder `record_to` to the setting `fixtures`" in said


def test_a_repeated_request_is_neither_searched_nor_compared(failure, ask, monkeypatch):
    def test():
        ask(lane("rules", "Be brief.\nBe kind.\n") + "Hello?", stream=True)

    failure(test)
    with monkeypatch.context() as patch:
        patch.delattr("promptreview.recording.capture.checking.entries_of")
        assert failure(test) == ""
    assert "stream" in failure(lambda: ask("Be brief.\nBe kind.\nHello?", stream=1))
