"""What `init` prints for CI. tests/system/printed_workflows.py runs it."""

import json

import pytest
import yaml

from promptreview.client.starting import forges, origin
from promptreview.client.starting.runners import JEST, runner_of
from promptreview.client.starting.workflow import Workflow
from promptreview.installing import EXAMPLE_URL
from tests.support.builders import cassette
from tests.support.repository import ROOT

PROJECT = '[project]\nname = "shop"\n'
EXTRA = PROJECT + '[project.optional-dependencies]\ndev = ["pytest"]\ntests = ["pytest"]\n'
GROUP = PROJECT + '[dependency-groups]\nlint = ["ruff"]\nqa = ["pytest-recording"]\n'
POETRY = '[tool.poetry.group.qa.dependencies]\npytest = "*"\n'
WITH_JEST = json.dumps({"devDependencies": {"jest": "30"}, "scripts": {"test": "tsc && jest"}})
THEIR_JOB = """
on: [push, pull_request]
jobs:
  lint: {steps: [{run: pip install pytest ruff}, {run: ruff check}]}
  unit: {strategy: {matrix: {python: [a, b]}}, steps: [{run: pip install . && pytest -q}]}
"""


@pytest.fixture
def init(repository):
    def said(files, remote="", tapes="tapes"):
        repository.commit(files | ({f"{tapes}/a.yaml": cassette()} if tapes else {}))
        if remote:
            repository.git("remote", "add", "origin", remote)
        return repository.promptreview("init").stdout

    return said


@pytest.mark.parametrize(
    ("files", "install", "command"),
    [
        ({"requirements.txt": "pytest"}, "pip install -r requirements.txt", "pytest"),
        ({"requirements.txt": "a"}, "-r requirements.txt && pip install pytest", "pytest"),
        ({"pyproject.toml": EXTRA}, 'pip install -e ".[tests]"', "pytest"),
        ({"pyproject.toml": GROUP}, "pip install -e . --group qa", "pytest --block-network"),
        ({"pyproject.toml": EXTRA, "uv.lock": ""}, "--extra tests", "uv run --no-sync pytest"),
        ({"pyproject.toml": POETRY}, "poetry install --with qa", "poetry run pytest"),
        ({"pyproject.toml": EXTRA, "Makefile": "test: lint\n"}, '".[tests]"', "make test"),
        ({"package.json": '{"jest": {}}'}, "npm install", JEST),
        (
            {"package.json": WITH_JEST, "package-lock.json": ""},
            "npm ci",
            "npm test || (npm test -- -u; exit 1)",
        ),
        ({"go.mod": ""}, "go mod download", "go test ./..."),
    ],
)
def test_it_installs_and_tests_as_the_repository_does(tmp_path, files, install, command):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    runner = runner_of(tmp_path, tmp_path, files, [])
    assert runner.install.endswith(install)
    assert runner.command == command


@pytest.mark.parametrize(
    ("remote", "files", "place"),
    [
        ("git@github.com:a/gitlab.git", {}, ".github/workflows/fixtures.yml"),
        ("https://gitlab.com/a/b", {}, ".gitlab-ci.yml"),
        ("https://code.test/a/b", {".gitlab-ci.yml": ""}, ".gitlab-ci.yml"),
        ("https://code.test/a/b", {".gitea/workflows/a.yml": ""}, ".gitea/workflows/fixtures"),
        ("https://codeberg.org/a/b", {}, ".forgejo/workflows/fixtures.yml"),
        ("https://gitea.test/a/b", {".github/workflows/a.yml": "["}, ".github/workflows/fixtures"),
    ],
)
def test_it_is_written_for_the_repositorys_forge(init, remote, files, place):
    assert f"put this in {place}" in init(files, remote)


def test_in_a_monorepo_it_runs_in_the_folder_of_the_recordings(init):
    files = {"package.json": WITH_JEST, "api/pyproject.toml": EXTRA}
    said = init(files | {".github/workflows/other.yml": THEIR_JOB}, tapes="api/tapes")
    assert '- run: pytest\n        working-directory: "api"' in said


def test_a_job_that_runs_the_tests_gets_only_the_steps_that_it_lacks(init):
    said = init({"pyproject.toml": EXTRA, ".github/workflows/ci.yml": THEIR_JOB})
    assert "The job unit in .github/workflows/ci.yml runs your tests" in said
    assert "--part $((${{ strategy.job-index }} + 1))" in said
    assert "run: pytest" not in said


def test_a_gitlab_job_that_runs_the_tests_is_found(init):
    theirs = "unit:\n  before_script: !reference [.setup, script]\n  script: pytest\n"
    assert "The job unit in .gitlab-ci.yml" in init({"setup.py": "", ".gitlab-ci.yml": theirs})


@pytest.mark.parametrize("name", ["jest", "vitest"])
def test_a_node_repository_with_no_recordings_is_told_how_to_make_one(init, name):
    said = init({"package.json": json.dumps({"devDependencies": {name: "*"}})}, tapes="")
    assert "toMatchSnapshot" in said
    assert f"`npx {name}" in said
    assert "With pytest" not in said


@pytest.mark.parametrize(
    ("forge", "example"),
    [
        (forges.GITHUB, "github-review.yml"),
        (forges.GITEA, "gitea-review.yml"),
        (forges.GITLAB, "gitlab.yml"),
    ],
)
def test_the_examples_are_what_it_prints_for_pip(forge, example, tmp_path):
    (tmp_path / "requirements.txt").write_text("pytest-recording")
    runner = runner_of(tmp_path, tmp_path, ["requirements.txt"], [])
    copied = yaml.safe_load((ROOT / "examples/ci" / example).read_text())
    copied.pop("rerecord cassettes", None)
    assert yaml.safe_load(Workflow(forge, runner, ".", EXAMPLE_URL).whole("main")) == copied


@pytest.mark.parametrize(
    ("remote", "is_pushed", "url", "problem"),
    [
        ("https://me:pw@git.test/p.git", True, "git+https://git.test/p.git@{commit}", ""),
        ("git@git.test:a/p.git", True, "git+ssh://git@git.test/a/p.git@{commit}", "SSH key"),
        ("https://git.test/p.git", False, "{folder}", "on this machine"),
        ("/srv/p.git", True, "{folder}", "on this machine"),
    ],
)
def test_a_copy_from_a_folder_is_installed_from_its_remote_if_that_has_it(
    repository, monkeypatch, remote, is_pushed, url, problem
):
    commit, folder = repository.commit(), repository.root.as_uri()
    repository.git("remote", "add", "origin", remote)
    if is_pushed:
        repository.git("update-ref", "refs/remotes/origin/main", commit)
    monkeypatch.setattr(origin, "installed_from", lambda: folder)
    found = origin.origin()
    assert found.url == url.format(commit=commit, folder=folder)
    assert problem in found.problem if problem else not found.problem
