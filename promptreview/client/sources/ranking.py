"""Tests, docs and changelogs. They often repeat a prompt's words, and are not its source."""

import re

_ASIDE = re.compile(
    r"(^|/)(tests?|specs?|__tests__|docs?|examples?|\.changeset)/"
    r"|(^|/)(test_|changelog|readme)[^/]*$|[._](test|spec)\.\w+$",
    re.IGNORECASE,
)


def is_aside(path: str) -> bool:
    return bool(_ASIDE.search(path))
