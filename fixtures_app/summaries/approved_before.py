"""Which of a card's edits somebody has approved in other versions of the same fixtures.

After a merge or a rebase the bytes are new, and the edits are not. This is advice: no state and no
gate depends on it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Q, Window
from django.db.models.functions import RowNumber

from fixtures_app.models import Card, Change, Decision, Project, User
from fixtures_app.models.fields import batches
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from promptreview.compare.groups import SharedEdit

# A page looks no further than this many of a card's fixtures, and this many approvals.
_MOST_FIXTURES = 100
_MOST_APPROVALS = 500
_Shown = tuple[str, ...]


class ApprovedBefore(NamedTuple):
    users: list[User]
    # In how many of the card's fixtures, unless in all that have the edit.
    fixtures: int | None


class EarlierApprovals:
    def __init__(self, project: Project, cards: Iterable[Card]) -> None:
        wanted = [card.pk for card in cards if card.is_open and not card.must_be_opened]
        first = (
            Card.changes.through.objects.filter(card__in=wanted)
            .annotate(number=Window(RowNumber(), partition_by="card", order_by="change"))
            .filter(Q(number__lte=_MOST_FIXTURES))
        )
        self._paths: dict[int, list[list[str]]] = defaultdict(list)
        for card_id, *both in first.values_list("card", "change__path", "change__old_path"):
            self._paths[card_id].append(both)
        paths = {path for members in self._paths.values() for both in members for path in both}
        self._approvers = _approvers(project, paths - {""})

    def of(self, card: Card, edit: SharedEdit) -> ApprovedBefore | None:
        """None unless each wording of the edit was approved."""
        if edit.severity == "info":
            return None
        members = self._paths.get(card.pk, [])
        wordings = {variant.shown for variant in edit.variants}
        users: set[User] = set()
        approved: set[_Shown] = set()
        fixtures = 0
        for paths in members:
            known = (self._approvers.get(path, {}) for path in paths)
            found = [(shown, each[shown]) for each in known for shown in each.keys() & wordings]
            fixtures += bool(found)
            approved.update(shown for shown, _ in found)
            users.update(user for _, approvers in found for user in approvers)
        if approved != wordings:
            return None
        is_everywhere = fixtures >= edit.fixtures
        return ApprovedBefore(sorted(users, key=str), None if is_everywhere else fixtures)


def _approvers(project: Project, paths: Collection[str]) -> dict[str, dict[_Shown, set[User]]]:
    """For each path, who approved each edit."""
    approvals = (
        Decision.objects.standing()
        .filter(action=Decision.Action.APPROVE, deleted=False)
        .exclude(compared_with="")
        .select_related("user")
        .order_by("-pk")
    )
    decisions: dict[tuple[str, str], list[Decision]] = defaultdict(list)
    for batch in batches(map(keys.path, paths)):
        for each in approvals.filter(path_hash__in=batch)[:_MOST_APPROVALS]:
            if each.project_id == project.pk:
                decisions[each.subject, each.compared_with].append(each)
    approved = Change.objects.filter(state=State.APPROVED).defer("lanes", "findings")
    changes = [
        change
        for batch in batches({subject for subject, _ in decisions})
        for change in approved.filter(subject__in=batch)
        # Beside another left pane, the same bytes show edits that the reviewer never saw.
        if change.project_id == project.pk and (change.subject, change.old_content) in decisions
    ]
    on_cards = _card_approvers(changes)
    found: dict[str, dict[_Shown, set[User]]] = defaultdict(lambda: defaultdict(set))
    for change in changes:
        for edit in change.edit_list:
            for decision in decisions[change.subject, change.old_content]:
                # A fixture with two cards has its decision from whoever approved the second.
                by_card = decision.via == Decision.Via.GROUP and on_cards[change.pk, edit.shown]
                found[change.path][edit.shown] |= by_card or {decision.user}
    return found


def _card_approvers(changes: list[Change]) -> dict[tuple[int, _Shown], set[User]]:
    links = Card.changes.through.objects.exclude(card__approved_by=None)
    members: dict[int, list[int]] = defaultdict(list)
    for batch in batches(change.pk for change in changes):
        for card_id, change_id in links.filter(change__in=batch).values_list("card", "change"):
            members[card_id].append(change_id)
    edits = {change.pk: {edit.shown for edit in change.edit_list} for change in changes}
    found: dict[tuple[int, _Shown], set[User]] = defaultdict(set)
    for batch in batches(members):
        for card in Card.objects.filter(pk__in=batch).select_related("approved_by"):
            assert card.approved_by
            shown = {variant.shown for edit in card.shared_edits for variant in edit.variants}
            for change_id in members[card.pk]:
                for each in shown & edits[change_id]:
                    found[change_id, each].add(card.approved_by)
    return found
