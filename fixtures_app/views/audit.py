import csv
import json
from collections.abc import Iterator
from itertools import islice

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render

from fixtures_app.panes.options import number
from fixtures_app.summaries import audit_log
from fixtures_app.summaries.audit_log import Record
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.errors import problem
from fixtures_app.views.forms import AuditFilterForm
from fixtures_app.views.paging import page_of

_PAGE = 50
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


@member()
def log(request: ProjectRequest) -> HttpResponse:
    form = AuditFilterForm(request.GET)
    needed = _PAGE * (number(request.GET, "page") or 1) + 1
    records = (
        islice(audit_log.entries(request.project, **form.cleaned_data), needed)
        if form.is_valid()
        else ()
    )
    return render(
        request, "audit.html", {"form": form, "page": page_of(request, list(records), _PAGE)}
    )


@member()
def export(request: ProjectRequest, suffix: str) -> HttpResponseBase:
    form = AuditFilterForm(request.GET)
    if not form.is_valid():
        return problem(request, form.errors.as_text(), 400)
    records = audit_log.records(request.project, **form.cleaned_data)
    lines, media_type = (
        (_csv(records), "text/csv") if suffix == "csv" else (_json(records), "application/json")
    )
    headers = {"Content-Disposition": f'attachment; filename="audit-log.{suffix}"'}
    return StreamingHttpResponse(
        lines, content_type=f"{media_type}; charset=utf-8", headers=headers
    )


def _fields(record: Record) -> dict[str, str]:
    return record._asdict() | {"time": record.time.isoformat()}


class _Echo:
    def write(self, line: str) -> str:
        return line


def _csv(records: Iterator[Record]) -> Iterator[str]:
    writer = csv.writer(_Echo(), quoting=csv.QUOTE_ALL)
    # The byte-order mark is how Excel learns that this is UTF-8.
    yield "\ufeff" + writer.writerow(Record._fields)
    for record in records:
        cells = _fields(record).values()
        yield writer.writerow(
            "'" + cell if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell for cell in cells
        )


def _json(records: Iterator[Record]) -> Iterator[str]:
    yield "["
    for index, record in enumerate(records):
        yield ("," if index else "") + "\n" + json.dumps(_fields(record))
    yield "\n]\n"
