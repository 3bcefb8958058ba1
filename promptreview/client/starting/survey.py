"""Finding a repository's recordings, and the globs that cover them and little else."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePosixPath

from promptreview import credentials, limits
from promptreview.client.linting import lint
from promptreview.client.starting.recognising import (
    RECORDINGS,
    UNRELATED,
    Sort,
    builder_module,
    sort_of,
)
from promptreview.client.tree_files import InGit, Tree, map_contents
from promptreview.config import USUAL, Settings
from promptreview.flaws.flaw import SharedFlaw
from promptreview.paths import glob_pattern, is_vendored, path_problem

_CODE = re.compile(r"\.(pyi?|[cm]?[jt]sx?|go|rs|rb|java|kt|cs|php|swift|exs?|c|cc|cpp|h|sh|vue)$")
# A recording hardly ever has one of these endings, so one glob leaves them out everywhere.
_UNRELATED_ENDING = re.compile(r"\.([jt]sx\.snap|snap\.svg|png|jpe?g|gif|webp)$")


@dataclass(frozen=True)
class Survey:
    sorts: dict[str, Sort]
    # The globs that the settings lack.
    fixtures: tuple[str, ...]
    exclude: tuple[str, ...]

    @property
    def recordings(self) -> list[str]:
        return [path for path, sort in self.sorts.items() if sort in RECORDINGS]

    def added_to(self, settings: Settings) -> Settings:
        fixtures = settings.fixtures or ((USUAL,) if self.fixtures else ())
        return replace(
            settings, fixtures=fixtures + self.fixtures, exclude=settings.exclude + self.exclude
        )


def survey(tree: Tree, settings: Settings) -> Survey:
    """`tree` is all of the repository's files. What the settings exclude stays excluded."""
    sorts = {path: Sort.OTHER for path in sorted(tree) if not settings.is_excluded(path)}
    paths = [path for path in sorts if _is_worth_reading(path, tree)]
    sorts |= zip(paths, map_contents(sort_of, [(p, [tree[p]]) for p in paths]), strict=True)
    return Survey(sorts, _covering(sorts, settings), _excluding(sorts, settings))


def unlisted_builders(tree: Tree, found: Survey, settings: Settings) -> tuple[str, ...]:
    """The modules of `@record` fixtures that `builders` names neither alone nor by a package."""
    paths = [path for path in found.recordings if found.sorts[path] is Sort.PROMPT]
    modules = set(map_contents(builder_module, [(path, [tree[path]]) for path in paths]))
    listed = tuple(f"{each}." for each in settings.builders)
    return tuple(sorted(each for each in modules if each and not f"{each}.".startswith(listed)))


def secrets_in(tree: Tree, settings: Settings) -> dict[str, list[credentials.Secret]]:
    """The fixtures that `upload` will withhold, and why."""
    paths = [path for path in sorted(tree) if settings.is_fixture(path) and _is_at_hand(path, tree)]
    find = partial(credentials.find_in_bytes, settings=settings)
    found = map_contents(find, [(path, [tree[path]]) for path in paths])
    return {path: secrets for path, secrets in zip(paths, found, strict=True) if secrets}


def flaws_in_tree(tree: Tree, settings: Settings) -> list[SharedFlaw]:
    paths = [path for path in tree if settings.is_fixture(path) and _is_at_hand(path, tree)]
    return lint({path: tree[path] for path in paths}, settings)


def _is_worth_reading(path: str, tree: Tree) -> bool:
    is_unwanted = _CODE.search(path) or is_vendored(path) or path_problem(path)
    return not is_unwanted and _is_at_hand(path, tree)


def _is_at_hand(path: str, tree: Tree) -> bool:
    source = tree[path]
    if isinstance(source, InGit) and source.entry.lfs:
        # Reading a file that Git LFS has not checked out would download it.
        file = source.git.root / path
        if not file.is_file() or file.stat().st_size != source.size:
            return False
    return source.size <= limits.FILE_BYTES


def _covering(sorts: dict[str, Sort], settings: Settings) -> tuple[str, ...]:
    uncovered = {path: sort for path, sort in sorts.items() if not settings.is_fixture(path)}
    with_code = {folder for path in sorts if _CODE.search(path) for folder in _folders(path)}
    spoiled = {
        glob
        for path, sort in uncovered.items()
        if sort not in (*RECORDINGS, Sort.UNSURE)
        for glob in _globs_for(path, with_code)
    }
    globs = (
        next((glob for glob in _globs_for(path, with_code) if glob not in spoiled), path)
        for path, sort in uncovered.items()
        if sort in RECORDINGS
    )
    return tuple(dict.fromkeys(globs))


def _globs_for(path: str, with_code: set[str]) -> Iterator[str]:
    """Globs that match `path`, widest first, so that later recordings are covered too."""
    ending = PurePosixPath(path).suffix
    folders = _folders(path)
    if ending:
        yield from (f"{folder}/**/*{ending}" for folder in folders if folder not in with_code)
        yield from (f"{folder}/*{ending}" for folder in folders[-1:])


def _folders(path: str) -> list[str]:
    return [path[:at] for at, character in enumerate(path) if character == "/"]


def _excluding(sorts: dict[str, Sort], settings: Settings) -> tuple[str, ...]:
    """Globs for images and UI snapshots. Never a folder, since a prompt may be added to it."""
    by_glob: dict[str, list[str]] = defaultdict(list)
    for path, sort in sorts.items():
        if sort in UNRELATED and settings.is_fixture(path):
            ending = _UNRELATED_ENDING.search(path)
            by_glob[f"**/*{ending[0]}" if ending else path].append(path)
    recordings = [path for path, sort in sorts.items() if sort in RECORDINGS]
    globs: list[str] = []
    for glob, paths in by_glob.items():
        hides_one = [glob] != paths and any(map(glob_pattern((glob,)).fullmatch, recordings))
        globs += paths if hides_one else [glob]
    return tuple(globs)
