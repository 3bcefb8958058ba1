"""What the check of a repository's prompt text comes to. The client sends it under these names."""

from collections.abc import Sequence
from dataclasses import dataclass

from promptreview.wording import count

MOST_EDITS = 500
MOST_UNPINNED = 200


@dataclass(frozen=True)
class SourceEdit:
    """An edit of prompt text, as the paragraphs before and after it."""

    path: str
    line: int
    name: str
    old: str
    new: str


@dataclass(frozen=True)
class Moved:
    """Prompt text that went from one file to another. Only a hash of its words is sent."""

    old_path: str
    path: str
    name: str
    digest: str


@dataclass(frozen=True)
class Stale:
    """Words that the source no longer says, and the fixtures that still do."""

    path: str
    line: int
    old: str
    new: str
    fixtures: Sequence[str]

    @property
    def sentence(self) -> str:
        number = len(self.fixtures)
        fixtures = f"{count(number, 'fixture')} still {'does' if number == 1 else 'do'}"
        return f"`{self.path}:{self.line}` no longer says this, and {fixtures}"


@dataclass(frozen=True)
class SourceCheck:
    unshown: Sequence[SourceEdit] = ()
    stale: Sequence[Stale] = ()
    # These two matter only to the owners of a source file: the other edits, and the moves.
    in_fixtures: Sequence[SourceEdit] = ()
    moved: Sequence[Moved] = ()
    # Why it did not run, if so.
    problem: str = ""


@dataclass(frozen=True)
class Unpinned:
    path: str
    line: int
    name: str
    # How many of its characters no fixture holds.
    size: int


@dataclass(frozen=True)
class PromptCoverage:
    """In characters."""

    total: int
    held: int
    # The longest first.
    unpinned: Sequence[Unpinned] = ()

    @property
    def sentence(self) -> str:
        if not self.total:
            return "No prompt text was found in the source"
        return (
            f"Fixtures hold {100 * self.held // self.total}% of the prompt text in the source "
            f"({self.held:,} of {count(self.total, 'character')})"
        )


HOW_TO_PIN = (
    "To pin a text, send it in a test with `capture = true`, or put `@promptreview.record` on the "
    "function that builds it."
)
