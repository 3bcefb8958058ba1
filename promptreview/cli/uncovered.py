"""Warnings about globs that match no file, and about recordings that no glob covers.

The second runs with every upload, so it takes samples and has a budget. `init` reads every file.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path

from promptreview import limits
from promptreview.client.git import Git
from promptreview.compare.text.invisible import printable
from promptreview.config import Settings, Workspace
from promptreview.paths import is_vendored
from promptreview.unmatched import unmatched_globs

_ENDINGS = (
    ".yaml",
    ".yml",
    ".json",
    ".jsonl",
    ".har",
    ".httprr",
    ".gz",
    ".snap",
    ".ambr",
    ".golden",
)
# What a recording has near its start. A file without it is not worth loading the parsers for.
_MARK = re.compile(
    rb"(?:^|\n)(?:(?:http_)?interactions|requests|- request|when):|httprr trace|\A\x1f\x8b"
    rb'|"(?:(?:http_)?interactions|request|promptreview|entries|scope|tool_calls|choices|args)"\s*:'
    rb"|Snapshot v1|# name: |You are "
)
_HEAD_BYTES = 2000
_MOST_OPENED = 1000
_MOST_PARSED = 20
_PARSED_BYTES = limits.MEGABYTE
_MOST_NAMED = 3


def warn_about_unmatched(settings: Settings, paths: Iterable[str]) -> None:
    """`paths` are the files that the command can see: git's, or those on disk."""
    for warning in unmatched_globs(settings, paths):
        _warn(warning)


def warn_about_uncovered(workspace: Workspace) -> None:
    warn_about_unmatched(workspace.settings, Git(workspace.root).paths())
    if examples := list(islice(_recordings(workspace), _MOST_NAMED)):
        _warn(
            f"no glob covers recordings such as {', '.join(examples)}, so nobody reviews them. "
            "`promptreview init` gives the settings that do; to leave them out on purpose, list "
            "them under `exclude`."
        )


def _warn(warning: str) -> None:
    print(printable(f"promptreview: warning: {warning}"), file=sys.stderr)


def _recordings(workspace: Workspace) -> Iterator[str]:
    """One for each folder, two levels deep."""
    named: set[str] = set()
    files, size = _MOST_PARSED, _PARSED_BYTES
    for path in islice(_uncovered(workspace), _MOST_OPENED):
        folder, file = "/".join(path.split("/")[:-1][:2]), workspace.root / path
        if folder in named or not _has_mark(file):
            continue
        from promptreview.client.starting.recognising import RECORDINGS, sort_of

        data = file.read_bytes()
        if sort_of(path, data) in RECORDINGS:
            named.add(folder)
            yield path
        files, size = files - 1, size - len(data)
        if min(files, size) <= 0:
            return


def _uncovered(workspace: Workspace) -> Iterator[str]:
    """The folders take turns, so that a large one does not use up the budget."""
    by_folder = defaultdict(list)
    for path in Git(workspace.root).ask("ls-files", "-z").split("\0"):
        if path.endswith(_ENDINGS):
            by_folder[path.rpartition("/")[0]].append(path)
    settings = workspace.settings
    for turn in zip_longest(*by_folder.values()):
        for path in filter(None, turn):
            if not (settings.is_fixture(path) or settings.is_excluded(path) or is_vendored(path)):
                yield path


def _has_mark(file: Path) -> bool:
    try:
        if file.is_symlink() or file.stat().st_size > limits.FILE_BYTES:
            return False
        with file.open("rb") as opened:
            return bool(_MARK.search(opened.read(_HEAD_BYTES)))
    except OSError:
        return False  # Deleted, or outside a sparse checkout.
