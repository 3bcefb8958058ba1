"""The net edits between a day and now, each with the landings and decisions behind it."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import date, datetime
from typing import NamedTuple

from django.utils import timezone

from fixtures_app.content import store
from fixtures_app.content.comparisons import Sides
from fixtures_app.models import Landing, Project, Review, Run
from fixtures_app.models.fields import batches
from fixtures_app.prompts.origins import Origin, Origins, distinct
from fixtures_app.prompts.timeline import Step
from fixtures_app.rule import keys
from fixtures_app.summaries import overview
from fixtures_app.summaries.main_line import MainLine
from fixtures_app.summaries.renames import Renames
from promptreview.compare.findings import Edit
from promptreview.compare.groups import Group, SharedEdit, group_edits
from promptreview.compare.matching.files import pair_files
from promptreview.compare.patterns import MaskBudget
from promptreview.paths import SETTINGS_PATH


class NetEdit(NamedTuple):
    shared: SharedEdit
    paths: list[str]
    origins: list[Origin]


class Since:
    """From what the default branch held when that day began, or else from its first upload."""

    def __init__(self, project: Project, day: date, seconds: float = float("inf")) -> None:
        self._project, self._line = project, MainLine(project)
        self.start: Run | None = None
        self.end = overview.reference_run(project)
        self.groups: list[Group[str]] = []
        # Fixtures that were erased or withheld, and the number that there was no time for.
        self.unavailable: list[str] = []
        self.left_out = 0
        self._keys: dict[str, set[tuple[str, ...]]] = {}
        midnight = datetime.combine(day, datetime.min.time(), timezone.get_current_timezone())
        start = self._line.last_before(midnight)
        self.is_from_the_start = start is None
        if self.end:
            self.start = project.runs.get(pk=start or self._line.runs[0])
            self._compare(self.start, self.end, time.monotonic() + seconds)

    def _compare(self, start: Run, end: Run, deadline: float) -> None:
        project = self._project
        old, new = (overview.fixtures_among(self._line.files_at(it.pk)) for it in (start, end))
        # Masks hide something only while they are approved.
        accepted = overview.accepted(project, with_settings=True).get(SETTINGS_PATH, "")
        settings, budget = store.get_settings(project, accepted), MaskBudget(refuses=())
        edits: dict[str, list[Edit]] = {}
        for was, now in pair_files(old, new, lambda name: store.get(project, name) or b""):
            if time.monotonic() > deadline:
                self.left_out += 1
                continue
            path, old_path = now or was, was if now and was != now else ""
            sides = Sides(path, old.get(was, ""), new.get(now, ""), old_path)
            before, after = sides.load(project)
            if (was and before is None) or (now and after is None):
                self.unavailable.append(path)
                continue
            own = list(sides.compare(before, after, settings, budget).edits.values())
            # A path may lose one fixture and gain another.
            edits[path] = edits.get(path, []) + own
            self._keys[path] = {each.shown for each in edits[path]}
        self.groups = group_edits(edits)

    def edits_of(self, groups: Sequence[Group[str]]) -> list[list[NetEdit]]:
        steps = self._steps({path for group in groups for path in group.members})
        origins = Origins(self._project, (step for own in steps.values() for step in own))
        return [
            [self._explain(shared, group, steps, origins) for shared in group.edits]
            for group in groups
        ]

    def _explain(
        self, shared: SharedEdit, group: Group[str], steps: dict[str, list[Step]], origins: Origins
    ) -> NetEdit:
        variants = {each.shown: each for each in shared.variants}
        paths, found = [], set()
        for path in group.members:
            if not (own := self._keys[path] & variants.keys()):
                continue
            paths.append(path)
            for edit in map(variants.__getitem__, own):
                # If no landing shows this very edit, all of the fixture's are named.
                for exactly in (True, False):
                    made = {origins.of_edit(it, edit, exactly=exactly) for it in steps[path]}
                    if made := made - {None}:
                        break
                found |= made
        alike: dict[Origin, list[Review]] = defaultdict(list)
        for each in filter(None, found):
            alike[each._replace(reviews=())] += each.reviews
        merged = [each._replace(reviews=distinct(own)) for each, own in alike.items()]
        merged.sort(key=lambda each: (self._line.order[each.run.pk], each.state))
        return NetEdit(shared, paths, merged)

    def _steps(self, paths: set[str]) -> dict[str, list[Step]]:
        """For each fixture, what landed since, under any of its paths."""
        order, renames = self._line.order, Renames.landed(self._project)
        first = order[self.start.pk] if self.start else 0
        names = {path: [path, *renames.earlier_paths(path)] for path in paths}
        landings = [
            each
            for batch in batches({keys.path(name) for own in names.values() for name in own})
            for each in Landing.objects.filter(path_hash__in=batch).defer("edits")
            if each.run_id in order
        ]
        steps = [Step(it.run_id, it.path, it.subject, it.approved) for it in landings]
        steps += (Step(it.run_id, it.undone.path, "", True) for it in self._line.reverts(landings))
        by_path: dict[str, list[Step]] = defaultdict(list)
        for step in (each for each in steps if order[each.run] > first):
            by_path[step.path].append(step)
        return {path: [it for name in own for it in by_path[name]] for path, own in names.items()}
