"""The result of comparing two versions of one fixture."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from promptreview.compare.answers.replies import Replies
from promptreview.compare.chat.attachments import Attachment
from promptreview.compare.findings import Edit, Finding, Hidden
from promptreview.compare.http.enums import enum_values_in
from promptreview.compare.kinds import SEVERITIES, Kind, Severity
from promptreview.compare.rules import Rules
from promptreview.compare.text.diff import Hunk
from promptreview.compare.text.sentences import Stretch
from promptreview.compare.values import ValuePair, as_text, show
from promptreview.credentials import Secret
from promptreview.formats.documents import Document, Json, Request
from promptreview.hashing import fingerprint
from promptreview.wording import shorten

PARAMETERS = "parameters"
_MOST_PLACES = 5


@dataclass
class Block:
    """One lane, or the text between two, on both sides. A side that lacks it holds None."""

    lane: str | None
    old: str | None
    new: str | None
    old_start: int = 0
    new_start: int = 0
    hunks: list[Hunk] = field(default_factory=list)
    masked_hunks: list[Hunk] = field(default_factory=list)
    moved: bool = False
    coarse: bool = False
    machine: bool = False
    # Blank text that came or went with the lane beside it.
    separator: bool = False
    # Why this block's differences are no finding, if so.
    hidden_because: str = ""
    # The message or entry that it belongs to, where an output has several.
    part: str = ""
    # Whether the lane comes from a heading or a tag, and the names of the sections around it.
    derived: bool = False
    parents: tuple[str, ...] = ()
    moved_with_parent: bool = False
    # The name that its section had, if that was another.
    was: str = ""
    # Changes in words, such as "parameter `id` now required" or a changed header.
    notes: list[str] = field(default_factory=list)
    old_attachment: Attachment | None = None
    new_attachment: Attachment | None = None

    @property
    def path(self) -> str:
        return " › ".join((*self.parents, self.lane or ""))

    @property
    def status(self) -> Literal["added", "removed", "moved", "changed", "hidden", "same"]:
        if self.old is None:
            return "hidden" if self.hidden_because else "added"
        if self.new is None:
            return "hidden" if self.hidden_because else "removed"
        if self.moved:
            return "moved"
        if self.notes:
            return "changed"
        if self.old == self.new:
            return "same"
        return "hidden" if self.hidden_because else "changed"


@dataclass
class Section:
    """One output or one request, for the two panes."""

    # As findings name it, such as "request 2".
    name: str
    blocks: list[Block]
    kind: Literal["prompt", "calls", "shape"] = "prompt"
    # More about it, such as the request's address.
    detail: str = ""
    # For a request to a model: what was sent and what came back, on each side.
    requests: tuple[Request | None, Request | None] = (None, None)
    replies: Replies = field(default_factory=Replies)
    # For an output: its old and its new value, parsed if they were printed.
    values: tuple[Json, Json] | None = None

    @property
    def title(self) -> str:
        return f"{self.name}: {self.detail}" if self.detail else self.name


class Occurrence(NamedTuple):
    # The entry, request, message or call that holds the edit.
    holder: str
    # Only for an edit within a text.
    stretch: Stretch | None


@dataclass
class Comparison:
    rules: Rules
    old: Document | None = None
    new: Document | None = None
    findings: list[Finding] = field(default_factory=list)
    edits: dict[tuple[str, ...], Edit] = field(default_factory=dict)
    # Under the same keys: each time that the edit occurs.
    occurrences: dict[tuple[str, ...], list[Occurrence]] = field(default_factory=dict)
    hidden: list[Hidden] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    secrets: list[Secret] = field(default_factory=list)

    @property
    def kind(self) -> str:
        document = self.new or self.old
        return document.kind if document else "text"

    @cached_property
    def old_enum_values(self) -> set[tuple[str, str]]:
        return enum_values_in(self.old, self.rules.settings) if self.old else set()

    @property
    def severity(self) -> Severity | None:
        return min((f.severity for f in self.findings), key=SEVERITIES.index, default=None)

    @property
    def new_enum_values(self) -> set[tuple[str, str]]:
        """If other cassettes hold some of these, compare again with those in `known_values`."""
        found = (finding.details for finding in self.findings if finding.kind == Kind.ENUM_NEW)
        return {(details["enum_path"], details["value"]) for details in found}

    def report(self, finding: Finding, facts: tuple[object, ...] | None, **shown: str) -> None:
        """Adds a finding and, unless `facts` is None, an edit for it.

        Edits with equal `facts` are the same edit, in any fixture. `shown` sets the edit's fields,
        which must show the reviewer everything that is in `facts`.
        """
        key = "" if facts is None else fingerprint(finding.kind, facts)
        self.findings.append(replace(finding, edit_key=key) if key else finding)
        if key:
            title = shown.pop("title", f"{finding.where}: {finding.message}")
            edit = Edit(key, finding.kind, finding.severity, title)
            self.note(replace(edit, **shown), finding.where)  # type: ignore[arg-type]

    def report_value(self, kind: Kind, where: str, pair: ValuePair, scope: str = "") -> None:
        """`scope` names what holds the value, without its position: "user message", not "message
        3".
        """
        if self.rules.same_when_masked(pair.old, pair.new):
            self.hide_value(where, "masked", pair)
            return
        finding = Finding.of(kind, where, pair.summary, recorded=show(pair.old), now=show(pair.new))
        old, new = pair.texts
        key = fingerprint(kind, scope, pair.path, old, new)
        self.findings.append(replace(finding, edit_key=key))
        title = ", ".join(part for part in (scope, pair.path) if part and part != PARAMETERS)
        if old == new:
            title, old = f"{title or where}: changed", ""
        edit = Edit.of(kind, key, title or where, removed=old, added=new)
        self.note(replace(edit, place=f"{scope} {pair.path}"), where)

    def said_since(self, reported: int, where: str) -> list[str]:
        """The findings after the first `reported` ones, as notes for the block at `where`."""
        return [
            f"{each.where.removeprefix(where).removeprefix(', ')}: {each.message}".removeprefix(
                ": "
            )
            for each in self.findings[reported:]
        ]

    def note(self, edit: Edit, place: str = "", stretch: Stretch | None = None) -> None:
        self.occurrences.setdefault(edit.shown, []).append(Occurrence(place, stretch))
        known = self.edits.get(edit.shown)
        if known is None:
            self.edits[edit.shown] = replace(edit, places=(place,) if place else ())
            return
        places = (*known.places, place) if len(known.places) < _MOST_PLACES else known.places
        above = known.above if known.above == edit.above else ""
        self.edits[edit.shown] = replace(known, places=places, above=above, times=known.times + 1)

    def hide(self, where: str, reason: str, old: str = "", new: str = "") -> None:
        self.hidden.append(Hidden(where, reason, shorten(old, 2000), shorten(new, 2000)))

    def hide_value(self, where: str, reason: str, pair: ValuePair) -> None:
        self.hide(where, reason, as_text(pair.old), as_text(pair.new))
