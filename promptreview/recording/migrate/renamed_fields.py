"""Finding out which parameters and fields were renamed, by calling the builder with each choice."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from promptreview.compare.matching.words import sentences
from promptreview.compare.values import values_in
from promptreview.formats.documents import Json
from promptreview.recording.migrate.rewriting import GoneName, Rewritten
from promptreview.recording.record.fixture_files import Fixture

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
    # As in {"Customer.tier": "plan"}. An empty new name drops the value.
    renames: dict[str, str]
    # By the fixture's index. Those on which the builder failed are left out.
    trials: dict[int, Trial]
    is_sure: bool = False

    @property
    def is_exact(self) -> bool:
        return bool(self.trials) and all(each.is_same for each in self.trials.values())


def guess_renames(
    fixtures: list[Fixture],
    rewrite: Callable[[Fixture, dict[str, str]], Rewritten],
    attempt: Callable[[Fixture], Trial | None],
) -> Guess:
    """The renames that the outputs confirm, or else a suggestion for the user."""
    gone_in = [rewrite(fixture, {}).gone for fixture in fixtures]
    gone = {name: each for names in gone_in for name, each in names.items()}
    # A class may be in only a few fixtures, so take one for each name before any others.
    holders = {name: index for index, names in enumerate(gone_in) for name in names}
    sample = list(dict.fromkeys([*holders.values(), *range(len(fixtures))]))[:_MOST_FIXTURES]

    def run(renames: dict[str, str]) -> Guess:
        rewritten = {index: rewrite(fixtures[index], renames) for index in sample}
        trials = {n: attempt(each.fixture) for n, each in rewritten.items() if not each.missing}
        return Guess(renames, {index: trial for index, trial in trials.items() if trial})

    def moved(guess: Guess) -> list[str]:
        return [old for old, new in guess.renames.items() if new not in ("", gone[old].in_place)]

    def is_confirmed(guess: Guess) -> bool:
        # Equal outputs alone would also allow an unused value to go to any new name.
        to_check = moved(guess) if guess.is_exact else guess.renames
        return (guess.is_exact or bool(guess.renames)) and all(
            guess.renames[old] and _is_still_in_prompt(gone_in[index][old].value, trial)
            for index, trial in guess.trials.items()
            for old in to_check
            if old in gone_in[index]
        )

    possible = _assignments(list(gone.values()), set())
    guesses = [run(each) for each in islice(possible, _MOST_GUESSES + 1)]
    most_ran = max(len(each.trials) for each in guesses)
    working = [each for each in guesses if len(each.trials) == most_ran > 0]
    confirmed = list(filter(is_confirmed, [each for each in working if each.is_exact] or working))
    obvious = [each for each in confirmed if each.is_exact and not moved(each)][:1]
    chosen = guesses if len(guesses) == 1 else obvious or confirmed
    if len(chosen) == 1 and len(guesses) <= _MOST_GUESSES:
        return replace(chosen[0], is_sure=True)
    return max(guesses, key=lambda each: (sum(map(bool, each.renames.values())), -len(moved(each))))


def _assignments(gone: list[GoneName], taken: set[tuple[str, str]]) -> Iterator[dict[str, str]]:
    """Each way to rename or drop the names. The new name in the same position comes first."""
    if not gone:
        yield {}
        return
    first, *rest = gone
    for new in (*sorted(first.candidates, key=lambda name: name != first.in_place), ""):
        if not new or (first.owner, new) not in taken:
            choice = {f"{first.owner}.{first.name}": new} if new or first.can_drop else {}
            yield from (choice | more for more in _assignments(rest, taken | {(first.owner, new)}))


def _is_still_in_prompt(value: Json, trial: Trial) -> bool:
    """For "gold": was there a sentence such as "Cafe is a gold customer.", and do all remain?"""
    if value in (None, "", [], {}):
        return True
    old, new = (sentences(values_in(side)) for side in (trial.old, trial.new))
    pieces = sentences(values_in(value))
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, pieces))})(?!\w)")
    holding = set(filter(pattern.search, old))
    return bool(pieces and holding) and holding <= new
