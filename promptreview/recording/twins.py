"""Recordings of one turn that differ only by chance: in random ids, or by the clock.
An argument that only spells out its default makes no new turn either.

A file is named by all of its input, so its twins have other names, and are found by reading.
"""

import calendar
import json
import os
import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from promptreview import formats
from promptreview.compare.volatile import is_id
from promptreview.formats.documents import Json, Prompt, Span, map_spans
from promptreview.formats.prompt import split_given
from promptreview.hashing import sha256
from promptreview.recording.codec.defaults import without_defaults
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


class _Turn(NamedTuple):
    """What a builder was handed and which way it took, without what differs by chance."""

    entry: str
    arguments: dict[str, str]
    # By name, and by the number of the call.
    givens: dict[tuple[str, int], _Given]

    @classmethod
    def of(cls, prompt: Prompt) -> "_Turn":
        state, givens = split_given(prompt.state)
        handed = _steady(prompt.input)
        arguments = handed if isinstance(handed, dict) else {"": handed}
        return cls(
            _hash([prompt.builder, prompt.shape, prompt.label, _steady(state or None)]),
            {name: _hash(value) for name, value in arguments.items()},
            {
                (name, index): _Given(_hash(_steady(result, loosely=True)), _is_time(result))
                for name, results in givens.items()
                for index, result in enumerate(results)
            },
        )

    def passes_the_same(self, other: "_Turn", at_default: Collection[str]) -> bool:
        """Not the other way round: only a turn that leaves an argument out pins its default."""
        return other.arguments == {
            name: value
            for name, value in self.arguments.items()
            if name in other.arguments or name not in at_default
        }

    def is_like(self, other: "_Turn", *, at_any_time: bool = False) -> bool:
        """A given that only one of them has was added to the code, or taken out."""
        shared = (
            (self.givens[key], other.givens[key]) for key in self.givens.keys() & other.givens
        )
        return self.entry == other.entry and all(
            one == two or (at_any_time and one.is_time and two.is_time) for one, two in shared
        )


class Twins:
    """The files among `files` that hold the same turn as `prompt`."""

    def __init__(
        self, prompt: Prompt, files: Iterable[os.DirEntry[str]], at_default: Collection[str] = ()
    ) -> None:
        self._prompt, self._turn = prompt, _Turn.of(prompt)
        turns = {
            file.path: _turn_in(file.path, file.stat().st_mtime_ns, file.inode()) for file in files
        }
        self._twins = {
            Path(path): turn
            for path, turn in sorted(turns.items())
            if turn
            and self._turn.passes_the_same(turn, at_default)
            and self._turn.is_like(turn, at_any_time=True)
        }

    def repeated(self) -> Path | None:
        """One to which the prompt adds nothing."""
        wording = _wording(self._prompt) if self._twins else None
        for file, turn in self._twins.items():
            recorded = _read(file) if self._turn.givens.keys() <= turn.givens.keys() else None
            if recorded and _wording(recorded) == wording:
                return file
        return None

    def replaceable(self) -> list[Path]:
        """Not one at a time that somebody chose, since it may be there to test that time."""
        return [file for file, turn in self._twins.items() if self._turn.is_like(turn)]


def _read(file: Path) -> Prompt | None:
    document = formats.read(file.read_bytes(), file.name)
    return document if isinstance(document, Prompt) else None


@lru_cache(maxsize=4096)
def _turn_in(path: str, *_version: int) -> _Turn | None:
    prompt = _read(Path(path))
    return _Turn.of(prompt) if prompt else None


def _hash(value: Json) -> str:
    # Not sorted: the order of a dictionary can change the prompt.
    return sha256(json.dumps(value).encode())


def _wording(prompt: Prompt) -> str:
    """The outputs without whatever an id or the clock could have put there."""

    def without_chance(span: Span) -> Span:
        text = "" if span.machine else span.text
        for pattern in (RANDOM_UUID, _RANDOM_TOKEN, _TIME_WORD):
            text = pattern.sub("", text)
        return span._replace(text=text)

    return _hash(map_spans(_steady(prompt.outputs, loosely=True), without_chance))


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
        if isinstance(value.get("$object"), str) and isinstance(value.get("fields"), dict):
            # A recording from before a field was added is replayed with the field's default.
            value = value | {"fields": without_defaults(value["$object"], value["fields"])}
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
