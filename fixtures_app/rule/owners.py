"""Whose approvals an edit needs. One that no rule owns needs any one reviewer's."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from promptreview.paths import SETTINGS_PATH, SOURCE_PREFIX, glob_pattern

# Among an edit's lanes. No lane's name starts with a slash.
# What it touches is not known, as in a file that cannot be read.
ANY_LANE = "/any"
URGENT = "/urgent"
# It changes which source files are reviewed.
SOURCE_SETTINGS = "/source settings"


@dataclass(frozen=True)
class Rule:
    id: int
    name: str
    lanes: tuple[str, ...]
    paths: tuple[str, ...]
    # Those who can approve today.
    members: frozenset[int]
    approvals: int = 1

    def matches_lane(self, lane: str) -> bool:
        if lane.startswith("/"):
            return lane in self.lanes or (lane == ANY_LANE and bool(self.lanes))
        # Brackets match themselves, as in the settings' globs.
        patterns = (each.casefold().replace("[", "[[]") for each in self.lanes)
        return any(fnmatchcase(lane.casefold(), each) for each in patterns)

    def matches_path(self, path: str) -> bool:
        if path == SETTINGS_PATH:
            return False
        return not self.paths or bool(
            glob_pattern(self.paths).fullmatch(path.removeprefix(SOURCE_PREFIX))
        )

    def owns(self, paths: Iterable[str], lanes: Sequence[str]) -> str:
        """What it owns of an edit at these old and new places, by name. Empty if nothing."""
        if SOURCE_SETTINGS in lanes and self.paths:
            return "which source is reviewed"
        path = next(filter(self.matches_path, paths), "").removeprefix(SOURCE_PREFIX)
        if not path or not self.lanes:
            return path
        own = [each for each in lanes if self.matches_lane(each)]
        return next((each for each in own if not each.startswith("/")), path if own else "")


def second_reviewer(reviewers: Iterable[int]) -> Rule:
    return Rule(0, "two reviewers", (URGENT,), (), frozenset(reviewers), approvals=2)


class Wait(NamedTuple):
    """An edit lacks some approvals of a rule. It is stored in this order."""

    rule: int
    name: str
    place: str
    lacking: int
    # The rule's members who have not approved.
    people: Sequence[int]

    @property
    def can_be_met(self) -> bool:
        return len(self.people) >= self.lacking


class Need(NamedTuple):
    rule: Rule
    place: str

    def left_after(self, approvers: Collection[int]) -> Wait | None:
        rule = self.rule
        lacking = rule.approvals - len(rule.members.intersection(approvers))
        people = sorted(rule.members.difference(approvers))
        return Wait(rule.id, rule.name, self.place, lacking, people) if lacking > 0 else None


def needs_of(rules: Iterable[Rule], paths: Collection[str], lanes: Sequence[str]) -> list[Need]:
    return [Need(rule, place) for rule in rules if (place := rule.owns(paths, lanes))]
