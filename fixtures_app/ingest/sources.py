"""Asking the client where a run's edits come from, and storing its answer."""

from collections import defaultdict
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
    card_comes_first,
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
        by_card: dict[Card, dict[int, Source]] = defaultdict(dict)
        for question, card, position, edit in islice(_asked(run), MOST_QUESTIONS):
            source = found.get(question.id)
            if source and not (is_unexplained(edit, source) and card.pk in older):
                by_card[card][position] = source
        run.source_lines.filter(card__in=by_card).delete()
        SourceLines.objects.bulk_create(
            row for card, sources in by_card.items() for row in _rows(run, card, sources)
        )
        outbox.enqueue(project, [run])


def _rows(run: Run, card: Card, sources: dict[int, Source]) -> Iterator[SourceLines]:
    first = card_comes_first(card.shared_edits, sources)
    for edit, each in sources.items():
        yield SourceLines(
            edit=edit, lines=each.lines, more=each.more, card_comes_first=first, run=run, card=card
        )


def _asked(run: Run) -> Iterator[_Asked]:
    if run.own_id is None:
        return
    # A night changes no code, and with a guessed base the changed lines are not known.
    has_changed_lines = run.base_id and not run.base_guessed and run.event != Event.SCHEDULE
    cards = Card.objects.filter(change_set=run.own_id).exclude(undecided=0, rejected=0)
    for card in cards.order_by("position")[:MOST_QUESTIONS]:
        for position, edit in enumerate(card.shared_edits):
            question = question_about(edit, f"{card.pk}.{position}")
            if question and (question.field or has_changed_lines):
                yield _Asked(question, card, position, edit)


def _cards_with_older_edits(run: Run) -> set[int]:
    """Cards whose edits began before the base, so the lines changed since may not explain them."""
    bases = run.base.set_ids if run.base else []
    still_open = Change.objects.filter(sets__in=bases, candidate=False).exclude(
        state=State.APPROVED
    )
    cards = Card.objects.filter(
        change_set=run.own_id, rows__change__path__in=still_open.values("path")
    )
    return set(cards.values_list("pk", flat=True))
