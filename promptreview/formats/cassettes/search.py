"""Looking through any document for requests and answers, also inside its strings."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import NamedTuple

from promptreview.errors import FormatError
from promptreview.formats.answers import NO_REQUEST, answer_in
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import exchanges, frames, har, nock, spans, wiremock
from promptreview.formats.documents import Body, Interaction, Json, Request
from promptreview.formats.jsontext import unfold
from promptreview.formats.leftovers import left_over
from promptreview.formats.shapes import DEEPEST, has_request_keys, is_request

# The first three store bodies and addresses in ways of their own. The last reads all others.
_ENTRY_READERS = (wiremock, har, nock, exchanges)
# What a batch calls each of its lines.
_NAME_KEYS = ("custom_id", "recordId", "key")
# A chunk in base64 has no braces.
_SHORTEST_ENCODED = 20
_HASH = re.compile(r"[0-9a-f]{12}")


class Found(NamedTuple):
    interactions: list[Interaction]
    # The value without them.
    rest: Json


class Search:
    def __init__(self) -> None:
        self._bodies = BodyReader()
        self._entries_read = self._depth = 0

    def through(self, stored: Json) -> Found:
        if self._depth > DEEPEST or not _may_hold_one(stored):
            return Found([], stored)
        self._depth += 1
        value = unfold(stored)
        if isinstance(value, dict):
            found = self._in_mapping(value)
        elif isinstance(value, list):
            found = self._in_list(value)
        else:
            answer = answer_in(value, self._bodies)
            found = Found([answer] if answer else [], None)
        self._depth -= 1
        return found if found.interactions else Found([], stored)

    def read(
        self, reader: Callable[[dict[str, Json], BodyReader], Interaction], stored: dict[str, Json]
    ) -> Interaction:
        self._entries_read += 1
        # A copy, since YAML's aliases let several entries share one mapping.
        entry = dict(stored)
        try:
            return _with_notes(reader(entry, self._bodies), entry)
        except FormatError as error:
            raise type(error)(f"interaction {self._entries_read}: {error}") from None

    def _in_mapping(self, value: dict[str, Json]) -> Found:
        for reader in _ENTRY_READERS:
            if reader.is_entry(value):
                return Found(frames.with_frames(self.read(reader.interaction, value)), None)
        if answer := answer_in(value, self._bodies):
            return Found([answer], None)
        if span := spans.read(value):
            return Found([span[0]], span[1])
        if is_request(value):
            return Found([self._request(value)], None)
        return self._below(_zipped(value))

    def _request(self, value: dict[str, Json]) -> Interaction:
        """A log may keep the answer as one more field of the request."""
        for key, item in value.items():
            if not is_request(item) and (answer := answer_in(unfold(item), self._bodies)):
                body = {name: each for name, each in value.items() if name != key}
                return replace(answer, request=_bare(body).request)
        return _bare(value)

    def _below(self, value: dict[str, Json]) -> Found:
        below = {key: self.through(item) for key, item in value.items()}
        rest = {key: each.rest for key, each in below.items()}
        holders = [key for key in below if below[key].interactions]
        found = [each for key in holders for each in below[key].interactions]
        # Sorted keys may put the answer first.
        if len(found) == 2 and len(one := _joined(sorted(found, key=_has_response))) == 1:
            return Found(one, rest)
        found = []
        for key in holders:
            is_keyed = len(holders) > 1 or _is_prose(key) or _HASH.search(key)
            own, rest[key] = _as_entry(below[key]) if is_keyed else below[key]
            if is_keyed or (rest[key] is None and not isinstance(value[key], list)):
                # A cache may use the prompt itself as a key. A hash or a name is only a note.
                note = {"kept under" if _is_prose(key) else "recording name": key}
                own = [_with_notes(each, note) for each in own]
            found += own
        return Found(found, rest)

    def _in_list(self, items: list[Json]) -> Found:
        if not any(map(_may_hold_one, items)):
            return Found([], items)
        if is_request(items):
            return Found([_bare(items)], None)
        if log := frames.read(items):
            return Found(*log)
        if span := spans.read(items):
            return Found([span[0]], span[1])
        if answer := answer_in(items, self._bodies):
            return Found([answer], None)
        found, rest = [], []
        # The chunks of an answer may stand between requests, one a line.
        for are_requests, group in groupby(wiremock.oldest_first(items), has_request_keys):
            run = list(group)
            may_be_chunks = not are_requests and 1 < len(run) < len(items)
            if may_be_chunks and (answer := answer_in(run, self._bodies)):
                found.append(answer)
                continue
            for entry in map(_as_entry, map(self.through, run)):
                found += entry.interactions
                rest += [] if entry.rest is None else [entry.rest]
        return Found(_joined(found), rest)


def _may_hold_one(value: Json) -> bool:
    if isinstance(value, str):
        return "{" in value or len(value) > _SHORTEST_ENCODED
    return isinstance(value, dict | list | bytes)


def _bare(body: Json) -> Interaction:
    return Interaction(Request("", "", {}, Body("json", body)), None)


def _has_response(interaction: Interaction) -> bool:
    return interaction.response is not None


def _zipped(value: dict[str, Json]) -> dict[str, Json]:
    """LangChain keeps a list of requests and a list of responses."""
    match value:
        case {"requests": [dict(), *_] as sent, "responses": list(got), **rest}:
            pairs = [{"request": one, "response": other} for one, other in zip_longest(sent, got)]
            return rest | {"requests": pairs} if exchanges.is_entry(pairs[0]) else value
    return value


def _joined(found: list[Interaction]) -> list[Interaction]:
    """Gives each answer that stands alone to the request before it."""
    joined: list[Interaction] = []
    for each in found:
        last = joined[-1] if joined else None
        if last and not last.response and each.request == NO_REQUEST and last.name == each.name:
            notes = {"response": each.unread.get("response", {}) | _beside_response(each)}
            joined[-1] = _with_notes(replace(last, response=each.response), notes)
        else:
            joined.append(each)
    return joined


def _beside_response(interaction: Interaction) -> dict[str, Json]:
    return {key: item for key, item in interaction.unread.items() if key != "response"}


def _as_entry(found: Found) -> Found:
    """What stands beside one interaction goes with it, so that a new entry shifts no others."""
    if len(found.interactions) == 1 and isinstance(found.rest, dict):
        return Found([_with_notes(found.interactions[0], found.rest)], None)
    return found


def _is_prose(key: str) -> bool:
    return " " in key or not key.isascii()


def _with_notes(interaction: Interaction, notes: dict[str, Json]) -> Interaction:
    unread = dict(interaction.unread)
    for key, note in left_over(notes).items():
        if key not in unread:
            unread[key] = note
        elif all(isinstance(each, dict) for each in (note, unread[key])) and not (
            note.keys() & unread[key].keys()
        ):
            unread[key] = note | unread[key]
        else:
            unread[key] = [note, unread[key]]
    names = (str(unread[key]) for key in _NAME_KEYS if key in unread)
    return replace(interaction, unread=unread, name=next(names, ""))
