"""Storing a list of changes, with its cards."""

from collections.abc import Iterable
from uuid import uuid4

from fixtures_app.models import Change, ChangeSet, Entry, Project
from fixtures_app.models.fields import batches, insert
from fixtures_app.review.cards import make_cards
from fixtures_app.review.locking import ROWS_IN_A_TURN, Turns
from fixtures_app.review.refreshing import refresh_sets
from fixtures_app.rule import keys

_URGENT_FIRST = {"urgent": 0, "review": 1, "info": 2, "": 3}


def save_set(project: Project, changes: list[Change]) -> ChangeSet | None:
    """Without the lock, this writes in turns. A set gets its key last, so a half-written one is
    never found, and is left to pruning."""
    if not changes:
        return None
    turns = Turns(project)
    key = keys.change_set(change.key for change in changes)
    if known := project.change_sets.filter(key=key).first():
        refresh_sets(project, [known])
        return known
    changes = _in_order(changes)
    with turns.next():
        change_set = project.change_sets.create(key=uuid4().hex, size=len(changes))
    for batch in batches(enumerate(changes), ROWS_IN_A_TURN):
        with turns.next():
            _save_new(project, [change for _, change in batch if change.pk is None])
            _save_entries(change_set, batch)
    make_cards(turns, change_set, changes)
    with turns.next():
        if other := project.change_sets.filter(key=key).first():
            return other
        change_set.key = key
        change_set.save(update_fields=["key"])
    return change_set


def arrange_again(project: Project, change_set: ChangeSet) -> None:
    """With the lock, after its changes got other findings."""
    changes = _in_order(change_set.changes.all())
    change_set.entries.all().delete()
    _save_entries(change_set, enumerate(changes))
    make_cards(Turns(project), change_set, changes)


def _in_order(changes: Iterable[Change]) -> list[Change]:
    return sorted(
        changes, key=lambda each: (_URGENT_FIRST[each.severity], each.path, each.candidate)
    )


def _save_entries(change_set: ChangeSet, numbered: Iterable[tuple[int, Change]]) -> None:
    entries = ((change_set.pk, change.pk, position) for position, change in numbered)
    insert(Entry, ("change_set_id", "change_id", "position"), entries)


def _save_new(project: Project, changes: list[Change]) -> None:
    """Another upload may have stored some of them since they were planned."""
    stored = {
        key: pk
        for batch in batches(change.key for change in changes)
        for key, pk in project.changes.filter(key__in=batch).values_list("key", "pk")
    }
    for change in changes:
        change.pk = stored.get(change.key)
    Change.objects.bulk_create([each for each in changes if each.pk is None], batch_size=500)
