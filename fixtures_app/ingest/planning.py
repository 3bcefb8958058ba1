"""Working out a run's changes. Nothing here writes a change, so it may run without the lock."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from fixtures_app import states, store
from fixtures_app.acceptance import Held, Need, State, Subject, need_for
from fixtures_app.ingest import bases
from fixtures_app.ingest.analysis import Analyst
from fixtures_app.ingest.reports import Report
from fixtures_app.models import Change, Decision, Event, Project, Run
from fixtures_app.models.fields import batches
from promptreview.compare.renames import pair_renames
from promptreview.hashing import fingerprint
from promptreview.paths import SETTINGS_PATH


@dataclass
class Plan:
    committed: list[Change] = field(default_factory=list)
    inherited: list[Change] = field(default_factory=list)
    candidates: list[Change] = field(default_factory=list)


class Planner:
    """Plans may be made twice, before and under the lock. The comparisons are made once."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._analysed: dict[str, Change] = {}
        self._renames: dict[str, dict[str, str]] = {}

    def plan(self, run: Run, manifest: Mapping[str, str], report: Report) -> Plan:
        touched = self._differing_paths(run, manifest)
        inherited = []
        for change in self._still_open(run.base):
            paths = {change.path, change.old_path} - {""}
            # Bytes that the base withheld may have been waived and sent since.
            arrived = change.unseen and change.after not in report.withheld
            if paths & touched or arrived:
                touched |= paths
            else:
                inherited.append(change)
        history = bases.history(self._project, run.base, touched | report.candidates.keys())
        found = (need_for(path, manifest.get(path), history[path]) for path in sorted(touched))
        own = [need for need in found if need]
        if run.base is None:
            own = self._beside_last_approved(own) + self._lost_since_baseline(run, manifest)
        every_need = (*own, *(need for change in inherited for need in change.needs))
        needs = {need.subject.path: need for need in every_need}
        plan = Plan(
            self._changes(own), inherited, self._candidates(manifest, report, needs, history)
        )
        rules = self._approved_settings(run, needs.get(SETTINGS_PATH))
        self._fill_in(plan, manifest, report, rules)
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

    def _beside_last_approved(self, needs: list[Need]) -> list[Need]:
        """With no base to pick the left pane, the newest approval at each path does."""
        approved: dict[str, list[str]] = {}
        approvals = self._project.decisions.standing().filter(
            action=Decision.Action.APPROVE, deleted=False
        )
        for batch in batches(store.path_hash(need.subject.path) for need in needs):
            for path, content in (
                approvals.filter(path_hash__in=batch).order_by("pk").values_list("path", "content")
            ):
                approved.setdefault(path, []).append(content)
        return [
            need._replace(before=earlier[-1])
            if earlier and need.subject.content not in earlier
            else need
            for need in needs
            for earlier in [approved.get(need.subject.path)]
        ]

    def _lost_since_baseline(self, run: Run, manifest: Mapping[str, str]) -> list[Need]:
        baseline = bases.unlanded_baseline(self._project, run)
        accepted = store.get_json(self._project, baseline.manifest) if baseline else {}
        return [
            Need(Subject(path, content, deleted=True), content)
            for path, content in accepted.items()
            if path not in manifest
        ]

    def _candidates(
        self,
        manifest: Mapping[str, str],
        report: Report,
        needs: Mapping[str, Need],
        history: Mapping[str, list[Held]],
    ) -> list[Change]:
        open_needs = [need for path in report.candidates if (need := needs.get(path))]
        known = states.of_subjects(self._project, [need.subject.key for need in open_needs])
        proposed: list[Need] = []
        for path, contents in report.candidates.items():
            past, committed = list(history[path]), needs.get(path)
            if committed:
                past.append(
                    Held(committed, known[committed.subject.key] == State.APPROVED, landed=False)
                )
            for content in contents:
                need = need_for(path, content or None, past) or self._undo(content, past)
                if need is None:
                    # Deleting a file that nobody approved: name its content all the same.
                    need = Need(Subject(path, manifest[path], deleted=True), None)
                if need.before in (None, content):
                    need = need._replace(
                        before=manifest.get(path) or (committed and committed.before)
                    )
                proposed.append(need)
        changes = self._changes(proposed)
        for change in changes:
            change.candidate, change.replaces = (
                True,
                manifest.get(change.old_path or change.path, ""),
            )
        return changes

    @staticmethod
    def _undo(content: str, past: list[Held]) -> Need | None:
        """A candidate that goes back to the last approved content has that approval already."""
        approved = [held.need for held in past if held.approved]
        return approved[-1]._replace(before=None) if approved and content else None

    def _changes(self, needs: list[Need]) -> list[Change]:
        deleted = {subject.path: subject for subject, _ in needs if subject.deleted}
        present = {need.subject.path: need for need in needs if not need.subject.deleted}
        # A branch that this one is stacked on may have paired some already.
        renames = {
            each.successor: path for path, each in deleted.items() if each.successor in present
        }
        # A deletion that is approved as it stands is not asked about again as half of a rename.
        known = states.of_subjects(self._project, [each.key for each in deleted.values()])
        unpaired = (each for each in deleted.values() if each.successor not in present)
        renames |= self._pair(
            {each.path: each.content for each in unpaired if known[each.key] != State.APPROVED},
            {
                path: need.subject.content
                for path, need in present.items()
                if not need.before and path not in renames
            },
        )
        changes = []
        for path, (subject, before) in present.items():
            change = Change(
                path=path, before=before or "", after=subject.content, epoch=subject.epoch
            )
            if removal := deleted.pop(renames.get(path, ""), None):
                change.before, change.old_path, change.old_epoch = (
                    removal.content,
                    removal.path,
                    removal.epoch,
                )
            changes.append(change)
        changes += [
            Change(path=path, before=each.content, epoch=each.epoch)
            for path, each in deleted.items()
        ]
        for change in changes:
            change.project = self._project
            change.subject, change.old_subject, *_ = (
                *(need.subject.key for need in change.needs),
                "",
            )
        return changes

    def _pair(self, deleted: dict[str, str], added: dict[str, str]) -> dict[str, str]:
        if not deleted or not added:
            return {}
        key = fingerprint(deleted, added)
        if key not in self._renames:
            self._renames[key] = pair_renames(
                deleted, added, lambda c: store.get(self._project, c) or b""
            )
        return self._renames[key]

    def _approved_settings(self, run: Run, need: Need | None) -> str:
        if (
            need
            and states.of_subjects(self._project, [need.subject.key])[need.subject.key]
            != State.APPROVED
        ):
            return need.before or ""
        return run.settings

    def _fill_in(self, plan: Plan, manifest: Mapping[str, str], report: Report, rules: str) -> None:
        """Swap each new change for its stored twin, or else analyse it."""
        drafts = [*plan.committed, *plan.candidates]
        for change in drafts:
            change.rules = rules
            withheld = change.after in report.withheld
            change.key = fingerprint(
                change.subject_keys,
                change.before,
                change.candidate,
                change.replaces,
                withheld,
                rules,
            )
        stored = {
            change.key: change
            for batch in batches(change.key for change in drafts)
            for change in self._project.changes.filter(key__in=batch)
        }
        # Content that this very run changes is no witness to what the tree has held.
        earlier = {change.path: change.before for change in plan.committed if change.before}
        analyst = Analyst(self._project, {**manifest, **earlier}, rules)
        for change in drafts:
            if change.key not in stored and change.key not in self._analysed:
                analyst.analyse(change, report.withheld.get(change.after, []))
                self._analysed[change.key] = change
        plan.committed, plan.candidates = (
            [stored.get(change.key) or self._analysed[change.key] for change in changes]
            for changes in (plan.committed, plan.candidates)
        )
