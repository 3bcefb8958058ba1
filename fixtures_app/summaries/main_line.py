"""The default branch's runs in order, and what each of them did to a path."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from fixtures_app.content import store
from fixtures_app.models import Landing, Project
from fixtures_app.summaries.landings import base_chain
from promptreview.paths import SOURCE_PREFIX

_MANIFESTS_KEPT = 16


class Revert(NamedTuple):
    """A path went back to what was accepted. That needs no decision, so it has no landing."""

    run_id: int
    # "" is no file.
    content: str
    undone: Landing


class MainLine:
    """Uploads may arrive in any order, so ancestry decides."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._load: Callable[[str], dict[str, str]] = lru_cache(_MANIFESTS_KEPT)(
            partial(store.get_json, project)
        )

    @cached_property
    def runs(self) -> list[int]:
        """Oldest first. Until a push has landed, the baseline stands in."""
        if self._project.head:
            return base_chain(self._project, self._project.head)
        return [self._project.baseline_id] if self._project.baseline_id else []

    @cached_property
    def order(self) -> dict[int, int]:
        return {pk: position for position, pk in enumerate(self.runs)}

    def files_at(self, run_id: int) -> dict[str, str]:
        return self._load(self._project.runs.values_list("manifest", flat=True).get(pk=run_id))

    def last_before(self, time: datetime) -> int | None:
        earlier = self._project.runs.filter(created_at__lt=time).values_list("pk", flat=True)
        return max(self.order.keys() & set(earlier), key=self.order.__getitem__, default=None)

    def reverts(self, landings: Iterable[Landing]) -> list[Revert]:
        """Of those among `landings` that were never approved. Give all of a path's landings."""
        by_path: dict[str, dict[int, Landing]] = defaultdict(dict)
        # In one run, a file may leave a path and another may take it.
        for each in sorted(landings, key=lambda it: not it.deleted):
            if each.run_id in self.order and not each.path.startswith(SOURCE_PREFIX):
                by_path[each.path][self.order[each.run_id]] = each
        found = []
        for own in by_path.values():
            starts = sorted(own)
            for start, end in zip(starts, [*starts[1:], len(self.runs)], strict=True):
                if not own[start].approved and (revert := self._revert(own[start], start, end)):
                    found.append(revert)
        return found

    def _revert(self, landing: Landing, start: int, end: int) -> Revert | None:
        def held(position: int) -> str:
            return self._load(self._manifests[self.runs[position]]).get(landing.path, "")

        landed = "" if landing.deleted else landing.content
        if end == start + 1 or held(end - 1) == landed:
            return None
        # Any further change would have been the next landing, so the path changed only once.
        at = bisect_left(range(end), True, start + 1, key=lambda each: held(each) != landed)
        return Revert(self.runs[at], held(at), landing)

    @cached_property
    def _manifests(self) -> dict[int, str]:
        return dict(self._project.runs.filter(landed=True).values_list("pk", "manifest"))
