"""What a change set keeps about its flaws."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import F, TextField
from django.db.models.functions import Cast

from fixtures_app.models import Change, Decision, Project
from fixtures_app.models.fields import batches
from promptreview.compare.groups import Group
from promptreview.flaws.flaw import Flaw, share
from promptreview.paths import FLAW_PREFIX
from promptreview.reporting.flaws import places_of_causes
from promptreview.stored import to_stored

_MOST_FLAWS = 200
_EXAMPLES = 3


def flaws_to_store(changes: list[Change], groups: Sequence[Group[Change]]) -> list[dict[str, Any]]:
    # A candidate stands in for what was committed at its path.
    by_path = {each.path: each for each in sorted(changes, key=lambda each: each.candidate)}
    stored = _flaws_by_change([each.pk for each in by_path.values()])
    found = ((path, flaw) for path, each in by_path.items() for flaw in stored.get(each.pk, ()))
    flaws = share(found)[:_MOST_FLAWS]
    return [
        {
            "flaw": to_stored(each.flaw),
            "fixtures": len(each.places),
            "examples": [(path, by_path[path].pk) for path in list(each.places)[:_EXAMPLES]],
            "cause": cause,
        }
        for each, cause in zip(flaws, places_of_causes(flaws, groups), strict=True)
    ]


def _flaws_by_change(ids: list[int]) -> dict[int, list[Flaw]]:
    """A large upload holds its changes without their findings, and few of them have a flaw."""
    rows = Change.objects.alias(stored=Cast("findings", TextField()))
    rows = rows.filter(stored__contains='"flaw":')
    return {
        pk: Flaw.among(findings)
        for batch in batches(ids)
        for pk, findings in rows.filter(pk__in=batch).values_list("pk", "findings")
    }


def refresh_sets_with_flaws(project: Project, decisions: Iterable[Decision]) -> set[int]:
    """Tells the open pages of the sets whose flaws these decide. Returns the sets' ids."""
    found: set[int] = set()
    for path in (each.path for each in decisions if each.path.startswith(FLAW_PREFIX)):
        sets = project.change_sets.alias(stored=Cast("overview", TextField()))
        sets = sets.filter(stored__contains=path.removeprefix(FLAW_PREFIX))
        found.update(sets.values_list("pk", flat=True))
        sets.update(revision=F("revision") + 1)
    return found
