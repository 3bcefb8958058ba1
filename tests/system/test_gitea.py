"""The merge check, the comment, drift issues and signing in, on a real Gitea."""

import json
import uuid
from functools import partial
from types import SimpleNamespace

import pytest

from fixtures_app.integrations.encryption import Credentials
from fixtures_app.integrations.forges import FORGES
from fixtures_app.models import Integration
from tests.support.gitea import PROGRAM, Gitea
from tests.support.server import PASSWORD, review_link, wait_for

pytestmark = pytest.mark.skipif(not PROGRAM, reason="Gitea is not installed")
STATUS = "promptreview/approval"


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    with Gitea(tmp_path_factory.mktemp("gitea")) as running:
        yield running


@pytest.fixture
def shop(gitea):
    name = gitea.call("POST", "user/repos", name=uuid.uuid4().hex, private=True)["full_name"]
    return SimpleNamespace(name=name, route=f"repos/{name}")


def test_a_pull_request_merges_only_while_its_edits_are_approved(
    gitea, shop, server, repository, tmp_path
):
    slug, session = uuid.uuid4().hex, server.admin()
    repository.variables = server.create_project(slug) | {
        "GITHUB_ACTIONS": "true",
        "GITEA_ACTIONS": "true",
        "GITHUB_SERVER_URL": f"{gitea.url}/",
        "GITHUB_REPOSITORY": shop.name,
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
    }

    def connect(*scopes):
        fields = {"kind": "gitea", "repository": shop.name, "url": f"{gitea.url}/api/v1"}
        page = f"{server.url}/p/{slug}/settings/integrations/"
        answer = session.submit(page, secret=gitea.token(*scopes), **fields)
        return answer.text or session.get(page).text

    def push_and_upload(text):
        commit = repository.commit({"fixtures/turn.txt": text})
        repository.git("push", "--quiet", "origin", "topic")
        # Gitea takes in a push after it has answered. 409 says that the request is open already.
        opening = partial(gitea.send, "POST", f"{shop.route}/pulls", base="main", head="topic")
        wait_for(lambda: opening(title="Dates").status_code in (201, 409))
        wait_for(lambda: gitea.call("GET", f"{shop.route}/pulls/1")["head"]["sha"] == commit)
        event = {"pull_request": gitea.call("GET", f"{shop.route}/pulls/1")}
        (tmp_path / "event.json").write_text(json.dumps(event))
        assert_refused()
        upload = ("upload", "--exit-zero-on-pending")
        return review_link(repository.promptreview(*upload, GITHUB_EVENT_NAME="pull_request"))

    def wait_for_status(state):
        route = f"{shop.route}/commits/{repository.git('rev-parse', 'HEAD')}/status"
        wait_for(
            lambda: (
                [each["status"] for each in gitea.call("GET", route)["statuses"] or ()] == [state]
            )
        )

    def merge():
        def once_checked():
            answer = gitea.send("POST", f"{shop.route}/pulls/1/merge", Do="merge")
            return "try again later" not in answer.text and [answer]

        return wait_for(once_checked)[0]

    def assert_refused():
        assert "required status checks" in merge().text

    remote = gitea.url.replace("//", f"//dev:{PASSWORD}@")
    repository.git("remote", "add", "origin", f"{remote}/{shop.name}.git")
    repository.commit({"fixtures/turn.txt": "Never promise a date.\n"})
    repository.git("push", "--quiet", "origin", "main")
    on_main = {"GITHUB_EVENT_NAME": "push", "GITHUB_REF": "refs/heads/main"}
    session.accept_baseline(review_link(repository.promptreview("upload", **on_main)))
    protection = {"enable_status_check": True, "status_check_contexts": [STATUS]}
    gitea.call("POST", f"{shop.route}/branch_protections", rule_name="main", **protection)
    assert "may not post a status" in connect("read:repository")
    assert "still needs: write:issue" in connect("write:repository")

    repository.git("switch", "--quiet", "--create", "topic")
    run = push_and_upload("Rarely promise a date.\n")
    wait_for_status("pending")
    assert_refused()
    session.decide_all(run)
    wait_for_status("success")
    session.decide_all(run, "reject")
    wait_for_status("failure")
    assert_refused()
    assert "lacks a permission (write:issue)" in session.get(run).text

    connect("write:repository", "write:issue")
    session.decide_all(push_and_upload("Do not promise a date.\n"))
    wait_for_status("success")
    run = push_and_upload("Do not promise a day.\n")
    wait_for_status("pending")
    assert_refused()
    session.decide_all(run)
    wait_for_status("success")
    comments = f"{shop.route}/issues/1/comments"
    wait_for(lambda: "promptreview: passed" in gitea.send("GET", comments).text)
    assert len(gitea.call("GET", comments)) == 1
    assert merge().status_code == 200
    assert f'href="{gitea.url}/{shop.name}/pulls/1"' in session.get(run).text
    with server.orm():
        assert Integration.objects.get(project__slug=slug).last_failure == ""


def test_an_issue_is_found_on_a_later_page_and_is_edited_and_closed(gitea, shop, settings):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]
    credentials = Credentials(f"{gitea.url}/api/v1", gitea.token("write:issue"))
    forge = FORGES["gitea"](credentials, shop.name, lambda: None)
    ours = forge.add_issue("Drift", "<!-- ours -->")
    for number in range(4):
        forge.add_issue(f"Other {number}", "")
    assert forge.find_issue("<!-- ours -->") == ours
    forge.edit_issue(ours, "More drift", "<!-- ours --> now")
    forge.close_issue(ours)
    issue = gitea.call("GET", f"{shop.route}/issues/{ours}")
    assert (issue["title"], issue["state"]) == ("More drift", "closed")
    assert forge.find_issue("<!-- ours -->") is None
