import gzip
from contextlib import ExitStack

import pytest

from tests.support.programs import promptreview
from tests.support.server import Server
from tests.upgrade.test_upgrade import LOAD_WITHOUT_MIGRATING
from tests.upgrade.write_release_data import RELEASES

OLD_BACKUP = min(RELEASES.iterdir()) / "backup.jsonl.gz"


@pytest.fixture
def site(tmp_path):
    with ExitStack() as cleanup:
        yield cleanup.push(Server(tmp_path / "data"))


@pytest.mark.parametrize("made_by", ["the release", "this version"])
def test_a_backup_restores_into_a_folder_that_was_served_once(site, tmp_path, made_by):
    file, slug = OLD_BACKUP, "shop"
    if made_by == "this version":
        file, slug = tmp_path / "backup.gz", "kept"
        with Server(tmp_path / "source") as source:
            source.create_project(slug)
            source.manage("backup", file)
    site.start().kill()
    assert "Restored" in site.manage("restore", file).stdout
    assert site.shell("print(Project.objects.get().slug)") == slug
    assert "intact" in site.manage("verify").stdout


@pytest.mark.parametrize("command", [["backup", "out.gz"], ["verify"], ["prune"]])
def test_a_mistyped_data_folder_is_named_and_not_created(tmp_path, command):
    done = promptreview("manage", *command, "--data", "typo", cwd=tmp_path, DATABASE_URL="")
    assert done.returncode == 2
    assert f"no promptreview data in {tmp_path / 'typo'}" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_empty_database_is_not_backed_up(site, tmp_path):
    site.manage("showmigrations")
    done = site.manage("backup", tmp_path / "out.gz", check=False)
    assert "no promptreview data" in done.stderr
    assert not (tmp_path / "out.gz").exists()


def test_a_database_that_cannot_be_opened_is_named(tmp_path):
    url = f"sqlite:///{tmp_path}/typo/db"
    done = promptreview("manage", "verify", "--data", tmp_path, DATABASE_URL=url)
    assert done.stderr.startswith("promptreview: cannot use the database")


def test_a_database_that_is_not_upgraded_yet_can_be_backed_up(site, tmp_path):
    site.shell(LOAD_WITHOUT_MIGRATING.format(backup=OLD_BACKUP))
    assert "older version" in site.manage("verify", check=False).stderr
    assert "folder that exists" in site.manage("backup", tmp_path / "no/out", check=False).stderr
    site.manage("backup", tmp_path / "out.gz")
    old, new = (gzip.decompress(file.read_bytes()) for file in (OLD_BACKUP, tmp_path / "out.gz"))
    assert new.splitlines()[-1] == old.splitlines()[-1]
