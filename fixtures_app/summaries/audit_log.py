"""Decisions and changes to the settings as one list, newest first."""

import heapq
import json
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from fixtures_app.models import AuditEvent, Decision, Project, Review
from fixtures_app.models.decisions import ReviewQuerySet

_NEWEST_FIRST = ("-created_at", "-pk")
ACTIONS = (
    "approve",
    "reject",
    "withdraw",
    "erase",
    "member",
    "token",
    "integration",
    "setting",
    "owners",
)


class Record(NamedTuple):
    """A row of the export: one fixture of a review, or one other event."""

    time: datetime
    user: str
    action: str
    detail: str
    path: str = ""
    sha256: str = ""
    compared_with: str = ""
    # For a decision: whether it names content, its deletion or a flaw, and how it was made.
    about: str = ""
    via: str = ""
    # The same in all rows of one click.
    review: str = ""
    edits: str = ""
    # For a withdrawal: whose decision, and which.
    withdraws: str = ""


def entries(project: Project, **filters: Any) -> Iterator[Review | AuditEvent]:
    """For the page, which has one entry for each click."""
    reviews, events = _matching(project, **filters)
    found = (
        rows.order_by(*_NEWEST_FIRST).iterator(100) for rows in (reviews.with_standing(), events)
    )
    return heapq.merge(*found, key=lambda entry: entry.created_at, reverse=True)


def records(project: Project, q: str = "", **filters: Any) -> Iterator[Record]:
    for entry in entries(project, q=q, **filters):
        if isinstance(entry, AuditEvent):
            user = entry.user.username if entry.user else "(command line)"
            yield Record(entry.created_at, user, entry.action, entry.detail)
            continue
        decisions, words = entry.decisions.order_by("-pk"), "\n".join(entry.words)
        whole = entry.via, str(entry.pk), words, entry.withdraws
        named = decisions.filter(path__icontains=q)
        for each in (named if not q or named.exists() else decisions).iterator(500):
            about = "deletion" if each.deleted else "flaw" if entry.is_about_flaw else "content"
            sides = each.path, each.content, each.compared_with
            said = entry.user.username, entry.action, entry.reason
            yield Record(each.created_at, *said, *sides, about, *whole)


def _matching(
    project: Project,
    q: str = "",
    user: str = "",
    action: str = "",
    since: date | None = None,
    until: date | None = None,
) -> tuple[ReviewQuerySet, QuerySet[AuditEvent]]:
    given = {
        "user__username__iexact": user,
        "action": action,
        "created_at__date__gte": since,
        "created_at__date__lte": until,
    }
    filters = {lookup: value for lookup, value in given.items() if value}
    reviews = (
        project.reviews.filter(**filters).select_related("user").defer("rejected", "overrules")
    )
    if q:
        in_path = Exists(Decision.objects.filter(review=OuterRef("pk"), path__icontains=q))
        in_edits = Q(stored_edits__icontains=json.dumps(q)[1:-1])
        reviews = reviews.alias(stored_edits=Cast("edits", TextField()))
        reviews = reviews.filter(Q(reason__icontains=q) | in_edits | Q(in_path))
    return reviews, project.audit_events.filter(detail__icontains=q, **filters).select_related(
        "user"
    )
