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
from promptreview.files import write_atomically
from promptreview.hashing import sha256
from promptreview.paths import path_problem

Candidate = dict[str, Any]


class Pulled(NamedTuple):
    outcome: Literal["written", "deleted", "present", "passed over", "refused"]
    path: str
    note: str = ""


class _RefusedError(Exception):
    pass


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
            except _RefusedError as refusal:
                yield Pulled("refused", path, str(refusal))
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
        path, content = candidate["path"], candidate["sha256"]
        file = self._safe_target(path)
        predecessor = candidate["old_path"] and self._safe_target(candidate["old_path"])
        if predecessor and predecessor.exists() and candidate["old_path"] in self._edited:
            raise _RefusedError(f"{candidate['old_path']} has uncommitted edits")
        on_disk = self._git.as_git_would_store(path, file.read_bytes()) if file.is_file() else None
        present = content == (None if on_disk is None else sha256(on_disk))
        if not present and (
            path in self._edited or (file.exists() and path not in self._committed)
        ):
            raise _RefusedError("it has uncommitted edits; commit or discard them, then pull again")
        if content is None:
            file.unlink(missing_ok=True)
        elif not present:
            write_atomically(file, self._download(content))
        if predecessor:
            predecessor.unlink(missing_ok=True)
        outcome: Any = "present" if present else "written" if content else "deleted"
        return Pulled(outcome, path, f"replaces {candidate['old_path']}" if predecessor else "")

    def _safe_target(self, path: str) -> Path:
        if problem := path_problem(path):
            raise _RefusedError(f"the path {problem}")
        if not self._workspace.settings.is_fixture(path):
            raise _RefusedError("this project's settings do not make it a fixture")
        place = self._workspace.root
        for name in path.split("/"):
            if place.exists() and not place.is_dir():
                raise _RefusedError(f"{place.name} is a file, not a folder")
            # On macOS and Windows these two names would be one file.
            names = [entry.name for entry in place.iterdir()] if place.is_dir() else []
            if name not in names and (
                lookalike := next((n for n in names if _folded(n) == _folded(name)), None)
            ):
                raise _RefusedError(f"{name} differs from {lookalike} only by case or Unicode form")
            place /= name
            if place.is_symlink():
                raise _RefusedError(f"{name} is a symbolic link")
        if place.is_dir() or not place.resolve().is_relative_to(self._workspace.root):
            raise _RefusedError("it is a folder, or outside the work tree")
        return place

    def _download(self, content: str) -> bytes:
        data = self._server.request(f"blobs/{content}")
        if sha256(data) != content:
            raise ServerError(f"the bytes sent for {content} do not have that hash")
        return data


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
