import json
from collections.abc import Iterator
from itertools import islice

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render

from fixtures_app.panes.options import number
from fixtures_app.summaries import audit_log
from fixtures_app.summaries.audit_log import Record
from fixtures_app.views.access import ProjectRequest, member
from fixtures_app.views.downloads import csv_lines, download
from fixtures_app.views.errors import problem
from fixtures_app.views.forms import AuditFilterForm
from fixtures_app.views.paging import page_of

_PAGE = 50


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
    rows = (_fields(each).values() for each in records)
    lines = csv_lines(Record._fields, rows) if suffix == "csv" else _json(records)
    return download("audit-log", suffix, lines)


def _fields(record: Record) -> dict[str, str]:
    return record._asdict() | {"time": record.time.isoformat()}


def _json(records: Iterator[Record]) -> Iterator[str]:
    yield "["
    for index, record in enumerate(records):
        yield ("," if index else "") + "\n" + json.dumps(_fields(record))
    yield "\n]\n"
