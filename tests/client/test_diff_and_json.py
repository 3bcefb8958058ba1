"""`diff` against git, and the JSON of `status` and `replay`."""

import json

import pytest

from tests.support.builders import answer, answering


def differing(repository, *flags):
    fixtures = json.loads(repository.promptreview("diff", "--json", *flags).stdout)["fixtures"]
    return {each["path"]: each for each in fixtures}


def test_diff_compares_the_work_tree_with_head(repository):
    names = ("same", "edited", "staged", "deleted", "moved")
    repository.commit({f"fixtures/{name}": name * 3 for name in names})
    assert repository.promptreview("diff").returncode == 0
    repository.write({"fixtures/edited": "1", "fixtures/staged": "2", "fixtures/new": "3", "a": ""})
    repository.git("add", "fixtures/staged")
    repository.git("mv", "fixtures/moved", "fixtures/renamed")
    (repository.root / "fixtures/deleted").unlink()
    (repository.root / "fixtures/link").symlink_to("same")
    found = differing(repository)
    assert list(found) == [
        f"fixtures/{n}" for n in ("deleted", "edited", "new", "renamed", "staged")
    ]
    assert found["fixtures/renamed"]["old_path"] == "fixtures/moved"
    assert repository.promptreview("diff").returncode == 1


def test_diff_with_a_base_leaves_out_what_the_base_did_since(repository):
    repository.commit({f"app/fixtures/{n}": n for n in "abc"} | {"app/promptreview.toml": ""})
    repository.git("branch", "topic")
    repository.commit({"app/fixtures/a": "theirs"})
    repository.git("switch", "--quiet", "topic")
    repository.commit({"app/fixtures/b": "committed"})
    repository.write({"app/fixtures/c": "not yet"})
    repository.root /= "app"
    assert list(differing(repository, "--base", "main")) == ["fixtures/b", "fixtures/c"]


def test_line_ends_that_git_converts_are_no_edit(repository):
    repository.commit({".gitattributes": "* text eol=crlf", "fixtures/a": "One.\r\nTwo.\r\n"})
    repository.write({"fixtures/a": "One.\r\nThree.\r\n"})
    assert "\\r" not in json.dumps(differing(repository)["fixtures/a"])


def test_a_value_that_another_committed_cassette_has_is_not_new(repository):
    repository.commit({"cassettes/a.yaml": answering(answer())})
    edit = {"cassettes/a.yaml": answering(answer(finish="paused"))}
    repository.write(edit)
    alone = differing(repository)["cassettes/a.yaml"]["findings"]
    repository.git("restore", ".")
    repository.commit({"cassettes/b.yaml": answering(answer(finish="paused"))})
    repository.write(edit)
    assert len(differing(repository)["cassettes/a.yaml"]["findings"]) < len(alone)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["main"], "diff --base REV"),
        (["a", "b", "--base", "main"], "or no path at all"),
        (["--base", "nowhere"], "knows no commit 'nowhere'"),
        ([], "no fixtures found"),
    ],
)
def test_diff_names_what_is_wrong(repository, arguments, cause):
    repository.commit()
    done = repository.promptreview("diff", *arguments)
    assert done.returncode == 2
    assert cause in done.stderr


def test_status_prints_json_with_and_without_a_run(connected):
    commit = connected.commit({"fixtures/a": "Be brief."})
    before = connected.promptreview("status", "--json")
    assert json.loads(before.stdout) == {"commit": commit, "gate": None}
    assert before.returncode == 1
    connected.promptreview("upload")
    run = json.loads(connected.promptreview("status", "--json").stdout)
    assert run["gate"] == "pending"
    assert run["commit"] == commit


def test_replay_prints_only_json_although_the_product_prints_too(repository):
    repository.copy_example().write({"shopbot/__init__.py": "print('starting')"})
    repository.edit("shopbot/skills/descale.md", "three times", "four times")
    done = repository.promptreview("replay", "--json")
    (differed,) = (f for f in json.loads(done.stdout)["fixtures"] if f["verdict"] != "matched")
    assert differed["findings"][0]["kind"] == "text_changed"
    assert "starting" in done.stderr
    assert done.returncode == 1


def test_diff_of_two_revisions_shows_their_net_edits_and_not_the_work_trees(repository):
    repository.commit({"fixtures/a": "Refund in 30 days.", "fixtures/b": "Be dry."})
    repository.git("tag", "v1")
    repository.commit({"fixtures/a": "Refund in 20 days.", "fixtures/b": "Be warm."})
    repository.commit({"fixtures/a": "Refund in 14 days.", "fixtures/b": "Be dry."})
    repository.git("tag", "v2")
    repository.write({"fixtures/b": "Not committed.", "v2/notes": "A folder of that name."})
    assert list(differing(repository, "v1", "v2")) == ["fixtures/a"]
    assert '"30" → "14"' in repository.promptreview("diff", "v1", "v2").stdout
    assert repository.promptreview("diff", "v2", "HEAD").returncode == 0
    assert "no commit 'v3'" in repository.promptreview("diff", "v1", "v3").stderr
