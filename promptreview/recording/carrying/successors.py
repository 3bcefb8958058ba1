"""Which builder the fixtures of an old one belong to now, and what to tell the user."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from promptreview.compare.likeness import ALIKE
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import read_fixture
from promptreview.formats.documents import Json
from promptreview.recording.carrying.advice import Advice, Doubt
from promptreview.recording.carrying.declarations import parameters_of
from promptreview.recording.carrying.guessing import Guess, Trial, guess_names
from promptreview.recording.carrying.places import Places
from promptreview.recording.carrying.rewriting import Answers, Rewritten
from promptreview.recording.registry import Builder, find_loaded, function_in
from promptreview.recording.scrubbing import Scrubber
from promptreview.recording.turns import folder_for, load_fixture

Fixture = dict[str, Json]


@dataclass(frozen=True)
class Successor:
    builder: Builder
    guess: Guess
    # Whether it is the only builder that the fixtures can belong to.
    is_sure: bool = True


class Successors:
    def __init__(
        self,
        workspace: Workspace,
        builders: Mapping[str, Builder],
        attempt: Callable[[Fixture], Trial | None],
        answers: Answers,
    ) -> None:
        self._workspace, self._builders = workspace, builders
        self._attempt, self._answers = attempt, answers
        states = {name for builder in builders.values() for name in builder.state}
        for new in answers.renames.values():
            if (
                ":" in new
                and new not in {*builders, *states}
                and not isinstance(find_loaded(new), type)
            ):
                raise PromptReviewError(
                    f"{new} is no builder, class or state of the configured modules"
                )
        self._scrubber = Scrubber.for_this_machine(workspace.root)
        self.places = Places(workspace)
        # One answer for all the fixtures of a builder, so that they stay together.
        self._successor = cache(self._find)
        # As they were before any was carried over.
        self.recordings = cache(_recordings_in)

    def advice(self, file: Path, fixture: Fixture) -> Advice | None:
        """None if the fixture fits the code as it is, or if nothing can have taken its place."""
        old = fixture.get("builder", "")
        successor = self._successor(file.parent, old)
        if successor is None:
            return None
        builder, guess = successor.builder, successor.guess
        answers = replace(self._answers, renames={**self._answers.renames, **guess.renames})
        rewritten = self._rewrite(builder, fixture, answers)
        steps = [f"the builder {old} is now {builder.name}"] if old != builder.name else []
        steps += dict.fromkeys(rewritten.steps)
        doubts = list(_doubts(old, successor, rewritten))
        has_renames = guess.is_sure and any(guess.renames.values())
        return Advice(rewritten.fixture, steps, doubts, has_renames) if steps or doubts else None

    def _rewrite(self, builder: Builder, fixture: Fixture, answers: Answers) -> Rewritten:
        return Rewritten(fixture, builder, answers, self.places, self._scrubber)

    def _find(self, folder: Path, old: str) -> Successor | None:
        fixtures = [each for each in self.recordings(folder) if each.get("builder") == old]

        def consider(builder: Builder) -> Successor:
            rewrite = partial(self._rewrite, builder)
            return Successor(builder, guess_names(fixtures, self._answers, rewrite, self._attempt))

        if named := self._builders.get(self._answers.renames.get(old, old)):
            return consider(named)
        if self.places.unlisted_modules(function_in(old)):
            return None
        recorded = {name for each in fixtures for name in each.get("input") or ()}
        candidates = [
            consider(builder)
            for name, builder in sorted(self._builders.items())
            if function_in(name) == function_in(old)
            or name.partition(":")[0] == old.partition(":")[0]
            or 2 * len(recorded & parameters_of(builder).names.keys()) >= len(recorded)
        ]
        return self._choose(old, recorded, candidates)

    def _choose(self, old: str, names: set[str], candidates: list[Successor]) -> Successor | None:
        """A builder with recordings of its own is a sibling, unless it gives the very same."""

        def is_new(each: Successor) -> bool:
            return not self.recordings(folder_for(self._workspace, each.builder.name))

        def is_namesake(each: Successor) -> bool:
            return function_in(each.builder.name) == function_in(old)

        exact = [each for each in candidates if each.guess.is_exact]
        alike = [each for each in candidates if each.guess.alike >= ALIKE or is_namesake(each)]
        fitting = exact or list(filter(is_new, alike))
        for is_better in (is_new, is_namesake):
            fitting = list(filter(is_better, fitting)) or fitting
        if len(fitting) == 1:
            return fitting[0]
        untried = [
            each
            for each in candidates
            if not any(each.guess.trials) and names <= parameters_of(each.builder).names.keys()
        ]
        likely = fitting or alike or untried
        best = max(likely, key=lambda each: (is_new(each), each.guess.alike), default=None)
        return best and replace(best, is_sure=False)


def _doubts(old: str, successor: Successor, rewritten: Rewritten) -> Iterator[Doubt]:
    new, guess = successor.builder.name, successor.guess
    if not successor.is_sure:
        yield Doubt(f"{old} may now be {new}", "--rename", f"{old}={new}")
    for name, heir in {} if guess.is_sure else guess.renames.items():
        text = f"{name} may now be {heir}" if heir else f"{name} may have been dropped"
        yield Doubt(text, "--rename", f"{name}={heir}")
    for name in sorted(rewritten.lost_classes):
        yield Doubt(f"the class {name} is gone", "--rename", f"{name}=MODULE:CLASS")
    for name in sorted(rewritten.lacking):
        yield Doubt(f"{name} is new and has no default", "--set", f"{name}=VALUE")


def _recordings_in(folder: Path) -> list[Fixture]:
    found = []
    for file in sorted(folder.glob("*.json")):
        with suppress(PromptReviewError, OSError):
            found.append(load_fixture(read_fixture(file)))
    return found
