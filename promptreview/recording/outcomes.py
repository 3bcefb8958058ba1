"""The result of replaying one fixture."""

import shlex
from dataclasses import dataclass, field
from typing import Any, Literal

from promptreview.compare.findings import Finding
from promptreview.reporting.describe import describe


@dataclass
class Outcome:
    path: str
    verdict: Literal["matched", "differed", "error", "skipped"]
    # The hash of the file's bytes.
    tested: str
    reason: str = ""
    findings: list[Finding] = field(default_factory=list)
    # The fixture as the builder would write it now.
    fresh: bytes | None = None
    # The builder's name, and the line of the `return` that it took.
    exit: list[Any] | None = None
    updated: bool = False
    # Whether it had git's conflict markers before the update.
    resolved: bool = False
    # Replaces the usual advice to run `replay --update` on this file.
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
