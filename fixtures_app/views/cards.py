"""Cards as pages show them: their edits, and what people have decided and said of those."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from fixtures_app.models import Card, CardRow, Comment, Review, Run, User
from fixtures_app.panes.edits import ShownEdit
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import UNSHOWN
from fixtures_app.rule.gate import Owed
from fixtures_app.summaries.edits import Standing, comments_on_fixtures, standings
from fixtures_app.summaries.owners import Part, waiting_for, whom
from fixtures_app.summaries.sources import ShownSource, sources_on
from promptreview.compare.kinds import Trait, has_trait
from promptreview.reporting.overview import heading
from promptreview.reporting.sources import Source, unexplained_first

# A longer card is read on a page of its own.
_LONGEST_CARD = 5000
_PREVIEW_EDITS = 3


@dataclass
class ShownCard:
    card: Card
    reader: User
    every_edit: list[ShownEdit]
    # By the edit's position.
    standings: dict[int, Standing]
    in_full: bool
    # The id and path of each member that has comments of its own, and how many.
    discussed: list[tuple[int, str, int]]
    # What the tests said of its members, such as that an answer has yet to be recorded again.
    test_notes: list[str]
    part: Part | None = None

    @cached_property
    def approved_edits(self) -> list[ShownEdit]:
        """Folded away, if something else on the card still needs a person."""
        if not (self.card.undecided or self.card.rejected):
            return []
        return [edit for edit in self.every_edit if self._state(edit) == State.APPROVED]

    @cached_property
    def edits_of_others(self) -> list[ShownEdit]:
        """Folded away, if the reader has a part of their own here."""
        part = self.part
        undecided = [it for it in self.every_edit if self._state(it) == State.UNDECIDED]
        others = [
            it
            for it in undecided
            if part and not part.has(self._of(it).waits, self._of(it).is_anyones)
        ]
        return others if len(others) < len(undecided) else []

    @property
    def heading(self) -> str:
        """It names only the reader's part."""
        if self.edits_of_others:
            return heading([edit.shared for edit in self._unfolded])
        return self.card.heading

    @property
    def others_wait_for(self) -> str:
        return whom(wait for edit in self.edits_of_others for wait in self._of(edit).waits)

    @cached_property
    def waiting_for(self) -> list[str]:
        shown = (wait for edit in self._unfolded for wait in self._of(edit).waits)
        return [said for said, _ in waiting_for([*shown, *self.standings[UNSHOWN].waits])]

    @property
    def hides_an_owned_edit(self) -> bool:
        return bool(self.standings[UNSHOWN].waits) and not any(
            self._of(it).waits for it in self.every_edit
        )

    @cached_property
    def _unfolded(self) -> list[ShownEdit]:
        folded = {edit.number for edit in (*self.approved_edits, *self.edits_of_others)}
        return [edit for edit in self.every_edit if edit.number not in folded]

    @cached_property
    def is_preview(self) -> bool:
        """It is shown in part, so it has a link to the whole card and no Approve button."""
        fits = sum(edit.length for edit in self._unfolded) <= _LONGEST_CARD
        return not (fits or (self.in_full and not self.card.must_be_opened))

    @cached_property
    def edits(self) -> list[ShownEdit]:
        edits = self._unfolded
        if not self.is_preview:
            return edits
        most = _PREVIEW_EDITS + min(sum(edit.is_folded for edit in edits), _PREVIEW_EDITS)
        return [replace(edit, preview=True) for edit in edits[:most]]

    @property
    def positions(self) -> str:
        """What its Approve button covers."""
        return ",".join(str(edit.number) for edit in self._unfolded)

    @property
    def main_edits(self) -> list[ShownEdit]:
        return [edit for edit in self.edits if not edit.is_minor]

    @property
    def minor_edits(self) -> list[ShownEdit]:
        return [edit for edit in self.edits if edit.is_minor]

    @property
    def left_out(self) -> int:
        return len(self._unfolded) - len(self.edits)

    @property
    def unexplained(self) -> int:
        return sum(edit.source.unexplained for edit in self._unfolded if edit.source)

    @property
    def needs_note(self) -> bool:
        return any(has_trait(edit.usual.kind, Trait.NEEDS_NOTE) for edit in self._unfolded)

    @property
    def has_repeats(self) -> bool:
        """If some edits repeat, the card marks those that occur only once."""
        return self.card.size == 1 and any(edit.shared.times > 2 for edit in self.every_edit)

    @property
    def only_unshown(self) -> bool:
        return bool(self.card.undecided) and not self.card.undecided_edits

    @cached_property
    def reviews(self) -> list[tuple[Review, int]]:
        """Each with the number of this card's edits that it covers."""
        covered = Counter(each for edit in self.every_edit for each in self._of(edit).reviews)
        # Who decided only the hidden differences. The others are named beside their edits.
        unshown = (each for each in self.standings[UNSHOWN].reviews if not each.edit_count)
        covered.update(dict.fromkeys(unshown, 0))
        return sorted(covered.items(), key=lambda each: each[0].pk)

    @property
    def approvers(self) -> list[User]:
        reviews = (each for edit in self.approved_edits for each in self._of(edit).reviews)
        return list(dict.fromkeys(each.user for each in reviews))

    @property
    def can_approve(self) -> bool:
        """Also after a colleague has, so that both are on record."""
        own = [
            n for each, n in self.reviews if (each.user, each.action) == (self.reader, "approve")
        ]
        own_rejection = any(
            (each.user, each.action) == (self.reader, "reject") for each, _ in self.reviews
        )
        return bool(self.card.undecided) or own_rejection or not own

    @property
    def comments(self) -> list[Comment]:
        said = {each for edit in self.every_edit for each in self._of(edit).comments}
        return sorted(said, key=lambda each: each.pk)

    @property
    def state(self) -> State:
        card = self.card
        return (
            State.REJECTED
            if card.rejected
            else State.UNDECIDED
            if card.undecided
            else State.APPROVED
        )

    @property
    def is_approved(self) -> bool:
        return self.state == State.APPROVED

    @property
    def counts(self) -> str:
        """Empty if all of it is in one state."""
        card, edits = self.card, Counter(map(self._state, self.every_edit))
        if len(edits) > 1:
            counts, noun = edits, "edits"
        else:
            approved = max(card.size - card.undecided - card.rejected, 0)
            numbers = {State.APPROVED: approved, State.REJECTED: card.rejected}
            counts, noun = +Counter(numbers | {State.UNDECIDED: card.undecided}), "fixtures"
        said = ", ".join(f"{number:,} {state}" for state, number in sorted(counts.items()))
        return f"{noun}: {said}" if len(counts) > 1 else ""

    @property
    def has_landed(self) -> bool:
        return self.card.final == self.card.size

    @property
    def first_undecided(self) -> int:
        card = self.card
        if 0 < card.undecided < card.size:
            return card.rows.filter(state=State.UNDECIDED).values_list("change", flat=True)[0]
        return int(card.examples[0][0])

    def _of(self, edit: ShownEdit) -> Standing:
        return self.standings[edit.number]

    def _state(self, edit: ShownEdit) -> State:
        return self._of(edit).state


