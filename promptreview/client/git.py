"""The few things that the client asks of git."""

import os
import re
import subprocess
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from promptreview.errors import PromptReviewError
from promptreview.hashing import has_git_oid, sha256

_LFS_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize (\d+)\n"
)
_LFS_POINTER_SIZES = range(120, 140)
_VARIABLES = {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1"}
# So that a partial clone fails, and does not fetch what it lacks.
_OFFLINE = ("-c", "protocol.allow=never")
_FETCH_OBJECTS = (
    *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "origin", "--no-tags", "--stdin"),
    *("--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none"),
)
# Search bytes, not characters. And glibc keeps its memory between files, which saves a quarter.
_FOR_GREP = {"LC_ALL": "C", "MALLOC_TOP_PAD_": "16000000"}
_REGULAR_FILE = (b"100644", b"100755")


class GitError(PromptReviewError):
    pass


class CommittedFile(NamedTuple):
    """A committed file. `lfs` is the SHA-256 of its content if git holds only a pointer."""

    path: str
    oid: str
    size: int
    lfs: str | None = None


@dataclass(frozen=True)
class Git:
    root: Path
    # The commit whose files are read. Reading another one than HEAD checks nothing out.
    revision: str = "HEAD"

    def at(self, revision: str) -> "Git":
        """The same repository at a commit that a user named."""
        name = f"{revision}^{{commit}}"
        if commit := self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", name):
            return Git(self.root, commit)
        self.head()  # Says so if there is no repository or no commit at all.
        raise GitError(f"git knows no commit {revision!r} here. Fetch it first")

    def top(self) -> Path:
        """The repository's own folder. `root` may be a project inside it."""
        return Path(self.ask("rev-parse", "--show-toplevel") or self.root).resolve()

    def run(self, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.root,
                input=stdin,
                capture_output=True,
                env=os.environ | _VARIABLES | variables,
            )
        except FileNotFoundError:
            raise PromptReviewError("git is not installed, or not on PATH") from None
        if done.returncode:
            raise GitError(f"git {arguments[0]}: {done.stderr.decode(errors='replace').strip()}")
        return done.stdout

    def ask(self, *arguments: str) -> str:
        """The answer, or "" if git has none."""
        try:
            return self.run(*arguments).decode(errors="replace").strip()
        except GitError:
            return ""

    def read_within(self, size: int, seconds: float, *arguments: str) -> str | None:
        printed = self.bytes_within(size, seconds, *arguments)
        return None if printed is None else printed.decode(errors="replace")

    def bytes_within(self, size: int, seconds: float, *arguments: str) -> bytes | None:
        """What git prints, or None if that is longer than `size`, takes longer, or git fails."""
        with subprocess.Popen(
            ["git", *_OFFLINE, *arguments],
            cwd=self.root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | _VARIABLES,
        ) as process:
            timer = threading.Timer(seconds, process.kill)
            timer.start()
            try:
                printed = process.stdout.read(size + 1) if process.stdout else b""
                if len(printed) > size:
                    process.kill()
                # `git grep` exits with 1 if it finds nothing.
                is_whole = process.wait() in (0, 1) and len(printed) <= size
            finally:
                timer.cancel()
        return printed if is_whole else None

    def head(self) -> tuple[str, str, str]:
        """The commit's id, subject and body."""
        try:
            log = self.run(
                "log", "-1", "--no-show-signature", "--format=%H%n%s%n%b", self.revision, "--"
            )
        except GitError as error:
            raise GitError(
                f"{self.root} needs to be a git work tree with a commit ({error})"
            ) from None
        commit, subject, body = f"{log.decode(errors='replace')}\n".split("\n", 2)
        return commit, subject, body.strip()

    def committed(self, wanted: Callable[[str], bool]) -> dict[str, CommittedFile]:
        """The commit's regular files. Links and submodules are no fixtures."""
        try:
            # Not with -l: for the sizes, a partial clone would fetch every file.
            listing = self.run("ls-tree", "-r", "-z", self.revision)
        except GitError:
            self.head()  # Says in plain words that there is no commit, if that is the cause.
            raise
        oids = {}
        for line in listing.split(b"\0")[:-1]:
            facts, _, name = line.partition(b"\t")
            path = name.decode("utf-8", "surrogateescape")
            if facts.startswith(_REGULAR_FILE) and wanted(path):
                oids[path] = facts.split()[2].decode()
        sizes = self._sizes(list(oids.values()))
        entries = {path: CommittedFile(path, oid, sizes[oid]) for path, oid in oids.items()}
        small = [entry for entry in entries.values() if entry.size in _LFS_POINTER_SIZES]
        pointers = {
            entry.path: entry._replace(size=int(pointer[2]), lfs=pointer[1].decode())
            for entry, data in zip(small, self._objects(small), strict=True)
            if (pointer := _LFS_POINTER.fullmatch(data))
        }
        return entries | {path: pointers[path] for path in self._kept_in_lfs(list(pointers))}

    def _kept_in_lfs(self, paths: list[str]) -> list[str]:
        """By the commit's own attributes. At any other path, a checkout has the pointer's text."""
        if not paths:
            return []
        names = b"".join(path.encode("utf-8", "surrogateescape") + b"\0" for path in paths)
        with tempfile.TemporaryDirectory() as folder:
            # Before 2.40, git reads a commit's attributes only from an index.
            index = str(Path(folder, "index"))
            self.run("read-tree", "--no-recurse-submodules", self.revision, GIT_INDEX_FILE=index)
            asked = ("check-attr", "--cached", "--stdin", "-z", "filter")
            filters = self.run(*asked, stdin=names, GIT_INDEX_FILE=index).split(b"\0")[2::3]
        return [path for path, name in zip(paths, filters, strict=True) if name == b"lfs"]

    def contents(self, entries: Sequence[CommittedFile]) -> list[bytes]:
        """A file that is checked out is read from there, which is far quicker than unpacking it."""
        found = {entry: self._checked_out(entry) for entry in entries}
        rest = [entry for entry, data in found.items() if data is None]
        for entry, data in zip(rest, self._objects(rest), strict=True):
            found[entry] = self._lfs_content(entry, data) if entry.lfs else data
        return [found[entry] or b"" for entry in entries]

    def _checked_out(self, entry: CommittedFile) -> bytes | None:
        file = self.root / entry.path
        if not file.is_file() or file.stat().st_size != entry.size:
            return None
        data = file.read_bytes()
        is_same = sha256(data) == entry.lfs if entry.lfs else has_git_oid(data, entry.oid)
        return data if is_same else None

    def changed(self, wanted: Callable[[str], bool]) -> list[str]:
        """Paths whose work-tree or staged file differs from HEAD, new and deleted ones included."""
        status = self.run(
            "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "."
        )
        if not status:
            return []
        prefix = self.run("rev-parse", "--show-prefix").removesuffix(b"\n")
        names = (line[3:].removeprefix(prefix) for line in status.split(b"\0")[:-1])
        paths = (name.decode("utf-8", "surrogateescape") for name in names)
        return list(dict.fromkeys(filter(wanted, paths)))

    def lacking(self, signs: Iterable[bytes]) -> set[str]:
        """The files that git has searched, and that have none of these byte strings."""
        commit = () if self.revision == "HEAD" else (self.revision,)
        asked = ("grep", "-L", "-z", "-F", "--text", "--no-full-name", "--no-color", "-f", "-")
        try:
            names = self.run(*_OFFLINE, *asked, *commit, "--", stdin=b"\n".join(signs), **_FOR_GREP)
        except GitError:
            return set()
        paths = names.decode("utf-8", "surrogateescape").split("\0")
        return {path.removeprefix(f"{self.revision}:") for path in paths}

    def paths(self) -> Iterator[str]:
        """The files that git tracks or would add. The second kind is slower to list."""
        for kind in ("--cached", "--others"):
            listing = self.run("ls-files", "-z", "--exclude-standard", kind)
            yield from listing.decode("utf-8", "surrogateescape").split("\0")[:-1]

    def untracked(self) -> set[str]:
        names = self.run("ls-files", "--others", "--exclude-standard", "-z")
        return set(names.decode("utf-8", "surrogateescape").split("\0")[:-1])

    def changes_per_file(self, days: int) -> Counter[str]:
        log = self.ask(
            "log",
            f"--since={days}.days",
            "--format=",
            "--name-only",
            "--relative",
            "-z",
            "--diff-filter=M",
        )
        return Counter(log.split("\0"))

    def as_git_would_store(self, path: str, data: bytes) -> bytes:
        """Where git converts line ends, a person must approve the bytes that will be committed."""
        if b"\r\n" not in data:
            return data
        converted = data.replace(b"\r\n", b"\n")
        return converted if has_git_oid(converted, self.oid_if_added(path, data)) else data

    def oid_if_added(self, path: str, data: bytes) -> str:
        """After git has converted line ends and applied filters, such as that of Git LFS."""
        return self.run("hash-object", f"--path={path}", "--stdin", stdin=data).decode().strip()

    def _sizes(self, oids: list[str]) -> dict[str, int]:
        if not oids:
            return {}
        asked = ("cat-file", "--batch-check=%(objectsize)", "--buffer")
        names = "".join(f"{oid}\n" for oid in oids).encode()
        try:
            sizes = self.run(*_OFFLINE, *asked, stdin=names)
        except GitError:
            sizes = b"missing"
        if b"missing" in sizes:
            # A partial clone lacks some. By itself, git would fetch them one at a time.
            with suppress(GitError):
                self.run(*_FETCH_OBJECTS, stdin=names)
            sizes = self.run(*asked, stdin=names)
        if b"missing" in sizes:
            raise GitError("this clone lacks the content of some fixtures, and cannot fetch it")
        return dict(zip(oids, map(int, sizes.split()), strict=True))

    def _objects(self, entries: Sequence[CommittedFile]) -> list[bytes]:
        if not entries:
            return []
        stream = self.run(
            "cat-file", "--batch", stdin="".join(f"{e.oid}\n" for e in entries).encode()
        )
        objects, position = [], 0
        for _ in entries:
            start = stream.index(b"\n", position) + 1
            end = start + int(stream[position:start].split()[2])
            objects.append(stream[start:end])
            position = end + 1
        return objects

    def _lfs_content(self, entry: CommittedFile, pointer: bytes) -> bytes:
        try:
            data = self.run("lfs", "smudge", "--", entry.path, stdin=pointer)
        except GitError:
            data = b""
        if sha256(data) != entry.lfs:
            raise GitError(f"{entry.path} is kept in Git LFS and is not here. Run: git lfs pull")
        return data
