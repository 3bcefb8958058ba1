"""Cards as pages show them: their edits, and what people have said about their fixtures."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple
from uuid import UUID

from django.db.models import Q

from fixtures_app.models import Card, Change, Decision, Run, User
from fixtures_app.panes.edits import ShownEdit
from fixtures_app.review.cards import CardMember
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.approved_before import EarlierApprovals
from fixtures_app.summaries.sources import ShownSource, sources_on
from promptreview.reporting.overview import heading
from promptreview.reporting.sources import Source, unexplained_first

# A longer card is read on a page of its own.
_LONGEST_CARD = 5000
_PREVIEW_EDITS = 3


class Rejection(NamedTuple):
    user: User
    reason: str
    batch: UUID


@dataclass
class ShownCard:
    card: Card
    every_edit: list[ShownEdit]
    edits: list[ShownEdit]
    # It is shown in part, so it has a link to the whole card and no Approve button.
    is_preview: bool
    rejections: list[Rejection] = field(default_factory=list)
    # The id and path of each member that has comments, and how many.
    comments: list[tuple[int, str, int]] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return heading([edit.shared for edit in sorted(self.every_edit, key=attrgetter("number"))])

    @property
    def unexplained(self) -> int:
        return sum(edit.source.unexplained for edit in self.every_edit if edit.source)

    @property
    def main_edits(self) -> list[ShownEdit]:
        return [edit for edit in self.edits if not edit.is_minor]

    @property
    def minor_edits(self) -> list[ShownEdit]:
        return [edit for edit in self.edits if edit.is_minor]

    @cached_property
    def approved_before(self) -> int:
        return sum(bool(edit.approved_before) for edit in self.every_edit)

    @property
    def left_out(self) -> int:
        return len(self.every_edit) - len(self.edits)

    @property
    def has_repeats(self) -> bool:
        """If some edits repeat, the card marks those that occur only once."""
        return self.card.size == 1 and any(edit.shared.times > 2 for edit in self.every_edit)

    @property
    def counts(self) -> str:
        card = self.card
        waiting = "waiting on other edits" if card.approved_by_id else "undecided"
        counts = {"approved": card.approved, "rejected": card.rejected, waiting: card.undecided}
        return ", ".join(f"{number:,} {state}" for state, number in counts.items() if number)

    @property
    def has_landed(self) -> bool:
        return self.card.final == self.card.size

    @property
    def first_undecided(self) -> int:
        card = self.card
        if 0 < card.undecided < card.size:
            return card.changes.filter(state=State.UNDECIDED).values_list("pk", flat=True)[0]
        return int(card.examples[0][0])


def shown_cards(run: Run, cards: list[Card], *, in_full: bool = False) -> list[ShownCard]:
    earlier = EarlierApprovals(run.project, cards)
    sources = sources_on(run, cards)
    shown = {
        card.pk: _shown(card, _edits(run, card, earlier, sources[card.pk]), in_full=in_full)
        for card in cards
    }
    _add_rejections(run, shown)
    _add_comments(run, shown)
    return list(shown.values())


def _edits(
    run: Run, card: Card, earlier: EarlierApprovals, sources: dict[int, Source]
) -> list[ShownEdit]:
    edits = card.shared_edits
    return [
        ShownEdit(
            edits[number],
            number,
            approved_before=earlier.of(card, edits[number]),
            source=ShownSource.of(run, edits[number], sources.get(number)),
        )
        for number in unexplained_first(edits, sources)
    ]


def _shown(card: Card, edits: list[ShownEdit], *, in_full: bool) -> ShownCard:
    if sum(edit.length for edit in edits) <= _LONGEST_CARD or (in_full and not card.must_be_opened):
        return ShownCard(card, edits, edits, is_preview=False)
    most = _PREVIEW_EDITS + min(sum(edit.is_folded for edit in edits), _PREVIEW_EDITS)
    return ShownCard(
        card, edits, [replace(edit, preview=True) for edit in edits[:most]], is_preview=True
    )


def _add_rejections(run: Run, shown: dict[int, ShownCard]) -> None:
    rejected = [pk for pk, each in shown.items() if each.card.rejected]
    members = CardMember.objects.filter(card__in=rejected, change__state=State.REJECTED)
    cards_of: dict[str, list[int]] = defaultdict(list)
    for card, *subjects in members.values_list("card", "change__subject", "change__old_subject"):
        for subject in filter(None, subjects):
            cards_of[subject].append(card)
    rejections = Decision.objects.filter(action=Decision.Action.REJECT).select_related("user")
    for decision in rejections.standing_on(run.project, cards_of):
        rejection = Rejection(decision.user, decision.reason, decision.batch)
        for card in cards_of[decision.subject]:
            if rejection not in shown[card].rejections:
                shown[card].rejections.append(rejection)


def _add_comments(run: Run, shown: dict[int, ShownCard]) -> None:
    project = run.project
    # A subject names its path in any project. With the project, SQLite would take the wrong index.
    discussed = Change.objects.filter(subject__in=project.comments.values("subject"))
    members = list(
        CardMember.objects.filter(card__in=shown, change__path__in=discussed.values("path"))
        .order_by("change__path")
        .values_list("card", "change", "change__path", "change__subject")[:400]
    )
    threads = {path: keys.comment_thread(branch=run.branch, path=path) for _, _, path, _ in members}
    subjects = [subject for *_, subject in members]
    comments = project.comments.filter(Q(subject__in=subjects) | Q(thread__in=threads.values()))
    counts = Counter(comments.values_list("subject", "thread"))
    for card, change, path, subject in members:
        found = sum(
            n for (on, thread), n in counts.items() if on == subject or thread == threads[path]
        )
        if found:
            shown[card].comments.append((change, path, found))
