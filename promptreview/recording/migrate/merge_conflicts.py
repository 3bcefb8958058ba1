"""Resolving git's conflict markers in a recording."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from promptreview.errors import FormatError
from promptreview.formats.conflicts import CONFLICTED
from promptreview.formats.documents import Json
from promptreview.recording.outcomes import Outcome
from promptreview.recording.record.fixture_files import load_fixture, with_checksum

_UPDATE = "`promptreview replay --update`"
_MARKER = re.compile(rb"(<+|\|+|=+|>+)(?: .*)?\r?\n?")
_IN_PROMPT = b"<<<<<<< "
_OUTPUTS = re.compile(rb'^  "outputs":', re.MULTILINE)
_ENTRY = ("builder", "shape", "input", "state")


def conflicted(outcome: Outcome) -> Outcome:
    return replace(
        outcome,
        reason=f"conflicted: {CONFLICTED}",
        next_step=f"resolve the conflicts in your code, then run {_UPDATE}.",
    )


def resolve(failed: Outcome, data: bytes, check: Callable[[bytes], Outcome]) -> Outcome:
    """The outputs come from the merged code, so only the input has to be taken from a side."""
    tried = [(side, check(side)) for side in _sides(data)]
    usable = [(side, each) for side, each in tried if each.verdict in ("matched", "differed")]
    if len(usable) != 1:
        cause = "its two sides record different turns"
        if not usable:
            cause = f"it cannot be replayed: {tried[0][1].reason if tried else 'it is not JSON'}"
        step = (
            f"take a side with `git checkout --ours {shlex.quote(failed.path)}` or `--theirs`, "
            f"then run {_UPDATE}."
        )
        return replace(failed, reason=f"conflicted, and {cause}", next_step=step)
    side, outcome = usable[0]
    fresh = outcome.fresh or side
    if fresh.count(_IN_PROMPT) > side.count(_IN_PROMPT):
        return replace(
            failed,
            reason="conflicted, and the prompt that the builder gives has conflict markers too",
            next_step=f"resolve the conflict in its template, then run {_UPDATE}.",
        )
    return replace(outcome, fresh=fresh, resolved=True)


def _sides(data: bytes) -> list[bytes]:
    """ "Ours" and "theirs", where readable. They are merged into one if their input is the same."""
    sides = []
    for text in _split(data):
        with suppress(FormatError):
            sides.append(_load(text))
    if sides[1:] and all(sides[0].get(key) == sides[1].get(key) for key in _ENTRY):
        sides = [sides[1] | sides[0]]
    return [with_checksum({"input": {}} | side) for side in sides]


def _split(data: bytes) -> tuple[bytes, bytes]:
    ours: list[bytes] = []
    theirs: list[bytes] = []
    takers = {b"<": [ours], b"|": [], b"=": [theirs], b">": [ours, theirs]}
    taking, size = takers[b">"], 0
    for line in data.splitlines(keepends=True):
        marker = _MARKER.fullmatch(line)
        if marker and (len(marker[1]) == size or (not size and line.startswith(b"<"))):
            taking, size = takers[line[:1]], 0 if line.startswith(b">") else len(marker[1])
        else:
            for side in taking:
                side.append(line)
    return b"".join(ours), b"".join(theirs)


def _load(text: bytes) -> dict[str, Json]:
    try:
        return load_fixture(text)
    except FormatError:
        # Git merges lines, so it may unbalance the outputs' brackets. Replay makes them anew.
        outputs = _OUTPUTS.search(text)
        if outputs is None:
            raise
        return load_fixture(text[: outputs.end()] + b" {}}")
