"""Reading the new files that a large upload left for later, so that a broken one is flagged."""

import time

from django.db.models import F, QuerySet

from fixtures_app.content.giving_way import give_way
from fixtures_app.integrations import outbox
from fixtures_app.models import CardRow, Change, ChangeSet
from fixtures_app.review import standing, states
from fixtures_app.review.analysis import DERIVED_FIELDS, Analyser
from fixtures_app.review.change_sets import arrange_again
from promptreview.compare.version import COMPARISON_VERSION

_FILES_IN_A_TURN = 100
_SECONDS_IN_A_TURN = 1


def waiting() -> QuerySet[ChangeSet]:
    return ChangeSet.objects.filter(has_unread=True, comparison_version=COMPARISON_VERSION)


def read_some(project_id: int) -> bool:
    """False if nothing is left to read."""
    change_set = waiting().filter(project=project_id).select_related("project").last()
    if change_set is None:
        return False
    if changes := list(change_set.changes.filter(unread=True)[:_FILES_IN_A_TURN]):
        _read(change_set, changes)
    else:
        _finish(change_set)
    return True


def _read(change_set: ChangeSet, changes: list[Change]) -> None:
    project, read = change_set.project, []
    pruned_at, deadline = project.pruned_at, time.monotonic() + _SECONDS_IN_A_TURN
    for change in changes:
        give_way()
        Analyser(project, {}, []).analyse(change)
        read.append(change)
        if time.monotonic() > deadline:
            break
    with project.locked():
        # What was erased meanwhile must not come back in a finding.
        for change in read if project.pruned_at == pruned_at else ():
            change.save(update_fields=[*DERIVED_FIELDS, "unavailable"])
        # One of them may hold a rejected sentence.
        states.refresh(project, [change.pk for change in read])


def _finish(change_set: ChangeSet) -> None:
    """Cards are made again only if they lack something, since open pages name them."""
    shown = set(CardRow.objects.filter(card__change_set=change_set).values_list("change", "key"))
    found = change_set.changes.filter(old_content="").only(*standing.NEEDED).iterator(500)
    is_complete = all((each.pk, edit.key) in shown for each in found for edit in each.ids)
    project = change_set.project
    with project.locked():
        row = ChangeSet.objects.filter(pk=change_set.pk, has_unread=True)
        if row.update(has_unread=False, revision=F("revision") + 1):
            if not is_complete:
                arrange_again(project, change_set)
            # Also if nothing was found: the forge's comment says that files are being read.
            outbox.enqueue(project, change_set.runs.all())
