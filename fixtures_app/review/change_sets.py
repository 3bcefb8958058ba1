"""Storing a list of changes, with its cards."""

from fixtures_app.models import Change, ChangeSet, Entry, Project
from fixtures_app.review import states
from fixtures_app.review.cards import make_cards
from fixtures_app.review.refreshing import refresh_sets
from fixtures_app.rule import keys

_URGENT_FIRST = {"urgent": 0, "review": 1, "info": 2, "": 3}
_BATCH = 500


def save_set(project: Project, changes: list[Change]) -> ChangeSet | None:
    if not changes:
        return None
    key = keys.change_set(change.key for change in changes)
    if known := project.change_sets.filter(key=key).first():
        refresh_sets(project, [known])
        return known
    new = [change for change in changes if change.pk is None]
    states.derive(project, new)
    Change.objects.bulk_create(new, batch_size=_BATCH)
    changes = sorted(
        changes, key=lambda each: (_URGENT_FIRST[each.severity], each.path, each.candidate)
    )
    change_set = project.change_sets.create(key=key, size=len(changes))
    entries = (
        Entry(change_set=change_set, change=each, position=n) for n, each in enumerate(changes)
    )
    Entry.objects.bulk_create(entries, batch_size=_BATCH)
    make_cards(change_set, changes)
    return change_set
