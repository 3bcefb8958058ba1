"""A recording from a test that failed confirms nothing. With real VCR.py and pytest-recording."""

import sys

import pytest

from tests.client.conftest import uploaded_run
from tests.support.builders import cassette
from tests.support.programs import relayed_python
from tests.support.provider import Provider
from tests.support.server import review_link

ASKING = """
import os, pytest, requests, vcr

def ask(text):
    body = {"model": "m", "messages": [{"role": "user", "content": text}]}
    requests.post(os.environ["PROVIDER"] + "/v1/chat/completions", json=body)
    exec(os.environ.get(f"AFTER_{text}", ""))
"""
SUITE = f"""{ASKING}
@pytest.mark.vcr
def test_long():
    ask("first")
    ask("second")

@pytest.mark.vcr
def test_short():
    ask("only")
"""
SHARING = f"""{ASKING}
@pytest.fixture(scope="module", autouse=True)
def shared():
    with vcr.use_cassette("cassettes/shared.yaml", record_mode="all"):
        yield

def test_one():
    ask("first")

def test_two():
    ask("second")
"""
LONG = "cassettes/test_chat/test_long.yaml"


@pytest.fixture(scope="module")
def rewrite(tmp_path_factory):
    with relayed_python(tmp_path_factory.mktemp("relay")) as python:
        yield ("--", *python, "-m", "pytest", "--record-mode=rewrite")


@pytest.fixture
def provider():
    with Provider() as running:
        yield running


@pytest.fixture
def record(repository, provider):
    def commit_with_cassettes(tests):
        repository.variables["PROVIDER"] = provider.url
        repository.write({"test_chat.py": tests})
        assert repository.pytest("--record-mode=once").returncode == 0
        repository.commit()
        return repository

    return commit_with_cassettes


def recordings(night):
    return {
        each["outcome"]: each["count"]
        for each in night["obligations"]
        if each["owed"] == "recording"
    }


def test_a_night_on_which_every_test_fails_after_recording(accept, record, rewrite):
    repository = record(SUITE)
    accept()
    failing = {"AFTER_second": "1/0", "AFTER_only": "1/0"}
    done = repository.promptreview("rerecord", "--exit-zero-on-pending", *rewrite, **failing)
    assert done.returncode == 2
    assert "2 tests failed: test_chat.py::test_long, test_chat.py::test_short" in done.stdout
    assert f"{LONG}: test_chat.py::test_long failed" in done.stdout
    night = uploaded_run(repository, done)
    assert (night["gate"], night["summary"]) == ("pending", "2 cassettes not checked")
    assert recordings(night)["test failed"] == 2


def test_a_cassette_that_a_dropped_connection_cut_displaces_no_approved_drift(
    accept, record, rewrite, provider, session
):
    repository = record(SUITE)
    accept()
    provider.alter = lambda payload: payload | {"region": "eu"}
    session.decide_all(review_link(repository.promptreview("rerecord", *rewrite)))
    answer = provider.answer
    provider.answer = lambda request: None if b"second" in request.body else answer(request)
    done = repository.promptreview("rerecord", *rewrite)
    assert done.returncode == 2
    night = uploaded_run(repository, done)
    assert recordings(night)["test failed"] == recordings(night)["met"] == 1
    assert [change["state"] for change in night["changes"]] == ["approved"] * 2
    repository.promptreview("pull")
    assert repository.read(LONG).count("region") == 2


@pytest.mark.parametrize(
    ("stop", "workers", "said"),
    [
        ("1/0", "-n2", "failed"),
        ("pytest.xfail()", "-n0", "failed"),
        ("pytest.skip()", "-n0", "was"),
    ],
)
def test_without_a_server_a_cut_cassette_is_no_drift(record, rewrite, stop, workers, said):
    repository = record(SUITE)
    done = repository.promptreview("rerecord", *rewrite, workers, AFTER_first=stop)
    assert done.returncode == 2
    assert f"not checked: {LONG}: test_chat.py::test_long {said}" in done.stdout
    assert "1 cassette recorded again; 0 drifted; 1 cassette not checked" in done.stdout
    assert "record_mode" not in done.stdout.rpartition("not checked")[2]
    assert repository.read(f".promptreview/rerecord/fresh/{LONG}").count("chatcmpl") == 1


@pytest.mark.parametrize(
    ("stop", "said"), [("1/0", "test_chat.py::test_two failed"), ("pytest.exit('')", "the tests")]
)
def test_a_shared_cassette_needs_each_of_its_tests_to_pass(record, rewrite, stop, said):
    done = record(SHARING).promptreview("rerecord", *rewrite, AFTER_second=stop)
    assert f"not checked: cassettes/shared.yaml: {said}" in done.stdout


def test_a_failed_command_that_is_not_pytest_confirms_nothing(repository):
    repository.commit({"cassettes/a": cassette()})
    command = f"open('cassettes/a', 'w').write({cassette()!r}); exit(3)"
    done = repository.promptreview("rerecord", "--", sys.executable, "-c", command)
    assert done.returncode == 2
    assert "not checked: cassettes/a: the command exited with 3" in done.stdout
