"""Writing approved candidates into the work tree."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import urlencode

from promptreview.client.api import Server, ServerError
from promptreview.client.ci import Context
from promptreview.client.git import Git
from promptreview.config import Workspace
from promptreview.hashing import has_git_oid, sha256
from promptreview.paths import path_problem
from promptreview.user_files import RefusedError, change_file

Candidate = dict[str, Any]


class Pulled(NamedTuple):
    outcome: Literal["written", "deleted", "present", "passed over", "refused"]
    path: str
    note: str = ""


class Offer(NamedTuple):
    candidates: list[Candidate]
    # How many cassettes the last scheduled run could not check.
    not_checked: int


def ask_for_offer(server: Server, context: Context) -> Offer:
    query = urlencode({"branch": context.branch, "commit": context.commit})
    answer = server.get(f"candidates?{query}")
    return Offer(answer["candidates"], answer["not_checked"])


class Puller:
    def __init__(self, server: Server, workspace: Workspace) -> None:
        self._server, self._workspace = server, workspace
        self._git = Git(workspace.root)
        self._committed = self._git.committed(lambda _: True)
        self._edited = set(self._git.changed(lambda _: True))

    def pull(self, approved: list[Candidate], only: list[str]) -> Iterator[Pulled]:
        by_path: dict[str, list[Candidate]] = defaultdict(list)
        for candidate in approved:
            path = candidate["path"]
            if not only or any(f"{path}/".startswith(f"{prefix}/") for prefix in only):
                by_path[path].append(candidate)
        for path, candidates in by_path.items():
            # The server lists the newest approval first.
            fitting = {c["sha256"]: c for c in reversed(candidates) if self._fits(c)}
            chosen = next((c for c in candidates if self._fits(c)), None)
            if chosen is None:
                continue
            try:
                yield self._apply(chosen)
            except RefusedError as refusal:
                yield Pulled("refused", path, refusal.cause)
            for content, other in fitting.items():
                if content != chosen["sha256"]:
                    yield Pulled("passed over", path, f"an older approval, {other['url']}")

    def _fits(self, candidate: Candidate) -> bool:
        """Was it compared with the file that is committed here?"""
        if candidate["old_path"] and candidate["path"] in self._committed:
            return False
        entry = self._committed.get(candidate["old_path"] or candidate["path"])
        if entry is None or candidate["replaces"] is None:
            return entry is None and candidate["replaces"] is None
        if entry.lfs or len(entry.oid) == len(candidate["replaces_git_oid"] or ""):
            return (entry.lfs or entry.oid) in (
                candidate["replaces"],
                candidate["replaces_git_oid"],
            )
        return bool(sha256(self._git.contents([entry])[0]) == candidate["replaces"])

    def _apply(self, candidate: Candidate) -> Pulled:
        path, old_path, content = candidate["path"], candidate["old_path"], candidate["sha256"]
        root, file = self._workspace.root, self._safe_target(path)
        predecessor = self._safe_target(old_path) if old_path else None
        moved = _read(predecessor) if predecessor else None
        if moved is not None:
            self._require_committed(old_path, moved)
        now = _read(file)
        stored = None if now is None else sha256(self._git.as_git_would_store(path, now))
        present = content == stored
        if not present:
            self._require_committed(path, now)
            change_file(file, self._download(content) if content else None, expected=now, root=root)
        if predecessor:
            change_file(predecessor, None, expected=moved, root=root)
        outcome: Any = "present" if present else "written" if content else "deleted"
        return Pulled(outcome, path, f"replaces {old_path}" if old_path else "")

    def _require_committed(self, path: str, data: bytes | None) -> None:
        """`git status` is not enough: it overlooks ignored files and those that it is told to."""
        entry = self._committed.get(path)
        is_committed = data is None or (
            entry
            and (has_git_oid(data, entry.oid) or entry.oid == self._git.oid_if_added(path, data))
        )
        if path in self._edited or not is_committed:
            cause = f"{path} has uncommitted edits; commit or discard them, then pull again"
            raise RefusedError(path, cause)

    def _safe_target(self, path: str) -> Path:
        if problem := path_problem(path):
            raise RefusedError(path, f"the path {problem}")
        if not self._workspace.settings.is_fixture(path):
            raise RefusedError(path, "this project's settings do not make it a fixture")
        place = self._workspace.root
        for name in path.split("/"):
            if place.exists() and not place.is_dir():
                raise RefusedError(path, f"{place.name} is a file, not a folder")
            # On macOS and Windows these two names would be one file.
            names = [entry.name for entry in place.iterdir()] if place.is_dir() else []
            if name not in names and (
                lookalike := next((n for n in names if _folded(n) == _folded(name)), None)
            ):
                raise RefusedError(
                    path, f"{name} differs from {lookalike} only by case or Unicode form"
                )
            place /= name
            if place.is_symlink():
                raise RefusedError(path, f"{name} is a symbolic link")
        if place.is_dir():
            raise RefusedError(path, "it is a folder")
        return place

    def _download(self, content: str) -> bytes:
        data = self._server.request(f"blobs/{content}")
        if sha256(data) != content:
            raise ServerError(f"the bytes sent for {content} do not have that hash")
        return data


def _read(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
