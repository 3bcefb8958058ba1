"""A sparse, blobless clone fetches the fixtures that it lacks at once, and nothing else."""

import pytest

from tests.support.programs import promptreview
from tests.support.repository import Repository


@pytest.fixture
def upload_from_clone(accept, tmp_path):
    files = {
        f"{folder}/{n}.json": f'"{folder} {n}"'
        for folder in ("web", "app/fixtures")
        for n in range(5)
    }
    origin = accept(files | {"far/cassettes/a.txt": "one", "far/cassettes/b.txt": "two"})
    origin.commit({"app/fixtures/0.json": '"edited"', "web/0.json": '"edited"'})
    origin.git("config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    origin.git(
        "clone", "--quiet", "--filter=blob:none", "--sparse", origin.root.as_uri(), str(clone)
    )

    def upload(*folders):
        Repository(clone).git("sparse-checkout", "set", *folders)
        trace = tmp_path / "trace"
        done = promptreview("upload", cwd=clone, GIT_TRACE=str(trace), **origin.variables)
        assert "1 edit to review" in done.stdout, done.stderr
        missing = Repository(clone).git("rev-list", "--objects", "--missing=print", "-1", "HEAD")
        return trace.read_text().count("built-in: git upload-pack"), missing.count("?")

    return upload


def test_nothing_is_fetched_for_files_that_are_no_fixtures(upload_from_clone):
    fetches, still_missing = upload_from_clone("app", "far")
    assert fetches == 0
    assert still_missing >= 4


def test_fixtures_outside_the_checkout_are_fetched_together(upload_from_clone):
    fetches, still_missing = upload_from_clone("docs")
    assert fetches == 1
    assert still_missing >= 4
