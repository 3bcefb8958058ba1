"""Working out findings and cards again after an upgrade. Decisions are not touched."""

from collections.abc import Iterable, Iterator

from fixtures_app.content import store
from fixtures_app.integrations import outbox
from fixtures_app.models import Change, ChangeSet, Project
from fixtures_app.review.analysis import DERIVED_FIELDS, Analyser
from fixtures_app.review.cards import make_cards
from fixtures_app.review.locking import Turns
from promptreview.compare.findings import Edit
from promptreview.compare.patterns import MaskBudget
from promptreview.compare.version import COMPARISON_VERSION


def refresh_sets(project: Project, change_sets: Iterable[ChangeSet]) -> None:
    budget = MaskBudget(refuses=())
    for change_set in change_sets:
        if change_set.is_outdated:
            with project.locked():
                _refresh_set(project, change_set, budget)


def _refresh_set(project: Project, change_set: ChangeSet, budget: MaskBudget) -> None:
    change_set.refresh_from_db()
    if not change_set.is_outdated:
        return  # Another process was first.
    changes = list(change_set.changes.order_by("entries__position"))
    run = change_set.runs.last() or change_set.inheriting_runs.last()
    manifest = store.get_json(project, run.manifest) if run else {}
    refresh_changes(project, changes, Analyser(project, manifest, changes, budget))
    make_cards(Turns(project), change_set, changes)


def refresh_changes(project: Project, changes: Iterable[Change], analyser: Analyser) -> None:
    """The project must be locked."""
    for change in changes:
        if change.comparison_version == COMPARISON_VERSION:
            continue
        old_edits = change.edit_list
        # With no bytes to compare, the reasons that came with the upload stay.
        reasons = [each["message"] for each in change.findings] if change.unavailable else []
        analyser.analyse(change, reasons)
        change.save(update_fields=DERIVED_FIELDS)
        for old_key, new_key in _moved_keys(old_edits, change.edit_list) if change.drift else ():
            outbox.move_issue(project, old_key, new_key)


def _moved_keys(old: list[Edit], new: list[Edit]) -> Iterator[tuple[str, str]]:
    """Keys that went and keys that came, paired in order within each kind of finding."""
    kept = {edit.key for edit in old} & {edit.key for edit in new}
    for kind in {edit.kind for edit in old}:
        went, came = (
            [edit.key for edit in side if edit.kind == kind and edit.key not in kept]
            for side in (old, new)
        )
        yield from zip(went, came, strict=False)
