"""Asking the client where a run's edits come from, and storing its answer."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from fixtures_app.integrations import outbox
from fixtures_app.models import Card, Change, Event, Project, Run, SourceLines
from fixtures_app.rule.acceptance import State
from promptreview.compare.groups import SharedEdit
from promptreview.reporting.sources import (
    MOST_QUESTIONS,
    Question,
    Source,
    is_unexplained,
    question_about,
)


class _Asked(NamedTuple):
    question: Question
    card: Card
    position: int
    edit: SharedEdit


def questions_about(run: Run) -> list[Question]:
    return [each.question for each in islice(_asked(run), MOST_QUESTIONS)]


def save_sources(project: Project, run_id: int, found: Mapping[str, Source]) -> None:
    """An answer to a question that the run no longer has is dropped."""
    with project.locked():
        run = project.runs.select_related("base").get(pk=run_id)
        older = _cards_with_older_edits(run)
        rows = []
        for question, card, position, edit in islice(_asked(run), MOST_QUESTIONS):
            source = found.get(question.id)
            unexplained = is_unexplained(edit, source)
            if source and not (unexplained and card.pk in older):
                rows.append(
                    SourceLines(
                        run=run,
                        card=card,
                        edit=position,
                        lines=source.lines,
                        more=source.more,
                        unexplained=unexplained,
                    )
                )
        SourceLines.objects.bulk_create(
            rows,
            update_conflicts=True,
            unique_fields=["run", "card", "edit"],
            update_fields=["lines", "more", "unexplained"],
        )
        outbox.enqueue(project, [run])


def _asked(run: Run) -> Iterator[_Asked]:
    if run.own_id is None:
        return
    # A night changes no code, and with a guessed base the changed lines are not known.
    has_changed_lines = run.base_id and not run.base_guessed and run.event != Event.SCHEDULE
    cards = Card.objects.filter(change_set=run.own_id, undecided__gt=0).order_by("position")
    for card in cards[:MOST_QUESTIONS]:
        for position, edit in enumerate(card.shared_edits):
            question = question_about(edit, f"{card.pk}.{position}")
            if question and (question.field or has_changed_lines):
                yield _Asked(question, card, position, edit)


def _cards_with_older_edits(run: Run) -> set[int]:
    """Their left pane is older than the base, so an earlier commit may explain them."""
    bases = run.base.set_ids if run.base else []
    still_open = Change.objects.filter(sets__in=bases, candidate=False).exclude(
        state=State.APPROVED
    )
    cards = Card.objects.filter(change_set=run.own_id, changes__path__in=still_open.values("path"))
    return set(cards.values_list("pk", flat=True))
