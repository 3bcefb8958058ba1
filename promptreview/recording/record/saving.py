"""Putting a recording into its builder's folder, once for each turn."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from promptreview import formats
from promptreview.compare.fixtures import compare
from promptreview.errors import PromptReviewError
from promptreview.formats.documents import Prompt
from promptreview.recording.record.duplicates import Duplicates
from promptreview.user_files import change_file, real_path

logger = logging.getLogger("promptreview")
_writing = threading.Lock()
# The files whose turn has come up in this process.
_seen: set[Path] = set()


def save_recording(
    data: bytes,
    *,
    builder: str,
    root: Path,
    folder: Path,
    words: str,
    entry_hash: str,
    at_default: set[str],
    most: int,
) -> None:
    """A new file is WORDS-HASH.json. `at_default` are the arguments that passed their default."""
    ending = f"{entry_hash}.json"
    with _exclusively(real_path(folder, root)):
        existing = [each for each in os.scandir(folder) if each.name.endswith(".json")]
        if known := next((each.name for each in existing if each.name.endswith(ending)), None):
            _write(folder / known, data, builder, root)
        elif not _update_duplicate(existing, data, at_default, root):
            if len(existing) >= most:
                raise PromptReviewError(
                    f"it has {most} recordings already; raise max_recordings for more"
                )
            _write(folder / f"{words}-{ending}", data, builder, root)


def _update_duplicate(
    files: list[os.DirEntry[str]], data: bytes, at_default: set[str], root: Path
) -> bool:
    """Whether a file holds this turn with other ids or times. Rewrites it if it is outdated."""
    document = formats.read(data)
    if not isinstance(document, Prompt):
        return False
    duplicates = Duplicates(document, files, at_default)
    if (found := duplicates.with_same_prompt()) is None:
        # A file in `_seen` is up to date, so its other prompt means another branch: keep both.
        found = next((file for file in duplicates.replaceable() if file not in _seen), None)
        if found is None:
            return False
        change_file(found, data, expected=found.read_bytes(), root=root)
    _seen.add(found)
    return True


def _write(file: Path, data: bytes, builder: str, root: Path) -> None:
    repeated = file in _seen
    _seen.add(file)
    before = file.read_bytes() if file.exists() else None
    if before is not None:
        document = formats.read(before, file.name)
        if before == data:
            return
        if isinstance(document, Prompt) and not document.hand_edited:
            findings = compare(file.name, before, data).findings
            if not findings:
                return
            if repeated:
                logger.warning(
                    "promptreview: %s is nondeterministic: for the input of %s, %s: %s. "
                    "Read what varies inside promptreview.given, or declare it with state=[…]",
                    builder,
                    file.name,
                    findings[0].where,
                    findings[0].message,
                )
                return
    change_file(file, data, expected=before, root=root)


@contextmanager
def _exclusively(folder: Path) -> Iterator[None]:
    """Locks the folder, so that threads and processes together stay within `max_recordings`."""
    folder.mkdir(parents=True, exist_ok=True)
    with _writing, ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
