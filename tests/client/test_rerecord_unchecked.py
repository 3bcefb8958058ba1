"""A night that did not check a cassette says so. With real VCR.py and pytest-recording."""

import sys

import pytest

from tests.support.programs import relayed_python
from tests.support.provider import Provider
from tests.support.server import review_link

SUITE = """
import os, pytest, requests

FAULT = os.environ.get("FAULT")
if FAULT == "import":
    raise ImportError

@pytest.fixture(scope="module")
def vcr_config():
    return {"record_mode": "once"} if FAULT == "vcr_config" else {}

@pytest.mark.skipif(FAULT == "skip", reason="no key")
@pytest.mark.vcr
@pytest.mark.parametrize("name", "abcde")
def test_chat(name):
    assert FAULT != "crash" or name == "a"
    body = {"model": "m", "messages": [{"role": "user", "content": name}]}
    requests.post(os.environ["PROVIDER"] + "/v1/chat/completions", json=body)
    assert FAULT != "assertion"
"""


@pytest.fixture(scope="module")
def rewrite(tmp_path_factory):
    with relayed_python(tmp_path_factory.mktemp("relay")) as python:
        yield ("rerecord", "--", *python, "-m", "pytest", "--record-mode=rewrite")


@pytest.fixture
def provider():
    with Provider() as running:
        yield running


@pytest.fixture
def suite(repository, provider):
    repository.variables["PROVIDER"] = provider.url
    repository.write({"test_chat.py": SUITE, "fixtures/prompt.txt": "No cassette."})
    assert repository.pytest("--record-mode=once").returncode == 0
    repository.commit()
    return repository


@pytest.fixture
def uploading(accept, suite):
    return accept()


def test_a_night_on_which_most_tests_crash_does_not_pass(rewrite, uploading, session):
    done = uploading.promptreview(rewrite[0], "--exit-zero-on-pending", *rewrite[1:], FAULT="crash")
    said = "1 cassette recorded again; 0 drifted; 4 cassettes not checked"
    assert done.returncode == 2
    assert f"pending: {said}" in done.stdout
    assert "test_chat[b].yaml: test_chat.py::test_chat[b] failed" in done.stdout
    assert uploading.git("status", "--porcelain") == ""
    assert uploading.promptreview(*rewrite).returncode == 0
    assert said in session.get(review_link(done).split("runs/")[0] + "runs/").text


def test_a_night_that_recorded_nothing_is_uploaded_too(rewrite, uploading, session):
    done = uploading.promptreview(*rewrite, FAULT="import")
    assert done.returncode == 2
    assert "5 cassettes not checked" in session.get(review_link(done)).text
    assert "--record-mode" not in done.stdout.rpartition("The command exited")[2]


def test_pull_says_that_the_last_night_did_not_check_everything(rewrite, uploading):
    uploading.promptreview(*rewrite, FAULT="crash")
    assert "left 4 cassettes not checked" in uploading.promptreview("pull").stdout


def test_without_a_server_refusals_are_not_checked_and_no_drift(rewrite, suite, provider):
    provider.status = 401
    done = suite.promptreview(*rewrite)
    assert done.returncode == 2
    assert "5 cassettes not checked" in done.stdout
    assert "drifted" not in done.stdout


def test_tests_that_a_failure_kept_from_running_did_not_check_their_cassettes(rewrite, suite):
    done = suite.promptreview(*rewrite, "-x", FAULT="crash")
    assert "1 cassette recorded again; 0 drifted; 4 cassettes not checked" in done.stdout


@pytest.mark.parametrize(
    ("fault", "status", "said"),
    [("", 0, "1 cassette recorded again; 0 drifted."), ("assertion", 2, "1 cassette not checked.")],
)
@pytest.mark.parametrize("workers", ["-n0", "-n2"])
def test_cassettes_of_tests_that_were_left_out_on_purpose_are_not_counted(
    rewrite, suite, fault, status, said, workers
):
    done = suite.promptreview(*rewrite, workers, "test_chat.py::test_chat[a]", FAULT=fault)
    assert done.returncode == status
    assert said in done.stdout


def test_a_record_mode_in_vcr_config_is_named_in_place_of_the_flag_that_was_given(rewrite, suite):
    done = suite.promptreview(*rewrite, FAULT="vcr_config")
    assert done.returncode == 2
    assert "5 cassettes not checked" in done.stdout
    assert "in the record mode 'once'" in done.stdout
    assert "`record_mode` in `vcr_config`" in done.stdout
    assert "pass --record-mode" not in done.stdout + done.stderr


def test_a_record_mode_on_one_test_leaves_its_cassette_not_checked(rewrite, suite):
    pinned = SUITE.replace("mark.vcr", "mark.vcr(record_mode='once')").replace('"abcde"', '"z"')
    suite.write({"test_pinned.py": pinned})
    assert suite.pytest("test_pinned.py").returncode == 0
    suite.commit()
    done = suite.promptreview(*rewrite)
    assert done.returncode == 2
    assert "5 cassettes recorded again; 0 drifted; 1 cassette not checked" in done.stdout


def test_the_flag_is_advised_when_it_was_not_given(rewrite, suite):
    done = suite.promptreview(*rewrite[:-1])
    assert done.returncode == 2
    assert "pass --record-mode=rewrite" in done.stdout


def test_a_suite_that_skips_every_test_checked_nothing(rewrite, suite):
    done = suite.promptreview(*rewrite, FAULT="skip")
    assert done.returncode == 2
    assert "5 cassettes not checked" in done.stdout
    assert "pass --record-mode" not in done.stdout


def test_a_repository_without_cassettes_is_refused(repository):
    repository.commit({"fixtures/prompt.txt": "No cassette."})
    done = repository.promptreview("rerecord", "--", sys.executable, "-c", "pass")
    assert done.returncode == 2
    assert "no cassette is committed" in done.stderr
