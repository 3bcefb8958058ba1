"""Which deleted file of a run is which new one."""

from collections.abc import Mapping
from dataclasses import replace

from fixtures_app.content import store
from fixtures_app.models import Decision, Project
from fixtures_app.models.fields import batches
from fixtures_app.review import states
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State, Subject, ToApprove
from promptreview.compare.renames import pair_renames
from promptreview.hashing import fingerprint


class RenameFinder:
    """Approved renames are kept. Only the other files are paired by their content."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._guesses: dict[str, dict[str, str]] = {}

    def find(
        self, deleted: Mapping[str, Subject], present: Mapping[str, ToApprove]
    ) -> dict[str, str]:
        """New path to old path."""
        # A branch that this one is stacked on may have paired some already.
        renames = {
            each.renamed_to: path for path, each in deleted.items() if each.renamed_to in present
        }
        unpaired = {path: each for path, each in deleted.items() if each.renamed_to not in present}
        # A deletion that is approved as it stands is not asked about again as half of a rename.
        for subject in self._approved([replace(each, renamed_to="") for each in unpaired.values()]):
            del unpaired[subject.path]
        for subject in self._approved_renames(unpaired, present):
            if subject.path in unpaired and subject.renamed_to not in renames:
                renames[subject.renamed_to] = unpaired.pop(subject.path).path
        added = {
            path: item.subject.content
            for path, item in present.items()
            if not item.old_content and path not in renames
        }
        return renames | self._guess({path: each.content for path, each in unpaired.items()}, added)

    def _approved(self, subjects: list[Subject]) -> list[Subject]:
        known = states.of_subjects(self._project, [each.key for each in subjects])
        return [each for each in subjects if known[each.key] == State.APPROVED]

    def _approved_renames(
        self, deleted: Mapping[str, Subject], present: Mapping[str, ToApprove]
    ) -> list[Subject]:
        approvals = Decision.objects.standing().exclude(renamed_to="").order_by("pk")
        found = [
            decision.as_subject()
            for batch in batches(map(keys.path, deleted))
            for decision in approvals.filter(path_hash__in=batch)
            if decision.project_id == self._project.pk and decision.renamed_to in present
        ]
        fitting = [
            each
            for each in found
            if each == replace(deleted[each.path], renamed_to=each.renamed_to)
        ]
        # If the new path holds other content already, that belongs in the left pane.
        targets = [present[each.renamed_to] for each in fitting]
        approved_targets = set(
            self._approved([each.subject for each in targets if each.old_content])
        )
        return self._approved(
            [
                subject
                for subject, target in zip(fitting, targets, strict=True)
                if not target.old_content or target.subject in approved_targets
            ]
        )

    def _guess(self, deleted: dict[str, str], added: dict[str, str]) -> dict[str, str]:
        if not deleted or not added:
            return {}
        key = fingerprint(deleted, added)
        if key not in self._guesses:
            self._guesses[key] = pair_renames(
                deleted, added, lambda content: store.get(self._project, content) or b""
            )
        return self._guesses[key]
