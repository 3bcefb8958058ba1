"""The result of comparing two versions of one fixture."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from promptreview.compare.enums import held_by
from promptreview.compare.findings import SEVERITIES, DistinctEdit, Finding, Hidden, Severity
from promptreview.compare.rules import Rules
from promptreview.compare.textdiff import Edit
from promptreview.compare.values import Difference, show, spell
from promptreview.credentials import Secret
from promptreview.formats.documents import Document
from promptreview.hashing import fingerprint
from promptreview.wording import shorten


@dataclass
class Block:
    """One lane, or the text between two, on both sides. A side that lacks it holds None."""

    lane: str | None
    recorded: str | None
    now: str | None
    recorded_start: int = 0
    now_start: int = 0
    edits: list[Edit] = field(default_factory=list)
    masked_edits: list[Edit] = field(default_factory=list)
    moved: bool = False
    coarse: bool = False
    machine: bool = False
    # Blank text that came or went with the lane beside it.
    separator: bool = False

    # Why this block's differences are no finding, if so.
    excuse: str = ""
    # The message or entry that it belongs to, where an output has several.
    part: str = ""

    @property
    def status(self) -> Literal["added", "removed", "moved", "changed", "hidden", "same"]:
        if self.recorded is None:
            return "hidden" if self.excuse else "added"
        if self.now is None:
            return "hidden" if self.excuse else "removed"
        if self.moved:
            return "moved"
        if self.recorded == self.now:
            return "same"
        return "hidden" if self.excuse else "changed"


@dataclass
class Section:
    """One output or one request, for the two panes."""

    title: str
    blocks: list[Block]
    kind: Literal["prompt", "calls", "shape"] = "prompt"


@dataclass
class Comparison:
    rules: Rules
    recorded: Document | None = None
    now: Document | None = None
    findings: list[Finding] = field(default_factory=list)
    edits: dict[str, DistinctEdit] = field(default_factory=dict)
    hidden: list[Hidden] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    secrets: list[Secret] = field(default_factory=list)

    @property
    def kind(self) -> str:
        document = self.now or self.recorded
        return document.kind if document else "text"

    @cached_property
    def held(self) -> set[tuple[str, str]]:
        """The enum paths and values of the recorded cassette."""
        return held_by(self.recorded, self.rules.settings) if self.recorded else set()

    @property
    def severity(self) -> Severity | None:
        return min((f.severity for f in self.findings), key=SEVERITIES.index, default=None)

    def report(
        self,
        kind: str,
        severity: Severity,
        where: str,
        message: str,
        identity: tuple[object, ...] | None,
        **details: Any,
    ) -> None:
        """`identity` says what makes this the same edit elsewhere; None if others stand for it."""
        self.findings.append(Finding(kind, severity, where, message, details))
        if identity is not None:
            key = fingerprint(kind, identity)
            self.note(DistinctEdit(key, kind, severity, f"{where}: {message}"))

    def report_value(self, kind: str, where: str, change: Difference, scope: str = "") -> None:
        if self.rules.same_when_masked(change.old, change.new):
            self.hide_value(where, "masked", change)
            return
        old, new = spell(change.old), spell(change.new)
        self.findings.append(
            Finding(
                kind,
                "review",
                where,
                change.summary,
                {"recorded": show(change.old), "now": show(change.new)},
            )
        )
        key = fingerprint(kind, scope, change.path, old, new)
        self.note(DistinctEdit(key, kind, "review", where, removed=old, added=new))

    def note(self, edit: DistinctEdit) -> None:
        self.edits.setdefault(edit.key, edit)

    def hide(self, where: str, reason: str, recorded: str = "", now: str = "") -> None:
        self.hidden.append(Hidden(where, reason, shorten(recorded, 2000), shorten(now, 2000)))

    def hide_value(self, where: str, reason: str, change: Difference) -> None:
        self.hide(where, reason, spell(change.old), spell(change.new))
