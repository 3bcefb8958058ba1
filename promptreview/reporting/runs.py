"""Changes and runs as lines, for terminals, JUnit reports, step summaries and forge comments.

A `run` is what the API answers, and the page shows the same fields.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from promptreview.compare.findings import Finding
from promptreview.compare.groups import SharedEdit
from promptreview.reporting.describe import describe, describe_shared
from promptreview.reporting.overview import heading
from promptreview.reporting.sources import (
    Source,
    describe_source,
    is_unexplained,
    unexplained_first,
)
from promptreview.wording import count, shorten

# Up to this many lines, and if nothing repeats, each fixture's findings are given with offsets.
_FEW_LINES = 60
_MOST_GROUPS = 12
_MOST_EDITS = 6
_MOST_CHANGES = 25
_LONGEST_LINE = 200
_LONGEST_REMINDER = 96
_LONGEST_TEXT = 2000
_MOST_DECIDED = 25
_STATE_STYLES = {"rejected": "failed", "undecided": "pending", "approved": "passed"}


class Styled(NamedTuple):
    text: str = ""
    style: str = ""


def group_as_json(
    edits: Sequence[SharedEdit], size: int, sources: Mapping[int, Source], most: int | None = None
) -> dict[str, Any]:
    """`sources` are by position in `edits`."""
    listed = unexplained_first(edits, sources)[:most]
    return {
        "severity": edits[0].severity,
        "heading": heading(edits),
        "edits": [describe_shared(edits[at], size) for at in listed],
        "sources": [_source_as_json(edits[at], sources.get(at)) for at in listed],
        "edit_count": len(edits),
        "repeats": any(edit.times > 1 for edit in edits),
        "count": size,
        "in_source": edits[0].usual.is_in_source,
    }


def edit_as_json(edit: SharedEdit, size: int, source: Source | None) -> dict[str, Any]:
    """`size` is the number of fixtures on its card."""
    usual = edit.usual
    texts = {name: getattr(usual, name) for name in ("lead", "before", "removed", "added", "after")}
    return {
        "text": describe_shared(edit, size),
        "kind": usual.kind,
        "severity": edit.severity,
        "title": usual.title,
        **{name: shorten(text, _LONGEST_TEXT) for name, text in texts.items()},
        "fixtures": edit.fixtures,
        "in_source": usual.is_in_source,
        "source": _source_as_json(edit, source),
    }


def edit_lines(edit: dict[str, Any]) -> list[str]:
    """An edit of a run, and under it what people have decided and said."""
    owners = _files_of(edit, edit["fixtures"])
    return [f"{shorten(edit['text'], _LONGEST_LINE)}, in {owners}", *_said_of(edit)]


def _files_of(edits: dict[str, Any], number: int) -> str:
    noun = "file" if edits["in_source"] else "fixture"
    return str(edits["paths"][0]) if number == 1 else count(number, noun)


def _said_of(edit: dict[str, Any]) -> Iterator[str]:
    if edit["source"] and edit["state"] == "rejected":
        yield f"  {edit['source']['text']}"
    for each in edit["decisions"]:
        where = f"rejected by {each['user']} in {each['where']}"
        who = where if each["action"] == "reject" else f"approved by {each['user']}"
        yield from _indented(f"{who}: {each['reason']}" if each["reason"] else who)
    for each in edit["earlier_decisions"]:
        if each["action"] == "reject":
            yield from _indented(f"{each['user']} rejected an earlier wording: {each['reason']}")
    yield from _comment_lines(edit)


def _comment_lines(about: dict[str, Any]) -> Iterator[str]:
    for each in about["comments"]:
        yield from _indented(f"{each['user']} wrote: {each['text']}")


def _indented(text: str) -> list[str]:
    first, *rest = shorten(text, _LONGEST_TEXT).split("\n")
    return [f"  {first}", *(f"    {line}" for line in rest)]


def _source_as_json(edit: SharedEdit, source: Source | None) -> dict[str, Any] | None:
    if source is None:
        return None
    said = {"text": describe_source(edit, source), "unexplained": is_unexplained(edit, source)}
    return source.as_json() | said


def _with_sources(group: dict[str, Any]) -> list[tuple[str, dict[str, Any] | None]]:
    return list(zip(group["edits"], group["sources"], strict=True))


def _source_line(source: dict[str, Any], indent: int) -> Styled:
    return Styled(" " * indent + source["text"], "review" if source["unexplained"] else "info")


def _source_lines(groups: list[dict[str, Any]]) -> Iterator[Styled]:
    """For after a listing by fixture, which has no place for them."""
    found = [(edit, source) for each in groups for edit, source in _with_sources(each) if source]
    if not found:
        return
    yield Styled("Why it changed", "bold")
    for edit, source in sorted(found, key=lambda each: not each[1]["unexplained"]):
        yield Styled(f"  {shorten(edit, _LONGEST_REMINDER)}")
        yield _source_line(source, 4)
    yield Styled()


def finding_lines(findings: Sequence[Finding]) -> Iterator[Styled]:
    for finding in findings:
        headline, *rest = describe(finding)
        yield Styled(f"  {finding.severity:<6}  {finding.kind}  {headline}", finding.severity)
        yield from (Styled(f"        {line}") for line in rest)


def _group_lines(groups: list[dict[str, Any]]) -> Iterator[Styled]:
    if not groups:
        return
    yield Styled("By edit", "bold")
    # Only the first unexplained edit gets the full sentence.
    has_said_unexplained = False
    for group in groups[:_MOST_GROUPS]:
        owners = _files_of(group, group["count"])
        yield Styled(f"  {group['severity']:<6}  in {owners}", group["severity"])
        edits = _with_sources(group)[:_MOST_EDITS]
        for edit, source in edits:
            line = f"          {shorten(edit, _LONGEST_LINE)}"
            if source and source["unexplained"] and has_said_unexplained:
                yield Styled(f"{line} (unexplained)")
                continue
            yield Styled(line)
            if source:
                yield _source_line(source, 12)
                has_said_unexplained |= source["unexplained"]
        if more := group["edit_count"] - len(edits):
            yield Styled(f"          and {count(more, 'more edit')}")
    if len(groups) > _MOST_GROUPS:
        yield Styled(f"  and {count(len(groups) - _MOST_GROUPS, 'more group')}")
    yield Styled()


def listing(
    overview: Sequence[Sequence[str]],
    groups: list[dict[str, Any]],
    by_fixture: Sequence[Styled],
    after_groups: Iterable[Styled],
    *,
    in_full: bool = False,
) -> Iterator[Styled]:
    """The overview, then each fixture's findings if they are few, or else each edit once."""
    if overview:
        yield from (Styled(f"{severity:<6}  {text}", severity) for severity, text in overview)
        yield Styled()
    repeats = any(group["repeats"] for group in groups)
    if in_full or (not repeats and len(by_fixture) <= _FEW_LINES):
        yield from by_fixture
        yield from _source_lines(groups)
    else:
        yield from _group_lines(groups)
        yield from after_groups


