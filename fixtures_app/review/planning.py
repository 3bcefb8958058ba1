"""Working out a run's changes. Nothing here writes a change, so it may run without the lock."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.db.models import Max

from fixtures_app.content import store
from fixtures_app.models import Change, Event, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.review import bases, standing
from fixtures_app.review.analysis import Analyser
from fixtures_app.review.history import history, version_of
from fixtures_app.review.renames import RenameFinder
from fixtures_app.review.reports import Report
from fixtures_app.review.source_changes import source_items, to_review
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import PastVersion, State, Subject, ToApprove, to_approve
from fixtures_app.summaries.landings import base_chain
from promptreview.compare.matching.files import renumbered
from promptreview.compare.patterns import MaskBudget
from promptreview.paths import SETTINGS_PATH

# Planning and storing more changes than this would keep reviewers waiting for the lock.
LARGE_PLAN = 500


@dataclass
class Plan:
    committed: list[Change] = field(default_factory=list)
    inherited: list[Change] = field(default_factory=list)
    candidates: list[Change] = field(default_factory=list)

    @property
    def changes(self) -> list[Change]:
        return [*self.committed, *self.inherited, *self.candidates]


class _Kept(NamedTuple):
    """A plan, and all that it was made from."""

    plan: Plan
    inputs: tuple[object, ...]
    paths: set[str]
    last_decision: int


def _with_renumbered_apart(items: list[ToApprove]) -> list[ToApprove]:
    """A file whose content may have moved to another number becomes a deletion and an addition."""
    old = {each.subject.path: each.old_content for each in items if each.old_content}
    new = {each.subject.path: each.subject.content for each in items if not each.subject.deleted}
    reused = renumbered(old, new)
    apart = []
    for item in items:
        if (path := item.subject.path) in reused:
            apart.append(item._replace(subject=Subject(path, old[path], deleted=True)))
        apart.append(item._replace(old_content=None) if path in reused else item)
    return apart


class Planner:
    """Plans may be made twice, before and under the lock. The comparisons are made once."""

    def __init__(self, project: Project, budget: MaskBudget | None = None) -> None:
        self._project = project
        self.budget = budget or MaskBudget(refuses=())
        self._analysed: dict[str, Change] = {}
        self._renames = RenameFinder(project)
        self._kept: _Kept | None = None

    def plan(self, run: Run, manifest: Mapping[str, str], report: Report) -> Plan:
        """A large plan is kept, and used again unless its base or its files' decisions changed."""
        if self._kept and self.is_current(run, report):
            return replace(self._kept.plan)
        touched = self._differing_paths(run, manifest)
        if len(touched) + len(report.candidates) <= LARGE_PLAN or run.event == Event.SCHEDULE:
            return self._plan(run, manifest, report, touched)
        # Read before planning, so that a decision made meanwhile makes the plan out of date.
        inputs = self._inputs(run, report)
        last_decision = self._project.decisions.aggregate(last=Max("pk", default=0))["last"]
        plan = self._plan(run, manifest, report, touched)
        paths = {path for each in plan.changes for path in (each.path, each.old_path)}
        paths |= {*touched, *report.candidates, SETTINGS_PATH}
        self._kept = _Kept(plan, inputs, paths, last_decision)
        return replace(plan)

    @property
    def has_large_plan(self) -> bool:
        return self._kept is not None

    def is_current(self, run: Run, report: Report) -> bool:
        """Would `plan` give the plan that it has kept?"""
        if self._kept is None or self._kept.inputs != self._inputs(run, report):
            return False
        decided = self._project.decisions.filter(pk__gt=self._kept.last_decision)
        return self._kept.paths.isdisjoint(decided.values_list("path", flat=True))

    def _inputs(self, run: Run, report: Report) -> tuple[object, ...]:
        chain = base_chain(self._project, run.base) if run.base else []
        sets = {
            row
            for batch in batches(chain)
            for row in Run.objects.filter(pk__in=batch).values_list("pk", "own", "inherited")
        }
        base_sets = run.base and run.base.set_ids
        own = (run.key, report.candidates, report.withheld, to_review(run, report))
        return *own, chain, sets, base_sets, self._project.baseline_id

    def _plan(
        self, run: Run, manifest: Mapping[str, str], report: Report, touched: set[str]
    ) -> Plan:
        inherited = []
        for change in self._still_open(run.base):
            paths = {change.path, change.old_path} - {""}
            # The base kept this file back for a secret. This upload may have sent it.
            arrived = change.unavailable and change.new_content not in report.withheld
            if paths & touched or arrived:
                touched |= paths
            else:
                inherited.append(change)
        past = history(self._project, run.base, touched | report.candidates.keys())
        found = (to_approve(path, manifest.get(path), past[path]) for path in sorted(touched))
        own = [item for item in found if item]
        if run.base is None:
            own = self._beside_last_approved(own) + self._lost_since_baseline(run, manifest)
        committed = self._changes(_with_renumbered_apart(own))
        for item in source_items(self._project, run, report, inherited):
            committed += self._changes([item])
        settings = self._approved_settings(run, [*committed, *inherited])
        plan = Plan(self._analysed_rows(committed, manifest, report, settings), inherited)
        candidates = self._candidates(manifest, report, plan.changes, past)
        plan.candidates = self._analysed_rows(candidates, manifest, report, settings, committed)
        return plan

    def _differing_paths(self, run: Run, manifest: Mapping[str, str]) -> set[str]:
        if run.base and run.base.manifest == run.manifest:
            return set()
        before = store.get_json(self._project, run.base.manifest) if run.base else {}
        return {path for path in {*manifest, *before} if manifest.get(path) != before.get(path)}

    def _still_open(self, base: Run | None) -> list[Change]:
        if base is None or base.event == Event.SCHEDULE:
            return []
        changes = Change.objects.filter(sets__in=base.set_ids, candidate=False, final=False)
        return list(changes.defer("lanes", "findings"))

    def _beside_last_approved(self, items: list[ToApprove]) -> list[ToApprove]:
        """For a run with no base: compare each file with its last approved content."""
        approved = self._project.changes.filter(state=State.APPROVED, old_path="")
        rows = approved.exclude(new_content="").order_by("pk")
        # For each path, from each approved content to the left pane that it was approved beside.
        panes: dict[str, dict[str, str]] = defaultdict(dict)
        for batch in batches(keys.path(item.subject.path) for item in items):
            found = rows.filter(path_hash__in=batch).values_list(
                "path", "new_content", "old_content"
            )
            for path, content, old_content in found:
                panes[path][content] = old_content
        return [
            item._replace(old_content=own.get(item.subject.content, [*own][-1]) or None)
            if (own := panes.get(item.subject.path))
            else item
            for item in items
        ]

    def _lost_since_baseline(self, run: Run, manifest: Mapping[str, str]) -> list[ToApprove]:
        baseline = bases.baseline_from_branch(self._project, run)
        accepted = store.get_json(self._project, baseline.manifest) if baseline else {}
        return [
            ToApprove(Subject(path, content, deleted=True), content)
            for path, content in accepted.items()
            if path not in manifest
        ]

    def _candidates(
        self,
        manifest: Mapping[str, str],
        report: Report,
        changes: list[Change],
        histories: Mapping[str, list[PastVersion]],
    ) -> list[Change]:
        replaced = [
            each for each in changes if report.candidates.keys() & {each.path, each.old_path}
        ]
        standing.judge(self._project, replaced)
        versions = {
            item.subject.path: version_of(change, item)
            for change in replaced
            for item in change.to_approve
        }
        proposed: list[ToApprove] = []
        for path, contents in report.candidates.items():
            version = versions.get(path)
            past, committed = [*histories[path], *filter(None, [version])], version and version.item
            for content in contents:
                item = to_approve(path, content or None, past) or self._back_to_approved(
                    content, past
                )
                if item is None:
                    # Deleting a file that nobody approved: name its content all the same.
                    item = ToApprove(Subject(path, manifest[path], deleted=True), None)
                if item.old_content in (None, content):
                    item = item._replace(
                        old_content=manifest.get(path) or (committed and committed.old_content)
                    )
                proposed.append(item)
        candidates = self._changes(proposed)
        for change in candidates:
            change.candidate, change.replaces = (
                True,
                manifest.get(change.old_path or change.path, ""),
            )
        return candidates

    @staticmethod
    def _back_to_approved(content: str, past: list[PastVersion]) -> ToApprove | None:
        """A candidate that goes back to the last approved content has that approval already."""
        approved = [version.item for version in past if version.approved]
        return approved[-1]._replace(old_content=None) if approved and content else None

    def _changes(self, items: list[ToApprove]) -> list[Change]:
        deleted = {item.subject.path: item for item in items if item.subject.deleted}
        present = {item.subject.path: item for item in items if not item.subject.deleted}
        renames = self._renames.find(
            {path: each.subject for path, each in deleted.items()}, present
        )
        changes = []
        for path, (subject, old_content, spent) in present.items():
            change = Change(
                path=path,
                old_content=old_content or "",
                new_content=subject.content,
                times_replaced=subject.times_replaced,
                spent=sorted(spent),
            )
            removal = deleted.pop(renames.get(path, ""), None)
            if removal and removal.subject.path == path:
                change.old_content = removal.subject.content
            elif removal:
                change.old_content, change.old_path = removal.subject.content, removal.subject.path
                change.old_times_replaced = removal.subject.times_replaced
                change.spent = sorted(spent | removal.spent)
            changes.append(change)
        changes += [
            Change(
                path=path,
                old_content=subject.content,
                times_replaced=subject.times_replaced,
                spent=sorted(spent),
            )
            for path, (subject, _, spent) in deleted.items()
        ]
        for change in changes:
            change.project, change.path_hash = self._project, keys.path(change.path)
            change.subject, change.old_subject, *_ = (
                *(item.subject.key for item in change.to_approve),
                "",
            )
        return changes

    def _approved_settings(self, run: Run, changes: list[Change]) -> str:
        """Settings hide something only while they are approved."""
        for change in (each for each in changes if each.path == SETTINGS_PATH):
            (change,) = [change] if change.pk else self._analysed_rows([change], {}, Report(), "")
            standing.judge(self._project, [change])
            if change.state != State.APPROVED:
                return change.old_content
        return run.settings

    def _analysed_rows(
        self,
        drafts: list[Change],
        manifest: Mapping[str, str],
        report: Report,
        settings: str,
        beside: Sequence[Change] = (),
    ) -> list[Change]:
        """The stored row of each change that has one. The others are analysed."""
        for change in drafts:
            change.settings = "" if change.path == SETTINGS_PATH else settings
            change.key = change.key or keys.change(
                subjects=change.subject_keys,
                old_content=change.old_content,
                candidate=change.candidate,
                replaces=change.replaces,
                withheld=change.new_content in report.withheld,
                settings=change.settings,
                spent=change.spent,
            )
        stored = {
            change.key: change
            for batch in batches(change.key for change in drafts)
            for change in self._project.changes.filter(key__in=batch)
        }
        analyser = Analyser(self._project, manifest, [*beside, *drafts], self.budget)
        for change in drafts:
            if change.key not in stored and change.key not in self._analysed:
                analyser.analyse(change, report.withheld.get(change.new_content, []))
                self._analysed[change.key] = change
        return [stored.get(change.key) or self._analysed[change.key] for change in drafts]
