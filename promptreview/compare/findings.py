"""What a comparison says. Terminals, pages and forge comments all print these."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

Severity: TypeAlias = Literal["urgent", "review", "info"]
SEVERITIES: tuple[Severity, ...] = ("urgent", "review", "info")


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Severity
    where: str
    message: str
    details: dict[str, Any] = field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        head = {"kind": self.kind, "severity": self.severity, "where": self.where}
        return head | {"message": self.message} | self.details

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Finding":
        rest = dict(data)
        return cls(
            rest.pop("kind"), rest.pop("severity"), rest.pop("where"), rest.pop("message"), rest
        )


class DistinctEdit(NamedTuple):
    """One change stripped of its position. Fixtures that share it have the same `key`."""

    key: str
    kind: str
    severity: Severity
    title: str
    before: str = ""
    removed: str = ""
    added: str = ""
    after: str = ""


class Hidden(NamedTuple):
    """A difference that is counted and can be shown, and is no finding."""

    where: str
    reason: str
    recorded: str = ""
    now: str = ""
