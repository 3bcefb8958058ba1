"""Printing. rich is loaded only for a real terminal; a CI log gets the same words, plain."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from promptreview.compare.describe import describe
from promptreview.compare.findings import Finding
from promptreview.compare.invisible import printable
from promptreview.wording import count

if TYPE_CHECKING:
    from rich.console import Console

STYLES = {
    "urgent": "bold red",
    "review": "yellow",
    "info": "dim",
    "passed": "bold green",
    "pending": "bold yellow",
    "failed": "bold red",
}


@cache
def _console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(line: str = "", style: str = "") -> None:
    line = printable(line)
    if os.environ.get("GITHUB_ACTIONS"):
        # The runner would take these for commands to itself.
        line = re.sub(r"^(\s*):(?=:)", r"\1: ", line).replace("##[", "## [")
    if style and sys.stdout.isatty():
        _console().print(line, style=STYLES.get(style, style))
    else:
        print(line)


def say_findings(findings: Iterable[Finding]) -> None:
    for finding in findings:
        headline, *rest = describe(finding)
        say(f"  {finding.severity:<6}  {finding.kind}  {headline}", finding.severity)
        for line in rest:
            say(f"        {line}")


def say_groups(groups: list[dict[str, Any]], *, most: int = 20) -> None:
    say("By edit", "bold")
    for group in groups[:most]:
        paths = group["paths"]
        owners = paths[0] if group["count"] == 1 else count(group["count"], "fixture")
        say(f"  {group['severity']:<6}  in {owners}", group["severity"])
        for edit in group["edits"][:5]:
            say(f"          {edit}")
        if len(group["edits"]) > 5:
            say("          …")
    if len(groups) > most:
        say(f"  and {count(len(groups) - most, 'more group')}")
    say()


def say_run(run: dict[str, Any], *, most_changes: int = 25) -> None:
    for change in run["changes"][:most_changes]:
        say(f"{change['path']}: {change['note']}", "bold")
        say_findings(map(Finding.from_json, change["findings"]))
        say()
    if (more := run["change_count"] - min(len(run["changes"]), most_changes)) > 0:
        say(f"and {count(more, 'more change')}")
        say()
    if any(group["count"] > 1 for group in run["groups"]):
        say_groups(run["groups"])
    for verdict in run["verdicts"]:
        say(f"{verdict['verdict']}: {verdict['path']}: {verdict['reason']}".removesuffix(": "))
    say(run["compared_with"])
    say(f"{run['gate']}: {run['summary']}", run["gate"])
    for reason in run["reasons"]:
        say(f"  {reason}")
    say(f"Review: {run['url']}")


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere a line for each quarter."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import BarColumn, DownloadColumn, Progress

        with Progress(
            label, BarColumn(), DownloadColumn(), console=Console(stderr=True), transient=True
        ) as bar:
            task = bar.add_task(label, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    quarters = set()

    def report(done: int, total: int) -> None:
        if (quarter := 4 * done // max(total, 1)) not in quarters:
            quarters.add(quarter)
            print(f"{label}: {done:,} of {total:,} bytes", file=sys.stderr)

    yield report
