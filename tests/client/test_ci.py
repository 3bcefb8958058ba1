import json

import pytest

from promptreview.client.api import Server, ServerError
from promptreview.client.ci import detect
from promptreview.client.git import Git


@pytest.fixture
def context(repository, tmp_path):
    commit = repository.commit()

    def detected(payload=None, **environment):
        (tmp_path / "event.json").write_text(
            json.dumps({"repository": {"default_branch": "trunk"}} | (payload or {}))
        )
        shas = {
            "GITHUB_SHA": commit,
            "CI_COMMIT_SHA": commit,
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        }
        return detect(Git(repository.root), shas | environment)

    return detected


GITHUB = {"GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "o/r", "GITHUB_REF": "refs/heads/trunk"}
GITLAB = {
    "GITLAB_CI": "true",
    "CI_DEFAULT_BRANCH": "trunk",
    "CI_PROJECT_URL": "https://git.test/o/r",
    "CI_PIPELINE_ID": "9",
}


def test_a_github_pull_request_from_a_forks_main(context):
    request = {"number": 7, "head": {"sha": "abc", "ref": "main"}, "base": {"ref": "trunk"}}
    found = context({"pull_request": request}, **GITHUB, GITHUB_EVENT_NAME="pull_request")
    assert found.event == "pull_request"
    assert found.branch == "main"
    assert found.target_branch == "trunk"
    assert found.head_commit == "abc"
    assert found.pull_request_url == "https://github.com/o/r/pull/7"


def test_an_unknown_ci_names_the_commits_author_and_a_laptop_its_user(context, repository):
    repository.git("commit", "--amend", "--allow-empty", "-m", "Mine", "--author=A <a@shop.test>")
    repository.git("config", "user.email", "machine@shop.test")
    assert [context(CI="true").actor, context().actor] == ["a@shop.test", "machine@shop.test"]


def test_a_github_merge_queue(context):
    found = context(
        {"merge_group": {"base_ref": "refs/heads/release"}},
        **GITHUB,
        GITHUB_EVENT_NAME="merge_group",
    )
    assert found.event == "merge_queue"
    assert found.target_branch == "release"


def test_a_gitlab_merged_results_pipeline(context):
    request = {
        "CI_MERGE_REQUEST_IID": "7",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "trunk",
        "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA": "abc",
    }
    found = context(**GITLAB, **request)
    assert found.event == "pull_request"
    assert found.branch == "topic"
    assert found.head_commit == "abc"
    assert found.pipeline_id == 9
    assert found.pull_request_url == "https://git.test/o/r/-/merge_requests/7"


@pytest.mark.parametrize(
    ("environment", "event", "branch"),
    [
        ({}, "local", "main"),
        ({"CI": "true"}, "push", "main"),
        (GITHUB | {"GITHUB_EVENT_NAME": "push"}, "push", "trunk"),
        (
            GITHUB | {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/tags/trunk"},
            "push",
            "tags/trunk",
        ),
        (GITHUB | {"GITHUB_EVENT_NAME": "push", "GITHUB_SHA": "another"}, "local", "trunk"),
        (GITHUB | {"GITHUB_EVENT_NAME": "workflow_run"}, "local", "trunk"),
        (GITHUB | {"GITHUB_EVENT_NAME": "schedule"}, "schedule", "trunk"),
        (GITLAB | {"CI_COMMIT_REF_NAME": "trunk"}, "push", "trunk"),
        (GITLAB | {"CI_COMMIT_REF_NAME": "trunk", "CI_COMMIT_TAG": "trunk"}, "push", "tags/trunk"),
        (
            GITLAB | {"CI_COMMIT_REF_NAME": "trunk", "CI_PIPELINE_SOURCE": "schedule"},
            "schedule",
            "trunk",
        ),
    ],
)
def test_only_a_real_push_of_a_branch_can_land(context, environment, event, branch):
    found = context(**environment)
    assert found.event == event
    assert found.branch == branch


def test_pull_request_target_does_not_vouch_for_a_head_that_it_did_not_check_out(context):
    request = {"number": 7, "head": {"sha": "abc", "ref": "topic"}}
    found = context({"pull_request": request}, **GITHUB, GITHUB_EVENT_NAME="pull_request_target")
    assert found.event == "local"
    assert found.head_commit == ""


@pytest.mark.parametrize("flag", ["GITEA_ACTIONS", "FORGEJO_ACTIONS"])
def test_a_gitea_pull_request(context, flag):
    request = {"number": 7, "head": {"sha": "abc"}, "user": {"login": "dev", "id": 3}}
    variables = {flag: "true", "GITHUB_SERVER_URL": "https://git.test/", "GITHUB_RUN_NUMBER": "2"}
    found = context(
        {"pull_request": request}, **GITHUB, **variables, GITHUB_EVENT_NAME="pull_request"
    )
    assert found.pull_request_url == "https://git.test/o/r/pulls/7"
    assert found.build_url == "https://git.test/o/r/actions/runs/2"
    assert found.authors == ({"names": ["dev"], "id": "gitea:3"},)


def test_on_gitlab_a_missing_token_points_to_protected_variables():
    with pytest.raises(ServerError, match="Protect variable"):
        Server.from_environment(GITLAB | {"PROMPTREVIEW_URL": "https://review.test"})


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_line_ends_are_converted_as_git_would_whatever_its_hash(tmp_path, algorithm):
    git = Git(tmp_path)
    git.run("init", f"--object-format={algorithm}")
    git.run("config", "core.autocrlf", "true")
    assert git.as_git_would_store("a.txt", b"one\r\n") == b"one\n"
