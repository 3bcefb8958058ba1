"""Names of values that change on every recording."""

import re

_ID = re.compile(r"(^|_)(id|ids|uuid|signature|fingerprint)$|[a-z](Id|ID|Signature)$|^encrypted_")
_CLOCK_OR_COUNT = re.compile(
    r"(?i)(_at$|^created$|timestamp|latency|duration|elapsed|^step$|cost|tokens?(_?count)?$)"
)
_ID_OF_A_RUN = re.compile(
    r"(?i)((run|trace|span|parent|parent_?span|session|request|response|message|event|step|call|tool_?call)_?)?(id|uuid)"
    r"|(system_?)?fingerprint"
)
_MEASURED = re.compile(
    r"(?i)(created|recorded|updated|started|ended|finished|completed)(_?at)?|generated_?at"
    r"|timestamp|step"
    r"|(total_?)?((latency|duration|elapsed|cost)"
    r"(_?([mnu]?s|sec(ond)?s?|millis|time|usd|eur|cents|total))?"
    r"|((prompt|completion|input|output|reasoning|cached)_?)?tokens?(_?count)?)"
)


def is_id(key: str) -> bool:
    return _ID.search(key) is not None


def reason(key: str) -> str | None:
    if is_id(key):
        return "id"
    return "time or count" if _CLOCK_OR_COUNT.search(key) else None


def reason_in_snapshot(key: str) -> str | None:
    """Stricter than `reason`, since in a snapshot a key such as `order_id` is the product's."""
    if _ID_OF_A_RUN.fullmatch(key):
        return "id"
    return "time or count" if _MEASURED.fullmatch(key) else None
