"""The one way to write or delete a file that belongs to the user."""

import os
import shutil
from collections.abc import Callable
from datetime import datetime, timedelta
from pathlib import Path

from promptreview.errors import PromptReviewError
from promptreview.files import FOLDER, Content, own_folder, write_atomically

REPLACED = f"{FOLDER}/replaced"
# As long as git keeps what no commit refers to.
DAYS_KEPT = 14


class RefusedError(PromptReviewError):
    def __init__(self, file: Path | str, cause: str) -> None:
        super().__init__(f"{file} is left as it is: {cause}")
        self.cause = cause


def change_file(
    file: Path,
    new: Content | None,
    *,
    expected: bytes | Callable[[Path], bool] | None,
    root: Path | None,
    keep_in: Path | None = None,
) -> None:
    """Put `new` in the place of `expected`, or raise RefusedError. None stands for no file.

    `root` is the project's folder. A copy of the old content goes to REPLACED there, or to
    `keep_in`. A report or a backup has no `root`: it goes wherever the user said, and its
    `expected` is a test that knows an earlier one.
    """
    real = real_path(file, root)
    if new is None and file.is_symlink():
        raise RefusedError(file, "it is a symbolic link")
    if real.exists() and not real.is_file():
        raise RefusedError(file, "it is not a regular file")
    if not callable(new) and _holds(real, new):
        return  # Such as when another worker of a test run was first.

    def check() -> None:
        if not _holds(real, expected):
            cause = "it holds something else, which would be lost. Name another file"
            raise RefusedError(file, "it has just been changed" if root else cause)

    check()
    if real.exists() and (
        folder := keep_in or (root and todays_copies(own_folder(root, "replaced")))
    ):
        top = repository_of(root) if root else real.parent
        keep_copy(real, folder / real.relative_to(top if top in real.parents else real.anchor))
    # Again at the last moment, because copying and writing take time.
    if new is None:
        check()
        real.unlink()
    else:
        write_atomically(real, new, check)


def real_path(file: Path, root: Path | None) -> Path:
    """Where a write would land. A path may be spelled out of the repository, but not led out."""
    real = Path(os.path.realpath(file))
    if root is None:
        return real
    top = repository_of(root)
    is_spelled_inside = top in Path(os.path.normpath(file.absolute())).parents
    if is_spelled_inside and (top not in real.parents or top / ".git" in real.parents):
        raise RefusedError(file, "a symbolic link leads it out of the work tree")
    return real


def repository_of(root: Path) -> Path:
    root = root.resolve()
    return next((each for each in (root, *root.parents) if (each / ".git").exists()), root)


def todays_copies(folder: Path) -> Path:
    """The place in `folder` for today's copies. Those of long ago are removed."""
    now = datetime.now().astimezone()
    for day in folder.glob("????-??-??"):
        if day.name < f"{now - timedelta(days=DAYS_KEPT):%Y-%m-%d}":
            shutil.rmtree(day, ignore_errors=True)  # Another process may be at it too.
    return folder / f"{now:%Y-%m-%d}"


def keep_copy(file: Path, versions: Path) -> None:
    """`versions` is a folder with the name of the file. Each copy in it is named by its time."""
    name = f"{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}"
    write_atomically(versions / name, copy_of(file))


def copy_of(file: Path) -> Content:
    """With its permissions and its time."""
    return lambda draft: shutil.copy2(file, draft)


def link_to(target: Path) -> Content:
    return lambda draft: draft.symlink_to(target)


def _holds(file: Path, expected: bytes | Callable[[Path], bool] | None) -> bool:
    if callable(expected):
        # An empty file, as from mktemp, has nothing to lose.
        return not file.exists() or not file.stat().st_size or expected(file)
    return expected == (file.read_bytes() if file.exists() else None)
