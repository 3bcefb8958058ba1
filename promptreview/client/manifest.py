"""What one upload says about each fixture."""

from dataclasses import dataclass, field
from typing import Any

from promptreview import limits
from promptreview.client.git import CommittedFile, Git
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import check_size, on_disk
from promptreview.hashing import SHA1_LENGTH, has_git_oid, sha256
from promptreview.paths import path_problem
from promptreview.results import Results, ResultStore, Verdict


@dataclass
class Content:
    """Bytes that the server may ask for: a committed file, or a candidate held in memory."""

    path: str
    source: CommittedFile | bytes
    reference: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return str(self.reference.get("sha256") or self.reference["git_oid"])

    @property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.size


class Manifest:
    """Committed files go by git's own ids, so an unchanged file is never even read."""

    def __init__(self, workspace: Workspace, git: Git | None = None) -> None:
        self.workspace = workspace
        self.git = git or Git(workspace.root)
        self.committed = self.git.committed(workspace.settings.is_fixture)
        self.fixtures: dict[str, dict[str, Any]] = {}
        self.contents: list[Content] = []
        if len(self.committed) > limits.FIXTURES_IN_RUN:
            raise PromptReviewError(
                f"{len(self.committed):,} fixtures; the limit is {limits.FIXTURES_IN_RUN:,}"
            )
        for path, entry in self.committed.items():
            check_size(path, entry.size)
            if entry.lfs or len(entry.oid) != SHA1_LENGTH:
                reference = {"sha256": entry.lfs or sha256(self.git.contents([entry])[0])}
            else:
                reference = {"git_oid": entry.oid}
            self._add("committed", Content(path, entry, reference))

    def as_json(self) -> dict[str, Any]:
        """Most fixtures go in the short form, which is quicker for the server to check."""
        fixtures, oids = [], {}
        for path, each in self.fixtures.items():
            if each.keys() == {"path", "committed"} and "git_oid" in each["committed"]:
                oids[path] = each["committed"]["git_oid"]
            else:
                fixtures.append(each)
        return {"fixtures": fixtures, "git_oids": oids}

    def propose(self, path: str, data: bytes | None) -> None:
        """`data` is what should be committed at `path` instead; None proposes to delete it."""
        entry = self.committed.get(path)
        if data is None:
            if entry:
                self.fixtures[path]["candidate"] = {"deleted": True}
            return
        data = self.git.as_git_would_store(path, data)
        if entry and (has_git_oid(data, entry.oid) or entry.lfs == sha256(data)):
            return
        self._add("candidate", Content(path, data, {"sha256": sha256(data)}))

    def add_work_tree(self, results: Results) -> list[str]:
        """Proposes what differs from the commit. Returns the untracked files that it left out."""
        changed = self.git.changed(self.workspace.settings.is_fixture)
        left_out = self._left_out(changed, results)
        for path in changed:
            if path not in left_out:
                self.propose(path, on_disk(self.workspace.root / path))
        self._add_results(results, changed)
        return sorted(left_out)

    def _left_out(self, changed: list[str], results: Results) -> set[str]:
        known = {*self.committed, *results.verdicts, *results.opened, *results.played}
        if not (new := set(changed) - known):
            return set()
        # Imported late: an upload that changes nothing needs no parser.
        from promptreview.client.untracked import is_in_a_recording_format

        root = self.workspace.root
        return {p for p in new & self.git.untracked() if not is_in_a_recording_format(root / p)}

    def _add_results(self, results: Results, changed: list[str]) -> None:
        for path, verdict in results.verdicts.items():
            now = sha256(on_disk(self.workspace.root / path) or b"")
            if verdict.candidate == now:
                # The file now holds what the replay produced.
                stopped = Verdict("error", now, verdict.reason)
                verdict = stopped if verdict.stopped else Verdict("matched", now)
            if path in self.fixtures:
                # If it is untouched, the committed file was tested, whatever its line ends.
                is_committed = path not in changed and now == verdict.sha256
                self.fixtures[path]["replay"] = _replay(verdict, named=not is_committed)
        for path, candidate in ResultStore(self.workspace.root).proposals(results).items():
            if self.workspace.settings.is_fixture(path):
                self.propose(path, candidate)
        for path, played in results.played.items():
            if path in self.fixtures and not all(played):
                self.fixtures[path]["unplayed"] = [n for n, was in enumerate(played, 1) if not was]

    def _add(self, side: str, content: Content) -> None:
        if problem := path_problem(content.path):
            raise PromptReviewError(f"the path {content.path!r} {problem}; rename or exclude it")
        self.fixtures.setdefault(content.path, {"path": content.path})[side] = content.reference
        self.contents.append(content)


def _replay(verdict: Verdict, *, named: bool) -> dict[str, str]:
    replay = {"verdict": verdict.verdict, "reason": verdict.reason[:2000]}
    replay["sha256"] = verdict.sha256 if named else ""
    return {key: value for key, value in replay.items() if value}
