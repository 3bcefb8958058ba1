"""Which new parameter or field is which old one. A guess counts only if the outputs bear it out."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from promptreview.compare.likeness import likeness, sentences
from promptreview.compare.renames import values_in
from promptreview.formats.documents import Json
from promptreview.recording.carrying.rewriting import Answers, Leftover, Rewritten

# Each guess costs one call of the builder for each fixture that it is tried on.
_MOST_GUESSES = 64
_MOST_FIXTURES = 12


class Trial(NamedTuple):
    """The outputs in a fixture, and those that the builder gives now."""

    old: Json
    new: Json
    is_same: bool


@dataclass(frozen=True)
class Guess:
    renames: dict[str, str] = field(default_factory=dict)
    lacking: frozenset[str] = frozenset()
    # None for a fixture that the builder could not be called with.
    trials: tuple[Trial | None, ...] = ()
    is_sure: bool = False

    @property
    def is_exact(self) -> bool:
        return any(self.trials) and all(each.is_same for each in self.trials if each)

    @property
    def alike(self) -> float:
        return fmean(
            [likeness(values_in(each.old), values_in(each.new)) for each in self.trials if each]
            or [0]
        )


def guess_names(
    fixtures: list[dict[str, Json]],
    answers: Answers,
    rewrite: Callable[[dict[str, Json], Answers], Rewritten],
    attempt: Callable[[dict[str, Json]], Trial | None],
) -> Guess:
    """The one guess that holds, or else the likeliest, for the user to confirm."""
    found = [(fixture, _by_name(rewrite(fixture, answers))) for fixture in fixtures]
    leftovers = {key: each for _, own in found for key, each in own.items()}
    # Those first that hold a name which none before them holds.
    firsts = {next(n for n, (_, own) in enumerate(found) if key in own) for key in leftovers}
    order = sorted(range(len(found)), key=lambda n: (n not in firsts, not found[n][1]))
    tried = [found[n] for n in order[:_MOST_FIXTURES]]

    def run(renames: dict[str, str]) -> Guess:
        told = replace(answers, renames={**answers.renames, **renames})
        rewritten = [rewrite(fixture, told) for fixture, _ in tried]
        lacking = frozenset(name for each in rewritten for name in each.lacking)
        trials = (None if each.lacking else attempt(each.fixture) for each in rewritten)
        return Guess(renames, lacking, tuple(trials))

    guesses = [run(each) for each in islice(_possible(leftovers), _MOST_GUESSES + 1)]
    if len(guesses) == 1:
        return replace(guesses[0], is_sure=True)
    most_ran = max(sum(map(bool, guess.trials)) for guess in guesses)
    running = [guess for guess in guesses if sum(map(bool, guess.trials)) == most_ran > 0]

    def in_place(guess: Guess) -> int:
        places = ((leftovers[old], new) for old, new in guess.renames.items() if new)
        return sum(1 if new == each.in_its_place else -1 for each, new in places)

    def shows(guess: Guess) -> bool:
        return (
            all(guess.renames.values())
            and bool(guess.renames)
            and all(
                _still_shows(own[old].value, trial)
                for (_, own), trial in zip(tried, guess.trials, strict=True)
                for old in guess.renames.keys() & own.keys()
                if trial and own[old].value not in (None, "", [], {})
            )
        )

    exact = [guess for guess in running if guess.is_exact]
    best = max(map(in_place, exact), default=0)
    holding = (
        [guess for guess in exact if in_place(guess) == best and (best >= 0 or shows(guess))]
        if exact
        else [guess for guess in running if shows(guess)]
    )
    if len(holding) == 1 and len(guesses) <= _MOST_GUESSES:
        return replace(holding[0], is_sure=True)
    return max(guesses, key=lambda each: (-len(each.lacking), each.alike, in_place(each)))


def _by_name(rewritten: Rewritten) -> dict[str, Leftover]:
    return {f"{each.declared.owner}.{each.name}": each for each in rewritten.leftovers}


def _possible(leftovers: dict[str, Leftover]) -> Iterator[dict[str, str]]:
    """Every way to give the old names new ones or to do without, the likeliest first."""

    def assign(keys: list[str], chosen: dict[str, str]) -> Iterator[dict[str, str]]:
        if not keys:
            yield chosen
            return
        leftover = leftovers[keys[0]]
        owner = leftover.declared.owner
        taken = {new for old, new in chosen.items() if leftovers[old].declared.owner == owner}
        for heir in sorted(leftover.heirs, key=lambda heir: heir != leftover.in_its_place):
            if heir not in taken:
                yield from assign(keys[1:], chosen | {keys[0]: heir})
        yield from assign(keys[1:], chosen | ({} if leftover.declared.is_open else {keys[0]: ""}))

    return assign(list(leftovers), {})


def _still_shows(value: Json, trial: Trial) -> bool:
    """Did the value stand in the outputs, and are all the sentences that held it still there?"""
    old, new = (sentences(values_in(side)) for side in (trial.old, trial.new))
    pieces = sentences(values_in(value))
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, pieces))})(?!\w)")
    holding = set(filter(pattern.search, old))
    return bool(pieces and holding) and holding <= new
