"""Keeping the states and counts that lists show in step with the decisions."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Count, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from fixtures_app.models import Card, Change, ChangeSet, Decision, Entry, Landing, Project
from fixtures_app.models.fields import batches
from fixtures_app.rule import acceptance
from fixtures_app.rule.acceptance import State


def of_subjects(project: Project, subjects: Collection[str]) -> dict[str, State]:
    actions: dict[str, list[str]] = defaultdict(list)
    for decision in Decision.objects.standing_on(project, subjects):
        actions[decision.subject].append(decision.action)
    return {subject: acceptance.state_of(actions[subject]) for subject in subjects}


def final_subjects(project: Project, subjects: Iterable[str]) -> set[str]:
    """Those that were approved while on the default branch."""
    return {
        subject
        for batch in batches(subjects)
        for subject, owner in Landing.objects.filter(subject__in=batch, approved=True).values_list(
            "subject", "run__project"
        )
        if owner == project.pk
    }


def derive(project: Project, changes: Collection[Change]) -> None:
    """Set `state` and `final` on these instances."""
    subjects = {key for change in changes for key in change.subject_keys}
    states, landed = of_subjects(project, subjects), final_subjects(project, subjects)
    for change in changes:
        change.state = acceptance.worst(states[key] for key in change.subject_keys)
        change.final = landed.issuperset(change.subject_keys)


def changes_about(project: Project, subjects: Iterable[str]) -> list[Change]:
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
    changes = changes_about(project, subjects)
    derive(project, changes)
    by_outcome: dict[tuple[str, bool], list[int]] = defaultdict(list)
    for change in changes:
        by_outcome[change.state, change.final].append(change.pk)
    set_ids: set[int] = set()
    card_ids: set[int] = set()
    for (state, final), ids in by_outcome.items():
        for batch in batches(ids):
            Change.objects.filter(pk__in=batch).update(state=state, final=final)
            set_ids |= set(
                Entry.objects.filter(change__in=batch).values_list("change_set", flat=True)
            )
            members = Card.changes.through.objects.filter(change__in=batch)
            card_ids |= set(members.values_list("card", flat=True))
    for batch in batches(card_ids):
        _recount_cards(Q(pk__in=batch))
    sets = [each for batch in batches(set_ids) for each in ChangeSet.objects.filter(pk__in=batch)]
    for change_set in sets:
        _recount_set(change_set)
    return sets


def recount(change_set: ChangeSet) -> None:
    _recount_cards(Q(change_set=change_set))
    _recount_set(change_set)


def _recount_cards(which: Q) -> None:
    def members(**lookup: object) -> Coalesce:
        links = Card.changes.through.objects.filter(card=OuterRef("pk"), **lookup)
        counted = links.values("card").annotate(n=Count("*"))
        return Coalesce(Subquery(counted.values_list(F("n"))), 0)

    Card.objects.filter(which).update(
        undecided=members(change__state=State.UNDECIDED),
        rejected=members(change__state=State.REJECTED),
        final=members(change__final=True),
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
