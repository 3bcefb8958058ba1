"""What each path has held, up to a run."""

from collections import defaultdict
from collections.abc import Collection

from fixtures_app.models import Change, Entry, Landing, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import PastVersion, State, ToApprove
from fixtures_app.summaries.landings import base_chain


def history(
    project: Project, base: Run | None, paths: Collection[str]
) -> dict[str, list[PastVersion]]:
    """For each path, its versions up to and including the base, oldest first."""
    if base is None or not paths:
        return defaultdict(list)
    order = {pk: position for position, pk in enumerate(base_chain(project, base))}
    found = [
        (
            order[landing.run_id],
            PastVersion(
                ToApprove(landing.as_subject(), None), landing.approved, True, landing.edits
            ),
        )
        for batch in batches(map(keys.path, paths))
        for landing in Landing.objects.filter(path_hash__in=batch)
        if landing.run_id in order
    ]
    if not base.landed:
        found += _on_branches(project, order, paths)
    versions: dict[str, list[PastVersion]] = defaultdict(list)
    # In one run, a file may leave a path and another may take it.
    for _, version in sorted(found, key=lambda it: (it[0], not it[1].item.subject.deleted)):
        versions[version.item.subject.path].append(version)
    return versions


def version_of(change: Change, item: ToApprove) -> PastVersion:
    edits = [*(each.key for each in change.ids), *change.spent]
    return PastVersion(item, change.state == State.APPROVED, landed=False, edits=edits)


def _on_branches(
    project: Project, order: dict[int, int], paths: Collection[str]
) -> list[tuple[int, PastVersion]]:
    """Off the default branch nothing is final, so a version counts while it is approved."""
    positions: dict[int, list[int]] = defaultdict(list)
    for batch in batches(order):
        runs = project.runs.filter(pk__in=batch, landed=False).exclude(own=None)
        for pk, change_set in runs.values_list("pk", "own"):
            positions[change_set].append(order[pk])
    entries = Entry.objects.filter(change__candidate=False).select_related("change")
    light = entries.defer("change__findings", "change__edits", "change__lanes")
    return [
        (position, version_of(entry.change, item))
        for batch in batches(positions)
        for entry in light.filter(change_set__in=batch)
        for item in entry.change.to_approve
        if item.subject.path in paths
        for position in positions[entry.change_set_id]
    ]
