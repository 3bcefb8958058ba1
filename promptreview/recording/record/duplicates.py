"""Finding recordings of the same turn, which differ only in random ids, times or defaults.

A file's name is a hash of its whole input, so duplicates have other names and must be read.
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
from promptreview.recording.codec.frameworks import RANDOM_UUID, RUN_METADATA, is_of_a_framework

_ID_OF_A_RUN = re.compile(
    r"(?i)(run|trace|span|request|response|message|session|conversation|thread|(tool_?)?call)_?id"
)
_RANDOM_TOKEN = re.compile(r"(?=[A-Za-z]{0,40}\d|[a-z]{0,40}[A-Z])[A-Za-z0-9]{16,}")
# A time such as 09:05:01.123456 comes from the clock. Nobody types one into a test.
_CLOCK_TIME = re.compile(r"(\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d\.\d+")
_DAYS_AND_MONTHS = (*calendar.day_name, *calendar.month_name[1:])
_TIME_WORD = re.compile(
    rf"\d+(st|nd|rd|th)?|\b({'|'.join(f'{each}|{each[:3]}' for each in _DAYS_AND_MONTHS)}|[AP]M)\b"
)
_SPELLS_A_TIME = re.compile(r"\d:\d\d|\b\d{4}-\d\d-\d\d|\d[./]\d\d?[./]\d{4}|\b20\d\d\b")
_BETWEEN_TIME_WORDS = re.compile(r"([\W_]|T|Z|[A-Z]{2,4}T|UTC|at|of)*")
# Seconds since 1970, from 2001 to 2096.
_EPOCH = (1e9, 4e9)


class _Given(NamedTuple):
    digest: str
    is_time: bool


class _Fingerprint(NamedTuple):
    """Hashes of a recording's input, label and givens, without random ids and clock times."""

    # Of the builder, shape, label and state.
    entry: str
    arguments: dict[str, str]
    # By name, and by the number of the call.
    givens: dict[tuple[str, int], _Given]

    @classmethod
    def of(cls, prompt: Prompt) -> "_Fingerprint":
        state, givens = split_given(prompt.state)
        handed = _stable(prompt.input)
        arguments = handed if isinstance(handed, dict) else {"": handed}
        return cls(
            _hash([prompt.builder, prompt.shape, prompt.label, _stable(state or None)]),
            {name: _hash(value) for name, value in arguments.items()},
            {
                (name, index): _Given(_hash(_stable(result, loosely=True)), _is_time(result))
                for name, results in givens.items()
                for index, result in enumerate(results)
            },
        )

    def has_arguments_of(self, other: "_Fingerprint", at_default: Collection[str]) -> bool:
        """`f(1, tone="calm")` repeats a recorded `f(1)` if "calm" is the default.

        The reverse is not so: only a recording of `f(1)` notices a change of the default.
        """
        return other.arguments == {
            name: value
            for name, value in self.arguments.items()
            if name in other.arguments or name not in at_default
        }

    def is_like(self, other: "_Fingerprint", *, at_any_time: bool = False) -> bool:
        """Compares only the givens that both have, since the code may have gained or lost one."""
        shared = (
            (self.givens[key], other.givens[key]) for key in self.givens.keys() & other.givens
        )
        return self.entry == other.entry and all(
            one == two or (at_any_time and one.is_time and two.is_time) for one, two in shared
        )


class Duplicates:
    """The files among `files` that hold the same turn as `prompt`."""

    def __init__(
        self, prompt: Prompt, files: Iterable[os.DirEntry[str]], at_default: Collection[str] = ()
    ) -> None:
        self._prompt, self._turn = prompt, _Fingerprint.of(prompt)
        turns = {
            file.path: _fingerprint_of(file.path, file.stat().st_mtime_ns, file.inode())
            for file in files
        }
        self._found = {
            Path(path): turn
            for path, turn in sorted(turns.items())
            if turn
            and self._turn.has_arguments_of(turn, at_default)
            and self._turn.is_like(turn, at_any_time=True)
        }

    def with_same_prompt(self) -> Path | None:
        """A duplicate that has the same outputs and all the givens, and so needs no update."""
        wording = _wording(self._prompt) if self._found else None
        for file, turn in self._found.items():
            recorded = _read(file) if self._turn.givens.keys() <= turn.givens.keys() else None
            if recorded and _wording(recorded) == wording:
                return file
        return None

    def replaceable(self) -> list[Path]:
        """Leaves out those with another fixed time, such as 23:00: it may be deliberate."""
        return [file for file, turn in self._found.items() if self._turn.is_like(turn)]


def _read(file: Path) -> Prompt | None:
    document = formats.read(file.read_bytes(), file.name)
    return document if isinstance(document, Prompt) else None


@lru_cache(maxsize=4096)
def _fingerprint_of(path: str, *_version: int) -> _Fingerprint | None:
    """`_version` is only part of the cache's key."""
    prompt = _read(Path(path))
    return _Fingerprint.of(prompt) if prompt else None


def _hash(value: Json) -> str:
    # Not sorted: the order of a dictionary can change the prompt.
    return sha256(json.dumps(value).encode())


def _wording(prompt: Prompt) -> str:
    """A hash of the outputs without ids, numbers, and the names of days and months."""

    def without_ids_and_times(span: Span) -> Span:
        text = "" if span.machine else span.text
        for pattern in (RANDOM_UUID, _RANDOM_TOKEN, _TIME_WORD):
            text = pattern.sub("", text)
        return span._replace(text=text)

    return _hash(map_spans(_stable(prompt.outputs, loosely=True), without_ids_and_times))


def _stable(value: Json, *, loosely: bool = False) -> Json:
    """The value without random ids such as `request_id`. An `order_id` stays: it may matter.

    With `loosely`, used for givens and frameworks' objects, all random ids and clock times go.
    """
    if isinstance(value, list):
        return [_stable(item, loosely=loosely) for item in value]
    if isinstance(value, dict):
        if loosely and "$timedelta" in value and value["$timedelta"][-1]:
            return None
        if is_of_a_framework(str(value.get("$object"))) and isinstance(value.get("fields"), dict):
            fields = {
                name: item
                for name, item in value["fields"].items()
                if name not in RUN_METADATA and not name.startswith("_")
            }
            return [value["$object"], _stable(fields, loosely=True)]
        if isinstance(value.get("$object"), str) and isinstance(value.get("fields"), dict):
            # A recording from before a field was added is replayed with the field's default.
            value = value | {"fields": without_defaults(value["$object"], value["fields"])}
        return {
            key: _stable(item, loosely=loosely)
            for key, item in value.items()
            if not (_is_generated_id(key, value, loosely=loosely) and _is_random(item))
        }
    if loosely and isinstance(value, str):
        return _CLOCK_TIME.sub("", RANDOM_UUID.sub("", value))
    is_clock_time = isinstance(value, float) and _is_epoch(value) and not value.is_integer()
    return None if loosely and is_clock_time else value


def _is_generated_id(key: str, holder: dict[str, Json], *, loosely: bool) -> bool:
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
