"""What the files of a repository held at one moment, so that a verdict can name it."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from promptreview import limits
from promptreview.files import walk
from promptreview.hashing import fingerprint, git_oid

# Data that nobody told git to ignore must not slow the tests down.
_MOST_UNTRACKED = 5_000
_LARGEST_UNTRACKED = limits.MEGABYTE


@dataclass(frozen=True)
class WorkTree:
    """Paths start at the top of the repository, and contents go by git's ids."""

    commit: str
    # The project's folder, such as "services/bot/".
    prefix: str
    # The tracked files that may differ from the commit. A deleted one has the id "".
    edited: dict[str, str]
    # Kept because they may be committed later. Without git, every file is here.
    untracked: dict[str, str]

    @classmethod
    def of(cls, root: Path) -> "WorkTree":
        status = _git(root, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        if status is None:
            return cls("", "", {}, _ids(root, _worth_reading(root, walk(root))))
        place = _git(root, "rev-parse", "--show-cdup", "--show-prefix") or "\n"
        up, prefix = place.split("\n")[:2]
        commit = _git(root, "rev-parse", "--verify", "--quiet", "HEAD") or ""
        top, lines = root / up, status.split("\0")[:-1]
        edited = [line[3:] for line in lines if not line.startswith("??")]
        untracked = _worth_reading(top, (line[3:] for line in lines if line.startswith("??")))
        return cls(commit.strip(), prefix, _ids(top, edited), _ids(top, untracked))

    def as_committed(self) -> "WorkTree":
        return replace(self, edited={}, untracked={})

    def changes_until(self, later: "WorkTree", root: Path) -> list[str]:
        """An untracked file may be a report or a log, so it counts only if it was Python source."""
        if self == later:
            return []
        before, after = (_committed(root, each.commit) | each.edited for each in (self, later))
        paths = {*before, *after, *filter(_is_python, self.untracked)}
        before, after = before | self.untracked, after | later.untracked
        return sorted(path for path in paths if before.get(path, "") != after.get(path, ""))


def _is_python(path: str) -> bool:
    return path.endswith(".py")


def _worth_reading(top: Path, untracked: Iterable[str]) -> list[str]:
    nearest = sorted(untracked, key=lambda path: (path.count("/"), not _is_python(path), path))
    small = []
    for path in nearest[:_MOST_UNTRACKED]:
        with suppress(OSError):
            if (top / path).lstat().st_size <= _LARGEST_UNTRACKED:
                small.append(path)
    return small


def _ids(top: Path, paths: list[str]) -> dict[str, str]:
    """Git is asked first, because it may convert line ends or apply a filter at the commit."""
    plain = [
        path
        for path in paths
        if (top / path).is_file() and not (top / path).is_symlink() and "\n" not in path
    ]
    # With "./", git does not take a name that starts with a quote for a quoted one.
    names = "".join(f"./{path}\n" for path in plain)
    answer = _git(top, "hash-object", "--stdin-paths", stdin=names) if plain else None
    known = dict(zip(plain, answer.split(), strict=True)) if answer else {}
    return {path: known.get(path) or _id(top / path) for path in paths}


def _id(file: Path) -> str:
    with suppress(OSError):
        if file.is_symlink():
            return git_oid(os.fsencode(file.readlink()))
        if file.is_file():
            return git_oid(file.read_bytes())
        if (file / ".git").exists():
            inner = WorkTree.of(file)
            return fingerprint(inner.commit, inner.edited) if inner.edited else inner.commit
    return ""


@lru_cache(maxsize=4)
def _committed(root: Path, commit: str) -> dict[str, str]:
    listing = commit and _git(root, "ls-tree", "-r", "-z", "--full-tree", commit)
    entries = (line.partition("\t") for line in (listing or "").split("\0")[:-1])
    return {path: facts.split()[2] for facts, _, path in entries}


def _git(folder: Path, *arguments: str, stdin: str = "") -> str | None:
    """None if git fails or is not installed."""
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            input=stdin.encode("utf-8", "surrogateescape"),
            capture_output=True,
        )
    except OSError:
        return None
    return None if done.returncode else done.stdout.decode("utf-8", "surrogateescape")
