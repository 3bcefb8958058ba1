"""Removing a secret from a project, with everything that was derived from it."""

from django.db import connection
from django.db.models import Q
from django.utils import timezone

from fixtures_app.content import store
from fixtures_app.integrations import outbox
from fixtures_app.models import AuditEvent, Change, ChangeSet, Part, Project, User
from fixtures_app.models.fields import batches
from fixtures_app.operations.secret_search import Places, Secret, find
from fixtures_app.review.analysis import DERIVED_FIELDS, Analyser
from fixtures_app.review.cards import make_cards
from fixtures_app.review.decisions import RefusedError
from fixtures_app.review.locking import Turns
from promptreview.compare.patterns import MaskBudget
from promptreview.wording import count


def erase(project: Project, user: User, secret: Secret, shown: str, reason: str) -> Places:
    """`shown` is the key of the places that the admin saw."""
    with project.locked():
        places = find(project, secret)
        if places.key != shown:
            raise RefusedError("The places have changed since you searched. Look at them again.")
        for mention in places.mentions:
            # Not through the default manager, which keeps a decision from being edited.
            type(mention.row)._base_manager.filter(pk=mention.row.pk).update(**mention.blanked)
        for report in places.reports:
            _blank_report(project, secret, report)
        _derive_again(project, _erase_contents(project, places.contents))
        # An upload under way may have read what is gone now.
        project.pruned_at = timezone.now()
        project.save(update_fields=["pruned_at"])
        AuditEvent.log(project, user, "erase", secret.blank(_log_entry(places, reason)))
        # A forge's comment that quotes the secret is written again. The others send nothing.
        outbox.enqueue(project, project.runs.filter(superseded=False))
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return places


def _blank_report(project: Project, secret: Secret, report: str) -> None:
    blanked = store.put_json(project, secret.blank_report(store.get_json(project, report)))
    project.runs.filter(report=report).update(report=blanked)
    Part.objects.filter(run__project=project, report=report).update(report=blanked)
    project.blobs.filter(sha256=report).delete()


def _erase_contents(project: Project, contents: dict[str, list[str]]) -> set[Change]:
    """Returns the changes that had one of them as a side."""
    changes: set[Change] = set()
    for batch in batches(contents):
        # Content that no run names is deleted, not marked as erased, so it can be sent again.
        project.blobs.filter(sha256__in=[name for name in batch if not contents[name]]).delete()
        project.blobs.filter(sha256__in=batch).update(packed=b"", erased=True)
        project.readings.filter(content__in=batch).delete()
        changes.update(project.changes.filter(Q(old_content__in=batch) | Q(new_content__in=batch)))
    return changes


def _derive_again(project: Project, changes: set[Change]) -> None:
    budget = MaskBudget(refuses=())
    for change in changes:
        Analyser(project, {}, [], budget).analyse(change)
        change.save(update_fields=[*DERIVED_FIELDS, "unavailable"])
    change_sets = {
        change_set
        for batch in batches(changes)
        for change_set in ChangeSet.objects.filter(changes__in=batch).distinct()
    }
    for change_set in change_sets:
        make_cards(
            Turns(project), change_set, list(change_set.changes.order_by("entries__position"))
        )


def _log_entry(places: Places, reason: str) -> str:
    erased = [f"{name} ({', '.join(paths)})" for name, paths in places.contents.items() if paths]
    blanked = [f"{each.what.lower()} {each.row.pk}" for each in places.mentions]
    blanked += [count(len(places.reports), "replay report")] if places.reports else []
    return (
        f"erased {', '.join(erased) or 'no fixture'}; "
        f"blanked the text in {', '.join(blanked) or 'nothing else'}: {reason}"
    )
