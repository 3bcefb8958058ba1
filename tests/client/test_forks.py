"""`upload --commit`, driven by the workflow that we ship."""

import hashlib
import json
import os
import sys
from pathlib import Path

import pytest
import yaml

from fixtures_app.models import Run
from tests.support.programs import run
from tests.support.repository import ROOT, Repository
from tests.support.server import review_link
from tests.support.standin import StandIn

WORKFLOW = yaml.safe_load((ROOT / "examples/ci/github-forks.yml").read_text())
STEPS = WORKFLOW["jobs"]["upload"]["steps"]
PASSING = '<testsuite tests="1"><testcase name="turn"/></testsuite>'
FAILING = '<testsuite tests="1"><testcase name="turn"><failure/></testcase></testsuite>'


@pytest.fixture
def trusted(connected, session, tmp_path):
    """The default branch's checkout. Its baseline had a verdict, and its remote is the fork."""
    connected.commit({"fixtures/turn.txt": "Never promise a date.\n"})
    (tmp_path / "report.xml").write_text(PASSING)
    first = connected.promptreview("upload", "--junit", tmp_path / "report.xml")
    session.accept_baseline(review_link(first))
    return connected


@pytest.fixture
def fork(trusted, tmp_path):
    fork = Repository(tmp_path / "fork")
    fork.git("pull", "--quiet", str(trusted.root), "main")
    fork.git("switch", "--quiet", "--create", "topic")
    trusted.git("remote", "add", "origin", str(fork.root))
    return fork


def on_github(commit, tmp_path, event, pipeline):
    started_by = {
        "event": "pull_request",
        "head_sha": commit,
        "head_branch": "topic",
        "head_repository": {"owner": {"login": "stranger"}},
        "pull_requests": [],
    }
    payload = {"workflow_run": started_by, "pull_request": pull_request(commit)}
    (tmp_path / event).write_text(json.dumps({event: payload[event]}))
    return {
        "GITHUB_ACTIONS": "true",
        "GITHUB_EVENT_NAME": event,
        "GITHUB_EVENT_PATH": str(tmp_path / event),
        "GITHUB_REF": "refs/heads/main",
        "GITHUB_RUN_ID": str(pipeline),
    }


def pull_request(commit):
    return {"number": 7, "head": {"sha": commit, "ref": "topic"}, "base": {"ref": "main"}}


def run_workflow(trusted, commit, tmp_path, pipeline=5, answer=None):
    script = "\n".join(step["run"] for step in STEPS if "HEAD_SHA" in step.get("run", ""))
    variables = trusted.variables | on_github(commit, tmp_path, "workflow_run", pipeline)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with StandIn() as github:
        github.answer = lambda _: answer or (200, [pull_request(commit)])
        variables |= {"HEAD_SHA": commit, "PATH": path, "GITHUB_API_URL": github.url}
        done = run(["bash", "-ec", script], trusted.root, variables)
    assert [each.query["head"] for each in github.requests] == ["stranger:topic"]
    return done


@pytest.mark.parametrize(
    ("answer", "cause"),
    [((200, [pull_request("newer")]), "has a newer commit"), ((403, {}), "pull-requests: read")],
)
def test_a_pull_request_that_is_not_found_is_an_error(trusted, fork, tmp_path, answer, cause):
    done = run_workflow(trusted, fork.commit(), tmp_path, answer=answer)
    assert done.returncode == 2
    assert cause in done.stderr


def test_in_ci_an_upload_that_would_gate_nothing_is_an_error(trusted):
    trusted.git("switch", "--quiet", "--detach")
    done = trusted.promptreview("upload")
    assert done.returncode == 2
    assert "neither land nor post a status" in done.stderr
    for flag in ("--event=local", "--report-only"):
        assert "Review: " in trusted.promptreview("upload", flag).stdout


def test_a_forks_edit_is_reviewed_and_nothing_of_it_is_run(trusted, fork, session, tmp_path):
    leaves_a_trace = f"open({str(tmp_path / 'ran')!r}, 'w')"
    commit = fork.commit(
        {
            "fixtures/turn.txt": "Always promise a date.\n",
            "conftest.py": leaves_a_trace,
            "sitecustomize.py": leaves_a_trace,
        }
    )
    trusted.write({"fixtures/turn.txt": "Left over in the checkout.\n"})
    before = trusted.git("status", "--porcelain", "--branch")

    done = run_workflow(trusted, commit, tmp_path)

    assert done.returncode == 0, done.stderr
    assert '"Never" → "Always"' in done.stdout
    assert "Left over" not in done.stdout
    assert "pending: 1 fixture read as data, no replay" in done.stdout
    assert trusted.git("status", "--porcelain", "--branch") == before
    assert not (tmp_path / "ran").exists()
    session.decide_all(review_link(done))
    assert "passed: " in run_workflow(trusted, commit, tmp_path).stdout


