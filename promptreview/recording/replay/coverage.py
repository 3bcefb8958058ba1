"""Which of the builders' `return` statements some fixture reaches."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from promptreview.config import Workspace
from promptreview.recording.record.builders import Builder
from promptreview.recording.replay.exits import code_of, exits_of
from promptreview.results import Verdict
from promptreview.wording import count


def coverage_of(
    workspace: Workspace, builders: Mapping[str, Builder], verdicts: Iterable[Verdict]
) -> dict[str, Any]:
    """In the form that the webhook takes."""
    taken = {tuple(verdict.exit) for verdict in verdicts if verdict.exit}
    return {
        "builders": [
            {
                "name": name,
                "file": workspace.name(Path(code_of(builder).co_filename)),
                "exits": [
                    {
                        "line": each.line,
                        "source": each.source[:200],
                        "recorded": (name, each.line) in taken,
                    }
                    for each in exits_of(builder)
                ],
            }
            for name, builder in sorted(builders.items())
        ],
        "advice": [],
    }


def summary_of(verdicts: list[Verdict], coverage: dict[str, Any]) -> str:
    outcomes = [verdict.verdict for verdict in verdicts]
    recorded = [each["recorded"] for builder in coverage["builders"] for each in builder["exits"]]
    pieces = [f"{outcomes.count('matched'):,} of {len(outcomes):,} matched"]
    if "skipped" in outcomes:
        pieces.append(f"{outcomes.count('skipped'):,} skipped")
    pieces.append(f"{sum(recorded)} of {count(len(recorded), 'exit')} recorded")
    return "; ".join(pieces) + " (returns only; branches and templates are not measured)"
