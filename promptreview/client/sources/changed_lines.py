"""The lines that changed since a commit, in every file that is no fixture."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from promptreview import limits
from promptreview.charsets import to_text
from promptreview.client.git import Git
from promptreview.reporting.sources import Line

# Stands for the bytes of a file that is not in Unicode.
UNDECODED = "\ufffd"
_MOST_FILES = 500
_MOST_BYTES = 2 * limits.MEGABYTE
# A longer file is generated. git takes it for binary, and does not compare it.
_LONGEST_FILE = 500_000
_LOCK_FILE = re.compile(r"(.*[.-]lock(\.json|\.yaml)?|(.*/)?go\.sum)")
# How `--numstat` lists a file that git does not compare.
_BINARY = re.compile(r"(?:^|(?<=\0))-\t-\t([^\0]+)")
_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Whatever the user's configuration says, this runs no program and prints one layout.
_DIFF = (
    *("-c", f"core.bigFileThreshold={_LONGEST_FILE}", "diff", "--no-ext-diff", "--no-textconv"),
    *("--no-color", "--no-prefix", "--unified=0", "--inter-hunk-context=0", "--ignore-submodules"),
)


class ChangedLines(NamedTuple):
    """Neighbouring lines that went, and those that came in their place, each with its text."""

    removed: list[tuple[Line, str]]
    added: list[tuple[Line, str]]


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
    """Nothing for an image or the like, which has both null bytes and others that are no text."""
    text = to_text(data, errors="replace")
    return "" if "\0" in text and UNDECODED in text else text.replace("\0", "")


def _only_in(text: str, other: str, path: str, *, removed: bool = False) -> list[tuple[Line, str]]:
    kept = set(other.split("\n"))
    rows = enumerate(text.split("\n"), 1)
    return [(Line(path, number, removed), row) for number, row in rows if row not in kept]


def _hunks(patch: str) -> Iterator[ChangedLines]:
    # Without git's notes on a missing last line end, a hunk has as many lines as its header says.
    rows = (row for row in patch.split("\n") if not row.startswith("\\"))
    paths = {"---": "", "+++": ""}
    for row in rows:
        if row[:3] in paths:
            paths[row[:3]] = _unquoted(row[4:].removesuffix("\t"))
        elif header := _HUNK.match(row):
            old_start, old_count, new_start, new_count = map(int, header.groups("1"))
            removed = enumerate(islice(rows, old_count), old_start)
            added = enumerate(islice(rows, new_count), new_start)
            yield ChangedLines(
                [(Line(paths["---"], number, removed=True), text[1:]) for number, text in removed],
                [(Line(paths["+++"], number), text[1:]) for number, text in added],
            )


def _unquoted(path: str) -> str:
    """git writes an unusual name as a C string."""
    if not path.startswith('"'):
        return path
    return codecs.escape_decode(path[1:-1].encode())[0].decode(errors="replace")
