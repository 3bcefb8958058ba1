"""Today's server on what each release really wrote. `write_release_data.py` tells the story."""

import base64
import json
import re
import shutil

import pytest
import requests

from tests.support.forges import GitHub
from tests.support.repository import Repository
from tests.support.server import Server, wait_for
from tests.upgrade.write_release_data import RELEASES, SERVER_VARIABLES

# The stand-in forge has another port on every run. Its token stays the one that was stored.
POINT_AT_FORGE = """
from django.db import connection
from fixtures_app.integrations import encryption
cursor = connection.cursor()
cursor.execute("SELECT * FROM fixtures_app_integration")
column = next(each[0] for each in cursor.description if each[0] in ("sealed", "encrypted"))
cursor.execute(f"SELECT {{column}} FROM fixtures_app_integration")
moved = encryption.encrypt("{url}", encryption.decrypt(cursor.fetchone()[0]).secret)
cursor.execute(f"UPDATE fixtures_app_integration SET {{column}} = %s", [moved])
"""
LOAD_WITHOUT_MIGRATING = """
from pathlib import Path
from fixtures_app.operations.backups import load
load(Path("{backup}"))
"""


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


class Upgraded:
    def __init__(self, server, forge, state):
        self.server, self.forge, self.state = server, forge, state
        self.session = server.admin()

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
            assert response.json().keys() >= set(sent["fields"])
        return response.json()

    def wait_for_the_outbox(self):
        due = "print(Delivery.objects.exclude(due_at=None).count())"
        wait_for(lambda: self.server.shell(due) == "0")


@pytest.fixture
def upgraded(release, tmp_path):
    """The database is as the release left it when today's `serve` starts on it."""
    state = json.loads((release / "state.json").read_text())
    with GitHub() as forge:
        forge.issues = {int(number): each for number, each in state["issues"].items()}
        forge.comments = {int(number): each for number, each in state["comments"].items()}
        forge.ids = iter(range(100, 200))
        server = Server(tmp_path / "data", **SERVER_VARIABLES)
        server.shell(LOAD_WITHOUT_MIGRATING.format(backup=release / "backup.jsonl.gz"))
        server.shell(POINT_AT_FORGE.format(url=forge.url + forge.api))
        with server:
            yield Upgraded(server, forge, state)


def test_every_review_goes_on_after_the_upgrade(upgraded, tmp_path):
    server, session, forge = upgraded.server, upgraded.session, upgraded.forge
    assert "intact" in server.manage("verify").stdout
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

    server.manage("backup", tmp_path / "backup.gz")
    copy = Server(tmp_path / "copy", **SERVER_VARIABLES)
    copy.manage("restore", tmp_path / "backup.gz")
    with copy:
        assert Upgraded(copy, forge, upgraded.state).run("half_decided")["gate"] == "passed"


def test_the_releases_backup_restores(release, tmp_path):
    state = json.loads((release / "state.json").read_text())
    server = Server(tmp_path, PROMPTREVIEW_SECRET_KEY="another, so that nothing can be sent")
    server.manage("restore", release / "backup.jsonl.gz")
    with server:
        restored = Upgraded(server, None, state)
        assert "intact" in server.manage("verify").stdout
        assert {name: restored.run(name)["gate"] for name in state["links"]} == {
            "baseline": "passed",
            "approved": "passed",
            "half_decided": "pending",
            "night": "pending",
            "rejected": "failed",
        }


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
