"""Same edit, one decision: a run's changes grouped by what changed."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from promptreview.compare.findings import SEVERITIES, DistinctEdit, Severity
from promptreview.wording import shorten

Member = TypeVar("Member", bound=Hashable)


@dataclass(frozen=True)
class Group(Generic[Member]):
    """Edits that occur in exactly the same fixtures."""

    edits: list[DistinctEdit]
    members: tuple[Member, ...]

    @property
    def severity(self) -> Severity:
        return self.edits[0].severity


def group_edits(edits: Mapping[Member, Iterable[DistinctEdit]]) -> list[Group[Member]]:
    """Each distinct edit stands in one group. Urgent groups come first, then the large ones."""
    examples: dict[str, DistinctEdit] = {}
    members: dict[str, list[Member]] = defaultdict(list)
    for member, own in edits.items():
        for edit in own:
            examples.setdefault(edit.key, edit)
            members[edit.key].append(member)
    together: dict[tuple[Member, ...], list[DistinctEdit]] = defaultdict(list)
    for key, example in examples.items():
        together[tuple(members[key])].append(example)
    groups = [
        Group(sorted(shared, key=lambda edit: SEVERITIES.index(edit.severity)), owners)
        for owners, shared in together.items()
    ]
    return sorted(groups, key=lambda group: (SEVERITIES.index(group.severity), -len(group.members)))


def abridged(edit: DistinctEdit, length: int) -> DistinctEdit:
    return edit._replace(
        title=shorten(edit.title, length),
        removed=shorten(edit.removed, length),
        added=shorten(edit.added, length),
    )
