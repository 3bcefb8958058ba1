"""Advice on weak cassettes: stale, never played, or matched without their bodies.

Whatever differs from file to file goes in a finding's `where`, so that `audit` can group findings
by message.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from promptreview.compare.findings import Finding
from promptreview.compare.http.addresses import endpoint, split_url
from promptreview.compare.kinds import Kind
from promptreview.formats.documents import Cassette, Document, Request
from promptreview.formats.jsontext import compact
from promptreview.formats.recorded import is_http_recording
from promptreview.providers import KNOWN

# A fixture drifts chronically with this many commits, or drift items, in this many days.
CHRONIC_COMMITS, CHRONIC_DRIFTS, CHRONIC_DAYS = 8, 3, 90


def advice_on(document: Document) -> Iterator[Finding]:
    if not isinstance(document, Cassette) or not is_http_recording(document):
        return
    requests = [interaction.request for interaction in document.interactions]
    bodies: dict[tuple[str, str], set[str]] = defaultdict(set)
    for request in requests:
        bodies[endpoint(request), request.url].add(compact(request.body.value))
    for (where, _), distinct in bodies.items():
        if len(distinct) > 1:
            message = (
                "requests differ only in their body, which the default matcher ignores. "
                'Add "body" to match_on'
            )
            yield Finding.of(Kind.BODY_NOT_MATCHED, f"{len(distinct)} × {where}", message)
    for where, name in dict.fromkeys((endpoint(each), _missing_version(each)) for each in requests):
        if name:
            message = f"no {name} was recorded, so nothing shows which API version answered"
            yield Finding.of(Kind.VERSION_MISSING, where, message)


def _missing_version(request: Request) -> str | None:
    origin, path, query = split_url(request.url)
    for rule in KNOWN.version_rules:
        if not origin.endswith(rule.host_suffix) or (
            rule.unless_path_has and rule.unless_path_has in path
        ):
            continue
        if rule.header and rule.header not in request.headers:
            return f"{rule.header} header"
        if rule.parameter and f"{rule.parameter}=" not in query:
            return f"{rule.parameter} parameter"
    return None


def recorded_at(document: Document) -> datetime | None:
    """From the first response that has a Date header."""
    for interaction in document.interactions if isinstance(document, Cassette) else ():
        try:
            headers = interaction.response.headers if interaction.response else {}
            return parsedate_to_datetime(headers.get("date", "")).replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            continue
    return None


def unplayed(numbers: list[int]) -> Finding:
    where = f"request{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
    return Finding.of(Kind.NEVER_PLAYED, where, "recorded, but no test played it")


def stale(since: datetime, days: int) -> Finding | None:
    age = (datetime.now(UTC) - since).days
    if age <= days:
        return None
    message = (
        f"not checked against the live API for over {days:,} days. Run `promptreview rerecord`"
    )
    return Finding.of(Kind.STALE, f"since {since:%Y-%m-%d}", message)


def chronic(times: int) -> Finding:
    message = "keeps changing. Mask what moves, or pin it in the test"
    return Finding.of(Kind.CHRONIC, f"{times} times in {CHRONIC_DAYS} days", message)
