"""Comparing two files, or two trees of them."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from promptreview import formats
from promptreview.client.tree_files import File, OnDisk, Tree, folder_tree, map_contents, read_all
from promptreview.compare.answers.counting import tokens_of
from promptreview.compare.answers.tokens import Tokens
from promptreview.compare.findings import Edit, Finding, Hidden
from promptreview.compare.fixtures import compare
from promptreview.compare.http.enums import enum_values_in
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.files import pair_files
from promptreview.compare.rules import Rules
from promptreview.compare.source_edits import as_contents
from promptreview.config import Settings
from promptreview.errors import PromptReviewError
from promptreview.flaws.finding import flaws_of_change
from promptreview.flaws.flaw import Flaw, with_flaws
from promptreview.hashing import fingerprint
from promptreview.paths import SOURCE_PREFIX
from promptreview.reporting.describe import replacement
from promptreview.sources.outcome import SourceCheck
from promptreview.stored import to_stored
from promptreview.wording import some_of

_EnumValues = frozenset[tuple[str, str]]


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
    # They are among the findings too.
    flaws: list[Flaw] = field(default_factory=list)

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
    old: File | None
    new: File | None
    old_path: str = ""


def compare_paths(
    old: Path, new: Path, settings: Settings, *, keep_hidden: bool
) -> list[FileReport]:
    for side in (old, new):
        if not side.exists():
            raise PromptReviewError(f"{side} does not exist")
    if old.is_dir() != new.is_dir():
        raise PromptReviewError("give two files or two folders, not one of each")
    if old.is_dir():
        return compare_trees(folder_tree(old), folder_tree(new), settings, keep_hidden=keep_hidden)
    return _compare_all([_Job(new.as_posix(), OnDisk(old), OnDisk(new))], {}, settings, keep_hidden)


def compare_trees(
    old: Tree, new: Tree, settings: Settings, *, keep_hidden: bool
) -> list[FileReport]:
    return _compare_all(_plan(old, new), old, settings, keep_hidden)


def compare_files(
    root: Path, fresh: dict[str, Path], tree: list[str], settings: Settings
) -> list[FileReport]:
    """Some files of a tree against their `fresh` versions, which lie elsewhere."""
    jobs = [_Job(path, OnDisk(root / path), OnDisk(file)) for path, file in fresh.items()]
    old: Tree = {path: OnDisk(root / path) for path in tree if (root / path).is_file()}
    return _compare_all(jobs, old, settings, keep_hidden=False)


def _compare_all(
    jobs: list[_Job], old: Tree, settings: Settings, keep_hidden: bool
) -> list[FileReport]:
    def reports_on(some: list[_Job], known: _EnumValues) -> dict[_Job, FileReport]:
        work = partial(_compare, settings, known, keep_hidden)
        reports = map_contents(work, [(job, (job.old, job.new)) for job in some])
        return dict(zip(some, reports, strict=True))

    reports = reports_on(jobs, frozenset())
    if any(report.new_enum_values for report in reports.values()):
        # Only now is it worth asking what the rest of the tree holds.
        files = [(path, [file]) for path, file in old.items()]
        known = _EnumValues().union(*map_contents(partial(_enum_values, settings), files))
        again = [job for job in jobs if reports[job].new_enum_values & known]
        reports |= reports_on(again, known)
    return list(reports.values())


def _content_ids(tree: Tree) -> dict[str, str]:
    return {name: each.content_id for name, each in tree.items()}


def _plan(old: Tree, new: Tree) -> list[_Job]:
    # Reading and hashing let other threads run.
    with ThreadPoolExecutor(2) as pool:
        old_ids, new_ids = pool.map(_content_ids, (old, new))
    files = {old_ids[name]: each for name, each in old.items()}
    files |= {new_ids[name]: each for name, each in new.items()}
    pairs = pair_files(old_ids, new_ids, lambda content: read_all([files[content]])[0] or b"")
    return [
        _Job(now or was, old.get(was), new.get(now), was if now and was != now else "")
        for was, now in pairs
    ]


def _compare(
    settings: Settings,
    known: _EnumValues,
    keep_hidden: bool,
    job: _Job,
    old: bytes | None,
    new: bytes | None,
) -> FileReport:
    result = compare(job.path, old, new, Rules(settings, known), old_path=job.old_path)
    flaws = flaws_of_change(job.path, result)
    return FileReport(
        job.path,
        job.old_path,
        result.kind,
        with_flaws(result.findings, flaws),
        list(result.edits.values()),
        len(result.hidden),
        result.hidden if keep_hidden else [],
        result.new_enum_values,
        tokens_of(result),
        flaws,
    )


def _enum_values(settings: Settings, path: str, data: bytes) -> set[tuple[str, str]]:
    return enum_values_in(formats.read(data, path), settings)


def source_reports(check: SourceCheck, settings: Settings) -> list[FileReport]:
    """One for each edit of prompt text that no fixture shows, or that has left fixtures stale."""
    reports = [
        replace(
            _compare(
                settings,
                frozenset(),
                False,
                _Job(SOURCE_PREFIX + each.path, None, None),
                *as_contents(each.name, each.old, each.new),
            ),
            path=each.path,
            kind="source",
        )
        for each in check.unshown
    ]
    for stale in check.stale:
        message = f"{replacement(stale.old, stale.new)}, but not in {some_of([*stale.fixtures])}"
        where, title = f"{stale.path}:{stale.line}", f"{stale.sentence}. Record them again"
        finding = Finding.of(Kind.FIXTURE_STALE, where, message, fixtures=stale.fixtures)
        reports.append(_report_of(stale.path, finding, title))
    if check.problem:
        finding = Finding.of(Kind.NOT_COMPARED, "source", check.problem)
        reports.append(_report_of("source", finding, "Prompt text in the source was not checked"))
    return reports


def _report_of(path: str, finding: Finding, title: str) -> FileReport:
    key = fingerprint(finding.where, finding.message)
    edit = Edit(
        key, finding.kind, finding.severity, title, title_says_all=True, added=finding.message
    )
    return FileReport(path, "", "source", [finding], [edit], 0, [], set(), Tokens())
