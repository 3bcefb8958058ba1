"""The lines that changed since a commit, in every file that is no fixture."""

import codecs
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from promptreview import limits
from promptreview.charsets import to_text
from promptreview.client.git import Git
from promptreview.reporting.sources import Line

_MOST_FILES = 500
_MOST_BYTES = 2 * limits.MEGABYTE
# A longer file is generated. git takes it for binary, and does not compare it.
_LONGEST_FILE = 500_000
_LOCK_FILE = re.compile(r"(.*[.-]lock(\.json|\.yaml)?|(.*/)?go\.sum)")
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
    files = [git.root / path for path in new_files]
    sizes = [file.stat().st_size if file.is_file() else 0 for file in files]
    short = {path: size for path, size in zip(new_files, sizes, strict=True) if size}
    short = {path: size for path, size in short.items() if size <= _LONGEST_FILE}
    if patch is None or len(patch) + sum(short.values()) > _MOST_BYTES:
        return None
    return [*_hunks(patch), *(_whole_file(git, path) for path in short)]


def _whole_file(git: Git, path: str) -> ChangedLines:
    texts = to_text((git.root / path).read_bytes(), errors="replace").split("\n")
    return ChangedLines([], [(Line(path, n), text) for n, text in enumerate(texts, 1)])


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
