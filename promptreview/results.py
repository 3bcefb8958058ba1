"""What replay and the tests leave in `.promptreview/` for `upload` to pick up."""

import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from promptreview.files import write_atomically
from promptreview.hashing import sha256
from promptreview.stored import from_stored

FOLDER = ".promptreview"
# Set for the suite that `rerecord` runs.
RERECORDING = "PROMPTREVIEW_RERECORDING"
# Stored in place of a candidate's hash when the fixture should be deleted.
DELETION = "deletion"
# Results are saved when a test run ends. A younger candidate may belong to one still running.
_LONGEST_RUN_SECONDS = 24 * 60 * 60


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
    # The blind spots that `audit` found. None if it did not run.
    advice: list[dict[str, str]] | None = None

    def update(self, newer: "Results") -> None:
        self.verdicts |= newer.verdicts
        self.played |= newer.played
        self.opened |= newer.opened
        self.cut_short |= newer.cut_short
        self.coverage = newer.coverage or self.coverage
        self.advice = self.advice if newer.advice is None else newer.advice


class ResultStore:
    """One file for each process that saved, so that shards can share a work tree."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / FOLDER

    def folder(self, name: str) -> Path:
        """A scratch folder that git ignores."""
        if not (self._folder / ".gitignore").exists():
            write_atomically(self._folder / ".gitignore", b"*\n")
        (self._folder / name).mkdir(exist_ok=True)
        return self._folder / name

    def save_candidate(self, data: bytes) -> str:
        name = sha256(data)
        self._write(f"candidates/{name}", data)
        return name

    def candidate(self, name: str) -> bytes | None:
        file = self._folder / "candidates" / name
        return file.read_bytes() if file.is_file() else None

    def save(self, results: Results) -> None:
        for file, earlier in self._saved():
            # An audit's file stays until the next audit, so that its advice keeps its own date.
            keeps_advice = bool(earlier.get("advice")) and results.advice is None
            if not keeps_advice and all(
                earlier.get(key, {}).keys() <= getattr(results, key).keys()
                for key in ("verdicts", "played", "opened")
            ):
                file.unlink(missing_ok=True)
        record = asdict(results) | {"commit": self._head()}
        self._write(f"results/{time.time_ns()}-{os.getpid()}.json", json.dumps(record).encode())
        self._remove_unnamed_candidates()

    def _remove_unnamed_candidates(self) -> None:
        verdicts = (each for _, saved in self._saved() for each in saved["verdicts"].values())
        named = {each.get("candidate") for each in verdicts}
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

    def load(self, is_current: Callable[[str, int], bool] = lambda *_: True) -> Results:
        """`is_current` is asked about each save, with its commit and its time in nanoseconds."""
        results = Results()
        for file, saved in self._saved():
            if is_current(saved["commit"], int(file.name.partition("-")[0])):
                verdicts = {
                    path: from_stored(Verdict, each) for path, each in saved["verdicts"].items()
                }
                opened = {
                    path: from_stored(Opened, each)
                    for path, each in saved.get("opened", {}).items()
                }
                results.update(
                    from_stored(Results, saved | {"verdicts": verdicts, "opened": opened})
                )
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

    def _saved(self) -> list[tuple[Path, dict[str, Any]]]:
        saved = []
        for file in sorted(self._folder.glob("results/*.json")):
            try:
                saved.append((file, json.loads(file.read_bytes())))
            except FileNotFoundError:
                continue  # Another shard has just replaced it.
        return saved

    def _write(self, name: str, data: bytes) -> None:
        folder, _, file = name.partition("/")
        write_atomically(self.folder(folder) / file, data)

    def _head(self) -> str:
        command = ["git", "rev-parse", "--verify", "--quiet", "HEAD"]
        try:
            return subprocess.run(
                command, cwd=self._root, capture_output=True, text=True
            ).stdout.strip()
        except FileNotFoundError:
            return ""
