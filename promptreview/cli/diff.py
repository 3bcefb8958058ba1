import argparse
import json
from pathlib import Path
from typing import Any

from promptreview.cli.terminal import say, say_findings, say_groups
from promptreview.client.trees import FileReport, compare_paths
from promptreview.compare.describe import describe_edit
from promptreview.compare.groups import group_edits
from promptreview.compare.rules import check_masks
from promptreview.config import Workspace
from promptreview.wording import count


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", type=Path, help="the recorded file or folder")
    parser.add_argument("new", metavar="NEW", type=Path, help="the file or folder as it is now")
    parser.add_argument("--json", action="store_true", help="print the findings as JSON")
    parser.add_argument("--hidden", action="store_true", help="list the hidden differences too")


def run(options: argparse.Namespace) -> int:
    settings = Workspace.find().settings
    check_masks(settings)
    reports = compare_paths(options.old, options.new, settings, keep_hidden=options.hidden)
    groups: list[dict[str, Any]] = [
        {
            "severity": group.severity,
            "kinds": sorted({edit.kind for edit in group.edits}),
            "edits": [describe_edit(edit) for edit in group.edits],
            "count": len(group.members),
            "paths": list(group.members),
        }
        for group in group_edits({each.path: each.edits for each in reports if each.findings})
    ]
    if options.json:
        print(json.dumps({"fixtures": [each.as_json() for each in reports], "groups": groups}))
    else:
        for report in reports:
            _say_report(report)
        if any(group["count"] > 1 for group in groups):
            say_groups(groups)
        _say_totals(reports, listed=options.hidden)
    return int(any(report.findings for report in reports))


def _say_report(report: FileReport) -> None:
    if not (report.findings or report.hidden or report.old_path):
        return
    say(report.path + (f" (was {report.old_path})" if report.old_path else ""), "bold")
    say_findings(report.findings)
    for hidden in report.hidden:
        values = (
            f": {hidden.recorded[:100]} → {hidden.now[:100]}"
            if hidden.recorded or hidden.now
            else ""
        )
        say(f"  hidden  {hidden.where} ({hidden.reason}){values}", "info")
    say()


def _say_totals(reports: list[FileReport], *, listed: bool) -> None:
    findings = sum(len(report.findings) for report in reports)
    fixtures = count(sum(bool(report.findings) for report in reports), "fixture")
    total = f"{count(findings, 'finding')} in {fixtures}" if findings else "No findings"
    if hidden := sum(report.hidden_count for report in reports):
        total += f"; {count(hidden, 'difference')} hidden" + ("" if listed else " (see --hidden)")
    say(total, "pending" if findings else "passed")
