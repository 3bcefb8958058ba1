"""Comparing two files or two folders on disk."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from promptreview import formats
from promptreview.client.workers import parallel_map
from promptreview.compare.answers.counting import tokens_of
from promptreview.compare.answers.tokens import Tokens
from promptreview.compare.findings import Edit, Finding, Hidden
from promptreview.compare.fixtures import compare
from promptreview.compare.http.enums import enum_values_in
from promptreview.compare.renames import pair_renames
from promptreview.compare.rules import Rules
from promptreview.config import Settings
from promptreview.errors import PromptReviewError
from promptreview.files import read_fixture, walk
from promptreview.hashing import sha256
from promptreview.stored import to_stored


@dataclass
class FileReport:
    path: str
    old_path: str
    kind: str
    findings: list[Finding]
    edits: list[Edit]
    hidden_count: int
    hidden: list[Hidden]
    new_enum_values: set[tuple[str, str]]
    tokens: Tokens

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"path": self.path, "kind": self.kind, "hidden": self.hidden_count}
        if self.old_path:
            data["old_path"] = self.old_path
        if tokens := to_stored(self.tokens):
            data["tokens"] = tokens
        if self.hidden:
            data["hidden_differences"] = [hidden.as_json() for hidden in self.hidden]
        return data | {"findings": [finding.as_json() for finding in self.findings]}


class _Job(NamedTuple):
    path: str
    old: Path | None
    new: Path | None
    old_path: str = ""


def compare_paths(
    old: Path, new: Path, settings: Settings, *, keep_hidden: bool
) -> list[FileReport]:
    for side in (old, new):
        if not side.exists():
            raise PromptReviewError(f"{side} does not exist")
    if old.is_dir() != new.is_dir():
        raise PromptReviewError("give two files or two folders, not one of each")
    jobs, unchanged = _plan(old, new) if old.is_dir() else ([_Job(new.as_posix(), old, new)], [])
    return _compare_all(jobs, unchanged, settings, keep_hidden)


def compare_files(
    root: Path, fresh: dict[str, Path], tree: list[str], settings: Settings
) -> list[FileReport]:
    """Some files of a tree against their `fresh` versions, which lie elsewhere."""
    jobs = [_Job(path, root / path, file) for path, file in fresh.items()]
    others = [root / path for path in tree if path not in fresh and (root / path).is_file()]
    return _compare_all(jobs, others, settings, keep_hidden=False)


def _compare_all(
    jobs: list[_Job], unchanged: list[Path], settings: Settings, keep_hidden: bool
) -> list[FileReport]:
    work = partial(_compare, settings, keep_hidden)
    reports = list(
        parallel_map(work, jobs, _size(file for job in jobs for file in (job.old, job.new)))
    )
    if not any(report.new_enum_values for report in reports):
        return reports
    # Only now is it worth asking what the rest of the tree holds.
    tree = [*unchanged, *(job.old for job in jobs if job.old)]
    known = frozenset[tuple[str, str]]().union(
        *parallel_map(partial(_enum_values, settings), tree, _size(tree))
    )
    return [
        work(job, known) if report.new_enum_values & known else report
        for job, report in zip(jobs, reports, strict=True)
    ]


def _plan(old: Path, new: Path) -> tuple[list[_Job], list[Path]]:
    old_hashes, new_hashes = (
        {name: sha256(read_fixture(root / name)) for name in walk(root) if (root / name).is_file()}
        for root in (old, new)
    )
    deleted = {name: content for name, content in old_hashes.items() if name not in new_hashes}
    added = {name: content for name, content in new_hashes.items() if name not in old_hashes}
    files = {old_hashes[name]: old / name for name in deleted} | {
        new_hashes[name]: new / name for name in added
    }
    renames = pair_renames(deleted, added, lambda content: files[content].read_bytes())
    jobs = [_Job(name, old / name, None) for name in deleted.keys() - renames.values()]
    for name, content in new_hashes.items():
        if name in renames:
            jobs.append(_Job(name, old / renames[name], new / name, renames[name]))
        elif content != old_hashes.get(name):
            jobs.append(_Job(name, old / name if name in old_hashes else None, new / name))
    unchanged = [
        old / name for name, content in old_hashes.items() if new_hashes.get(name) == content
    ]
    return sorted(jobs, key=lambda job: job.path), unchanged


def _compare(
    settings: Settings,
    keep_hidden: bool,
    job: _Job,
    known: frozenset[tuple[str, str]] = frozenset(),
) -> FileReport:
    rules = Rules(settings, known)
    old, new = (read_fixture(file) if file else None for file in (job.old, job.new))
    result = compare(job.path, old, new, rules, old_path=job.old_path)
    return FileReport(
        job.path,
        job.old_path,
        result.kind,
        result.findings,
        list(result.edits.values()),
        len(result.hidden),
        result.hidden if keep_hidden else [],
        result.new_enum_values,
        tokens_of(result),
    )


def _enum_values(settings: Settings, file: Path) -> set[tuple[str, str]]:
    return enum_values_in(formats.read(read_fixture(file), file.name), settings)


def _size(files: Iterable[Path | None]) -> int:
    return sum(file.stat().st_size for file in files if file)
