import pytest

from fixtures_app.models import Project
from tests.support.ci import CI
from tests.support.outbox import connect, deliver

A, B = {"f": "one"}, {"f": "two"}
REQUEST = {"pull_request": 7, "commit": "head", "pipeline_id": 77}
API = "https://git.test/api/v3"


@pytest.fixture
def other(reviewer):
    project = Project.objects.create(name="Help", slug="help", default_branch="main")
    project.memberships.create(user=reviewer, role=2)
    return CI(project, reviewer)


def test_one_projects_green_does_not_replace_anothers_pending(ci, other, forge):
    for each in (ci, other):
        each.baseline(A)
        connect(each.project, forge.kind, forge.url + forge.api)
    ci.propose(B, **REQUEST)
    deliver()
    other.approve(other.propose(B, **REQUEST))
    deliver()
    shown = {each.get("context") or each["name"]: each["state"] for each in forge.statuses}
    assert shown == {"promptreview/approval": "pending", "promptreview/approval/help": "success"}
    first, second = (each["body"] for each in forge.comments.values())
    assert "Project `shop`" in first
    assert "Project `help`" in second


@pytest.mark.parametrize(
    ("kind", "address", "repository", "name"),
    [
        ("github", "https://GIT.test:443/api/v3/", "Team/Shop", "promptreview/approval/help"),
        ("github", "https://elsewhere.test/api/v3", "team/shop", "promptreview/approval"),
        ("github", API, "team/help", "promptreview/approval"),
        ("gitlab", API, "team/shop", "promptreview/approval"),
    ],
)
def test_only_the_same_repository_needs_another_name(ci, other, kind, address, repository, name):
    connect(ci.project, "github", API)
    assert connect(other.project, kind, address, repository).status_name == name


def test_names_stay_when_a_token_is_replaced_or_the_first_is_removed(ci, other):
    connect(ci.project, "github", API)
    connect(other.project, "github", API)
    first = connect(ci.project, "github", API)
    assert first.status_name == "promptreview/approval"
    first.delete()
    assert connect(other.project, "github", API).status_name == "promptreview/approval/help"
    assert connect(ci.project, "github", API).status_name == "promptreview/approval"
