"""Checking the prompt text of a repository: its edits since a commit, and its coverage."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import TypeVar

from promptreview import limits
from promptreview.client.git import Git, GitError
from promptreview.client.tree_files import (
    File,
    InGit,
    Tree,
    commit_tree,
    map_contents,
    read_all,
    work_tree,
)
from promptreview.config import Settings
from promptreview.errors import LimitError, PromptReviewError
from promptreview.paths import is_vendored, path_problem
from promptreview.sources.folders import is_aside, is_new_source
from promptreview.sources.outcome import MOST_EDITS, PromptCoverage, SourceCheck
from promptreview.sources.reading import differing_texts, is_read, texts_in
from promptreview.sources.texts import Text, plain
from promptreview.wording import count

T = TypeVar("T")

_SECONDS = 60
_MOST_FILES = 2000
# A longer file is probably generated.
_LONGEST_FILE = limits.MEGABYTE
_BATCH_BYTES = 16 * limits.MEGABYTE


class Checkout:
    """The commit that `git` is at, or with `local` the work tree. `fixtures` are its own."""

    def __init__(self, git: Git, settings: Settings, fixtures: Tree, *, local: bool) -> None:
        self._git, self._settings, self._fixtures, self._local = git, settings, fixtures, local
        self._deadline = 0.0
        # Set by `check`: a string or a fixture differs from the base.
        self.may_cover_otherwise = False

    def check(self, base: str) -> SourceCheck:
        self._deadline = time.monotonic() + _SECONDS
        try:
            return self._check(base)
        except GitError:
            return SourceCheck(problem=f"git cannot read the base commit {base[:8]} here")
        except LimitError as error:
            return SourceCheck(problem=str(error))

    def coverage(self) -> PromptCoverage | None:
        """None if it takes too long."""
        from promptreview.sources import evidence
        from promptreview.sources.coverage import measure

        self._deadline = time.monotonic() + _SECONDS
        try:
            tree = self._tree(lambda path: self._is_source(path) and not self._is_aside(path))
            texts = list(filter(evidence.is_long_enough, self._texts(tree)))
            jobs = [(path, [file]) for path, file in self._fixtures.items() if texts]
            sent = self._in_time(map_contents(_sent_in, jobs))
            return measure(
                texts, (line for each in sent for line in each.split("\n")), self._settings
            )
        except LimitError:
            return None

    def _check(self, base: str) -> SourceCheck:
        commits = (base,) if self._local else (base, self._git.revision)
        asked = ("diff", "--name-only", "-z", "--no-renames", "--relative", "--end-of-options")
        changed = set(self._git.run(*asked, *commits, "--").decode(errors="replace").split("\0"))
        changed |= self._untracked
        fixtures = set(filter(self._settings.is_fixture, changed))
        fixtures |= {path for path, file in self._fixtures.items() if not isinstance(file, InGit)}
        self.may_cover_otherwise = bool(fixtures)
        if len(paths := set(filter(self._is_source, changed))) > _MOST_FILES:
            raise LimitError(f"more than {_MOST_FILES:,} source files changed")
        if not paths:
            return SourceCheck()
        before = Git(self._git.root, base)
        old, new = (
            dict(self._read(tree))
            for tree in (commit_tree(before, paths.__contains__), self._tree(paths.__contains__))
        )
        pairs = (differing_texts(path, old.get(path), new.get(path)) for path in sorted(paths))
        was, now = list[Text](), list[Text]()
        for gone, come in self._in_time(pairs):
            was += gone
            now += come
        if not (was or now):
            return SourceCheck()
        self.may_cover_otherwise = True
        return self._judged(was, now, before, fixtures)

    def _judged(
        self, old: list[Text], new: list[Text], before: Git, paths: set[str]
    ) -> SourceCheck:
        """`paths` are the fixtures that may differ from the base."""
        # Imported late: most commits change no string.
        from promptreview.sources.judging import Repository, judge

        now = {path: self._fixtures[path] for path in paths & self._fixtures.keys()}
        was = cache(lambda: commit_tree(before, paths.__contains__))

        def sent_if_changed(path: str, data: bytes) -> str:
            ids = {tree[path].content_id if path in tree else None for tree in (was(), now)}
            return _sent_in(path, data) if len(ids) > 1 else ""

        def source() -> Tree:
            """Docs often keep old words. A test that has them may still send them."""
            return self._tree(
                lambda p: self._is_source(p) and not (p.endswith(".md") and self._is_aside(p))
            )

        search = partial(_Search, self._read)
        repository = Repository(
            fixtures=search(lambda: self._fixtures, _sent_in, self._fixtures_lacking),
            changed=search(lambda: now, sent_if_changed),
            changed_before=search(was, sent_if_changed),
            source=search(source, _said_in),
        )
        found = judge(old, new, repository, self._settings)
        if max(map(len, (found.unshown, found.stale, found.in_fixtures, found.moved))) > MOST_EDITS:
            raise LimitError(f"it has more than {count(MOST_EDITS, 'edit')}")
        return found

    def _fixtures_lacking(self, signs: set[bytes]) -> set[str]:
        """Git searches many times faster than Python can read them."""
        lacking: set[str] = set()
        searching = Thread(target=lambda: lacking.update(self._git.lacking(signs)))
        searching.start()
        import_module("promptreview.credentials")  # Slow to load, and needed next.
        searching.join()
        own = self._fixtures.items()
        return lacking & {p for p, it in own if isinstance(it, InGit) and not it.entry.lfs}

    @cached_property
    def _untracked(self) -> set[str]:
        return self._git.untracked() if self._local else set()

    def _is_source(self, path: str) -> bool:
        settings = self._settings
        is_output = path in self._untracked and not is_new_source(path)
        is_usual = is_read(path) and not is_vendored(path) and not is_output
        is_wanted = is_usual or settings.is_prompt_path(path)
        is_left_out = settings.is_fixture(path) or settings.is_excluded_source(path)
        return bool(path) and is_wanted and not is_left_out and not path_problem(path)

    def _is_aside(self, path: str) -> bool:
        return is_aside(path) and not self._settings.is_prompt_path(path)

    def _tree(self, wanted: Callable[[str], bool]) -> Tree:
        tree = (work_tree if self._local else commit_tree)(self._git, wanted)
        return {path: file for path, file in tree.items() if file.size <= _LONGEST_FILE}

    def _texts(self, tree: Tree) -> list[Text]:
        return [text for file in self._read(tree) for text in texts_in(*file)]

    def _read(self, tree: Tree) -> Iterator[tuple[str, bytes]]:
        batches: dict[int, dict[str, File]] = defaultdict(dict)
        size = 0
        for path, file in sorted(tree.items()):
            size += file.size
            batches[size // _BATCH_BYTES][path] = file
        for batch in batches.values():
            contents = (data or b"" for data in read_all([*batch.values()]))
            yield from self._in_time(zip(batch, contents, strict=True))

    def _in_time(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if time.monotonic() > self._deadline:
                raise LimitError(f"it took more than {_SECONDS} seconds")
            yield item


def coverage_of(root: Path, settings: Settings) -> PromptCoverage | None:
    """Of the work tree. None without git, or if the check is off or takes too long."""
    if not settings.check_source:
        return None
    git = Git(root)
    try:
        return Checkout(git, settings, work_tree(git, settings.is_fixture), local=True).coverage()
    except PromptReviewError:
        return None


def _sent_in(path: str, data: bytes) -> str:
    from promptreview.sources.sent import sent_in

    return sent_in(path, data)


def _said_in(path: str, data: bytes) -> str:
    from promptreview.sources.evidence import is_expectation

    return "\n".join(plain(each.text) for each in texts_in(path, data) if not is_expectation(each))


class _Search:
    """A file is parsed only if its bytes seem to hold a phrase, and only when that is asked."""

    def __init__(
        self,
        read: Callable[[Tree], Iterator[tuple[str, bytes]]],
        tree: Callable[[], Tree],
        text_of: Callable[[str, bytes], str],
        lacking: Callable[[set[bytes]], set[str]] = lambda _: set(),
    ) -> None:
        self._read, self._tree, self._lacking = read, cache(tree), lacking
        self._text = cache(lambda path: text_of(*next(read({path: self._tree()[path]}))))
        self._waiting: set[str] = set()
        self._candidates: dict[str, list[str]] = defaultdict(list)

    def expect(self, phrases: Iterable[str]) -> None:
        self._waiting.update(phrases)

    def holding(self, phrase: str) -> Iterator[str]:
        from promptreview.sources.holding import may_hold, signs_of_any

        if self._waiting:
            lacking = self._lacking(signs_of_any(self._waiting))
            for path, data in self._read(
                {p: it for p, it in self._tree().items() if p not in lacking}
            ):
                for each in may_hold(self._waiting, data):
                    self._candidates[each].append(path)
            self._waiting.clear()
        return (path for path in self._candidates[phrase] if phrase in self._text(path))
