"""A change set's cards: its edits, grouped by the changes that share them."""

from collections import Counter
from collections.abc import Iterator

from fixtures_app.models import Card, CardRow, Change, ChangeSet
from fixtures_app.models.fields import batches, insert
from fixtures_app.review import states
from fixtures_app.review.flaws import flaws_to_store
from fixtures_app.review.locking import ROWS_IN_A_TURN, Turns
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import UNSHOWN
from promptreview.compare.answers.tokens import Tokens
from promptreview.compare.findings import Edit
from promptreview.compare.groups import Group, group_edits
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.reporting.overview import heading, overview
from promptreview.stored import from_stored, to_stored

_EXAMPLES = 3
_BATCH = 500
# Characters that one page can show.
_LONGEST_CARD = 2_000_000
_ROW_COLUMNS = (
    "card_id",
    "edit",
    "change_id",
    "key",
    "spot",
    "state",
    "reviews",
    "earlier_reviews",
    "waits",
)


def make_cards(turns: Turns, change_set: ChangeSet, changes: list[Change]) -> None:
    """Replaces the set's cards, and works out where each of their edits stands."""
    edits = {change: change.edit_list for change in changes}
    groups = group_edits(edits)
    memberships = Counter(change.pk for group in groups for change in group.members)
    cards = (
        Card(
            change_set=change_set,
            position=position,
            heading=heading(group.edits),
            severity=group.severity,
            size=len(group.members),
            edit_count=len(group.edits),
            with_other_edits=sum(memberships[change.pk] > 1 for change in group.members),
            reverts=sum(change.is_revert for change in group.members),
            must_be_opened=_must_be_opened(group),
            has_answers=any(change.has_answers for change in group.members),
            examples=[
                (change.pk, str(change), change.asked) for change in group.members[:_EXAMPLES]
            ],
            edits=[list(map(to_stored, edit.variants)) for edit in group.edits],
        )
        for position, group in enumerate(groups)
    )
    with turns.next():
        change_set.cards.all().delete()
    places: dict[object, tuple[int, int]] = {}
    for batch in batches(cards, ROWS_IN_A_TURN):
        with turns.next():
            Card.objects.bulk_create(batch, batch_size=_BATCH)
        places |= {
            _name(variant): (card.pk, position)
            for card in batch
            for position, shared in enumerate(groups[card.position].edits)
            for variant in shared.variants
        }
    for members in batches(changes, ROWS_IN_A_TURN):
        rows = [row for each in members for row in _rows(each, edits[each], places)]
        with turns.next():
            insert(CardRow, _ROW_COLUMNS, rows)
            states.refresh(change_set.project, [each.pk for each in members])
    change_set.comparison_version = COMPARISON_VERSION
    change_set.has_unread = any(change.unread for change in changes)
    change_set.overview = [*overview(groups, _tokens(changes)), *flaws_to_store(changes, groups)]
    with turns.next():
        change_set.save(update_fields=["comparison_version", "has_unread", "overview"])
        states.recount(change_set)


def _name(edit: Edit) -> object:
    return edit.shown, bool(edit.refactoring)


def _rows(
    change: Change, edits: list[Edit], places: dict[object, tuple[int, int]]
) -> Iterator[tuple[object, ...]]:
    own = [places[_name(edit)] for edit in edits]
    on_each_card = {(card, UNSHOWN) for card, _ in own}
    for each in change.ids:
        for place in on_each_card if each.position == UNSHOWN else [own[each.position]]:
            yield *place, change.pk, each.key, each.spot, State.UNDECIDED.value, "", "", ""


def _tokens(changes: list[Change]) -> list[Tokens]:
    """Once for each path: a candidate stands in for what was committed there."""
    by_path = {each.path: each for each in sorted(changes, key=lambda each: each.candidate)}
    return [from_stored(Tokens, each.tokens) for each in by_path.values()]


def _must_be_opened(group: Group[Change]) -> bool:
    edits = [each for edit in group.edits for each in edit.variants]
    read = [edit for edit in edits if not has_trait(edit.kind, Trait.FOLDED)]
    return (
        any(edit.cut or has_trait(edit.kind, Trait.MUST_BE_OPENED) for edit in read)
        or any(change.unavailable for change in group.members)
        or sum(len(text) for edit in read for text in edit.shown[1:]) > _LONGEST_CARD
    )
