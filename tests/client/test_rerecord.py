"""Real VCR.py and pytest-recording against a stand-in provider, through to the dashboard."""

import os
import signal
import subprocess
import sys

import pytest

from tests.client.conftest import uploaded_run
from tests.support.builders import answer, answering, cassette
from tests.support.provider import Provider
from tests.support.server import review_link, wait_for

SUITE = """
import os, pytest, requests

@pytest.mark.vcr
@pytest.mark.parametrize("kind", ["plain", "streamed", "error"])
def test_chat(kind):
    body = {"model": "missing" if kind == "error" else "m", "stream": kind == "streamed"}
    body["messages"] = [{"role": "user", "content": "Hi"}]
    assert requests.post(os.environ["PROVIDER"] + "/v1/chat/completions", json=body).content
"""
REWRITE = ("rerecord", "--", sys.executable, "-m", "pytest", "--record-mode=rewrite")


def move_on(payload):
    if "error" in payload:
        return {"errors": [payload["error"]]}
    payload = payload | {"created": str(payload["created"]), "region": "eu"}
    if "usage" in payload:
        del payload["usage"]["total_tokens"]
        payload["choices"][0]["finish_reason"] = "paused"
    return payload


def test_exactly_the_providers_changes_reach_the_dashboard(connected, accept, session):
    with Provider() as provider:
        connected.variables["PROVIDER"] = provider.url
        connected.write({"test_chat.py": SUITE})
        assert connected.pytest("--record-mode=once").returncode == 0
        repository = accept()
        unchanged = repository.promptreview(*REWRITE)
        assert unchanged.returncode == 0
        assert "3 cassettes recorded again; 0 drifted" in unchanged.stdout
        provider.status = 401
        refused = repository.promptreview(*REWRITE)
        assert refused.returncode == 2
        assert "The recording of 3 cassettes failed" in refused.stdout
        provider.status, provider.alter = None, move_on
        drifted = repository.promptreview(*REWRITE)
    assert drifted.returncode == 1
    assert repository.git("status", "--porcelain") == ""
    link, run = review_link(drifted), uploaded_run(repository, drifted)
    in_answers = {
        ("path_removed", "usage.total_tokens"),
        ("type_changed", "created"),
        ("path_added", "region"),
        ("enum_new", "choices[].finish_reason"),
    }
    assert {
        each["path"].split("[")[1]: {(f["kind"], f["where"]) for f in each["findings"]}
        for each in run["changes"]
    } == {
        "plain].yaml": in_answers,
        "streamed].yaml": in_answers,
        "error].yaml": {("path_removed", "error"), ("path_added", "errors")},
    }
    for change in run["changes"]:
        page = session.get(change["url"]).text
        assert all(
            f'<b class="path">{finding["where"]}</b>' in page for finding in change["findings"]
        )
    by_finding = session.get(link.split("runs/")[0] + "drift/?by=finding").text
    assert by_finding.count(">2 cassettes<") == 4
    assert by_finding.count(">1 cassette<") == 2


CLOBBER = (
    "import os, pathlib, sys, time; os.remove('cassettes/b'); "
    f"[pathlib.Path('cassettes', n).write_text({answering(answer(region='eu'))!r}) for n in 'ac']; "
)


@pytest.fixture
def tapes(repository):
    edited = f"{cassette()}# an edit that is not committed"
    repository.commit({"cassettes/a": cassette(), "cassettes/b": cassette()})
    repository.write({"cassettes/a": edited})
    yield repository
    assert {path.name: path.read_text() for path in (repository.root / "cassettes").iterdir()} == {
        "a": edited,
        "b": cassette(),
    }


def test_the_cassettes_are_untouched_after_a_failure(tapes):
    done = tapes.promptreview("rerecord", "--", sys.executable, "-c", CLOBBER + "sys.exit(3)")
    assert "The command exited with 3" in done.stdout


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_the_cassettes_are_untouched_after_an_interrupt(tapes, stop):
    command = [
        sys.executable,
        "-m",
        "promptreview",
        "rerecord",
        "--",
        sys.executable,
        "-c",
        CLOBBER + "time.sleep(60)",
    ]
    process = subprocess.Popen(command, cwd=tapes.root, env=os.environ)
    wait_for((tapes.root / "cassettes/c").exists)
    process.send_signal(stop)
    assert process.wait(30) == 2


def test_a_pull_request_is_refused_unless_forced(tapes):
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": "pull_request"}
    command = ("--", sys.executable, "-c", CLOBBER)
    assert "this is a pull request" in tapes.promptreview("rerecord", *command, **variables).stderr
    forced = tapes.promptreview("rerecord", "--force", *command, **variables)
    assert "1 drifted; 1 cassette not checked" in forced.stdout
