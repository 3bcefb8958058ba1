import pytest
from django.core.management import CommandError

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


def test_a_backup_needs_a_folder_that_exists(new_server, tmp_path):
    with pytest.raises(CommandError, match="folder that exists"):
        new_server().manage("backup", tmp_path / "no/out")


def test_a_database_that_cannot_be_opened_is_named(tmp_path):
    url = f"sqlite:///{tmp_path}/typo/db"
    done = promptreview("manage", "verify", "--data", tmp_path, DATABASE_URL=url)
    assert done.stderr.startswith("promptreview: cannot use the database")
