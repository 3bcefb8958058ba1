import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.management import CommandError

from promptreview.site import environment
from tests.support.programs import promptreview


@pytest.mark.parametrize("command", [["backup", "out.gz"], ["verify"], ["prune"]])
def test_a_mistyped_data_folder_is_named_and_not_created(tmp_path, command):
    done = promptreview("manage", *command, "--data", "typo", cwd=tmp_path, DATABASE_URL="")
    assert done.returncode == 2
    assert f"no promptreview data in {tmp_path / 'typo'}" in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_empty_database_is_not_backed_up(new_server, tmp_path):
    with pytest.raises(CommandError, match="no promptreview data"):
        new_server(copy_of=None).manage("backup", tmp_path / "out.gz")
    assert not (tmp_path / "out.gz").exists()


def test_a_restore_that_failed_leaves_nothing_to_verify_or_back_up(new_server, tmp_path):
    server, other, file = new_server(), new_server(), tmp_path / "out.gz"
    server.create_project("shop")
    server.manage("backup", file)
    file.write_bytes(file.read_bytes()[:-20])
    for cause, command in [
        ("nothing was restored", ["restore", file]),
        ("no promptreview data", ["verify"]),
        ("no promptreview data", ["backup", file]),
    ]:
        with pytest.raises(CommandError, match=cause) as refusal:
            other.manage(*command)
        assert refusal.value.returncode == 2


def test_a_new_database_in_an_open_folder_is_for_its_owner_alone(tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    tmp_path.chmod(0o755)
    with closing(sqlite3.connect(environment.database(tmp_path)["NAME"])) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE prompts (text)")
        assert [file.stat().st_mode & 0o777 for file in tmp_path.iterdir()] == [0o600] * 3


def test_a_backup_needs_a_folder_that_exists(new_server, tmp_path):
    server = new_server()
    server.create_project("shop")
    with pytest.raises(CommandError, match="folder that exists"):
        server.manage("backup", tmp_path / "no/out")


def test_a_database_that_cannot_be_opened_is_named(tmp_path):
    url = f"sqlite:///{tmp_path}/typo/db"
    done = promptreview("manage", "verify", "--data", tmp_path, DATABASE_URL=url)
    assert done.stderr.startswith("promptreview: cannot use the database")


def test_a_backup_replaces_no_other_file(new_server):
    server = new_server()
    server.create_project("shop")
    (server.folder / "notes").write_text("mine")
    (server.folder / "link").symlink_to("notes")
    for file in filter(Path.is_file, list(server.folder.iterdir())):
        if before := file.read_bytes():
            with pytest.raises(CommandError, match="left as it is"):
                server.manage("backup", file)
            assert file.read_bytes()[:16] == before[:16]


def test_a_nightly_backup_replaces_the_last_one_and_keeps_that_of_another_database(
    new_server, tmp_path
):
    lost, started_afresh, file = new_server(), new_server(), tmp_path / "nightly.gz"
    for slug in ("one", "two"):
        lost.create_project(slug)
        lost.manage("backup", file)
    assert list(tmp_path.iterdir()) == [file]
    assert file.stat().st_mode & 0o777 == 0o600
    last = file.read_bytes()
    assert b'"two"' in gzip.decompress(last)
    started_afresh.create_project("new")
    assert "replaced" in started_afresh.manage("backup", file)
    assert [each.read_bytes() for each in tmp_path.glob("replaced/nightly.gz/*")] == [last]


def test_prune_refuses_a_negative_age_and_takes_any_other(new_server):
    server = new_server()
    server.create_project("shop")
    with pytest.raises(CommandError, match="--days"):
        server.manage("prune", "--days", "-1")
    assert "removed 0 runs" in server.manage("prune", "--days", "9999999999")
