"""Storing a list of changes, with its groups."""

from collections import Counter

from fixtures_app import states
from fixtures_app.ingest.analysis import SHAPE_FINDINGS
from fixtures_app.models import Change, ChangeSet, Entry, Group, Project
from promptreview.compare.groups import group_edits
from promptreview.hashing import fingerprint

_URGENT_FIRST = {"urgent": 0, "review": 1, "info": 2, "": 3}
_EXAMPLES = 3
_BATCH = 500


def save_set(project: Project, changes: list[Change]) -> ChangeSet | None:
    if not changes:
        return None
    key = fingerprint(sorted(change.key for change in changes))
    if known := project.change_sets.filter(key=key).first():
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
    _save_groups(change_set, changes)
    states.recount(change_set)
    return change_set


def _save_groups(change_set: ChangeSet, changes: list[Change]) -> None:
    found = group_edits({change: change.distinct_edits for change in changes})
    memberships = Counter(change.pk for group in found for change in group.members)
    groups = [
        Group(
            change_set=change_set,
            position=position,
            severity=group.severity,
            size=len(group.members),
            entangled=sum(memberships[change.pk] > 1 for change in group.members),
            needs_note=any(edit.kind in SHAPE_FINDINGS for edit in group.edits),
            examples=[(change.pk, str(change)) for change in group.members[:_EXAMPLES]],
            edits=group.edits,
        )
        for position, group in enumerate(found)
    ]
    Group.objects.bulk_create(groups, batch_size=_BATCH)
    link = Group.changes.through
    links = (
        link(group_id=saved.pk, change_id=change.pk)
        for saved, group in zip(groups, found, strict=True)
        for change in group.members
    )
    link.objects.bulk_create(links, batch_size=_BATCH)
