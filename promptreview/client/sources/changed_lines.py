"""The lines that changed since a commit, in every file that is no fixture."""

import codecs
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from unidiff.patch import PatchSet

from promptreview import limits
from promptreview.charsets import to_text
from promptreview.client.git import Git
from promptreview.reporting.sources import CodeLine

# What decoding puts in place of bytes that are not UTF-8.
UNDECODED = "\ufffd"
_MOST_FILES = 500
_MOST_BYTES = 2 * limits.MEGABYTE
# A longer file is probably generated, so git is told to treat it as binary.
_LONGEST_FILE = 500_000
_LOCK_FILE = re.compile(r"(.*[.-]lock(\.json|\.yaml)?|(.*/)?go\.sum)")
# How `--numstat` lists a file that git does not compare.
_BINARY = re.compile(r"(?:^|(?<=\0))-\t-\t([^\0]+)")
# No path holds "//". With git's usual prefixes, unidiff would split "plan b/rules.txt" in two.
_PREFIX = "file://"
# These flags override the user's git configuration, such as an external diff program.
_DIFF = (
    *("-c", f"core.bigFileThreshold={_LONGEST_FILE}", "diff", "--no-ext-diff", "--no-textconv"),
    *("--no-color", "--unified=0", "--inter-hunk-context=0", "--ignore-submodules"),
    *(f"--src-prefix={_PREFIX}", f"--dst-prefix={_PREFIX}"),
)


class ChangedLines(NamedTuple):
    """One hunk of a diff: its removed and its added lines, each with its text."""

    removed: list[tuple[CodeLine, str]]
    added: list[tuple[CodeLine, str]]


def changed_lines(
    git: Git,
    base: str,
    is_fixture: Callable[[str], bool],
    seconds_left: Callable[[], float],
    *,
    untracked: bool,
) -> list[ChangedLines] | None:
    """None if git does not have `base`, or if too much changed to read it all."""

    def read(*arguments: str) -> str | None:
        return git.read_within(_MOST_BYTES, seconds_left(), *arguments)

    def sources(listing: str) -> list[str]:
        paths = listing.split("\0")[:-1]
        return [path for path in paths if not is_fixture(path) and not _LOCK_FILE.fullmatch(path)]

    in_work_tree = git.revision == "HEAD"
    commits = ("--end-of-options", base, *(() if in_work_tree else (git.revision,)), "--")
    listing = read(*_DIFF, "--name-only", "--no-renames", "-z", *commits)
    if listing is None:
        return None
    paths, new_files = sources(listing), []
    if untracked and in_work_tree:
        new_files = sources(read("ls-files", "--others", "--exclude-standard", "-z") or "")
    if len(paths) + len(new_files) > _MOST_FILES:
        return None
    patch = read(*_DIFF, "--find-renames", *commits, *paths) if paths else ""
    counts = read(*_DIFF, "--numstat", "--no-renames", "-z", *commits, *paths) if paths else ""
    if patch is None or counts is None:
        return None

    def committed(revision: str, path: str) -> bytes:
        blob = f"{revision}:{path}"
        return git.bytes_within(_LONGEST_FILE, seconds_left(), "cat-file", "blob", blob) or b""

    hunks, size = list(_hunks(patch)), len(patch)
    # git takes UTF-16 for binary, and any file that `.gitattributes` marks so.
    for path in (*_BINARY.findall(counts), *new_files):
        old = _text(committed(base, path)) if path not in new_files else ""
        new = _text(_on_disk(git.root / path) if in_work_tree else committed(git.revision, path))
        size += len(old) + len(new)
        if size > _MOST_BYTES or not seconds_left():
            return None
        hunks.append(ChangedLines(_only_in(old, new, path, removed=True), _only_in(new, old, path)))
    return hunks


def _on_disk(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() and file.stat().st_size <= _LONGEST_FILE else b""


def _text(data: bytes) -> str:
    """Empty for a binary file. Null bytes alone may be UTF-16 with no byte-order mark."""
    text = to_text(data, errors="replace")
    return "" if "\0" in text and UNDECODED in text else text.replace("\0", "")


def _only_in(
    text: str, other: str, path: str, *, removed: bool = False
) -> list[tuple[CodeLine, str]]:
    kept = set(other.split("\n"))
    rows = enumerate(text.split("\n"), 1)
    return [(CodeLine(path, number, removed), row) for number, row in rows if row not in kept]


def _hunks(patch: str) -> Iterator[ChangedLines]:
    for file in PatchSet(patch):
        old, new = _path(file.source_file), _path(file.target_file)
        for hunk in file:
            removed = enumerate(hunk.source_lines(), hunk.source_start)
            added = enumerate(hunk.target_lines(), hunk.target_start)
            yield ChangedLines(
                [(CodeLine(old, number, removed=True), line.value) for number, line in removed],
                [(CodeLine(new, number), line.value) for number, line in added],
            )


def _path(name: str) -> str:
    """git quotes an unusual name as a C string, and unidiff leaves it so."""
    if name.startswith('"'):
        name = codecs.escape_decode(name[1:-1].encode())[0].decode(errors="replace")
    return name.removeprefix(_PREFIX)
