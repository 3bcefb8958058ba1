"""Any command, on files in any state, stopped or overtaken by an edit at any step."""

import json
import os
import random
import shutil
from contextlib import ExitStack, chdir, suppress
from copy import copy
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from promptreview import Calls
from promptreview.client import rerecording
from promptreview.client.junit import write_report
from promptreview.client.pull import Puller
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.hashing import git_oid, sha256
from promptreview.recording.capture.checking import Checker
from promptreview.recording.capture.collected import Collected
from promptreview.recording.capture.model_requests import asserted_request
from tests.support.builders import EFFORT, answer, answering
from tests.support.repository import Repository
from tests.support.shop import REAL_EDIT, TURNS, Shop

STATES = (
    *("clean", "edited", "staged", "untracked", "ignored", "--skip-worktree", "--assume-unchanged"),
    *("link", "link out", "linked folder", "linked folder out"),
)
TAPES = ("cassettes/a/tape.yaml", "cassettes/b/tape.yaml", "cassettes/c/notes.txt")
CALLS, CAPTURED = "fixtures/calls/refund.json", "fixtures/test_a/test_a.json"


def pull(case):
    def candidate(path):
        old = case.committed[path]
        moved = {"path": f"{path}.new", "old_path": path}
        return {
            "path": path,
            "old_path": None,
            "sha256": sha256(b"new"),
            "replaces": sha256(old),
            "replaces_git_oid": git_oid(old),
            **case.random.choice([{}, {"sha256": None}, moved]),
        }

    puller = Puller(SimpleNamespace(request=lambda _: b"new"), Workspace.find())
    list(puller.pull([*map(candidate, TAPES)], []))


def rerecord(case):
    def suite(*_):
        with case.unwatched():
            if case.random.random() < 0.3:
                case.repository.git("clean", "-xfdq")
            for file in map(Path, (*TAPES, "cassettes/a/new.yaml")):
                if file.parent.exists() and case.root in file.resolve().parents:
                    if case.random.random() < 0.5:
                        file.unlink(missing_ok=True)
                    if case.random.random() < 0.7:
                        file.write_text(answering(answer(f"recorded {file}")))
        case.may_edit = True
        return 0

    # The suite would record over an earlier edit, and nothing could prevent that.
    case.may_edit = False
    with mock.patch.object(rerecording, "_run", suite):
        rerecording.rerecord(Workspace.find(), [])


def update(case):
    case.shop.replay("--update")


def carry_over(case):
    with case.unwatched():
        case.shop.rename_the_builder()
    case.shop.replay("--carry-over")


def record(case):
    with suppress(AssertionError):  # The recorder logs a refusal.
        case.shop.record()


def calls(_):
    made = Calls()
    made.add("refund", {"order": 1})
    with mock.patch.dict(os.environ, PROMPTREVIEW_UPDATE="1"):
        made.assert_matches(CALLS)


def capture(case):
    requests = case.random.choice([[], [asserted_request("Be kind.")]])
    Checker(Workspace.find(), update=True).check(
        Collected("test_a.py::test_a", requests=requests), ""
    )


def junit_out(_):
    write_report(Path(CALLS), {"gate": "passed", "reasons": [], "url": "", "changes": []})


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    repository = Repository(tmp_path_factory.mktemp("template") / "repository")
    shop = Shop(repository, turns=TURNS.replace("enumerate(things)", "enumerate(things[:2])"))
    repository.write({path: answering(answer(path)) for path in TAPES[:2]} | {TAPES[2]: "Notes"})
    repository.write({CALLS: json.dumps({"promptreview": 1, "calls": []}), CAPTURED: "{}"})
    shop.replace(*REAL_EDIT)
    repository.commit()
    shutil.rmtree(repository.root / ".git/hooks", ignore_errors=True)
    return shop


