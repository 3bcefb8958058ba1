"""Recordings of one turn that differ only by chance: in random ids, or by the clock.

A file is named by all of its input, so its twins have other names, and are found by reading.
"""

import calendar
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from promptreview import formats
from promptreview.compare.volatile import is_id
from promptreview.formats.documents import Json, Prompt, Span, map_spans
from promptreview.formats.prompt import split_given
from promptreview.hashing import sha256
from promptreview.recording.codec.frameworks import ABOUT_A_RUN, RANDOM_UUID, is_of_a_framework

_ID_OF_A_RUN = re.compile(
    r"(?i)(run|trace|span|request|response|message|session|conversation|thread|(tool_?)?call)_?id"
)
_RANDOM_TOKEN = re.compile(r"(?=[A-Za-z]{0,40}\d|[a-z]{0,40}[A-Z])[A-Za-z0-9]{16,}")
# Nobody chooses a time with a fraction of a second.
_READING = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d\.\d+")
_DAYS_AND_MONTHS = (*calendar.day_name, *calendar.month_name[1:])
_TIME_WORD = re.compile(
    rf"\d+(st|nd|rd|th)?|\b({'|'.join(f'{each}|{each[:3]}' for each in _DAYS_AND_MONTHS)}|[AP]M)\b"
)
_SPELLS_A_TIME = re.compile(r"\d:\d\d|\b\d{4}-\d\d-\d\d|\d[./]\d\d?[./]\d{4}|\b20\d\d\b")
_BETWEEN_TIME_WORDS = re.compile(r"([\W_]|T|Z|[A-Z]{2,4}T|UTC|at|of)*")
# Seconds since 1970, from 2001 to 2096.
_EPOCH = (1e9, 4e9)


class _Given(NamedTuple):
    steady: str
    is_time: bool


class Likeness(NamedTuple):
    """A recording without what differs by chance."""

    entry: str
    # By name, and by the number of the call.
    givens: dict[tuple[str, int], _Given]
    label: str
    outputs: str

    @classmethod
    def of(cls, prompt: Prompt) -> "Likeness":
        state, givens = split_given(prompt.state)
        return cls(
            _hash([prompt.builder, prompt.shape, _steady([prompt.input, state or None])]),
            {
                (name, index): _Given(_hash(_steady(result, loosely=True)), _is_time(result))
                for name, results in givens.items()
                for index, result in enumerate(results)
            },
            prompt.label,
            _hash(_wording(prompt.outputs)),
        )

    def repeats(self, recorded: "Likeness") -> bool:
        """Whether it adds nothing to `recorded`, which may hold givens that are no longer used."""
        return (
            (self.entry, self.label, self.outputs)
            == (recorded.entry, recorded.label, recorded.outputs)
            and self.givens.keys() <= recorded.givens.keys()
            and all(
                new == old or (new.is_time and old.is_time) for new, old in self._shared(recorded)
            )
        )

    def succeeds(self, recorded: "Likeness") -> bool:
        """Whether it is the same turn, so that other outputs or other givens mean other code."""
        return (self.entry, self.label) == (recorded.entry, recorded.label) and all(
            new == old for new, old in self._shared(recorded)
        )

    def _shared(self, other: "Likeness") -> list[tuple[_Given, _Given]]:
        return [(self.givens[key], other.givens[key]) for key in self.givens.keys() & other.givens]


def likenesses(files: Iterable[Path]) -> dict[Path, Likeness]:
    found = {file: _read(file, file.stat().st_mtime_ns, file.stat().st_size) for file in files}
    return {file: likeness for file, likeness in found.items() if likeness}


@lru_cache(maxsize=4096)
def _read(file: Path, *_version: int) -> Likeness | None:
    document = formats.read(file.read_bytes(), file.name)
    return Likeness.of(document) if isinstance(document, Prompt) else None


def _hash(value: Json) -> str:
    # Not sorted: the order of a dictionary can change the prompt.
    return sha256(json.dumps(value).encode())


def _wording(outputs: Json) -> Json:
    """The outputs without whatever an id or the clock could have put there."""

    def without_chance(span: Span) -> Span:
        text = "" if span.machine else span.text
        for pattern in (RANDOM_UUID, _RANDOM_TOKEN, _TIME_WORD):
            text = pattern.sub("", text)
        return span._replace(text=text)

    return map_spans(_steady(outputs, loosely=True), without_chance)


def _steady(value: Json, *, loosely: bool = False) -> Json:
    """An argument's id or time may be what a turn is about, so only the ids of a run go.

    Inside a given or a framework's object, `loosely`, any random id or reading of the clock does.
    """
    if isinstance(value, list):
        return [_steady(item, loosely=loosely) for item in value]
    if isinstance(value, dict):
        if loosely and "$timedelta" in value and value["$timedelta"][-1]:
            return None
        if is_of_a_framework(str(value.get("$object"))) and isinstance(value.get("fields"), dict):
            fields = {
                name: item
                for name, item in value["fields"].items()
                if name not in ABOUT_A_RUN and not name.startswith("_")
            }
            return [value["$object"], _steady(fields, loosely=True)]
        return {
            key: _steady(item, loosely=loosely)
            for key, item in value.items()
            if not (_names_a_made_id(key, value, loosely=loosely) and _is_random(item))
        }
    if loosely and isinstance(value, str):
        return _READING.sub("", RANDOM_UUID.sub("", value))
    is_reading = isinstance(value, float) and _is_epoch(value) and not value.is_integer()
    return None if loosely and is_reading else value


def _names_a_made_id(key: str, holder: dict[str, Json], *, loosely: bool) -> bool:
    is_message_id = key == "id" and "content" in holder
    return is_message_id or bool(_ID_OF_A_RUN.fullmatch(key)) or (loosely and is_id(key))


def _is_random(value: Json) -> bool:
    text = value.get("$uuid") if isinstance(value, dict) else value
    return isinstance(text, str) and bool(RANDOM_UUID.search(text) or _RANDOM_TOKEN.search(text))


def _is_epoch(number: float) -> bool:
    return any(_EPOCH[0] * unit <= number < _EPOCH[1] * unit for unit in (1, 1e3, 1e6, 1e9))


def _is_time(value: Json) -> bool:
    """Whether a whole result is a date or a time, in any of the usual spellings."""
    match value:
        case {"$datetime": _} | {"$date": _} | {"$time": _}:
            return True
        case int() | float():
            return _is_epoch(value)
        case str() if len(value) < 60 and _SPELLS_A_TIME.search(value):
            return bool(_BETWEEN_TIME_WORDS.fullmatch(_TIME_WORD.sub("", value)))
    return False
