"""The real command and the real server, against a stand-in for GitLab."""

import threading

import pytest

from fixtures_app.models import Delivery
from tests.support.forges import TOKEN, GitLab
from tests.support.server import review_link, wait_for
from tests.support.standin import StandIn

JOB = {
    "GITLAB_CI": "true",
    "CI_PIPELINE_ID": "77",
    "CI_JOB_ID": "1",
    "CI_JOB_NAME": "replay: [3.12]",
    "CI_MERGE_REQUEST_IID": "7",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "topic",
    "CI_DEFAULT_BRANCH": "main",
}


@pytest.fixture
def pending(connected, session):
    connected.commit({"fixtures/a.txt": "one"})
    link = review_link(connected.promptreview("upload"))
    session.accept_baseline(link)
    connected.git("switch", "--quiet", "--create", "topic")
    connected.commit({"fixtures/a.txt": "two"})
    connected.connect = lambda kind, url: session.submit(
        link.partition("runs/")[0] + "settings/integrations/",
        kind=kind,
        url=url,
        repository="team/shop",
        secret=TOKEN,
    )
    return connected


@pytest.fixture
def gitlab():
    with GitLab() as running:
        yield running


def upload(repository, *flags, **variables):
    return repository.promptreview("upload", "--exit-zero-on-pending", *flags, **JOB | variables)


def test_a_job_passes_only_once_its_own_pipeline_has_the_pending_status(pending, gitlab):
    unconnected = upload(pending)
    assert unconnected.returncode == 2
    assert "no GitLab integration" in unconnected.stdout
    assert upload(pending, "--report-only").returncode == 0
    assert upload(pending, "--event", "schedule").returncode == 0

    pending.connect("gitlab", gitlab.url + gitlab.api)
    assert upload(pending).returncode == 0
    commit = pending.git("rev-parse", "HEAD")
    assert gitlab.states_of(commit, "promptreview/approval", 77) == ["pending"]

    gitlab.token = "the stored one has expired"
    expired = upload(pending, "--status-timeout=2", CI_PIPELINE_ID="79")
    assert expired.returncode == 2
    assert "not reached GitLab (GitLab: team/shop: it answered 401" in expired.stdout
    assert "GitLab: team/shop is failing" in pending.promptreview("status").stdout

    gitlab.token = TOKEN
    assert upload(pending, CI_PIPELINE_ID="79", CI_JOB_ID="2").returncode == 0
    assert gitlab.states_of(commit, "promptreview/approval", 79) == ["pending"]

    child = upload(pending, CI_PIPELINE_ID="80")
    assert child.returncode == 2
    assert "not as pending in this pipeline" in child.stdout


def test_a_passing_matrix_job_keeps_anothers_failure_until_that_is_retried(pending):
    def gate(name, job_id, outcome):
        case = f'<testsuite><testcase name="t">{outcome}</testcase></testsuite>'
        pending.write({"report.xml": case})
        variables = JOB | {"CI_JOB_NAME": name, "CI_JOB_ID": job_id}
        return pending.promptreview("upload", "--junit=report.xml", **variables).stdout

    assert "\nfailed: " in gate("replay: [3.12]", "1", "<failure/>")
    assert "\nfailed: " in gate("replay: [3.13]", "2", "")
    assert "\npending: " in gate("replay: [3.12]", "3", "")


def test_a_status_is_sent_before_any_hanging_webhook_is_given_up(pending, gitlab, server):
    released = threading.Event()
    with StandIn() as hook:
        for _ in range(10):
            pending.connect("webhook", hook.url)
        hook.requests.clear()
        hook.answer = lambda _: released.wait(60) and None
        try:
            pending.promptreview("upload", **JOB)
            wait_for(lambda: hook.requests)
            pending.connect("gitlab", gitlab.url + gitlab.api)
            wait_for(lambda: "pending" in gitlab.states)
            with server.orm():
                assert not Delivery.objects.filter(integration__kind="webhook", attempts__gt=0)
        finally:
            released.set()
