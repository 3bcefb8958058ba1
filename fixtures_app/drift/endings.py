"""Taking drift that has ended out of the newest nights. The project must be locked.

A night's changes are then all that the queue, its gate and `summaries/drift.py` need to read.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from fixtures_app.content import store
from fixtures_app.drift.nights import failure_of
from fixtures_app.models import Change, Event, Project, Run
from fixtures_app.review import owing
from fixtures_app.review.change_sets import save_set
from fixtures_app.review.reports import load_report
from fixtures_app.rule.gate import Outcome
from fixtures_app.summaries.drift import checked_by


def remove_ended(project: Project) -> None:
    """After an upload, which may have committed a cassette anew or checked it again."""
    endings = _Endings(project)
    for night in _with_drift(project):
        has_ended = endings.for_night(night)
        items = Change.objects.filter(sets=night.own_id).only("path", "old_path", "replaces")
        if ended := list(filter(has_ended, items)):
            night.drift_ended += len(ended)
            _remove(project, night, ended)


def remove_misread(project: Project) -> None:
    """After an upgrade, whose comparison may see a failed recording or no change at all."""
    for night in _with_drift(project):
        items = list(Change.objects.filter(sets=night.own_id))
        failed = {item: why for item in items if (why := failure_of(item))}
        checked = checked_by(project, night)
        if tonight := {
            item.path: (Outcome.FAILED_RECORDING, why)
            for item, why in failed.items()
            if item.path in checked
        }:
            report = load_report(project, night.report)
            checks = report.checks
            owing.note(night, report, replace(checks, results={**checks.results, **tonight}))
        _remove(project, night, [*failed, *(item for item in items if not item.findings)])


def _with_drift(project: Project) -> list[Run]:
    return list(project.runs.nights().filter(superseded=False).exclude(own=None))


def _remove(project: Project, night: Run, gone: list[Change]) -> None:
    ids, checked = {item.pk for item in gone}, checked_by(project, night)
    kept = [item for item in Change.objects.filter(sets=night.own_id) if item.pk not in ids]
    night.own = save_set(project, kept)
    night.drift_carried = sum(item.path not in checked for item in kept)
    night.save()


class _Endings:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._json = cache(partial(store.get_json, project))

    def for_night(self, night: Run) -> Callable[[Change], bool]:
        """Drift ends when its cassette is committed anew on the night's branch.

        For another branch's night it also ends when the default branch replaces the cassette, or
        records it again and finds no such drift.
        """
        tests: list[Callable[[Change], bool]] = []
        if push := self._push_since(night):
            tests.append(lambda item: not item.fits(self._json(push.manifest)))
        if night.branch != self._project.default_branch:
            tests.append(self._taken_back_since(night))
            if not self._project.is_long_lived(night.branch):
                tests.append(partial(self._replaced_on_default_branch, night))
        return lambda item: any(test(item) for test in tests)

    def _push_since(self, night: Run) -> Run | None:
        project = self._project
        on_default = night.branch == project.default_branch
        if on_default and night.base_id:
            # By ancestry: a push may overtake a long night, and a night may be ahead of any upload.
            return project.head if project.head_id != night.base_id else None
        return project.runs.filter(
            event__in=(Event.PUSH, Event.PULL_REQUEST),
            branch=night.branch,
            landed=on_default,
            superseded=False,
            created_at__gt=night.created_at,
        ).last()

    def _replaced_on_default_branch(self, night: Run, item: Change) -> bool:
        """Then the branch gets that version when it is merged, if it has not been already."""
        fork, head = night.base, self._project.head
        if fork is None or head is None:
            return False
        return item.fits(self._json(fork.manifest)) and not item.fits(self._json(head.manifest))

    def _taken_back_since(self, night: Run) -> Callable[[Change], bool]:
        """A later night on the default branch checked the same bytes, and found otherwise."""
        project = self._project
        nights = project.runs.nights().filter(branch=project.default_branch, superseded=False)
        later = nights.filter(updated_at__gt=night.updated_at).last()
        if later is None:
            return lambda _: False
        checked, manifest = checked_by(project, later), self._json(later.manifest)
        found = set(later.own.changes.values_list("pk", flat=True) if later.own else ())
        return lambda item: item.path in checked and item.fits(manifest) and item.pk not in found
