"""Files on disk and files in git, read in one way."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TypeVar

from promptreview import limits
from promptreview.client.git import CommittedFile, Git
from promptreview.client.workers import parallel_map
from promptreview.files import check_size, read_fixture, walk
from promptreview.hashing import git_oid

Job = TypeVar("Job")
Result = TypeVar("Result")

_BATCH_BYTES = limits.MEGABYTE


class OnDisk(NamedTuple):
    file: Path
    # The work tree that it is in, whose rules for line ends then apply.
    git: Git | None = None

    @property
    def size(self) -> int:
        return self.file.stat().st_size

    @property
    def content_id(self) -> str:
        return git_oid(self.read())

    def read(self) -> bytes:
        data = read_fixture(self.file)
        if self.git is None:
            return data
        return self.git.as_git_would_store(self.file.relative_to(self.git.root).as_posix(), data)


class InGit(NamedTuple):
    git: Git
    entry: CommittedFile

    @property
    def size(self) -> int:
        return self.entry.size

    @property
    def content_id(self) -> str:
        return self.entry.oid


class InMemory(NamedTuple):
    data: bytes

    @property
    def size(self) -> int:
        return len(self.data)

    @property
    def content_id(self) -> str:
        return git_oid(self.data)

    def read(self) -> bytes:
        return self.data


File = OnDisk | InGit | InMemory
Tree = dict[str, File]


def folder_tree(root: Path) -> Tree:
    return {name: OnDisk(root / name) for name in walk(root) if (root / name).is_file()}


def commit_tree(git: Git, wanted: Callable[[str], bool]) -> Tree:
    return {path: InGit(git, entry) for path, entry in git.committed(wanted).items()}


def work_tree(git: Git, wanted: Callable[[str], bool]) -> Tree:
    """What `git add --all` would commit. Git knows which files are as in HEAD."""
    tree = commit_tree(git, wanted)
    for path in git.changed(wanted):
        file = git.root / path
        if file.is_file() and not file.is_symlink():
            tree[path] = OnDisk(file, git)
        else:
            tree.pop(path, None)
    return tree


def read_all(files: Sequence[File | None]) -> list[bytes | None]:
    """With one call of git for all the files of a commit."""
    entries: dict[Git, list[CommittedFile]] = defaultdict(list)
    for file in files:
        if isinstance(file, InGit):
            check_size(file.entry.path, file.size)
            entries[file.git].append(file.entry)
    stored = {git: iter(git.contents(wanted)) for git, wanted in entries.items()}
    return [
        next(stored[file.git]) if isinstance(file, InGit) else file and file.read()
        for file in files
    ]


def map_contents(
    work: Callable[..., Result], jobs: Sequence[tuple[Job, Sequence[File | None]]]
) -> Iterator[Result]:
    """`work(job, *contents)` for each job and its files, with few of them in memory at once."""
    batches: list[list[tuple[Job, Sequence[File | None]]]] = []
    total = full_at = 0
    for job in jobs:
        if total >= full_at:
            batches.append([])
            full_at = total + _BATCH_BYTES
        batches[-1].append(job)
        total += sum(file.size for file in job[1] if file)
    return chain.from_iterable(parallel_map(partial(_work_on, work), batches, total))


def _work_on(
    work: Callable[..., Result], batch: list[tuple[Job, Sequence[File | None]]]
) -> list[Result]:
    contents = iter(read_all([file for _, files in batch for file in files]))
    return [work(job, *(next(contents) for _ in files)) for job, files in batch]