def shown_cards(
    run: Run, reader: User, cards: list[Card], *, in_full: bool = False, part: Part | None = None
) -> list[ShownCard]:
    sources, standing = sources_on(run, cards), standings(run, cards)
    comments = Counter((change, path) for change, path, _ in comments_on_fixtures(run))
    rows = CardRow.objects.filter(card__in=cards, change__in=[change for change, _ in comments])
    members = set(rows.values_list("card", "change"))
    notes = _test_notes(run, cards)
    return [
        ShownCard(
            card,
            reader,
            _edits(run, card, sources[card.pk], standing[card.pk]),
            standing[card.pk],
            in_full,
            [(pk, path, n) for (pk, path), n in comments.items() if (card.pk, pk) in members],
            sorted(notes[card.pk]),
            part,
        )
        for card in cards
    ]


def _test_notes(run: Run, cards: list[Card]) -> dict[int, set[str]]:
    unmet = (each for each in run.obligations if each.owed == Owed.VERDICT and not each.is_met)
    reasons = {path: reason for each in unmet for path, reason in each.examples if reason}
    rows = CardRow.objects.filter(card__in=cards, change__path__in=reasons)
    notes: dict[int, set[str]] = defaultdict(set)
    for card, path in rows.values_list("card", "change__path").distinct():
        notes[card].add(reasons[path])
    return notes


def _edits(
    run: Run, card: Card, sources: dict[int, Source], standing: dict[int, Standing]
) -> list[ShownEdit]:
    edits = card.shared_edits
    return [
        ShownEdit(
            edits[number],
            number,
            standing=standing[number],
            source=ShownSource.of(run, edits[number], sources.get(number)),
        )
        for number in unexplained_first(edits, sources)
    ]
