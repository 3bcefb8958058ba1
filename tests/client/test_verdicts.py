"""Which saved verdicts `upload` sends: those of this work tree, and of them the worst."""

import shutil

import pytest

from promptreview.cli import upload
from promptreview.hashing import sha256
from promptreview.results import Results, ResultStore, Verdict

FIXTURE = "fixtures/a.json"
FILES = {FIXTURE: "{}", "fixtures/tape.yaml": "a", "app.py": "one", "prompt.md": "one"}


@pytest.fixture
def tree(repository):
    repository.commit(FILES)
    return repository


def replay(tree, verdict="matched", candidate=None, folder=""):
    root = tree.root / folder
    store = ResultStore(root)
    name = candidate and store.save_candidate(candidate)
    tested = sha256((root / FIXTURE).read_bytes())
    store.save(Results({FIXTURE: Verdict(verdict, tested, candidate=name)}))


@pytest.fixture
def send(monkeypatch):
    """Runs `upload`, and gives the fixture's verdict, what was said, and the fixture as sent."""

    def run(tree, **variables):
        sent = {}
        monkeypatch.setattr(upload, "send", lambda each, *_: sent.update(each.fixtures) or 0)
        said = tree.promptreview("upload", **variables).stdout
        return sent[FIXTURE].get("replay", {}).get("verdict"), said, sent[FIXTURE]

    return run


@pytest.mark.parametrize("ci", ["", "true"])
def test_a_verdict_does_not_outlive_the_edit_that_it_was_made_on(tree, send, ci):
    tree.write({"app.py": "two"})
    replay(tree, "differed", b"new")
    tree.git("checkout", ".")
    verdict, said, sent = send(tree, CI=ci)
    assert verdict is None
    assert "candidate" not in sent
    assert "Left out the verdict of 1 fixture, last tested before app.py changed" in said


def test_nor_does_it_outlive_an_edit_to_a_fixture_that_the_code_may_read(tree, send):
    tree.write({"fixtures/tape.yaml": "b"})
    replay(tree)
    tree.git("checkout", ".")
    assert send(tree)[0] is None


def test_a_verdict_outlives_the_commit_of_its_candidate(tree, send):
    replay(tree, "differed", b"new")
    tree.commit({FIXTURE: "new"})
    assert send(tree)[:2] == ("matched", "")


def test_a_verdict_outlives_the_commit_of_edited_staged_new_and_deleted_files(tree, send):
    tree.write({"app.py": "staged", ".gitattributes": "*.txt text"})
    tree.git("add", "app.py")
    tree.write({"app.py": "two", "new.py": "x", '"a" ü.txt': "x\r\n"})
    (tree.root / "link").symlink_to("app.py")
    (tree.root / "prompt.md").unlink()
    replay(tree)
    tree.commit()
    assert send(tree, CI="true")[:2] == ("matched", "")


@pytest.mark.parametrize(
    "step",
    [
        lambda tree: tree.write({"prompt.md": "two"}),
        lambda tree: tree.commit({"prompt.md": "two"}),
        lambda tree: tree.commit({"fixtures/tape.yaml": "b"}),
        lambda tree: tree.git("rm", "prompt.md"),
        lambda tree: tree.commit({"later.md": "x"}),
        lambda tree: tree.commit({"new.md": "two"}),
        lambda tree: tree.write({"new.py": "two"}),
        lambda tree: tree.git("clean", "--force"),
    ],
)
def test_a_verdict_is_left_out_after_a_change_to_the_source(tree, send, step):
    tree.write({"new.py": "one", "new.md": "one"})
    replay(tree)
    step(tree)
    verdict, said, _ = send(tree)
    assert verdict is None
    assert "Left out" in said


def test_build_output_candidates_and_rewriting_the_same_bytes_lose_no_verdict(tree, send):
    tree.write({"report.xml": "old", "log.txt": "x"})
    replay(tree)
    tree.write({"report.xml": "new", "build/app.py": "x", "app.py": "one"})
    tree.write({"fixtures/tape.yaml": "b"})
    (tree.root / "log.txt").unlink()
    assert send(tree)[0] == "matched"


def test_a_verdict_that_was_made_without_git_counts_for_the_same_files(tree, send, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        replay(tree)
    assert send(tree)[0] == "matched"
    tree.commit({"prompt.md": "two"})
    assert send(tree)[0] is None


def test_a_verdict_from_before_the_first_commit_counts(repository, send):
    repository.write(FILES)
    replay(repository)
    repository.commit()
    assert send(repository)[0] == "matched"


def test_a_project_in_a_subfolder_depends_on_the_whole_repository(repository):
    repository.commit({f"bot/{FIXTURE}": "{}", "library/text.py": "one"})
    replay(repository, folder="bot")
    store = ResultStore(repository.root / "bot")
    repository.write({f"bot/{FIXTURE}": "[]"})
    assert store.current(FIXTURE.__eq__).results.verdicts
    repository.write({"library/text.py": "two"})
    assert store.current(FIXTURE.__eq__).left_out == {FIXTURE: ["library/text.py"]}


def test_an_edit_in_a_submodule_is_a_change(tree, send):
    library = type(tree)(tree.root / "library")
    library.commit({"text.py": "one"})
    tree.commit()
    library.write({"text.py": "two"})
    replay(tree)
    assert send(tree)[0] == "matched"
    library.git("checkout", ".")
    assert send(tree)[0] is None


@pytest.mark.parametrize(
    ("worse", "better"), [("error", "differed"), ("differed", "matched"), ("matched", "skipped")]
)
@pytest.mark.parametrize("order", [1, -1])
def test_the_worst_verdict_of_a_work_tree_counts(tree, send, worse, better, order):
    for verdict in (worse, better)[::order]:
        replay(tree, verdict)
        tree.write({"report.xml": verdict})
    assert send(tree)[0] == worse


def test_a_failure_keeps_its_candidate_and_upload_names_the_way_out(tree, send):
    replay(tree, "differed", b"new")
    replay(tree)
    _, said, sent = send(tree)
    assert sent["candidate"] == {"sha256": sha256(b"new")}
    assert "delete .promptreview/results" in said
    shutil.rmtree(tree.root / ".promptreview/results")
    replay(tree)
    assert send(tree)[:2] == ("matched", "")


@pytest.mark.parametrize("mended", ["app.py", "new.py", FIXTURE, "fixtures/tape.yaml"])
def test_a_pass_after_mending_the_code_or_a_fixture_counts(tree, send, mended):
    tree.write({"new.py": "one"})
    replay(tree, "error")
    tree.write({mended: "[]"})
    replay(tree)
    assert send(tree)[:2] == ("matched", "")


def test_repeated_runs_do_not_pile_up(tree):
    for verdict in ("differed", "matched", "matched", "differed", "matched"):
        replay(tree, verdict)
    assert len(list(tree.root.glob(".promptreview/results/*"))) == 2


def test_results_that_name_no_work_tree_are_left_out(tree, send):
    tree.write({".promptreview/results/1-1.json": '{"commit": "", "verdicts": {"a": {}}}'})
    assert send(tree)[0] is None
