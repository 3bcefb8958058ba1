"""Names of values that change on every recording."""

import re

_ID = re.compile(r"(^|_)(id|ids|uuid|signature|fingerprint)$|[a-z](Id|ID|Signature)$|^encrypted_")
_CLOCK_OR_COUNT = re.compile(
    r"(?i)(_at$|^created$|timestamp|latency|duration|elapsed|^step$|cost|tokens?(_?count)?$)"
)


def is_id(key: str) -> bool:
    return _ID.search(key) is not None


def reason(key: str) -> str | None:
    if is_id(key):
        return "id"
    return "time or count" if _CLOCK_OR_COUNT.search(key) else None
