"""The flaws in a tree of fixtures, as they stand."""

from functools import partial

from promptreview import limits
from promptreview.client.tree_files import Tree, map_contents
from promptreview.config import Settings
from promptreview.flaws.finding import flaws_in_bytes, not_meant
from promptreview.flaws.flaw import SharedFlaw, share


def lint(tree: Tree, settings: Settings) -> list[SharedFlaw]:
    paths = [path for path in sorted(tree) if tree[path].size <= limits.FILE_BYTES]
    work = partial(flaws_in_bytes, settings=settings)
    found = map_contents(work, [(path, [tree[path]]) for path in paths])
    return share(
        (path, flaw)
        for path, flaws in zip(paths, found, strict=True)
        for flaw in not_meant(path, flaws, settings)
    )
