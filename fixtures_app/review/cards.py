"""A change set's cards: its edits, grouped by the changes that share them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from django.db.models import Exists, OuterRef

from fixtures_app.models import Card, Change, ChangeSet
from fixtures_app.models.fields import batches, insert
from fixtures_app.review import states
from fixtures_app.review.locking import ROWS_IN_A_TURN, Turns
from fixtures_app.rule.acceptance import State
from promptreview.compare.answers.tokens import Tokens
from promptreview.compare.findings import Edit
from promptreview.compare.groups import Group, group_edits, urgent_first
from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.reporting.overview import overview
from promptreview.stored import from_stored, to_stored

_EXAMPLES = 3
_BATCH = 500
# Characters that one page can show.
_LONGEST_CARD = 2_000_000
CardMember = Card.changes.through


def make_cards(turns: Turns, change_set: ChangeSet, changes: list[Change]) -> None:
    """Replaces the set's cards. An approved card's approval stays with the edits that it showed."""
    groups = sorted(_groups(change_set, changes), key=lambda each: urgent_first(each[0]))
    memberships = Counter(change.pk for group, _ in groups for change in group.members)
    cards = (
        Card(
            change_set=change_set,
            position=position,
            severity=group.severity,
            size=len(group.members),
            with_other_edits=sum(memberships[change.pk] > 1 for change in group.members),
            needs_note=any(has_trait(edit.usual.kind, Trait.NEEDS_NOTE) for edit in group.edits),
            reverts=sum(change.is_revert for change in group.members),
            must_be_opened=_must_be_opened(group),
            has_answers=any(change.has_answers for change in group.members),
            examples=[
                (change.pk, str(change), change.asked) for change in group.members[:_EXAMPLES]
            ],
            edits=[list(map(to_stored, edit.variants)) for edit in group.edits],
            approved_by_id=approved.approved_by_id if approved else None,
            batch=approved.batch if approved else None,
            note=approved.note if approved else "",
        )
        for position, (group, approved) in enumerate(groups)
    )
    with turns.next():
        change_set.cards.all().delete()
    members = []
    for batch in batches(cards, ROWS_IN_A_TURN):
        with turns.next():
            Card.objects.bulk_create(batch, batch_size=_BATCH)
        members += [
            (card.pk, each.pk) for card in batch for each in groups[card.position][0].members
        ]
    for links in batches(members, 10 * ROWS_IN_A_TURN):
        with turns.next():
            insert(CardMember, ("card_id", "change_id"), links)
    change_set.comparison_version = COMPARISON_VERSION
    change_set.has_unread = any(change.unread for change in changes)
    change_set.overview = overview((group for group, _ in groups), _tokens(changes))
    with turns.next():
        change_set.save(update_fields=["comparison_version", "has_unread", "overview"])
        states.recount(change_set)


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


def reopen_cards(changes: Iterable[Change]) -> None:
    """An undecided change whose cards are all approved would leave nothing to click."""
    for batch in batches(change.pk for change in changes):
        members = CardMember.objects.filter(change__in=batch, change__state=State.UNDECIDED)
        still_open = CardMember.objects.filter(
            change=OuterRef("change"),
            card__change_set=OuterRef("card__change_set"),
            card__approved_by=None,
        )
        stuck = members.exclude(Exists(still_open)).values("card")
        Card.objects.filter(pk__in=stuck).update(approved_by=None, batch=None, note="")


def _groups(
    change_set: ChangeSet, changes: list[Change]
) -> Iterator[tuple[Group[Change], Card | None]]:
    """Each group, with the approved card that showed its edits, if there was one."""
    approved_cards: dict[int, list[tuple[Card, list[Edit]]]] = defaultdict(list)
    for card in change_set.cards.exclude(approved_by=None):
        shown = [variant for edit in card.shared_edits for variant in edit.variants]
        for change_id in card.changes.values_list("pk", flat=True):
            approved_cards[change_id].append((card, shown))
    by_approval: dict[Card | None, dict[Change, list[Edit]]] = defaultdict(dict)
    for change in changes:
        edits = change.edit_list
        approvals = [_card_that_showed(edit, approved_cards[change.pk]) for edit in edits]
        if change.state == State.UNDECIDED and all(approvals):
            # Only a click accepts a fixture, so there has to be something left to click.
            approvals = [None] * len(edits)
        for edit, approval in zip(edits, approvals, strict=True):
            by_approval[approval].setdefault(change, []).append(edit)
    for approval, edits_of in by_approval.items():
        yield from ((group, approval) for group in group_edits(edits_of))


def _card_that_showed(edit: Edit, cards: list[tuple[Card, list[Edit]]]) -> Card | None:
    return next((card for card, shown in cards if any(_shows(each, edit) for each in shown)), None)


def _shows(shown: Edit, edit: Edit) -> bool:
    """Another version may key an edit differently or word it differently, though not both.

    It may also show more or less of the text around it.
    """
    is_same = shown.key == edit.key or (shown.kind, shown.title) == (edit.kind, edit.title)
    if not is_same or shown.cut or edit.cut:
        return False
    if has_trait(edit.kind, Trait.FOLDED):
        return True
    return (
        (shown.removed, shown.added) == (edit.removed, edit.added)
        and (shown.before.endswith(edit.before) or edit.before.endswith(shown.before))
        and (shown.after.startswith(edit.after) or edit.after.startswith(shown.after))
    )
