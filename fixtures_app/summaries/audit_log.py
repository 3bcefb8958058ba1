"""Decisions and changes to the settings as one list, newest first."""

import heapq
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple

from django.db.models import Q

from fixtures_app.models import Project

ACTIONS = ("approve", "reject", "withdraw", "erase", "member", "token", "integration", "setting")


class Record(NamedTuple):
    time: datetime
    user: str
    action: str
    detail: str
    path: str = ""
    sha256: str = ""
    compared_with: str = ""
    # For a decision: whether it names content or its deletion, and how it was made.
    about: str = ""
    via: str = ""


def records(
    project: Project,
    q: str = "",
    user: str = "",
    action: str = "",
    since: date | None = None,
    until: date | None = None,
) -> Iterator[Record]:
    given = {
        "user__username__iexact": user,
        "action": action,
        "created_at__date__gte": since,
        "created_at__date__lte": until,
    }
    filters = {lookup: value for lookup, value in given.items() if value}
    decisions = project.decisions.filter(Q(path__icontains=q) | Q(reason__icontains=q), **filters)
    events = project.audit_events.filter(detail__icontains=q, **filters)
    newest_first = ("-created_at", "-pk")
    decided = (
        Record(
            each.created_at,
            each.user.username,
            each.action,
            each.reason,
            each.path,
            each.content,
            each.compared_with,
            "deletion" if each.deleted else "content",
            each.via,
        )
        for each in decisions.select_related("user").order_by(*newest_first).iterator(500)
    )
    changed = (
        Record(
            each.created_at,
            each.user.username if each.user else "(command line)",
            each.action,
            each.detail,
        )
        for each in events.select_related("user").order_by(*newest_first).iterator(500)
    )
    return heapq.merge(decided, changed, key=lambda record: record.time, reverse=True)
