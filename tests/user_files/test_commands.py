"""What each command does with a file that is edited, linked or overlooked by git."""

import json
import sys

import pytest

from promptreview import Calls
from promptreview.client.junit import write_report
from promptreview.client.pull import Puller
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.hashing import git_oid, sha256
from tests.support.builders import answer, answering
from tests.support.programs import in_this_process
from tests.support.shop import REAL_EDIT, Shop

OLD, NEW = answering(answer()), answering(answer(region="eu"))


def contents(folder):
    return [file.read_bytes() for file in folder.rglob("*") if file.is_file()]


def rerecord(repository, script):
    command = [sys.executable, "-IS", "-c", f"import os; NEW = {NEW!r}; {script}"]
    return in_this_process(["rerecord", "--", *command], repository.root, {})


def saving(path, text="NEW"):
    return f"open({path!r}, 'w').write({text}); "


@pytest.fixture
def taped(repository):
    repository.commit({"cassettes/a.yaml": OLD, "fixtures/prompt.txt": "Be brief."})
    return repository


def test_rerecord_leaves_what_is_saved_meanwhile_and_is_no_cassette(taped):
    script = saving("fixtures/prompt.txt", "'Be kind.'") + saving("fixtures/notes.md", "'Mine'")
    done = rerecord(taped, script + saving("cassettes/a.yaml"))
    assert taped.read("fixtures/prompt.txt") == "Be kind."
    assert taped.read("fixtures/notes.md") == "Mine"
    assert taped.read("cassettes/a.yaml") == OLD
    assert b"Be brief." in contents(taped.root / ".git/promptreview/replaced")
    assert "1 drifted" in done.stdout
    assert "fixtures/notes.md, fixtures/prompt.txt" in done.stdout


def test_a_cassette_that_rerecord_takes_away_outlasts_the_next_one(taped):
    rerecord(taped, saving("cassettes/mine.yaml"))
    assert not (taped.root / "cassettes/mine.yaml").exists()
    rerecord(taped, "os.system('git clean -xfdq')")
    assert NEW.encode() in contents(taped.root)


def test_rerecord_puts_back_what_the_suite_cleans_away(taped):
    taped.write({"cassettes/a.yaml": f"{OLD}# edited", "fixtures/notes.md": "Mine"})
    rerecord(taped, "os.system('git clean -xfdq'); " + saving("cassettes/a.yaml"))
    assert taped.read("cassettes/a.yaml") == f"{OLD}# edited"
    assert taped.read("fixtures/notes.md") == "Mine"


def test_rerecord_puts_back_a_linked_folder_and_a_link(repository):
    repository.write({"tapes/a.yaml": OLD, "tapes/b.yaml": OLD, "fixtures/c.yaml": OLD})
    (repository.root / "cassettes").symlink_to("tapes")
    (repository.root / "fixtures/link.yaml").symlink_to("c.yaml")
    repository.commit()
    script = "os.remove('cassettes/b.yaml'); os.remove('fixtures/link.yaml'); "
    paths = ("cassettes/a.yaml", "cassettes/new.yaml", "fixtures/link.yaml")
    rerecord(repository, script + "".join(map(saving, paths)))
    assert repository.git("status", "--porcelain") == ""


def test_rerecord_does_not_start_if_it_could_not_put_a_cassette_back(taped, tmp_path):
    (tmp_path / "tapes").mkdir()
    (tmp_path / "tapes/a.yaml").write_text(OLD)
    (taped.root / "cassettes/shared").symlink_to(tmp_path / "tapes")
    done = rerecord(taped, saving("cassettes/shared/a.yaml"))
    assert "cassettes/shared/a.yaml" in done.stderr
    assert (tmp_path / "tapes/a.yaml").read_text() == OLD


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
@pytest.mark.parametrize(
    "change", [{}, {"sha256": None}, {"path": "fixtures/new.txt", "old_path": "fixtures/a.txt"}]
)
def test_pull_spares_an_edit_that_git_overlooks(repository, flag, change):
    class Server:
        def request(self, _):
            return b"two"

    repository.commit({"fixtures/a.txt": "one"})
    repository.git("update-index", flag, "fixtures/a.txt")
    candidate = {"path": "fixtures/a.txt", "old_path": None, "sha256": sha256(b"two")} | change
    candidate |= {"replaces": sha256(b"one"), "replaces_git_oid": git_oid(b"one")}

    def pull():
        (pulled,) = Puller(Server(), Workspace.find(repository.root)).pull([candidate], [])
        return pulled.outcome

    repository.write({"fixtures/a.txt": "mine"})
    assert pull() == "refused"
    assert contents(repository.root / "fixtures") == [b"mine"]
    repository.write({"fixtures/a.txt": "one"})
    assert pull() in ("written", "deleted")


def link_a_fixture(shop, folder):
    link, target = shop.root / next(iter(shop.fixtures)), folder / "turn.json"
    folder.mkdir()
    link.rename(target)
    link.symlink_to(target)
    return link, target


@pytest.mark.parametrize("inside", [True, False])
def test_update_keeps_a_link_and_follows_it_only_inside_the_repository(repository, inside):
    shop = Shop(repository)
    link, target = link_a_fixture(shop, shop.root / ("common" if inside else "../common"))
    shop.replace(*REAL_EDIT)
    done = shop.replay("--update")
    assert link.is_symlink()
    assert (REAL_EDIT[1] in target.read_text()) == inside
    assert done.returncode == (not inside)
    assert f"Rewrote {11 + inside} fixtures" in done.stdout


@pytest.mark.parametrize("folder", ["common", "../common"])
def test_carry_over_leaves_a_link_and_its_target(repository, folder):
    shop = Shop(repository)
    link, target = link_a_fixture(shop, shop.root / folder)
    before = target.read_bytes()
    shop.rename_the_builder()
    done = shop.replay("--carry-over")
    assert link.is_symlink()
    assert contents(target.parent) == [before]
    assert "symbolic link" in done.stdout
    assert len(shop.fixtures) == 12


def test_an_edit_by_hand_that_update_overwrites_is_kept(repository):
    shop = Shop(repository)
    repository.edit(next(iter(shop.fixtures)), "Be brief.", "An hour of work.")
    assert ".promptreview/replaced" in shop.replay("--update").stdout
    assert any(b"An hour of work." in each for each in contents(shop.root / ".promptreview"))


def test_calls_follow_no_link_out_of_the_repository_but_write_where_they_are_told(
    repository, tmp_path, monkeypatch
):
    monkeypatch.chdir(repository.root)
    (tmp_path / "outside").mkdir()
    (repository.root / "snapshots").symlink_to(tmp_path / "outside")
    with pytest.raises(PromptReviewError, match="symbolic link"):
        Calls().assert_matches("snapshots/a.json")
    assert contents(tmp_path / "outside") == []
    Calls().assert_matches(tmp_path / "outside/a.json")
    assert json.loads((tmp_path / "outside/a.json").read_text())["calls"] == []


def test_junit_out_replaces_only_its_own_report(tmp_path):
    file, run = tmp_path / "out.xml", {"gate": "passed", "reasons": [], "url": "", "changes": []}
    file.touch()
    write_report(file, run)
    write_report(file, run | {"gate": "failed"})
    assert "failure " in file.read_text()
    file.write_text('<testsuite name="pytest"/>')
    with pytest.raises(PromptReviewError, match="left as it is"):
        write_report(file, run)
    assert "pytest" in file.read_text()