class Case:
    def __init__(self, template, folder, seed):
        self.random, self.root, self.outside = random.Random(seed), folder / "in", folder / "out"
        shutil.copytree(template.root, self.root)
        self.shop, self.repository = copy(template), copy(template.repository)
        self.shop.root = self.repository.root = self.root
        self.committed, self.links = {}, []
        self.steps, self.may_edit, self.watching = 0, True, True

    def prepare(self, paths):
        for number, path in enumerate(paths):
            self.committed[path] = (self.root / path).read_bytes()
            self._put_into(self.random.choice(STATES), path, number)
        self.files = [(self.root / path).resolve() for path in paths]
        self.precious = {file: file.read_bytes() for file in self.files}
        self.before_outside = self._contents(self.outside)
        self.stop_at, self.edit_at = (self.random.randrange(1, 12 * len(paths)) for _ in range(2))

    def _put_into(self, state, path, number):
        file, git = self.root / path, self.repository.git
        if state.startswith("--"):
            git("update-index", state, path)
        if state in ("untracked", "ignored"):
            git("rm", "--cached", "--quiet", path)
        if state == "ignored":
            self.repository.write({".gitignore": path})
        if state != "clean":
            file.write_bytes(file.read_bytes() + b"\n" * (number + 1))
        if state == "staged" and not self.links:
            git("add", path)
        moved = file.parent if "folder" in state else file
        if "link" in state and moved.resolve() == moved:
            target = (self.outside if "out" in state else self.root / "shared") / str(number)
            target.mkdir(parents=True)
            moved.symlink_to(moved.rename(target / moved.name))
            self.links.append(moved)

    def step(self, *, is_slow=False):
        """What `kill -9` would leave here is checked. Then the command may be disturbed."""
        if not self.watching:
            return
        self.check()
        self.steps += 1
        # Nothing can notice an edit in the instant between the last look and the rename.
        if is_slow and self.may_edit and self.steps >= self.edit_at:
            file, self.may_edit = self.random.choice(self.files), False
            if self.root in file.parents and file.is_file():
                with self.unwatched():
                    file.write_bytes(file.read_bytes() + b" ")
                self.precious[file] = file.read_bytes()
        if self.steps == self.stop_at:
            raise KeyboardInterrupt

    def check(self):
        places = ("cassettes", "fixtures", "shared", ".promptreview", ".git/promptreview")
        found = self._contents(self.outside, *(self.root / place for place in places))
        assert set(self.precious.values()) <= set(found.values())
        assert self._contents(self.outside) == self.before_outside

    def unwatched(self):
        return mock.patch.object(self, "watching", False)

    def watched(self):
        def before(function):
            return lambda *given, **named: (self.step(), function(*given, **named))[1]

        def in_halves(file, data):
            write_bytes(file, data[: len(data) // 2])
            self.step(is_slow=True)
            write_bytes(file, data)

        write_bytes, patches = Path.write_bytes, ExitStack()
        patches.enter_context(mock.patch.object(Path, "write_bytes", in_halves))
        for owner, name in ((os, "replace"), (os, "rename"), (os, "unlink"), (shutil, "copy2")):
            patches.enter_context(mock.patch.object(owner, name, before(getattr(owner, name))))
        return patches

    def _contents(self, *folders):
        walked = (each for folder in folders for each in os.walk(folder))
        files = (Path(folder, name) for folder, _, names in walked for name in names)
        return {file: file.read_bytes() for file in files if file.is_file()}


@pytest.mark.parametrize(
    "command", [pull, rerecord, update, carry_over, record, calls, capture, junit_out]
)
def test_nothing_is_lost_or_written_outside(command, template, tmp_path, monkeypatch):
    monkeypatch.setattr("promptreview.recording.record.tool_calls._unsaved", {})
    turns = [path for path in template.fixtures if "turn-" in path]
    paths = {pull: TAPES, rerecord: TAPES, calls: [CALLS], junit_out: [CALLS], capture: [CAPTURED]}
    for seed in range(15 * EFFORT):
        case = Case(template, tmp_path / str(seed), f"{command.__name__} {seed}")
        case.prepare(paths.get(command, turns))
        with chdir(case.root), case.watched(), suppress(KeyboardInterrupt, PromptReviewError):
            command(case)
        case.check()
        # A suite may remove a link, and an interruption may come before it is made again.
        assert command is rerecord or all(link.is_symlink() for link in case.links)
