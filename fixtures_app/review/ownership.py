"""Which rules own each edit of a change."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from fixtures_app.content import store
from fixtures_app.content.comparisons import Sides
from fixtures_app.models import Change, Project
from fixtures_app.people.owners import rules_of
from fixtures_app.rule.edits import UNSHOWN
from fixtures_app.rule.owners import ANY_LANE, SOURCE_SETTINGS, URGENT, Need, Rule, needs_of
from fixtures_app.summaries import overview
from promptreview.compare.patterns import MaskBudget
from promptreview.compare.places import digests_in, touched_in
from promptreview.formats.documents import Unreadable
from promptreview.paths import SETTINGS_PATH


class Ownership:
    def __init__(self, project: Project) -> None:
        self._project, self._rules = project, rules_of(project)

    def needs(self, change: Change) -> dict[str, list[Need]]:
        """By each edit's key."""
        if not self._rules or change.final:
            return {}
        paths = [path for path in (change.path, change.old_path) if path]
        touched = self._touched(change)
        by_edit, unshown = touched.get("by_edit", []), touched.get("unshown", [])
        wordings = touched.get("new", {})
        unaccepted = {rule: self._unaccepted(rule, wordings) for rule in self._rules}
        # What no edit shows goes with the hidden differences, or else with each edit.
        has_hidden = any(each.position == UNSHOWN for each in change.ids)
        needs = {}
        for each in change.ids:
            lanes = by_edit[each.position] if 0 <= each.position < len(by_edit) else []
            rest = unshown if each.position == UNSHOWN or not has_hidden else []
            needs[each.key] = [
                need
                for rule in self._rules
                for need in needs_of([rule], paths, [*lanes, *rest, *unaccepted[rule]])
            ]
        return needs

    def _unaccepted(self, rule: Rule, wordings: dict[str, list[str]]) -> list[str]:
        """The rule's lanes that a new fixture has in other words than the default branch."""
        owned = filter(rule.matches_lane, wordings)
        return [it for it in owned if not self._accepted[rule, it].issuperset(wordings[it])]

    @cached_property
    def _accepted(self) -> dict[tuple[Rule, str], set[str]]:
        """Each lane's wordings within a rule's paths. Its owners never saw those outside."""
        found: dict[tuple[Rule, str], set[str]] = defaultdict(set)
        files = overview.accepted(self._project)
        readings = overview.readings_of(self._project, files, seconds=60, also="wordings")
        for rule in self._rules:
            contents = {content for path, content in files.items() if rule.matches_path(path)}
            for content in contents & readings.keys():
                for name, digests in readings[content].wordings.items():
                    found[rule, name].update(digests)
        return found

    def _touched(self, change: Change) -> dict[str, Any]:
        if not change.touched:
            change.touched = self._work_out(change)
            Change.objects.filter(pk=change.pk or 0).update(touched=change.touched)
        return dict(change.touched)

    def _work_out(self, change: Change) -> dict[str, Any]:
        project, sides = self._project, Sides.of(change)
        unknown = {"unshown": [ANY_LANE]}
        if change.unread or change.is_outdated:
            return unknown
        old, new = sides.load(project)
        if bool(sides.old_content) != (old is not None) or bool(sides.new_content) != (
            new is not None
        ):
            return unknown
        result = sides.compare(
            old, new, store.get_settings(project, sides.settings), MaskBudget(refuses=())
        )
        urgent = [[URGENT] * (edit.severity == "urgent") for edit in result.edits.values()]
        if change.path == SETTINGS_PATH:
            before, after = (
                store.get_settings(project, it) for it in (sides.old_content, sides.new_content)
            )
            is_narrowed = (before.check_source, before.exclude_source, before.prompt_paths) != (
                after.check_source,
                after.exclude_source,
                after.prompt_paths,
            )
            return {"by_edit": [[SOURCE_SETTINGS] * is_narrowed for _ in urgent]}
        if isinstance(result.new, Unreadable):
            return {"by_edit": [[*each, ANY_LANE] for each in urgent]} | unknown
        if old is None:
            return {"by_edit": urgent, "new": digests_in(result.new)}
        found = touched_in(result)
        by_edit = [[*own, *more] for own, more in zip(found.by_edit, urgent, strict=True)]
        return {"by_edit": by_edit, "unshown": found.unshown}
