"""Today's server on what each release really wrote. `write_release_data.py` tells the story."""

import base64
import gzip
import json
import re
import shutil

import pytest
import requests
from django.core.management import CommandError
from django.test import Client

from fixtures_app.background import upgrading
from fixtures_app.integrations import encryption
from fixtures_app.models import ChangeSet, Delivery, Part, Project, Run, User
from fixtures_app.operations import backups
from fixtures_app.people.invitations import invite
from fixtures_app.summaries.drift import checked_by
from tests.support.forges import GitHub
from tests.support.repository import Repository
from tests.support.server import wait_for
from tests.upgrade.write_release_data import RELEASES, SERVER_VARIABLES


@pytest.fixture(scope="module", params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def restored(release, server_maker):
    """No background work has been done."""
    with server_maker() as server:
        with server.orm():
            invite(None)  # As in a folder that was served once.
        assert "Restored" in server.manage("restore", release / "backup.jsonl.gz")
        yield server


class Upgraded:
    def __init__(self, server, forge, state):
        self.server, self.forge, self.state = server, forge, state
        self.session = server.sign_in("admin")

    def link(self, name):
        return self.server.url + self.state["links"][name]

    def run(self, name):
        number = self.link(name).split("/")[-2]
        headers = {"Authorization": f"Bearer {self.state['token']}"}
        return requests.get(f"{self.server.url}/api/v1/runs/{number}", headers=headers).json()

    def upload_as_the_released_client_did(self, name):
        for sent in self.state["uploads"][name]:
            body = base64.b64decode(sent["body"])
            response = requests.post(self.server.url + sent["path"], body, headers=sent["headers"])
            assert response.status_code == sent["status"], response.text
            assert response.json().keys() >= set(sent["fields"]) - {"takes_frames"}
        return response.json()

    def wait_for_the_outbox(self):
        with self.server.orm():
            wait_for(lambda: not Delivery.objects.exclude(due_at=None).exists())


def point_at(forge, connection):
    """The stand-in has another port on every run. Its token stays the one that was stored."""
    cursor = connection.cursor()
    cursor.execute("SELECT * FROM fixtures_app_integration")
    column = next(each[0] for each in cursor.description if each[0] in ("sealed", "encrypted"))
    cursor.execute(f"SELECT {column} FROM fixtures_app_integration")
    token = encryption.decrypt(cursor.fetchone()[0]).secret
    moved = encryption.encrypt(forge.url + forge.api, token)
    cursor.execute(f"UPDATE fixtures_app_integration SET {column} = %s", [moved])


def row_count(backup):
    return gzip.decompress(backup.read_bytes()).splitlines()[-1]


@pytest.fixture
def upgraded(release, new_server):
    """The database is as the release left it when today's `serve` starts on it."""
    state = json.loads((release / "state.json").read_text())
    with GitHub() as forge:
        forge.issues = {int(number): each for number, each in state["issues"].items()}
        forge.comments = {int(number): each for number, each in state["comments"].items()}
        forge.ids = iter(range(100, 200))
        server = new_server(copy_of=None, **SERVER_VARIABLES)
        with server.orm() as connection:
            backups.load(release / "backup.jsonl.gz")
            point_at(forge, connection)

        # Before the upgrade, it can be backed up and not verified.
        server.manage("backup", server.folder / "before.gz")
        assert row_count(server.folder / "before.gz") == row_count(release / "backup.jsonl.gz")
        with pytest.raises(CommandError, match="older version"):
            server.manage("verify")
        server.start()
        with server.orm():
            wait_for(lambda: not upgrading.outdated())
        yield Upgraded(server, forge, state)


def test_every_review_goes_on_after_the_upgrade(upgraded, new_server):
    server, session, forge = upgraded.server, upgraded.session, upgraded.forge
    assert "intact" in server.manage("verify")
    assert upgraded.run("baseline")["gate"] == "passed"
    assert upgraded.run("approved")["gate"] == "passed"
    assert upgraded.run("rejected")["changes"][0]["note"] == "rejected by admin: because"
    edit = next(each for each in upgraded.run("approved")["changes"] if not each["old_path"])
    assert "Reads well." in session.get(edit["url"]).text

    # The delivery that was pending is sent.
    upgraded.wait_for_the_outbox()
    statuses = {each["commit"]: each["state"] for each in forge.statuses}
    assert statuses[upgraded.run("rejected")["commit"]] == "failure"

    # Of the half-decided cards, only the one that nobody had approved is left.
    page = session.get(upgraded.link("half_decided")).text
    (card,) = re.findall(r'action="([^"]+/edits/\d+/decide/)"', page)
    assert "Say goodbye." in page
    session.submit(card, action="approve")
    assert upgraded.run("half_decided")["gate"] == "passed"

    drifted = "13 of 13 cassettes drifted: 12 to review, 1 rejected"
    assert drifted in session.get(f"{server.url}/p/shop/").text
    night = upgraded.upload_as_the_released_client_did("night")
    states = {each["path"]: each["state"] for each in night["changes"]}
    assert states.pop("cassettes/rejected.yaml") == "rejected"
    assert list(states.values()) == ["undecided"] * 12
    assert drifted in session.get(f"{server.url}/p/shop/drift/").text

    merge = upgraded.upload_as_the_released_client_did("merge")
    assert merge["gate"] == "passed"
    assert [each["old_path"] for each in merge["changes"]] == [None, "fixtures/old.txt"]

    # The forge's issues and comments are edited, not opened again.
    upgraded.wait_for_the_outbox()
    assert [each["id"] for each in forge.open_issues] == list(map(int, upgraded.state["issues"]))
    assert list(forge.comments) == list(map(int, upgraded.state["comments"]))

    server.manage("backup", server.folder / "backup.gz")
    copy = new_server()
    copy.manage("restore", server.folder / "backup.gz")
    with copy.orm():
        assert Run.objects.get(pk=upgraded.run("half_decided")["id"]).gate == "passed"


def test_the_releases_backup_restores_into_a_folder_that_was_served_once(release, restored):
    assert "intact" in restored.manage("verify")
    links = json.loads((release / "state.json").read_text())["links"]
    with restored.orm():
        gates = {name: Run.objects.get(pk=link.split("/")[-2]).gate for name, link in links.items()}
    assert gates == {
        "baseline": "passed",
        "approved": "passed",
        "half_decided": "pending",
        "night": "pending",
        "rejected": "failed",
    }


def test_nothing_that_a_release_left_out_has_to_be_guessed(restored):
    with restored.orm():
        project, night = Project.objects.get(), Run.objects.nights().get()
        jobs = {tuple(job) for part in Part.objects.all() for job in part.jobs}
        assert jobs == {("", 1, 1, 0, 1)}
        assert [bool(each.cause) for each in Delivery.objects.exclude(error="")] == [True, True]
        assert len(checked_by(project, night)) == 13


def test_every_page_opens_before_the_background_loop_has_run(restored):
    client = Client(SERVER_NAME="localhost")
    with restored.orm():
        client.force_login(User.objects.get())
        pages = [f"/p/shop/{each}" for each in ("", "runs/", "drift/", "drift/?by=finding")]
        for run in Run.objects.exclude(own=None):
            url = run.get_absolute_url()
            pages += [f"{url}?tab={tab}" for tab in ("edits", "fixtures", "lanes")]
            pages.append(f"{url}changes/{run.own.changes.first().pk}/")
        assert {client.get(page).status_code for page in pages} == {200}
        assert all(each.is_outdated for each in ChangeSet.objects.all())


def test_a_backup_with_a_failed_replay_opens_whole(new_server):
    server, client = new_server(copy_of=None), Client(SERVER_NAME="localhost")
    assert "Restored" in server.manage("restore", RELEASES / "a56d2b7/failed-run-backup.jsonl.gz")
    assert "intact" in server.manage("verify")
    with server.orm():
        client.force_login(User.objects.get(username="admin"))
        pages = [client.get(f"/p/shop/runs/{number}/").text for number in (1, 2, 3)]
        assert (
            "differs at char 0 of 5 (recorded 3)"
            in client.get("/p/shop/changes/3/", follow=True).text
        )
    shown = [re.search(r'id="gate"><span class="badge (\w+)', page)[1] for page in pages]
    assert shown == ["passed", "failed", "pending"]


def test_the_releases_recordings_replay_and_are_recorded_again_to_the_byte(release, tmp_path):
    shutil.copytree(release / "product", tmp_path / "product")
    repository = Repository(tmp_path / "product")
    repository.commit()
    assert "2 of 2 matched" in repository.promptreview("replay").stdout
    assert repository.python("-c", "import product; product.run()", CI="true").returncode == 0
    captures = (repository.root / "test_product.py").exists()
    if captures:
        assert "3 passed" in repository.pytest(CI="true").stdout
    for folder in ("fixtures", "__snapshots__"):
        shutil.rmtree(repository.root / folder)
    repository.python("-c", "import product; product.run()", PROMPTREVIEW_RECORD="1")
    if captures:
        repository.pytest("test_product.py")
    assert repository.git("status", "--porcelain") == ""
