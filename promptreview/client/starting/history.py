"""The last commits that touched fixtures."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from promptreview.client.git import Git

_PAGE = 200


class Commit(NamedTuple):
    git: Git
    # None for the first commit, and for the oldest of a shallow clone.
    parent: Git | None
    paths: set[str]


def commits_touching(git: Git, wanted: Callable[[str], bool]) -> Iterator[Commit]:
    """Newest first. A merge counts as one commit, with all that it brought in."""
    for skipped in count(0, _PAGE):
        page = (f"--skip={skipped}", f"--max-count={_PAGE}")
        listed = git.run("rev-list", "--first-parent", "--parents", *page, git.revision, "--")
        lines = [line.split()[:2] for line in listed.decode().splitlines()]
        if not lines:
            return
        paths = _changed_paths(git, lines)
        for commit, *parent in lines:
            if any(map(wanted, paths[commit])):
                before = Git(git.root, parent[0]) if parent else None
                yield Commit(Git(git.root, commit), before, paths[commit])


def _changed_paths(git: Git, lines: list[list[str]]) -> dict[str, set[str]]:
    flags = ("--stdin", "--root", "-r", "-z", "--name-only", "--no-renames", "--relative")
    asked = "".join(" ".join(line) + "\n" for line in lines).encode()
    paths: dict[str, set[str]] = {line[0]: set() for line in lines}
    current: set[str] = set()
    # Each commit's id is followed by its paths.
    for word in git.run("diff-tree", *flags, stdin=asked).split(b"\0")[:-1]:
        name = word.decode("utf-8", "surrogateescape")
        if name in paths:
            current = paths[name]
        else:
            current.add(name)
    return paths
