import os

import hypothesis
import pytest

from fixtures_app.models import Membership, Project, Role, User
from tests.support.ci import CI
from tests.support.repository import Repository
from tests.support.server import Server

# The tests play CI themselves, so the one that runs them must not show through.
for name in list(os.environ):
    if name == "CI" or name.startswith(("CI_", "GITHUB_", "GITLAB_", "GIT_")):
        del os.environ[name]
os.environ |= {"GIT_CONFIG_GLOBAL": os.devnull, "no_proxy": "127.0.0.1,localhost"}

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption(
        "--effort", type=int, default=1, help="run the random and fault tests N times as long"
    )


def pytest_configure(config):
    os.environ["TEST_EFFORT"] = str(config.getoption("effort"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"not allowed to skip: {report.longrepr[-1]}"
    return report


@pytest.fixture
def project(db):
    return Project.objects.create(name="Shop", slug="shop", default_branch="main")


@pytest.fixture
def person(project):
    def make(name, role=Role.REVIEWER):
        user = User.objects.create_user(name, password="correct-horse-7")
        if role:
            Membership.objects.create(project=project, user=user, role=role)
        return user

    return make


@pytest.fixture
def reviewer(person):
    return person("reviewer")


@pytest.fixture
def admin(person):
    return person("admin", Role.ADMIN)


@pytest.fixture
def ci(project, reviewer):
    return CI(project, reviewer)


@pytest.fixture
def browsing(client, reviewer):
    client.force_login(reviewer)
    return client


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It may call the stand-ins for forges, which listen on this machine."""
    folder = tmp_path_factory.mktemp("data")
    with Server(folder, PROMPTREVIEW_OUTBOUND_ALLOW="127.0.0.1") as running:
        yield running
