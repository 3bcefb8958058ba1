"""The markers that git leaves in a file that it could not merge."""

import re

CONFLICTED = "a merge or a rebase has left git's conflict markers in it"
# No line of JSON or YAML starts with <. Any number of them matches, because git writes longer
# markers for renames and for nested conflicts.
_START = re.compile(rb"^<+(?: .*)?\r?\n", re.MULTILINE)


def first_conflict(data: bytes) -> int | None:
    """The number of the first marker's line."""
    found = _START.search(data)
    return data.count(b"\n", 0, found.start()) + 1 if found else None
