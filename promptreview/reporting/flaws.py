"""Flaws as lines. The same line leads a terminal, a page and a forge's comment."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from promptreview.compare.groups import Group
from promptreview.compare.text.invisible import printable
from promptreview.flaws.flaw import Flaw, SharedFlaw
from promptreview.reporting.overview import OverviewLine
from promptreview.reporting.sources import Source
from promptreview.wording import count

_MOST_LINES = 5


class Told(NamedTuple):
    flaw: Flaw
    fixtures: int
    source: Source | None = None


def with_flaw_lines(flaws: Sequence[Told], overview: Iterable[OverviewLine]) -> list[OverviewLine]:
    """New flaws lead the overview, and mended ones end it."""
    lines = _lines(flaws)
    brought = [each for each in lines if each.severity == "urgent"]
    return [*brought, *overview, *lines[len(brought) :]]


def _lines(flaws: Sequence[Told]) -> list[OverviewLine]:
    lines = []
    for is_mended, label, noun in ((False, "Flaw", "flaw"), (True, "Flaw mended", "mended flaw")):
        own = [each for each in flaws if each.flaw.is_mended == is_mended]
        for flaw, fixtures, source in own[:_MOST_LINES]:
            place = f"in {count(fixtures, 'fixture')}" if fixtures > 1 else flaw.where
            origin = f"; from {source.lines[0]}" if source and source.lines else ""
            text = printable(f"{label}: {flaw.message} ({place}{origin})")
            lines.append(OverviewLine(flaw.severity, text))
        if rest := own[_MOST_LINES:]:
            more = f"and {count(len(rest), f'more {noun}')}"
            lines.append(OverviewLine(rest[0].flaw.severity, more))
    return lines


def places_of_causes(
    flaws: Iterable[SharedFlaw], groups: Sequence[Group[Any]]
) -> list[tuple[int, int] | None]:
    """For each flaw: the position of the card with its edit, and of that edit on the card."""
    places = {
        edit.usual.key: (number, position)
        for number, group in enumerate(groups)
        for position, edit in enumerate(group.edits)
    }
    return [places.get(each.flaw.edit) for each in flaws]
