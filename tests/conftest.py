import fcntl
import gc
import os
import re
from contextlib import ExitStack, contextmanager
from pathlib import Path

import hypothesis
import pytest
from _pytest import runner
from django.core.management import call_command
from django.db import connection
from xdist.scheduler import LoadFileScheduling

from fixtures_app.models import Integration, Membership, Project, Role, User
from promptreview.compare.version import COMPARISON_VERSION
from tests.support.ci import CI
from tests.support.databases import POSTGRES, Database
from tests.support.repository import Repository
from tests.support.server import Server
from tests.support.warm_python import with_a_large_stack

# The tests play CI themselves, so the one that runs them must not show through.
for name in list(os.environ):
    if name == "CI" or name.startswith(("CI_", "GITHUB_", "GITLAB_", "GITEA_", "FORGEJO_", "GIT_")):
        del os.environ[name]
os.environ |= {
    "GIT_CONFIG_GLOBAL": str(Path(__file__).parent / "support/gitconfig"),
    "no_proxy": "127.0.0.1,localhost",
}

# Each group goes to one worker, and starts early. So only two workers start Chromium, only one
# spends its time waiting for pages, and only one imports the SDKs. The first match counts.
GROUPS = (
    "browser/test_(demo|first_review|story|typescript_example).py",
    "browser/",
    "recording/.*/test_(fake_models|frameworks|framework_objects|guards).py",
)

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


def group_of(nodeid):
    file = nodeid.partition("::")[0]
    return next((group for group in GROUPS if re.search(group, file)), file)


class ByGroup(LoadFileScheduling):
    def _split_scope(self, nodeid):
        return group_of(nodeid)


def pytest_xdist_make_scheduler(config, log):
    return ByGroup(config, log) if config.getoption("dist") == "loadfile" else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "migrated" in item.fixturenames or item.get_closest_marker("django_db"):
            item.add_marker("database")
    # The slow ones first, so that the workers finish together.
    items.sort(key=_is_quick)


def _is_quick(item):
    return group_of(item.nodeid) not in GROUPS, not item.get_closest_marker("database")


def pytest_collection_finish():
    # Or a fifth of the time goes into looking for garbage among the imported modules.
    gc.freeze()
    gc.set_threshold(100_000)


def pytest_runtest_protocol(item, nextitem):
    return with_a_large_stack(runner.pytest_runtest_protocol, item, nextitem)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"not allowed to skip: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _quick_polls(monkeypatch):
    monkeypatch.setattr("promptreview.client.upload._POLL_SECONDS", 0.1)


@pytest.fixture
def project(db):
    return Project.objects.create(
        name="Shop", slug="shop", default_branch="main", comparison_version=COMPARISON_VERSION
    )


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


@pytest.fixture(scope="session")
def migrated(django_db_blocker, tmp_path_factory):
    """The one database that is migrated. The others are copies of it."""
    folder = tmp_path_factory.getbasetemp()
    # The workers share SQLite's file. The first one migrates it, and the others find that done.
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "migrated"
    database = Database(folder)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if POSTGRES or not (folder / "done").exists():
            with django_db_blocker.unblock(), database.as_default():
                call_command("migrate", verbosity=0)
            (folder / "done").touch()
    yield database
    database.drop()


@pytest.fixture(scope="session")
def django_db_setup(migrated, tmp_path_factory):
    database = Database(tmp_path_factory.mktemp("database"), copy_of=migrated)
    connection.settings_dict["NAME"] = str(database.name)
    yield
    database.drop()


@pytest.fixture(scope="session")
def server_maker(migrated, django_db_blocker, tmp_path_factory):
    """For a `with`: a server with data of its own, which is not started yet."""

    @contextmanager
    def make(*, copy_of=migrated, **variables):
        folder = tmp_path_factory.mktemp("data")
        made = Server(folder, Database(folder, copy_of), django_db_blocker.unblock, **variables)
        yield made
        made.kill()
        made.database.drop()

    return make


@pytest.fixture
def new_server(server_maker):
    with ExitStack() as cleanup:
        yield lambda **options: cleanup.enter_context(server_maker(**options))


@pytest.fixture(scope="session")
def shared_server(server_maker):
    """It may call the stand-ins for forges, which listen on this machine."""
    with server_maker(PROMPTREVIEW_OUTBOUND_ALLOW="127.0.0.1") as made:
        yield made.start()


@pytest.fixture
def server(shared_server):
    """The worker's one server, with an empty log."""
    (shared_server.folder / "log").write_text("")
    yield shared_server
    # Or it would go on calling ports that another test's stand-in may get.
    with shared_server.orm():
        Integration.objects.all().delete()
