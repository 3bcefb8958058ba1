"""What replay says about a fixture that a refactoring has left behind."""

import shlex
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from promptreview.formats.documents import Json
from promptreview.recording.outcomes import Outcome

_COMMAND = ("promptreview", "replay", "--carry-over")


class Doubt(NamedTuple):
    """Something that only the user knows, and the flag with which to say it."""

    text: str
    flag: Literal["--rename", "--set"]
    argument: str


@dataclass(frozen=True)
class Advice:
    # What the fixture becomes, if there are no doubts, and the steps to that in words.
    fixture: dict[str, Json]
    steps: list[str]
    doubts: list[Doubt]
    # Whether a recorded value is known to belong under a new name.
    has_renames: bool

    @property
    def only_lacks_values(self) -> bool:
        return all(doubt.flag == "--set" for doubt in self.doubts)


def advised(outcome: Outcome, advice: Advice) -> Outcome:
    flags = (word for doubt in advice.doubts for word in (doubt.flag, doubt.argument))
    command = shlex.join([*_COMMAND, *flags])
    question = "; ".join(doubt.text for doubt in advice.doubts)
    if outcome.fresh and not advice.has_renames:
        # It still replays, so only a name that may have been renamed is worth a word.
        step = f"{question}. If so, run `{command}`, and otherwise `promptreview replay --update`."
        return replace(outcome, next_step=step) if question else outcome
    step = f"if that is right, run `{command}`." if question else f"run `{command}` and commit."
    if any(doubt.flag == "--set" for doubt in advice.doubts):
        step += " If the value differs by turn, record again first, and leave out --set."
    # With no candidate, or an update would pin what the builder makes of a missing value.
    reason = f"the code was refactored: {question or '; '.join(advice.steps)}"
    return Outcome(outcome.path, "error", outcome.tested, reason, next_step=step)


def where_to(modules: list[str]) -> str:
    """To end a message about a builder or a module that is gone."""
    if not modules:
        return ""
    return (
        f". If it has moved to {' or '.join(modules[:3])}, name that in `builders` and run "
        f"`{shlex.join(_COMMAND)}`"
    )
