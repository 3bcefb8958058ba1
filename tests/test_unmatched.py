import pytest

from promptreview.cli import main
from promptreview.config import Settings
from promptreview.unmatched import unmatched_globs
from tests.support.builders import cassette

FILES = ["gold/a.txt", "old/b.txt"]


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ({}, []),
        ({"fixtures": ["$usual", "./gold/", "**/b.txt", "{gold,new}/*.{md,txt}"]}, []),
        ({"allow_secrets": ["0123456789ab", "gold"]}, []),
        ({"fixtures": ["gold", "gold/*.md"]}, ["'gold/*.md' in `fixtures` matches no file"]),
        ({"exclude": ["ol"]}, ["'ol' in `exclude` matches no file"]),
        ({"allow_secrets": ["*.yaml"]}, ["'*.yaml' in `allow_secrets` matches no file"]),
        (
            {"fixtures": ["old"], "exclude": ["**/b.txt"]},
            ["'old' in `fixtures` matches no file that `exclude` leaves in"],
        ),
    ],
)
def test_only_the_users_own_globs_that_match_nothing_are_named(table, said):
    assert unmatched_globs(Settings.parse(table), FILES) == said


@pytest.fixture
def mistyped(repository):
    settings = 'capture = true\nfixtures = ["tapes", "new", "glod/*.txt"]'
    repository.commit({"promptreview.toml": settings, "tapes/a.yaml": cassette()})
    repository.write({"new/a.txt": "Not added yet."})
    return repository


@pytest.mark.parametrize(
    "command", ["init", "diff", "upload", "pull", "replay", "audit", "rerecord -- git --version"]
)
def test_each_command_that_reads_the_globs_names_it_once(mistyped, command, monkeypatch, capsys):
    monkeypatch.chdir(mistyped.root)
    monkeypatch.delenv("PROMPTREVIEW_URL", raising=False)
    main(command.split())
    printed = capsys.readouterr().err
    assert printed.count("matches no file") == 1
    assert "'glod/*.txt' in `fixtures`" in printed


def test_pytest_names_it_too(mistyped):
    assert "'glod/*.txt' in `fixtures` matches no file" in mistyped.pytest("-q").stdout


def test_a_file_that_git_ignores_is_no_match_for_what_gets_reviewed(mistyped, monkeypatch, capsys):
    mistyped.write({".gitignore": "new"})
    monkeypatch.chdir(mistyped.root)
    main(["diff"])
    assert "'new' in `fixtures` matches no file" in capsys.readouterr().err
