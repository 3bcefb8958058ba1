"""What a test sent, as the bytes of its fixture."""

import json
import marshal
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from promptreview import credentials
from promptreview.compare.chat.parts import chat_parts, questions_in
from promptreview.compare.http.envelope import chosen_headers, is_incidental
from promptreview.compare.http.requests import request_line
from promptreview.compare.matching.requests import pair_interactions
from promptreview.formats.captured import ASSERTED
from promptreview.formats.documents import Captured, Json, Request, Span, map_spans
from promptreview.formats.prompt import VERSION, joined_lines, split_texts
from promptreview.recording.capture.collected import Collected
from promptreview.recording.record.fixture_files import fixture_bytes
from promptreview.recording.record.lanes import place_lanes
from promptreview.recording.record.scrubbing import Scrubber


def entries_of(collected: Collected, scrubber: Scrubber) -> list[Json]:
    """Each distinct request once, in an order that timing and retries cannot change."""
    marks = dict.fromkeys(
        (str(text), str(name), machine) for name, text, machine in collected.lanes if text
    )
    lanes = [Span(*mark) for mark in marks]
    return _in_order([_entry(request, lanes, scrubber) for request in collected.requests])


def repeats(collected: Collected, recorded: bytes, scrubber: Scrubber) -> bool:
    """Did the test send exactly what its fixture holds? Then nothing needs a search or a diff."""
    sent = (_head(it, scrubber.clean) | {"body": it.body.value} for it in collected.requests)
    try:
        stored = json.loads(recorded, object_hook=joined_lines)
        is_usual = stored.keys() - {"test", "shared_fixture"} == {"promptreview", "requests"}
        return (
            is_usual
            and stored["promptreview"] == VERSION
            and _exactly(stored["requests"]) == _exactly(sent)
        )
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        return False  # The comparison says what is wrong with it.


def _exactly(entries: Iterable[Json]) -> set[bytes]:
    """Unlike `==`, this tells true from 1, and sees the order of keys. JSON would be slower."""
    return {marshal.dumps(each, 2) for each in entries}


def with_unreached(
    entries: list[Json], recorded: bytes, old: Captured, new: Captured
) -> list[Json]:
    """Adds the recorded requests that a test did not get to, so that they do not seem removed."""
    written = json.loads(recorded)["requests"]
    unreached = [
        written[at] | {"body": old.interactions[at].request.body.value}
        for at, partner, _ in pair_interactions(old.interactions, new.interactions)
        if at is not None and partner is None
    ]
    return _in_order(entries + unreached)


def _in_order(entries: list[Json]) -> list[Json]:
    if len(entries) == 1:
        return entries
    distinct = {json.dumps(entry): entry for entry in entries}
    return [
        distinct[text] for text in sorted(distinct, key=lambda text: _order(distinct[text], text))
    ]


def capture_bytes(head: dict[str, str], entries: list[Json]) -> bytes:
    return fixture_bytes({"promptreview": VERSION, **head, "requests": split_texts(entries)})


def _entry(request: Request, lanes: Sequence[Span], scrubber: Scrubber) -> Json:
    found = [
        *credentials.in_address_and_headers(request),
        *credentials.in_value("", request.body.value),
    ]
    clean = partial(scrubber.clean, secrets=tuple(secret.value for secret in found))
    body = map_spans(request.body.value, lambda span: span._replace(text=clean(span.text)))
    if lanes:
        # A lane that is not in this request may be in another.
        body = place_lanes(
            {"body": body}, [each._replace(text=clean(each.text)) for each in lanes]
        )["body"]
    return _head(request, clean) | {"body": body}


def _head(request: Request, clean: Callable[[str], str]) -> dict[str, Json]:
    # Cleaned first, so that a known secret is not even hashed.
    cleaned = {
        name: clean(value) for name, value in request.headers.items() if not is_incidental(name)
    }
    headers = chosen_headers(replace(request, headers=cleaned))
    entry = {} if request.url == ASSERTED else {"endpoint": clean(request_line(request))}
    return entry | ({"headers": headers} if headers else {})


def _order(entry: Json, text: str) -> tuple[str, int, str]:
    """Sorts a conversation's requests together: by first question, then by length."""
    parts = chat_parts(entry["body"])
    return next(iter(questions_in(parts)), ""), len(parts), text
