"""Reading and finding files, and writing promptreview's own. `user_files` writes the others."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from promptreview import limits
from promptreview.errors import LimitError

FOLDER = ".promptreview"
# Bytes, or a function that makes the file at the path that it is given.
Content = bytes | Callable[[Path], object]
_NEVER_SEARCHED = {".git", FOLDER, ".tox", "__pycache__", "node_modules"}


def walk(root: Path) -> Iterator[str]:
    """Every file and link below `root` as a relative POSIX path, leaving out installed packages."""
    for folder, subfolders, names in os.walk(root):
        if "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = sorted(set(subfolders) - _NEVER_SEARCHED)
        names += [name for name in subfolders if Path(folder, name).is_symlink()]
        prefix = Path(folder).relative_to(root).as_posix() + "/"
        yield from (prefix.removeprefix("./") + name for name in sorted(names))


def check_size(name: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise LimitError(
            f"{name} has {size:,} bytes; the limit is {limits.FILE_BYTES // limits.MEGABYTE} MB"
        )


def on_disk(file: Path) -> bytes | None:
    return read_fixture(file) if file.is_file() and not file.is_symlink() else None


def read_fixture(file: Path) -> bytes:
    check_size(str(file), file.stat().st_size)
    return file.read_bytes()


def own_folder(root: Path, name: str) -> Path:
    """A folder for promptreview's own files, which git ignores."""
    if not (root / FOLDER / ".gitignore").exists():
        write_atomically(root / FOLDER / ".gitignore", b"*\n")
    (root / FOLDER / name).mkdir(exist_ok=True)
    return root / FOLDER / name


def write_atomically(file: Path, new: Content, check: Callable[[], None] = lambda: None) -> None:
    """Readers see the old bytes or the new ones, whenever the process is stopped.

    `check` runs last of all, and may raise to keep the old ones.
    """
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        if callable(new):
            new(draft)
        else:
            draft.write_bytes(new)
            if file.exists():
                draft.chmod(file.stat().st_mode)
        check()
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
