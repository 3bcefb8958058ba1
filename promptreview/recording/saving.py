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
from promptreview.files import write_atomically
from promptreview.formats.documents import Prompt
from promptreview.recording.twins import Twins

logger = logging.getLogger("promptreview")
_writing = threading.Lock()
# The files that this process has seen a turn for.
_seen: set[Path] = set()


def save_recording(
    data: bytes,
    *,
    builder: str,
    folder: Path,
    words: str,
    entry_hash: str,
    at_default: set[str],
    most: int,
) -> None:
    """A new file is WORDS-HASH.json. `at_default` are the arguments that passed their default."""
    ending = f"{entry_hash}.json"
    with _exclusively(folder):
        existing = [each for each in os.scandir(folder) if each.name.endswith(".json")]
        if known := next((each.name for each in existing if each.name.endswith(ending)), None):
            _write(folder / known, data, builder)
        elif not _update_twin(existing, data, at_default):
            if len(existing) >= most:
                raise PromptReviewError(
                    f"it has {most} recordings already; raise max_recordings for more"
                )
            _write(folder / f"{words}-{ending}", data, builder)


def _update_twin(files: list[os.DirEntry[str]], data: bytes, at_default: set[str]) -> bool:
    """Whether one of the files is this turn but for chance. An outdated one is rewritten."""
    document = formats.read(data)
    if not isinstance(document, Prompt):
        return False
    twins = Twins(document, files, at_default)
    if (twin := twins.repeated()) is None:
        # One that this process has seen is as the code writes it now, so it took another branch.
        twin = next((file for file in twins.replaceable() if file not in _seen), None)
        if twin is None:
            return False
        write_atomically(twin, data)
    _seen.add(twin)
    return True


def _write(file: Path, data: bytes, builder: str) -> None:
    repeated = file in _seen
    _seen.add(file)
    if file.exists():
        before = file.read_bytes()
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
    write_atomically(file, data)


@contextmanager
def _exclusively(folder: Path) -> Iterator[None]:
    """Keeps the cap exact between threads, and between processes where folders can be locked."""
    folder.mkdir(parents=True, exist_ok=True)
    with _writing, ExitStack() as stack:
        with suppress(ImportError, OSError):
            import fcntl

            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
