from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse

from fixtures_app.panes.options import number


@dataclass(frozen=True)
class Slice:
    items: list[Any]
    previous: int | None
    next: int | None


def page_of(request: HttpRequest, rows: QuerySet[Any, Any] | Sequence[Any], size: int) -> Slice:
    """A page past the end is the last one. Only then does it count, which costs on a long list."""
    page = number(request.GET, "page") or 1
    items = list(rows[(page - 1) * size : page * size + 1])
    if not items and page > 1:
        total = rows.count() if isinstance(rows, QuerySet) else len(rows)
        page = max(total - 1, 0) // size + 1
        items = list(rows[(page - 1) * size : page * size + 1])
    return Slice(items[:size], page - 1 or None, page + 1 if len(items) > size else None)


def nothing_new(request: HttpRequest, version: str) -> HttpResponse | None:
    """An open page asks every few seconds whether the version that it shows is still current."""
    return HttpResponse(status=204) if request.headers.get("X-Shown-Version") == version else None