def run_lines(run: dict[str, Any]) -> Iterator[Styled]:
    """All of it. The outcome comes last, where a log is read first."""
    yield from _changes_of(run)
    for each in run["verdicts"]:
        yield Styled(f"{each['verdict']}: {each['path']}: {each['reason']}".removesuffix(": "))
    yield Styled(run["compared_with"])
    yield Styled(f"{run['gate']}: {run['summary']}", run["gate"])
    yield from (Styled(f"  {reason}") for reason in run["reasons"])
    for each in run["failing_integrations"]:
        yield Styled(f"The integration {each['title']} is failing: {each['cause']}", "failed")
    yield Styled(f"Review: {run['url']}")


def comment_lines(run: dict[str, Any]) -> list[str]:
    """For under a heading that gives the gate and the link. The outcome comes first."""
    return [run["summary"], *run["reasons"], "", *(line.text for line in _changes_of(run))]


def _changes_of(run: dict[str, Any]) -> Iterator[Styled]:
    waiting = [each for each in run["changes"] if each["state"] == "undecided"]
    listed = waiting[:_MOST_CHANGES]
    by_fixture = [line for each in listed for line in (*_change_lines(each), Styled())]
    # Their findings say what to do about them.
    withheld = (line for each in listed if each["withheld"] for line in _change_lines(each))
    is_partly_decided = any(edit["decisions"] for edit in run["edits"])
    if is_partly_decided:
        # By fixture, what is decided would be listed again with the rest.
        yield from listing(run["overview"], [], [], [])
        yield from withheld
    else:
        yield from listing(run["overview"], run["groups"], by_fixture, withheld)
    yield from _review_lines(run, with_undecided=is_partly_decided)


def _review_lines(run: dict[str, Any], *, with_undecided: bool) -> Iterator[Styled]:
    """Each edit once. What was said of several is printed once, under the last of them."""
    edits = [
        edit
        for edit in run["edits"]
        if with_undecided or edit["state"] != "undecided" or [*_said_of(edit)]
    ]
    # What people have said is never cut off for the sake of edits that nobody has looked at.
    edits.sort(key=lambda edit: (edit["state"] != "rejected", not [*_said_of(edit)]))
    shown, printed = edits[:_MOST_DECIDED], set[str]()
    for (state, said), alike in groupby(shown, lambda edit: (edit["state"], [*_said_of(edit)])):
        for edit in alike:
            yield Styled(f"{state:<9}  {edit_lines(edit)[0]}", _STATE_STYLES[state])
            if state == "undecided" and edit["source"]:
                yield _source_line(edit["source"], 11)
        yield from (Styled(f"{'':<9}{line}") for line in said if line not in printed)
        # A card's thread belongs to each of its edits.
        printed.update(_comment_lines(edit))
    if more := len(edits) - len(shown):
        yield Styled(f"and {count(more, 'more edit')}")
    for change in (each for each in run["changes"] if each["comments"]):
        yield Styled(change["path"], "bold")
        yield from map(Styled, _comment_lines(change))
    if edits:
        yield Styled()


def _change_lines(change: dict[str, Any]) -> Iterator[Styled]:
    yield Styled(f"{change['path']}: {change['note']}", "bold")
    yield from finding_lines([Finding.from_json(each) for each in change["findings"]])
