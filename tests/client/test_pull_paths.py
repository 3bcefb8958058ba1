"""Whatever a server says, `pull` writes fixtures inside the work tree and nothing else."""

import pytest

from promptreview import __version__
from promptreview.hashing import sha256
from tests.support.standin import StandIn


def snapshot(folder):
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.name != "index"
    }


@pytest.fixture
def pull(repository, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/file.txt").write_text("precious")
    repository.write(
        {"fixtures/Turn.txt": "one", "promptreview.toml": 'fixtures = ["**"]\nexclude = ["src"]'}
    )
    (repository.root / "fixtures/folder").symlink_to(tmp_path / "outside")
    (repository.root / "fixtures/link.txt").symlink_to(tmp_path / "outside/file.txt")
    repository.commit()

    def pulled(path, sent=b"new"):
        candidate = {
            "path": path,
            "old_path": None,
            "sha256": sha256(b"new"),
            "replaces": None,
            "replaces_git_oid": None,
            "url": "",
        }
        with StandIn() as server:
            server.answer = lambda request: (
                200,
                sent if "blobs" in request.path else {"candidates": [candidate], "not_checked": 0},
                {"Promptreview-Version": __version__},
            )
            return repository.promptreview(
                "pull", PROMPTREVIEW_URL=server.url, PROMPTREVIEW_TOKEN="t"
            )

    return pulled


@pytest.mark.parametrize(
    "path",
    [
        "../outside/new.txt",
        "fixtures/../../outside/new.txt",
        "{outside}/new.txt",
        "..\\new.txt",
        "fixtures/folder/new.txt",
        "fixtures/link.txt",
        "fixtures/turn.txt",
        "Fixtures/new.txt",
        ".git/hooks/pre-commit",
        ".GIT/config",
        "src/app.py",
        "fixtures/Turn.txt/x",
    ],
)
def test_a_path_that_leads_astray_is_refused(pull, tmp_path, path):
    before = snapshot(tmp_path)
    done = pull(path.format(outside=tmp_path / "outside"))
    assert done.returncode == 1
    assert done.stdout[:8] == "refused:"
    assert snapshot(tmp_path) == before


def test_bytes_that_do_not_have_the_approved_hash_are_not_written(pull, repository):
    assert pull("fixtures/new.txt", sent=b"other").returncode == 2
    assert not (repository.root / "fixtures/new.txt").exists()
    assert pull("fixtures/new.txt").returncode == 0
    assert repository.read("fixtures/new.txt") == "new"
