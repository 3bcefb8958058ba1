"""Why an edit happened: what to look for in the repository, and what was found, in words.

It is advice. Nothing here reaches the gate.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from promptreview.compare.groups import SharedEdit
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.text.invisible import printable
from promptreview.wording import NO_VALUE

MOST_QUESTIONS = 200
MOST_LINES = 5
_LONGEST_TEXT = 2000


@dataclass(frozen=True)
class Question:
    """Asks the client which source lines name this response `field`, or hold these words."""

    id: str
    field: str = ""
    before: str = ""
    removed: str = ""
    added: str = ""
    after: str = ""


class CodeLine(NamedTuple):
    # From the repository's root.
    path: str
    number: int
    # The line is gone, and `number` is where it was in the base.
    removed: bool = False

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"


@dataclass(frozen=True)
class Source:
    """What a search found. With no lines it found none; a search that is unsure gives no Source."""

    lines: Sequence[CodeLine] = ()
    more: int = 0

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"lines": [line._asdict() for line in self.lines]}


def question_about(edit: SharedEdit, name: str) -> Question | None:
    usual = edit.usual
    if has_trait(usual.kind, Trait.FIELD):
        return Question(name, field=usual.name)
    is_written = has_trait(usual.kind, Trait.WRITTEN) and (usual.removed or usual.added)
    if not is_written or edit.severity == "info" or edit.is_refactoring:
        return None
    before = usual.before
    if not (before or usual.after or re.search(r"\s", usual.removed + usual.added)):
        # A value has no sentence, and in code it stands after its name: temperature=0.7.
        before = f"{re.split(r'[ .]', usual.title)[-1]} "
    texts = ("" if text == NO_VALUE else text for text in (usual.removed, usual.added))
    removed, added = (text[:_LONGEST_TEXT] for text in texts)
    return Question(name, "", before, removed, added, usual.after)


def is_unexplained(edit: SharedEdit, source: Source | None) -> bool:
    return bool(source and not source.lines and has_trait(edit.usual.kind, Trait.WRITTEN))


def unexplained_first(edits: Sequence[SharedEdit], sources: Mapping[int, Source]) -> list[int]:
    """The edits' positions, in the order to read them in."""
    positions = range(len(edits))
    return sorted(positions, key=lambda at: not _comes_first(edits[at], sources.get(at)))


def card_comes_first(edits: Sequence[SharedEdit], sources: Mapping[int, Source]) -> bool:
    return any(_comes_first(edit, sources.get(at)) for at, edit in enumerate(edits))


def _comes_first(edit: SharedEdit, source: Source | None) -> bool:
    """Something urgent, such as a broken answer, keeps its place unless a line explains it."""
    if source and has_trait(edit.usual.kind, Trait.WRITTEN):
        return not source.lines
    return edit.severity == "urgent"


def lead_in(edit: SharedEdit, source: Source) -> str:
    """The words before the lines."""
    if not has_trait(edit.usual.kind, Trait.FIELD):
        return "from" if source.lines else "unexplained: no changed source line holds these words"
    if source.lines:
        return "named in"
    return "no line of the project's code names this field; an SDK still may"


def describe_source(edit: SharedEdit, source: Source) -> str:
    lines = ", ".join(f"{line}{' (removed)' * line.removed}" for line in source.lines)
    more = f" and {source.more:,} more" if source.more else ""
    return printable(f"{lead_in(edit, source)} {lines}{more}".rstrip())
