"""What replay and the tests leave in `.promptreview/` for `upload` to pick up."""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from promptreview.files import FOLDER, on_disk, own_folder, write_atomically
from promptreview.hashing import sha256
from promptreview.stored import from_stored
from promptreview.work_tree import WorkTree

# Set for the suite that `rerecord` runs.
RERECORDING = "PROMPTREVIEW_RERECORDING"
# Stored in place of a candidate's hash when the fixture should be deleted.
DELETION = "deletion"
# Results are saved when a test run ends. A younger candidate may belong to one still running.
_LONGEST_RUN_SECONDS = 24 * 60 * 60
_WORST_FIRST = ("error", "differed", "matched", "skipped")


def is_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")


@dataclass(frozen=True)
class Verdict:
    verdict: Literal["matched", "differed", "error", "skipped"]
    # The hash of the fixture that was tested.
    sha256: str
    reason: str = ""
    candidate: str | None = None
    # The `return` that replay saw the builder take, as [builder, line].
    exit: list[Any] | None = None
    # Its test failed for a `reason` that writing the candidate does not mend.
    stopped: bool = False

    def outweighs(self, later: "Verdict") -> bool:
        is_worse = _WORST_FIRST.index(self.verdict) < _WORST_FIRST.index(later.verdict)
        return is_worse and self.sha256 == later.sha256


def keep_worst(verdicts: dict[str, Verdict], path: str, verdict: Verdict) -> None:
    if path not in verdicts or not verdicts[path].outweighs(verdict):
        verdicts[path] = verdict


@dataclass(frozen=True)
class Opened:
    """The VCR.py settings that a test opened a cassette with."""

    record_mode: str
    matches_body: bool


@dataclass
class Results:
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    # For each cassette that a test opened: whether each interaction was played.
    played: dict[str, list[bool]] = field(default_factory=dict)
    coverage: dict[str, Any] | None = None
    opened: dict[str, Opened] = field(default_factory=dict)
    # Some test that was selected did not get to run, and was not skipped either.
    cut_short: bool = False
    failed_tests: list[str] = field(default_factory=list)
    # For each cassette that was open in a test that did not pass: which test, in words.
    spoiled: dict[str, str] = field(default_factory=dict)
    # The blind spots that `audit` found. None if it did not run.
    advice: list[dict[str, str]] | None = None

    def update(self, newer: "Results") -> None:
        self.verdicts |= newer.verdicts
        self.played |= newer.played
        self.opened |= newer.opened
        self.cut_short |= newer.cut_short
        self.failed_tests = sorted({*self.failed_tests, *newer.failed_tests})
        # A later run, such as a retry, has recorded its cassettes anew.
        spoiled = {path: why for path, why in self.spoiled.items() if path not in newer.opened}
        self.spoiled = spoiled | newer.spoiled
        self.coverage = newer.coverage or self.coverage
        self.advice = self.advice if newer.advice is None else newer.advice


class Current(NamedTuple):
    """The results that were made on the work tree as it is now."""

    results: Results
    # The fixtures whose only verdicts are of another work tree, each with the files that differ.
    left_out: dict[str, list[str]]
    # The fixtures that matched in the last run, and failed in an earlier one.
    unsteady: list[str]


class _Saved(NamedTuple):
    file: Path
    results: Results
    work_tree: WorkTree


