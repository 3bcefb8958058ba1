"""The paths that fixtures had before."""

from collections import defaultdict
from datetime import datetime
from typing import NamedTuple

from fixtures_app.models import Landing, Project


class Rename(NamedTuple):
    old_path: str
    new_path: str
    time: datetime


class Renames:
    def __init__(self, renames: list[Rename]) -> None:
        self._all = sorted(renames, key=lambda each: each.time, reverse=True)
        self._into: dict[str, list[Rename]] = defaultdict(list)
        for each in self._all:
            self._into[each.new_path].append(each)

    @classmethod
    def landed(cls, project: Project) -> "Renames":
        return cls(_landed(project))

    @classmethod
    def with_proposed(cls, project: Project, path: str) -> "Renames":
        """For a path that has never landed, a rename that was only decided on counts too."""
        decided = project.decisions.filter(renamed_to=path, withdraws=None)
        rows = decided.values_list("path", "renamed_to", "created_at")
        return cls([*_landed(project), *map(Rename._make, rows)])

    def earlier_paths(self, path: str) -> dict[str, datetime]:
        """Newest first, each with when the fixture left it, since another file may be there now."""
        left: dict[str, datetime] = {}
        waiting = list(self._into.get(path, ()))
        for rename in waiting:
            old = rename.old_path
            if old != path and (old not in left or left[old] < rename.time):
                left[old] = rename.time
                waiting += [each for each in self._into.get(old, ()) if each.time <= rename.time]
        return left

    def next_path(self, path: str) -> str:
        return next((each.new_path for each in self._all if each.old_path == path), "")


def _landed(project: Project) -> list[Rename]:
    landings = Landing.objects.filter(run__project=project).exclude(renamed_to="")
    return [*map(Rename._make, landings.values_list("path", "renamed_to", "run__created_at"))]
