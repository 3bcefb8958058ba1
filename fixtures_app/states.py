"""Keeping the states and counts that lists show in step with the decisions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Count, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from fixtures_app import acceptance
from fixtures_app.acceptance import State
from fixtures_app.models import Change, ChangeSet, Decision, Entry, Group, Landing, Project
from fixtures_app.models.fields import batches


def standing(project: Project, subjects: Iterable[str]) -> list[Decision]:
    # The project is checked here, not in SQL, where it would tempt the planner to the wrong index.
    return [
        decision
        for batch in batches(subjects)
        for decision in Decision.objects.standing().filter(subject__in=batch)
        if decision.project_id == project.pk
    ]


def of_subjects(project: Project, subjects: Collection[str]) -> dict[str, State]:
    actions: dict[str, list[str]] = defaultdict(list)
    for decision in standing(project, subjects):
        actions[decision.subject].append(decision.action)
    return {subject: acceptance.state_of(actions[subject]) for subject in subjects}


def settled(project: Project, subjects: Iterable[str]) -> set[str]:
    return {
        subject
        for batch in batches(subjects)
        for subject, owner in Landing.objects.filter(subject__in=batch, settled=True).values_list(
            "subject", "run__project"
        )
        if owner == project.pk
    }


def derive(project: Project, changes: Collection[Change]) -> None:
    """Set `state` and `final` on these instances."""
    subjects = {key for change in changes for key in change.subject_keys}
    states, landed = of_subjects(project, subjects), settled(project, subjects)
    for change in changes:
        change.state = acceptance.worst(states[key] for key in change.subject_keys)
        change.final = landed.issuperset(change.subject_keys)


def about(project: Project, subjects: Iterable[str]) -> list[Change]:
    light = Change.objects.only("project", "subject", "old_subject", "state", "final")
    found = {
        change.pk: change
        for batch in batches(subjects, 450)
        for change in light.filter(Q(subject__in=batch) | Q(old_subject__in=batch))
        if change.project_id == project.pk
    }
    return list(found.values())


def refresh(project: Project, subjects: Iterable[str]) -> list[ChangeSet]:
    """After decisions or landings on these subjects. Returns the sets that hold them."""
    changes = about(project, subjects)
    derive(project, changes)
    by_outcome: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for change in changes:
        by_outcome[change.state, change.final].append(change.pk)
    set_ids: set[int] = set()
    for (state, final), ids in by_outcome.items():
        for batch in batches(ids):
            Change.objects.filter(pk__in=batch).update(state=state, final=final)
            set_ids |= set(
                Entry.objects.filter(change__in=batch).values_list("change_set", flat=True)
            )
            _recount_groups(
                Q(pk__in=Group.changes.through.objects.filter(change__in=batch).values("group"))
            )
    sets = [each for batch in batches(set_ids) for each in ChangeSet.objects.filter(pk__in=batch)]
    for change_set in sets:
        _recount_set(change_set)
    return sets


def recount(change_set: ChangeSet) -> None:
    _recount_groups(Q(change_set=change_set))
    _recount_set(change_set)


def _recount_groups(which: Q) -> None:
    def members(state: State) -> Coalesce:
        links = Group.changes.through.objects.filter(group=OuterRef("pk"), change__state=state)
        counted = links.values("group").annotate(n=Count("*"))
        return Coalesce(Subquery(counted.values_list(F("n"))), 0)

    Group.objects.filter(which).update(
        undecided=members(State.UNDECIDED), rejected=members(State.REJECTED)
    )


def _recount_set(change_set: ChangeSet) -> None:
    rows = change_set.changes.values_list("candidate", "state").annotate(n=Count("*"))
    counts = Counter({(candidate, state): n for candidate, state, n in rows})
    ChangeSet.objects.filter(pk=change_set.pk).update(
        undecided=counts[False, State.UNDECIDED],
        rejected=counts[False, State.REJECTED],
        candidates=sum(n for (candidate, _), n in counts.items() if candidate),
        undecided_candidates=counts[True, State.UNDECIDED],
        rejected_candidates=counts[True, State.REJECTED],
        revision=F("revision") + 1,
    )
    change_set.refresh_from_db()