class ResultStore:
    """One file for each process that saved, so that shards can share a work tree."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / FOLDER

    def save_candidate(self, data: bytes) -> str:
        name = sha256(data)
        self._write(f"candidates/{name}", data)
        return name

    def proposals(self, results: Results) -> dict[str, bytes | None]:
        """The candidates of fixtures that are still as they were tested. None is a deletion."""
        found: dict[str, bytes | None] = {}
        for path, verdict in results.verdicts.items():
            if not verdict.candidate or sha256(on_disk(self._root / path) or b"") != verdict.sha256:
                continue
            if verdict.candidate == DELETION:
                found[path] = None
            elif candidate := self.candidate(verdict.candidate):
                found[path] = candidate
        return found

    def candidate(self, name: str) -> bytes | None:
        file = self._folder / "candidates" / name
        return file.read_bytes() if file.is_file() else None

    def save(self, results: Results) -> None:
        now = WorkTree.of(self._root)
        replaced = [each.file for each in self._saved() if self._replaces(results, now, each)]
        record = asdict(results) | {"work_tree": asdict(now)}
        self._write(f"results/{time.time_ns()}-{os.getpid()}.json", json.dumps(record).encode())
        for file in replaced:
            file.unlink(missing_ok=True)
        self._remove_unnamed_candidates()

    def _replaces(self, results: Results, now: WorkTree, saved: _Saved) -> bool:
        earlier = saved.results
        # An audit's file stays until the next audit, so that its advice keeps its own work tree.
        if (earlier.advice and results.advice is None) or any(
            getattr(earlier, key).keys() - getattr(results, key).keys()
            for key in ("verdicts", "played", "opened")
        ):
            return False
        verdicts = earlier.verdicts.items()
        is_worse = any(each.outweighs(results.verdicts[path]) for path, each in verdicts)
        return not is_worse or bool(saved.work_tree.changes_until(now, self._root))

    def _remove_unnamed_candidates(self) -> None:
        verdicts = (each for saved in self._saved() for each in saved.results.verdicts.values())
        named = {each.candidate for each in verdicts}
        oldest = time.time() - _LONGEST_RUN_SECONDS
        for file in self._folder.glob("candidates/*"):
            # Another shard may be cleaning too.
            with suppress(OSError):
                if file.name not in named and file.stat().st_mtime < oldest:
                    # Moved first, since a shard may write the same candidate at this moment.
                    moved = file.replace(file.with_name(f".{os.urandom(8).hex()}.tmp"))
                    if moved.stat().st_mtime < oldest:
                        moved.unlink()
                    else:
                        moved.replace(file)

    def load(self, since: int = 0) -> Results:
        """The latest results, of whatever work tree. `since` is a time in nanoseconds."""
        results = Results()
        for saved in self._saved():
            if int(saved.file.name.partition("-")[0]) >= since:
                results.update(saved.results)
        return self._with_coverage(results)

    def current(self, is_fixture: Callable[[str], bool]) -> Current:
        results, saves = Results(), self._saved()
        if not saves:
            return Current(results, {}, [])
        now = WorkTree.of(self._root)
        tested = {path for saved in saves for path in saved.results.verdicts}

        def changes_since(then: WorkTree) -> Iterator[str]:
            """Of the fixtures, a candidate is no change, and neither is one that has a verdict.

            The first is no part of the commit, and a verdict names the bytes that it is about.
            """
            in_commit = set(then.changes_until(now.as_committed(), self._root))
            for path in then.changes_until(now, self._root):
                name = path.removeprefix(now.prefix)
                if not is_fixture(name) or (path in in_commit and name not in tested):
                    yield path

        worst: dict[str, Verdict] = {}
        left_out: dict[str, list[str]] = {}
        for saved in saves:
            if changes := list(changes_since(saved.work_tree)):
                left_out |= dict.fromkeys(saved.results.verdicts, changes)
                continue
            results.update(saved.results)
            for path, verdict in saved.results.verdicts.items():
                keep_worst(worst, path, verdict)
        passed = [path for path, each in results.verdicts.items() if each.verdict == "matched"]
        results.verdicts = worst
        return Current(
            self._with_coverage(results),
            {path: changes for path, changes in left_out.items() if path not in worst},
            [path for path in passed if worst[path].verdict != "matched"],
        )

    def _with_coverage(self, results: Results) -> Results:
        if results.coverage and results.advice is not None:
            results.coverage["advice"] = results.advice
        # Count exits over all saved verdicts, since the last replay may have run only some
        # fixtures.
        taken = [
            each.exit for path, each in results.verdicts.items() if (self._root / path).exists()
        ]
        for builder in results.coverage["builders"] if results.coverage else ():
            for each in builder["exits"]:
                each["recorded"] = [builder["name"], each["line"]] in taken
        return results

    def _saved(self) -> list[_Saved]:
        saved = []
        for file in sorted(self._folder.glob("results/*.json")):
            try:
                data = json.loads(file.read_bytes())
            except FileNotFoundError:
                continue  # Another shard has just replaced it.
            if "work_tree" not in data:
                continue  # An older version wrote it.
            for key, kind in (("verdicts", Verdict), ("opened", Opened)):
                data[key] = {path: from_stored(kind, each) for path, each in data[key].items()}
            work_tree = from_stored(WorkTree, data["work_tree"])
            saved.append(_Saved(file, from_stored(Results, data), work_tree))
        return saved

    def _write(self, name: str, data: bytes) -> None:
        folder, _, file = name.partition("/")
        write_atomically(own_folder(self._root, folder) / file, data)
