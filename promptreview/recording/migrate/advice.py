"""What a fixture must become after a refactoring, and what the user has to be asked first."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from promptreview.compare.matching.likeness import ALIKE, likeness
from promptreview.compare.values import values_in
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import read_fixture
from promptreview.recording.codec.names import find_loaded
from promptreview.recording.migrate.declared_names import parameters_of
from promptreview.recording.migrate.project_code import ProjectCode
from promptreview.recording.migrate.renamed_fields import Guess, Trial, guess_renames
from promptreview.recording.migrate.rewriting import Choices, Rewritten
from promptreview.recording.outcomes import Outcome
from promptreview.recording.record.builders import Builder, function_in
from promptreview.recording.record.fixture_files import Fixture, folder_for, load_fixture
from promptreview.recording.record.scrubbing import Scrubber

CARRY_OVER = "promptreview replay --carry-over"


class Question(NamedTuple):
    """Something that only the user knows, and the flag that answers it."""

    text: str
    flag: Literal["--rename", "--set"]
    argument: str


@dataclass(frozen=True)
class Advice:
    fixture: Fixture
    steps: list[str]
    questions: list[Question]
    has_renames: bool

    def added_to(self, outcome: Outcome) -> Outcome:
        flags = (f"{each.flag} {shlex.quote(each.argument)}" for each in self.questions)
        command = " ".join([CARRY_OVER, *flags])
        asked = "; ".join(each.text for each in self.questions)
        if outcome.fresh and not self.has_renames:
            # The builder still runs on this input, so the verdict stands.
            step = f"{asked}. If so, run `{command}`, and otherwise `promptreview replay --update`."
            return replace(outcome, next_step=step) if asked else outcome
        step = f"if that is right, run `{command}`." if asked else f"run `{command}` and commit."
        if any(each.flag == "--set" for each in self.questions):
            step += " If the value differs by turn, record again first, and leave out --set."
        # No new outputs: after `tier` became `plan = "basic"`, --update would store "basic" in all.
        reason = f"the code was refactored: {asked or '; '.join(self.steps)}"
        return Outcome(outcome.path, "error", outcome.tested, reason, next_step=step)


class _Successor(NamedTuple):
    builder: Builder
    guess: Guess
    is_sure: bool = True


class Advisor:
    def __init__(
        self,
        workspace: Workspace,
        builders: Mapping[str, Builder],
        attempt: Callable[[Fixture], Trial | None],
        choices: Choices,
    ) -> None:
        known = {*builders, *(name for builder in builders.values() for name in builder.state)}
        for new in choices.renames.values():
            if ":" in new and new not in known and not isinstance(find_loaded(new), type):
                raise PromptReviewError(
                    f"{new} is no builder, class or state of the configured modules"
                )
        self._workspace, self._builders = workspace, builders
        self._attempt, self._choices = attempt, choices
        self._scrubber = Scrubber.for_this_machine(workspace.root)
        self.code = ProjectCode(workspace)
        # Cached so that all the fixtures of a builder get one answer, also while they are moved.
        self._successor = cache(self._find_successor)
        self._fixtures_in = cache(_fixtures_in)

    def advice(self, file: Path) -> Advice | None:
        """None if the fixture fits the code as it is, or if no builder seems to replace its own."""
        # Replay itself says what is wrong with a fixture that cannot be read or decoded.
        with suppress(PromptReviewError, LookupError, TypeError, AttributeError):
            fixture = load_fixture(read_fixture(file))
            old = fixture.get("builder", "")
            if successor := self._successor(file.parent, old):
                builder, guess, _ = successor
                rewritten = self._rewrite(builder, fixture, guess.renames)
                steps = [f"the builder {old} is now {builder.name}"] if old != builder.name else []
                steps += dict.fromkeys(rewritten.steps)
                questions = list(_questions(old, successor, rewritten))
                has_renames = guess.is_sure and any(guess.renames.values())
                if steps or questions:
                    return Advice(rewritten.fixture, steps, questions, has_renames)
        return None

    def recordings_of(self, builder: str) -> list[Fixture]:
        return self._fixtures_in(folder_for(self._workspace, builder))

    def _rewrite(self, builder: Builder, fixture: Fixture, renames: dict[str, str]) -> Rewritten:
        choices = replace(self._choices, renames={**self._choices.renames, **renames})
        return Rewritten(fixture, builder, choices, self.code, self._scrubber)

    def _find_successor(self, folder: Path, old: str) -> _Successor | None:
        fixtures = [each for each in self._fixtures_in(folder) if each.get("builder") == old]

        def tried(builder: Builder) -> _Successor:
            rewrite = partial(self._rewrite, builder)
            return _Successor(builder, guess_renames(fixtures, rewrite, self._attempt))

        def has_same_name(builder: Builder) -> bool:
            return function_in(builder.name) == function_in(old)

        if named := self._builders.get(self._choices.renames.get(old, old)):
            return tried(named)
        if self.code.unlisted_modules(function_in(old)):
            return None
        arguments = {name for each in fixtures for name in each.get("input") or ()}
        candidates = [
            tried(builder)
            for name, builder in sorted(self._builders.items())
            if has_same_name(builder)
            or name.partition(":")[0] == old.partition(":")[0]
            or 2 * len(arguments & parameters_of(builder).names.keys()) >= len(arguments)
        ]
        exact = [each for each in candidates if each.guess.is_exact]
        likely = exact or [
            each for each in candidates if _is_similar(each.guess) or has_same_name(each.builder)
        ]
        # A builder that has recordings of its own was probably there before the refactoring.
        new = [each for each in likely if not self.recordings_of(each.builder.name)]
        is_sure = len(exact) == 1 or len(new) == 1
        return (new or likely)[0]._replace(is_sure=is_sure) if likely else None


def _is_similar(guess: Guess) -> bool:
    scores = [likeness(values_in(old), values_in(new)) for old, new, _ in guess.trials.values()]
    return fmean(scores or [0]) >= ALIKE


def _questions(old: str, successor: _Successor, rewritten: Rewritten) -> Iterator[Question]:
    if not successor.is_sure:
        new = successor.builder.name
        yield Question(f"{old} may now be {new}", "--rename", f"{old}={new}")
    if not successor.guess.is_sure:
        for name, new in successor.guess.renames.items():
            text = f"{name} may now be {new}" if new else f"{name} may have been dropped"
            yield Question(text, "--rename", f"{name}={new}")
    for name in sorted(rewritten.lost_classes):
        yield Question(f"the class {name} is gone", "--rename", f"{name}=MODULE:CLASS")
    for name in sorted(rewritten.missing):
        yield Question(f"{name} is new and has no default", "--set", f"{name}=VALUE")


def _fixtures_in(folder: Path) -> list[Fixture]:
    found = []
    for file in sorted(folder.glob("*.json")):
        with suppress(PromptReviewError, OSError):
            found.append(load_fixture(read_fixture(file)))
    return found
