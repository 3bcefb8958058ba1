"""Who a run waits for, in words, and whether that is the reader."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fixtures_app.models import CardRow, ChangeSet, Review, Run
from fixtures_app.people.authors import authors_of, people
from fixtures_app.people.owners import reviewers_of
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import UNSHOWN
from fixtures_app.rule.owners import Wait
from fixtures_app.summaries.edits import reviews_of, waits_in
from promptreview.wording import count, some_of


def waiting_for(waits: Iterable[Wait]) -> list[tuple[str, str]]:
    """For each rule, such as "Waiting for Legal: Safety", and what to do if it cannot be met."""
    by_rule: dict[tuple[str, int], list[Wait]] = defaultdict(list)
    for wait in waits:
        by_rule[wait.name, wait.rule].append(wait)
    said = []
    for (name, _), own in sorted(by_rule.items()):
        places, lacking = (
            some_of([*dict.fromkeys(it.place for it in own)]),
            max(it.lacking for it in own),
        )
        more = f" ({count(lacking, 'approval')})" if lacking > 1 else ""
        remedy = "this rule has too few members, so an admin must add one under Settings → Owners"
        said.append(
            (
                f"Waiting for {name}: {places}{more}",
                "" if all(it.can_be_met for it in own) else remedy,
            )
        )
    return said


def whom(waits: Iterable[Wait]) -> str:
    return " and ".join(sorted({wait.name for wait in waits})) or "any reviewer"


class Part(NamedTuple):
    """The edits of a run that are one reader's: those that they own, or else the unowned ones."""

    user: int
    is_owner: bool

    @classmethod
    def of(cls, change_set: ChangeSet, user: int) -> "Part | None":
        """None if nothing is owned, or if nothing is theirs."""
        is_owner = any(user in wait.people for wait in change_set.waits)
        return (
            cls(user, is_owner)
            if is_owner or (change_set.waits and not change_set.only_owners)
            else None
        )

    def has(self, waits: Sequence[Wait], is_anyones: bool) -> bool:
        return any(self.user in wait.people for wait in waits) if self.is_owner else is_anyones

    def cards_of_others(self, change_set: ChangeSet) -> dict[str, list[int]]:
        """The ids of the undecided cards with nothing of theirs, by whom those wait for."""
        rows = CardRow.objects.filter(
            card__change_set=change_set, card__rejected=0, state=State.UNDECIDED
        )
        stored: dict[int, set[str]] = defaultdict(set)
        for card, text in (
            rows.exclude(edit=UNSHOWN, waits="").values_list("card", "waits").distinct()
        ):
            stored[card].add(text)
        found: dict[str, list[int]] = defaultdict(list)
        for card, own in sorted(stored.items()):
            waits = [wait for each in own for wait in waits_in(each)]
            if not self.has(waits, "" in own):
                found[whom(waits)].append(card)
        return found


def is_for(run: Run, user_id: int) -> bool:
    """Does an edit that the run brings wait for any reviewer, or for this owner?"""
    sets = run.sets if run.landed else filter(None, [run.own])
    return any(
        each.waiting and (not each.only_owners or any(user_id in it.people for it in each.waits))
        for each in sets
    )


def owned_edits(run: Run) -> dict[str, set[int]]:
    """By a name for each edit and rule that waits, the people whom it waits for."""
    rows = CardRow.objects.filter(card__change_set__in=run.set_ids).exclude(waits="")
    found = rows.values_list("key", "waits").distinct() if run.waits else ()
    return {
        f"{wait.rule} {key[:12]}": {*wait.people} for key, each in found for wait in waits_in(each)
    }


def overrides(run: Run) -> list[Review]:
    if not run.project.reviews.filter(via=Review.Via.OVERRIDE).exists():
        return []
    return [each for each in reviews_of(run, State.APPROVED) if each.via == Review.Via.OVERRIDE]


def unknown_author(run: Run) -> str:
    """If the project forbids approving one's own change, and cannot tell whose this is."""
    if not (run.project.forbid_self_approval and run.own_waiting):
        return ""
    if any(each.wrote(run) for each in people(reviewers_of(run.project))):
        return ""
    names = some_of([each["names"][0] for each in authors_of(run) if each["names"]])
    return (
        f"Its author{f' ({names})' * bool(names)} is no reviewer that this dashboard knows, so "
        "nobody is kept from approving it. A reviewer's name in CI is under Settings → Members."
    )
