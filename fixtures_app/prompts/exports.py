"""The net edits with their decisions, for an audit."""

import sys
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from fixtures_app.models import Project
from fixtures_app.prompts.origins import Origin
from fixtures_app.prompts.since import NetEdit, Since
from promptreview.reporting.markdown import fenced
from promptreview.reporting.overview import heading
from promptreview.wording import count

_UNAVAILABLE = "not compared: a version was erased or withheld"


class Row(NamedTuple):
    """One wording of an edit, in one landing, with one decision."""

    edit: str
    before: str = ""
    after: str = ""
    fixtures: str = ""
    landed: str = ""
    commit: str = ""
    pull_request: str = ""
    state: str = ""
    user: str = ""
    action: str = ""
    decided: str = ""
    note: str = ""


def rows(since: Since) -> Iterator[Row]:
    for edit in (each for own in since.edits_of(since.groups) for each in own):
        for row in _wordings(edit):
            landings = [it for origin in edit.origins for it in _decided(row, origin)]
            yield from landings or [row]
    yield from (Row(_UNAVAILABLE, fixtures=path) for path in since.unavailable)


def _wordings(edit: NetEdit) -> Iterator[Row]:
    for each in edit.shared.variants:
        sides = (each.before + text + each.after for text in (each.removed, each.added))
        yield Row(each.title, next(sides), next(sides), "\n".join(edit.paths))


def _decided(row: Row, origin: Origin) -> list[Row]:
    row = row._replace(
        landed=origin.run.created_at.isoformat(timespec="seconds"),
        commit=origin.run.commits,
        pull_request=origin.pull_request,
        state=origin.state or "approved",
    )
    return [
        row._replace(
            user=each.user.username,
            action=each.get_action_display() + " as an override" * (each.via == each.Via.OVERRIDE),
            decided=each.created_at.isoformat(timespec="seconds"),
            note=each.reason,
        )
        for each in origin.reviews
    ] or [row]


def markdown(project: Project, day: date, since: Since) -> Iterator[str]:
    """Whatever anybody wrote stands in a code fence, where it is only text."""
    yield f"# Changed since {day.isoformat()}\n\n"
    ends = [f"{name}: {run}" for name, run in (("From", since.start), ("To", since.end)) if run]
    yield _block([f"Project: {project.name}", *ends])
    if not since.groups:
        yield "Nothing has changed.\n\n"
    cards = zip(since.groups, since.edits_of(since.groups), strict=True)
    for number, (group, edits) in enumerate(cards, 1):
        fixtures = count(len(group.members), "fixture")
        yield f"## {number}. {count(len(edits), 'edit')} in {fixtures}\n\n"
        yield _block([heading(group.edits), "", *group.members])
        yield from (_block(list(_lines(edit))) for edit in edits)
    if since.unavailable:
        yield f"## {_UNAVAILABLE.capitalize()}\n\n" + _block(since.unavailable)


def _lines(edit: NetEdit) -> Iterator[str]:
    for row in _wordings(edit):
        yield row.edit
        yield from (f"  - {line}" for line in row.before.splitlines())
        yield from (f"  + {line}" for line in row.after.splitlines())
    for row in (each for origin in edit.origins for each in _decided(Row(""), origin)):
        yield ", ".join(filter(None, [row.landed, row.commit, row.pull_request, row.state]))
        if row.user:
            yield f"  {row.user} {row.action}, {row.decided}"
            yield from (f"    {line}" for line in row.note.splitlines())


def _block(lines: list[str]) -> str:
    return fenced(lines, room=sys.maxsize) + "\n\n"
