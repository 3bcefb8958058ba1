"""Removing content that held a secret, with everything that was derived from it."""

from django.db import connection
from django.db.models import Q

from fixtures_app.integrations import outbox
from fixtures_app.models import AuditEvent, Change, Group, Project, User
from promptreview.compare.findings import DistinctEdit, Finding

_ERASED = "content erased by an admin"


def erase(project: Project, user: User, content: str, reason: str) -> None:
    with project.locked():
        project.blobs.filter(sha256=content).update(packed=b"", erased=True)
        project.readings.filter(content=content).delete()
        changes = project.changes.filter(Q(before=content) | Q(after=content))
        paths = ", ".join(sorted(set(changes.values_list("path", flat=True))))
        for change in changes:
            _blank(change, content)
        # A group's example may have come from any of its members.
        Group.objects.filter(changes__in=changes).update(edits=[_edit("")])
        AuditEvent.log(project, user, "erase", f"erased {content} ({paths}): {reason}")
        outbox.enqueue(project, project.runs.filter(own__changes__in=changes).distinct())
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _edit(key: str) -> DistinctEdit:
    return DistinctEdit(key, "secret", "urgent", _ERASED.capitalize())


def _blank(change: Change, content: str) -> None:
    change.findings = [Finding("secret", "urgent", change.path, _ERASED).as_json()]
    change.edits, change.lanes, change.headline = [_edit(change.key)], [], _ERASED
    change.unseen = change.unseen or change.after == content
    change.save()
