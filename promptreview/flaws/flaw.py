"""One thing that is wrong in a prompt, and the same one in many fixtures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind, Severity
from promptreview.hashing import fingerprint
from promptreview.stored import from_stored, to_stored
from promptreview.wording import shorten

_CONTEXT = 80
_LONGEST_MARK = 200


@dataclass(frozen=True)
class Flaw:
    kind: str
    # Equal in every fixture that has it. Settings and decisions name it, so it holds no wording.
    id: str
    where: str
    # What the model will read.
    message: str
    # The text to mark, with what stands around it.
    before: str = ""
    text: str = ""
    after: str = ""
    is_mended: bool = False
    # The key of the edit that brought it in, if that is clear.
    edit: str = ""

    @classmethod
    def of(
        cls,
        kind: Kind,
        subject: str,
        where: str,
        message: str,
        text: str = "",
        span: tuple[int, int] | None = None,
    ) -> Self:
        """`subject` tells it from others of its kind. `span` is the part of `text` to mark."""
        start, end = span or (0, len(text))
        return cls(
            kind.value,
            fingerprint(kind.value, subject)[:12],
            where,
            message,
            ("…" * (start > _CONTEXT) + text[max(start - _CONTEXT, 0) : start]).lstrip(),
            shorten(text[start:end], _LONGEST_MARK),
            shorten(text[end : end + _CONTEXT + 1], _CONTEXT).rstrip(),
        )

    @property
    def severity(self) -> Severity:
        return "info" if self.is_mended else "urgent"

    def as_finding(self) -> Finding:
        kind = Kind.FLAW_MENDED.value if self.is_mended else self.kind
        message = f"before this change, {self.message}" if self.is_mended else self.message
        return Finding(kind, self.severity, self.where, message, {"flaw": to_stored(self)})

    @classmethod
    def among(cls, findings: Iterable[dict[str, Any]]) -> list[Self]:
        """From findings as they are stored."""
        return [from_stored(cls, each["flaw"]) for each in findings if "flaw" in each]


@dataclass
class SharedFlaw:
    flaw: Flaw
    # Each path, with the places in it.
    places: dict[str, list[str]] = field(default_factory=dict)


def share(flaws: Iterable[tuple[str, Flaw]]) -> list[SharedFlaw]:
    """Each flaw once, from pairs of a path and a flaw. The common ones first, mended ones last."""
    found: dict[tuple[str, bool], SharedFlaw] = {}
    for path, flaw in flaws:
        shared = found.setdefault((flaw.id, flaw.is_mended), SharedFlaw(flaw))
        shared.places.setdefault(path, []).append(flaw.where)
    return sorted(found.values(), key=lambda each: (each.flaw.is_mended, -len(each.places)))


def with_flaws(findings: list[Finding], flaws: list[Flaw]) -> list[Finding]:
    """New flaws come first, and mended ones last."""
    brought = [each.as_finding() for each in flaws if not each.is_mended]
    return [*brought, *findings, *(each.as_finding() for each in flaws if each.is_mended)]


def quoted(text: str, room: int = 60) -> str:
    return f'"{shorten(" ".join(text[: 4 * room].split()), room)}"'