def test_a_fork_cannot_hide_an_edit_with_settings_of_its_own(trusted, fork, tmp_path):
    settings = 'exclude = ["fixtures"]\nmask_patterns = [".*"]\n'
    commit = fork.commit({"fixtures/turn.txt": "Always do.\n", "promptreview.toml": settings})
    said = run_workflow(trusted, commit, tmp_path).stdout
    assert "1 edit to review" in said
    assert "changes promptreview's settings, which were not used" in said


@pytest.mark.parametrize(
    ("attributes", "gate"), [("", "pending: "), ("*.txt filter=lfs\n", "passed: ")]
)
def test_a_pointer_stands_for_approved_content_only_where_a_checkout_follows_it(
    trusted, fork, tmp_path, attributes, gate
):
    approved = trusted.read("fixtures/turn.txt").encode()
    pointer = (
        "version https://git-lfs.github.com/spec/v1\n"
        f"oid sha256:{hashlib.sha256(approved).hexdigest()}\nsize {len(approved)}\n"
    )
    commit = fork.commit({"fixtures/turn.txt": pointer, ".gitattributes": attributes})
    assert gate in run_workflow(trusted, commit, tmp_path).stdout


def test_a_fork_that_is_older_than_the_settings_does_not_change_them(trusted, fork, tmp_path):
    commit = fork.commit({"pyproject.toml": '[project]\nname = "shop"\n'})
    trusted.commit({"promptreview.toml": "stale_after_days = 30\n"})
    assert "were not used" not in run_workflow(trusted, commit, tmp_path).stdout


@pytest.mark.parametrize("data_first", [True, False])
def test_a_tested_run_counts_instead_whichever_arrives_first(trusted, fork, tmp_path, data_first):
    commit = fork.commit({"code.py": "broken"})
    (tmp_path / "report.xml").write_text(FAILING)
    fork.variables = trusted.variables | on_github(commit, tmp_path, "pull_request", pipeline=4)
    if data_first:
        assert "passed: " in run_workflow(trusted, commit, tmp_path).stdout
    tested = fork.promptreview("upload", "--junit", tmp_path / "report.xml")
    as_data = run_workflow(trusted, commit, tmp_path, pipeline=6)
    assert review_link(as_data) == review_link(tested)
    assert as_data.returncode == 1


def test_a_run_as_data_excuses_no_later_run(trusted):
    trusted.commit({"code.py": "one"})
    assert trusted.promptreview("upload", "--commit", "HEAD").returncode == 0
    trusted.commit({"code.py": "two"})
    untested = trusted.promptreview("upload")
    assert untested.returncode == 1
    assert "The test report is no longer sent" in untested.stdout


def test_a_fetched_commit_never_lands_as_the_branch_that_is_checked_out(trusted, fork, server):
    commit = fork.commit({"fixtures/turn.txt": "Always promise a date.\n"})
    trusted.git("fetch", "--quiet", "origin")
    done = trusted.promptreview("upload", "--commit", "origin/topic", CI="")
    assert "1 edit to review" in done.stdout
    with server.orm():
        stored = Run.objects.get(commit=commit)
    assert (stored.event, stored.branch) == ("local", "origin/topic")


@pytest.mark.parametrize("name", ["nowhere", "--all", ""])
def test_an_unknown_commit_is_named(trusted, name):
    done = trusted.promptreview("upload", f"--commit={name}")
    assert done.returncode == 2
    assert f"git knows no commit {name!r}" in done.stderr


def test_the_workflow_keeps_to_githubs_guidance():
    assert WORKFLOW["permissions"] == {"contents": "read", "pull-requests": "read"}
    for step in STEPS:
        assert not step.get("with", {}).keys() & {"ref", "repository", "cache"}
        assert "${{" not in step.get("run", "")
    assert [step for step in STEPS if "secrets." in str(step)] == [STEPS[-1]]
