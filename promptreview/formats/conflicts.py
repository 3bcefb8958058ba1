"""The markers that git leaves in a file that it could not merge."""

import re

CONFLICTED = "a merge or a rebase has left git's conflict markers in it"
# No line of JSON or YAML starts like this. The markers are longer in a rename's conflict, and in
# an earlier conflict that the diff3 styles show as the base.
_START = re.compile(rb"^<+(?: .*)?\r?\n", re.MULTILINE)


def first_conflict(data: bytes) -> int | None:
    """The number of the first marker's line."""
    found = _START.search(data)
    return data.count(b"\n", 0, found.start()) + 1 if found else None
