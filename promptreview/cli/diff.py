import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from promptreview.cli.terminal import say, say_all
from promptreview.client.trees import FileReport, compare_paths
from promptreview.compare.groups import group_edits
from promptreview.compare.rules import check_masks
from promptreview.config import Workspace
from promptreview.reporting.overview import overview
from promptreview.reporting.runs import (
    Styled,
    finding_lines,
    group_as_json,
    group_lines,
    is_short,
    overview_lines,
)
from promptreview.reporting.tokens import token_lines
from promptreview.wording import count


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the recorded file or folder")
    parser.add_argument("new", metavar="NEW", type=Path, help="the file or folder as it is now")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument("--all", action="store_true", help="list the findings of each fixture")
    parser.add_argument("--hidden", action="store_true", help="list the hidden differences too")


def run(options: argparse.Namespace) -> int:
    settings = Workspace.find().settings
    check_masks(settings)
    reports = compare_paths(options.old, options.new, settings, keep_hidden=options.hidden)
    found = group_edits({each.path: each.edits for each in reports if each.findings})
    groups = [
        group_as_json(group.edits, len(group.members), {})
        | {"kinds": sorted({edit.usual.kind for edit in group.edits}), "paths": list(group.members)}
        for group in found
    ]
    in_short = overview(edit for group in found for edit in group.edits)
    if in_short:
        in_short += token_lines(each.tokens for each in reports)
    if options.json:
        fixtures = [each.as_json() for each in reports]
        print(json.dumps({"fixtures": fixtures, "groups": groups, "overview": in_short}))
    else:
        by_fixture = [line for report in reports for line in _report_lines(report)]
        say_all(overview_lines(in_short))
        if options.all or options.hidden or is_short(groups, by_fixture):
            say_all(by_fixture)
        else:
            say_all(group_lines(groups))
            say("--all lists the findings of each fixture.")
        _say_totals(reports, listed=options.hidden)
    return int(any(report.findings for report in reports))


def _report_lines(report: FileReport) -> Iterator[Styled]:
    if not (report.findings or report.hidden or report.old_path):
        return
    yield Styled(report.path + (f" (was {report.old_path})" if report.old_path else ""), "bold")
    yield from finding_lines(report.findings)
    for hidden in report.hidden:
        values = f": {hidden.old[:100]} → {hidden.new[:100]}" if hidden.old or hidden.new else ""
        yield Styled(f"  hidden  {hidden.where} ({hidden.reason}){values}", "info")
    yield Styled()


def _say_totals(reports: list[FileReport], *, listed: bool) -> None:
    findings = sum(len(report.findings) for report in reports)
    fixtures = count(sum(bool(report.findings) for report in reports), "fixture")
    total = f"{count(findings, 'finding')} in {fixtures}" if findings else "No findings"
    if hidden := sum(report.hidden_count for report in reports):
        total += f"; {count(hidden, 'difference')} hidden" + ("" if listed else " (see --hidden)")
    say(total, "pending" if findings else "passed")
