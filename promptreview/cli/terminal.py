"""Printing. rich is loaded only for a real terminal; a CI log gets the same words, plain."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from promptreview.compare.findings import Finding
from promptreview.compare.text.invisible import printable
from promptreview.reporting.runs import Styled, finding_lines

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


def say_all(lines: Iterable[Styled]) -> None:
    for line in lines:
        say(*line)


def say_findings(findings: Iterable[Finding]) -> None:
    say_all(finding_lines(list(findings)))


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
