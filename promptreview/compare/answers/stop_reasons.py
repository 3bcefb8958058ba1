"""Whether a stream in a format that we do not know came to its end."""

import re
from collections.abc import Iterator

from promptreview.formats.documents import Json

_REASON_KEY = re.compile(r"(finish|stop|done|end|completion|termination)_?(reason|type)", re.I)
_FLAG_KEY = re.compile(r"(is_?)?(finished|done|stop|end|final|last)", re.I)
# What some servers send while they are still writing.
_NOT_YET = re.compile(r"|null|none|not_?finished|.*unspecified|in_?progress|pending", re.I)


def stops_early(old: list[Json], new: list[Json]) -> bool:
    """The old events reached a final stop reason, and the new ones do not."""
    before = list(_reasons(old))
    if not before:
        return False
    # A reason that the first event has, and that another one replaces, only means "not yet".
    interim = set(_reasons(old[:1])).difference(_reasons(old[-1:]), before[-1:])
    return interim.issuperset(_reasons(new))


def _reasons(value: Json, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, each in value.items():
            yield from _reasons(each, name)
    elif isinstance(value, list):
        for each in value:
            yield from _reasons(each, key)
    elif value is True and _FLAG_KEY.fullmatch(key):
        yield key
    elif value and _REASON_KEY.fullmatch(key) and not _NOT_YET.fullmatch(str(value)):
        yield str(value)
