"""What came of replaying one fixture."""

import shlex
from dataclasses import dataclass, field
from typing import Any, Literal

from promptreview.compare.findings import Finding
from promptreview.reporting.describe import describe


@dataclass
class Outcome:
    path: str
    verdict: Literal["matched", "differed", "error", "skipped"]
    tested: str
    reason: str = ""
    findings: list[Finding] = field(default_factory=list)
    # The fixture as the builder would write it now.
    fresh: bytes | None = None
    exit: list[Any] | None = None
    updated: bool = False
    # Whether it had git's conflict markers before the update.
    resolved: bool = False
    # What to do, where that is not to update this one file.
    next_step: str = ""

    def as_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "verdict": self.verdict,
            "reason": self.reason,
            "updated": self.updated,
            "findings": [finding.as_json() for finding in self.findings],
        }

    def lines(self) -> list[str]:
        lines = [self.reason] if self.reason else []
        lines += [line for finding in self.findings for line in describe(finding)]
        if self.next_step:
            lines.append(f"Next: {self.next_step}")
        elif self.fresh and not self.updated:
            lines.append(
                "Next: if this is intended, run `promptreview replay --update "
                f"{shlex.quote(self.path)}` and commit."
            )
        return lines
