"""Removing a secret from a project, with everything that was derived from it."""

from collections.abc import Collection

from django.db import connection
from django.utils import timezone

from fixtures_app.content import store
from fixtures_app.integrations import outbox
from fixtures_app.models import AuditEvent, Change, ChangeSet, Part, Project, User
from fixtures_app.models.fields import batches
from fixtures_app.operations.secret_search import Places, Search, derived_from
from fixtures_app.operations.secret_text import Secret, blank
from fixtures_app.prompts.indexing import forget_unread
from fixtures_app.review.analysis import DERIVED_FIELDS, Analyser
from fixtures_app.review.cards import make_cards
from fixtures_app.review.decisions import RefusedError
from fixtures_app.review.locking import Turns
from promptreview.compare.patterns import MaskBudget


def erase(
    project: Project, user: User, secret: Secret, shown: str, ticked: Collection[str], reason: str
) -> int:
    """`shown` is the key of the places that the admin saw. Returns how many were erased."""
    with project.locked():
        places = Search(project, secret).run()
        if places.key != shown:
            raise RefusedError("The places have changed since you searched. Look at them again.")
        places.whole.update({it: n for it, n in places.partial.items() if it.key in ticked})
        _erase_contents(project, places.contents)
        search = Search(project, secret, ticked)
        for row, blanked in list(search.rows()):
            row.update(**blanked)
        for old, report in search.reports():
            new = store.put_json(project, report)
            project.runs.filter(report=old).update(report=new)
            Part.objects.filter(run__project=project, report=old).update(report=new)
            project.blobs.filter(sha256=old).delete()
        # An upload under way may have read what is gone now.
        project.pruned_at = timezone.now()
        project.save(update_fields=["pruned_at"])
        entry = _log_entry(places, reason)
        AuditEvent.log(project, user, "erase", blank(entry, secret.whole_in(entry)))
        # A forge's comment that quotes the secret is written again. The others send nothing.
        outbox.enqueue(project, project.runs.filter(superseded=False))
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return places.count


def _erase_contents(project: Project, contents: dict[str, list[str]]) -> None:
    derived = derived_from(project, contents)
    for batch in batches(contents):
        # Content that no run names is deleted, not marked as erased, so it can be sent again.
        project.blobs.filter(sha256__in=[name for name in batch if not contents[name]]).delete()
        project.blobs.filter(sha256__in=batch).update(packed=b"", erased=True)
        project.readings.filter(content__in=batch).delete()
    forget_unread(project)
    budget = MaskBudget(refuses=())
    for change in project.changes.in_bulk(derived[Change]).values():
        Analyser(project, {}, [], budget).analyse(change)
        change.save(update_fields=[*DERIVED_FIELDS, "unavailable"])
    for change_set in project.change_sets.in_bulk(derived[ChangeSet]).values():
        changes = list(change_set.changes.order_by("entries__position"))
        make_cards(Turns(project), change_set, changes)


def _log_entry(places: Places, reason: str) -> str:
    erased = [f"{name} ({', '.join(paths)})" for name, paths in places.contents.items() if paths]
    blanked = dict.fromkeys(match.where for match in places.whole)
    return (
        f"erased {', '.join(erased) or 'no fixture'}; "
        f"blanked the text in {', '.join(blanked) or 'nothing else'}: {reason}"
    )
