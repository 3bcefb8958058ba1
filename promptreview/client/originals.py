"""Copying the fixtures before a suite records over them, and putting the cassettes back."""

import filecmp
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from promptreview import formats, limits
from promptreview.client.git import Git
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import own_folder, walk, write_atomically
from promptreview.formats.documents import Cassette
from promptreview.formats.recorded import is_http_recording
from promptreview.user_files import (
    RefusedError,
    change_file,
    copy_of,
    keep_copy,
    link_to,
    repository_of,
    todays_copies,
)


@dataclass
class Changes:
    """What happened to the fixtures while the suite ran."""

    folder: Path
    # Where all that was taken out of the work tree outlasts the next run.
    kept_in: Path
    # Where in `folder` each recording has been put, by the path that it had.
    files: dict[str, Path] = field(default_factory=dict)
    # The cassettes that were deleted and not written again.
    deleted: set[str] = field(default_factory=set)
    # The other files that changed. A person may have saved them, so they stay.
    left: list[str] = field(default_factory=list)


class Originals:
    """They are in git's own folder, where a suite that runs `git clean` does not reach them."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._top = workspace, repository_of(workspace.root)
        git_folder = Git(workspace.root).run("rev-parse", "--absolute-git-dir")
        # Each project of a repository has its own.
        name = "-".join(("promptreview", *workspace.root.relative_to(self._top).parts))
        self._folder = Path(os.fsdecode(git_folder[:-1]), name, "originals")
        self._times: dict[Path, int] = {}
        self._links: dict[Path, Path] = {}

    def copy(self) -> None:
        if self._folder.exists():
            raise PromptReviewError(
                "an earlier rerecord was killed, or is still running. The fixtures as they were "
                f"before it are in {self._folder}; copy back what you need (or use `git restore`), "
                "then delete that folder"
            )
        found = list(self._fixtures())
        for file in found:
            if self._top not in _real(file).parents and is_cassette(file):
                raise PromptReviewError(
                    f"a symbolic link leads {file} out of the repository, where it could not be "
                    "put back. Move it here, or list it under `exclude` if no test records it"
                )
        self._links = {file: file.readlink() for file in found if file.is_symlink()}
        self._times = {file: file.stat().st_mtime_ns for file in self._files_among(found)}
        draft = self._folder.with_name("copying")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for file in self._times:
            write_atomically(draft / file.relative_to(self._top), copy_of(file))
        draft.rename(self._folder)

    def put_back(self, opened: Collection[str]) -> Changes:
        """`opened` are the files that tests used as cassettes, whatever they hold."""
        fresh = own_folder(self._workspace.root, "rerecord") / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        changes = Changes(fresh, todays_copies(self._folder.with_name("replaced")))
        for file in sorted(self._times.keys() | self._files_among(self._fixtures())):
            place, path = file.relative_to(self._top), self._workspace.name(file)
            original = self._folder / place if file in self._times else None
            if original and self._is_untouched(file, original):
                continue
            is_recorded = path in opened or any(map(is_cassette, filter(None, (original, file))))
            data = file.read_bytes() if file.is_file() else None
            if (is_recorded or data is None) and self._undo(file, data, original, changes.kept_in):
                if data is not None:
                    changes.files[path] = fresh / place
                    write_atomically(fresh / place, data)
                elif is_recorded:
                    changes.deleted.add(path)
            else:
                changes.left.append(path)
                if original:
                    keep_copy(original, changes.kept_in / place)
        for link, target in self._links.items():
            if not link.is_symlink() and not self._make_link(link, target):
                changes.left.append(self._workspace.name(link))
        shutil.rmtree(self._folder)
        return changes

    def _is_untouched(self, file: Path, original: Path) -> bool:
        has_its_time = file.is_file() and file.stat().st_mtime_ns == self._times[file]
        return has_its_time and filecmp.cmp(file, original, shallow=False)

    def _undo(self, file: Path, data: bytes | None, original: Path | None, keep_in: Path) -> bool:
        with suppress(RefusedError):
            new = copy_of(original) if original else None
            change_file(file, new, expected=data, root=self._top, keep_in=keep_in)
            return True
        return False

    def _make_link(self, link: Path, target: Path) -> bool:
        with suppress(RefusedError):
            change_file(link, link_to(target), expected=None, root=self._top)
            return True
        return False

    def _files_among(self, found: Iterable[Path]) -> set[Path]:
        return {file for file in map(_real, found) if self._top in file.parents and file.is_file()}

    def _fixtures(self, *links: Path) -> Iterator[Path]:
        """A suite writes through linked folders, so they and their fixtures are listed too."""
        root, is_fixture = self._workspace.root, self._workspace.settings.is_fixture
        folder = links[-1] if links else root
        for name in walk(folder):
            file = folder / name
            path = file.relative_to(root).as_posix()
            if not file.is_dir():
                if is_fixture(path):
                    yield file
            # Any other link may lead to a whole disk of data.
            elif self._top in _real(file).parents or is_fixture(f"{path}/cassette.yaml"):
                yield file
                if not any(_real(each).is_relative_to(_real(file)) for each in (root, *links)):
                    yield from self._fixtures(*links, file)


def is_cassette(file: Path) -> bool:
    if not file.is_file() or file.stat().st_size > limits.FILE_BYTES:
        return False
    document = formats.read(file.read_bytes(), file.name)
    return type(document) is Cassette and (is_http_recording(document) or not document.interactions)


def _real(file: Path) -> Path:
    """Unlike `resolve`, this does not raise on links that form a loop."""
    return Path(os.path.realpath(file))
