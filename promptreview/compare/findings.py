"""What a comparison says. Terminals, pages and forge comments all print these."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from promptreview.compare.kinds import Kind, Severity, Trait, has_trait

Refactoring: TypeAlias = Literal["", "alone", "with edits"]


@dataclass(frozen=True)
class Finding:
    """Something that changed at one place of one fixture."""

    kind: str
    severity: Severity
    where: str
    message: str
    details: dict[str, Any] = field(default_factory=dict)
    # The key of the edit that stands for it on a card, if there is just one. It is not stored.
    edit_key: str = field(default="", compare=False)

    @classmethod
    def of(
        cls, kind: Kind, where: str, message: str, severity: Severity | None = None, **details: Any
    ) -> Self:
        return cls(kind.value, severity or kind.severity, where, message, details)

    def as_json(self) -> dict[str, Any]:
        head = {"kind": self.kind, "severity": self.severity, "where": self.where}
        return head | {"message": self.message} | self.details

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        rest = dict(data)
        return cls(
            rest.pop("kind"), rest.pop("severity"), rest.pop("where"), rest.pop("message"), rest
        )


@dataclass(frozen=True)
class Edit:
    """What a card shows: a change without its position, so that fixtures can share it.

    `key` is a hash of what changed. Forge issues are stored under it, so it must not depend on how
    a message is worded. Edits with one key may stand in different sentences; a card shows each.
    """

    key: str
    kind: str
    severity: Severity
    title: str
    # What it is about, such as a lane or a path, for lists of several edits.
    name: str = ""
    # The title tells what changed, as in "tool search: `limit` is now required".
    title_says_all: bool = False
    # `before` and `after` are the unchanged rest of the sentence or line.
    before: str = ""
    removed: str = ""
    added: str = ""
    after: str = ""
    # Unchanged stretches inside it: the offset in `removed`, the offset in `added`, the length.
    kept: Sequence[Sequence[int]] = ()
    # What introduces its list or paragraph, such as "You must never:".
    lead: str = ""
    # Its place in the structure, if `key` does not tell it apart: a section's path, a field.
    place: str = ""
    # The end of the line above, to help the reader find the place.
    above: str = ""
    # In the source, `above` and this are the rest of its paragraph.
    below: str = ""
    # Its text is still there, at another place of the prompt.
    is_moved: bool = False
    # It is an edit of the source, and not of a fixture.
    is_in_source: bool = False
    # Its text was too long to store, so no card can show it.
    cut: bool = False
    # Empty unless it is part of a refactoring. "with edits" if its fixture's prompt changed too.
    refactoring: Refactoring = ""
    # Where in its fixture it occurs, such as the names of a snapshot file's entries.
    places: Sequence[str] = ()
    # On a card: how many fixtures have it in any context, and how often it occurs in this one.
    fixtures: int = 1
    times: int = 1

    @classmethod
    def of(cls, kind: Kind, key: str, title: str, **fields: Any) -> Self:
        return cls(key, kind.value, kind.severity, title, **fields)

    @property
    def is_white_space(self) -> bool:
        is_text = has_trait(self.kind, Trait.TEXT) and not self.is_moved
        # Only the first words are split off, since an edit may be a whole large file.
        return is_text and self.removed.split(maxsplit=1000) == self.added.split(maxsplit=1000)

    @property
    def shown(self) -> tuple[str, ...]:
        """Two edits are read as one only if all of this is equal."""
        return self.key, self.title, self.before, self.removed, self.added, self.after, self.lead


class Hidden(NamedTuple):
    """A difference that is counted and can be shown, and is no finding."""

    where: str
    reason: str
    old: str = ""
    new: str = ""

    def as_json(self) -> dict[str, str]:
        return {"where": self.where, "reason": self.reason, "recorded": self.old, "now": self.new}
