"""Reading, writing and finding files."""

import os
from collections.abc import Iterator
from pathlib import Path

from promptreview import limits
from promptreview.errors import LimitError

_NEVER_SEARCHED = {".git", ".promptreview", ".tox", "__pycache__", "node_modules"}


def walk(root: Path) -> Iterator[str]:
    """Every file below `root` as a relative POSIX path, leaving out installed packages."""
    for folder, subfolders, names in os.walk(root):
        if "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(set(subfolders) - _NEVER_SEARCHED)
        prefix = Path(folder).relative_to(root).as_posix() + "/"
        yield from (prefix.removeprefix("./") + name for name in sorted(names))


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise LimitError(
            f"{name} has {size:,} bytes; the limit is {limits.FILE_BYTES // limits.MEGABYTE} MB"
        )


def read_fixture(file: Path) -> bytes:
    check_size(str(file), file.stat().st_size)
    return file.read_bytes()


def write_atomically(file: Path, data: bytes) -> None:
    """Readers see the old bytes or the new ones, whenever the process is stopped."""
    file.parent.mkdir(parents=True, exist_ok=True)
    scratch = file.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        scratch.write_bytes(data)
        if file.exists():
            scratch.chmod(file.stat().st_mode)
        scratch.replace(file)
    finally:
        scratch.unlink(missing_ok=True)
