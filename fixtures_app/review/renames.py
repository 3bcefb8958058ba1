"""Which deleted file of a run is which new one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from fixtures_app.content import store
from fixtures_app.models import Decision, Project, Review
from fixtures_app.models.fields import batches
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import Subject, ToApprove
from promptreview.compare.matching.files import pair_renames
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
        approvals = self._approved_deletions(unpaired)
        for each in approvals:
            plain = unpaired.get(each.path)
            if plain and each.subject == replace(plain, renamed_to="").key:
                del unpaired[each.path]
        for each in approvals:
            target = present.get(each.renamed_to)
            # If the new path holds other content already, that belongs in the left pane.
            is_free = target and not target.old_content and each.renamed_to not in renames
            if is_free and each.path in unpaired:
                renames[each.renamed_to] = unpaired.pop(each.path).path
        added = {
            path: item.subject.content
            for path, item in present.items()
            if not item.old_content and path not in renames
        }
        return renames | self._guess({path: each.content for path, each in unpaired.items()}, added)

    def _approved_deletions(self, paths: Iterable[str]) -> list[Decision]:
        approvals = Decision.objects.standing().filter(
            deleted=True, review__action=Review.Action.APPROVE
        )
        return [
            decision
            for batch in batches(map(keys.path, paths))
            for decision in approvals.filter(path_hash__in=batch).order_by("-pk")
            if decision.project_id == self._project.pk
        ]

    def _guess(self, deleted: dict[str, str], added: dict[str, str]) -> dict[str, str]:
        if not deleted or not added:
            return {}
        key = fingerprint(deleted, added)
        if key not in self._guesses:
            self._guesses[key] = pair_renames(
                deleted, added, lambda content: store.get(self._project, content) or b""
            )
        return self._guesses[key]
