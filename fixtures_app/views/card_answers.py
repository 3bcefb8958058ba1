"""What the model answered in a card's fixtures, a few fixtures at a time."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.paginator import Paginator

from fixtures_app.content.comparisons import Sides, compared
from fixtures_app.models import Card, Change, Project
from fixtures_app.panes.answers import ShownAnswers, answers_of

_FIXTURES = 3
_ANSWERS = 4


@dataclass(frozen=True)
class Example:
    project: Project
    change: Change

    @property
    def answers(self) -> list[ShownAnswers]:
        return self._worth_showing[:_ANSWERS]

    @property
    def more(self) -> int:
        return len(self._worth_showing[_ANSWERS:])

    @cached_property
    def _worth_showing(self) -> list[ShownAnswers]:
        sections = compared(self.project, Sides.of(self.change)).comparison.sections
        every = list(answers_of(sections).values())
        return [each for each in every if each.differ or each.needs_a_look] or every


def answers_context(project: Project, card: Card, number: int) -> dict[str, Any]:
    changes = card.changes.filter(has_answers=True).defer("edits", "findings", "lanes")
    page = Paginator(changes.order_by("path", "pk"), _FIXTURES).get_page(number)
    examples = [Example(project, each) for each in page]
    return {"card": card, "examples": examples, "examples_page": page}
