"""Keeping the states and counts that pages show in step with the decisions."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Count, F, Min, Q, Sum

from fixtures_app.models import Card, CardRow, Change, ChangeSet, Entry, Project
from fixtures_app.models.fields import among, batches
from fixtures_app.review import standing
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import UNSHOWN, from_rows
from fixtures_app.rule.verdicts import Rejections, Verdict

_CARD_COUNTS = ("undecided", "rejected", "final", "undecided_edits", "rejected_edits")
_ROW_FIELDS = ("state", "reviews", "earlier_reviews", "waits")


def open_at(project: Project, paths: set[str]) -> set[int]:
    """The ids of the changes that decisions at these paths may cover."""
    if not paths:
        return set()
    paths = standing.LandedRenames(project).with_later(paths)
    changes = Change.objects.filter(final=False)
    found = {
        pk
        for batch in batches(map(keys.path, paths))
        for pk, owner in changes.filter(path_hash__in=batch).values_list("pk", "project")
        if owner == project.pk
    }
    renamed = changes.filter(old_subject__gt="").values_list("pk", "project", "old_path")
    return found | {pk for pk, owner, path in renamed if owner == project.pk and path in paths}


def caught_by(project: Project, rejections: Rejections) -> set[int]:
    rows = project.changes.filter(final=False).values_list("pk", "edit_ids")
    return {pk for pk, ids in rows.iterator() if any(map(rejections.of, from_rows(ids)))}


def refresh(project: Project, change_ids: Collection[int]) -> tuple[set[int], set[int]]:
    """Returns the ids of the changes whose state changed, and of the sets that look different."""
    if not change_ids:
        return set(), set()
    judge, light = standing.Judge(project), Change.objects.only(*standing.NEEDED)
    changed, cards, set_ids = set[int](), set[int](), set[int]()
    # A batch at a time, since the sentences of all new files would fill the memory.
    for batch in _by_path(change_ids):
        changes = list(light.filter(pk__in=among(batch)))
        before = {change.pk: (change.state, change.final) for change in changes}
        cards |= _refresh_rows(changes, judge.verdicts(changes))
        by_outcome: dict[tuple[str, bool], list[int]] = defaultdict(list)
        for change in (it for it in changes if (it.state, it.final) != before[it.pk]):
            by_outcome[change.state, change.final].append(change.pk)
        for (state, final), ids in by_outcome.items():
            changed.update(ids)
            Change.objects.filter(pk__in=among(ids)).update(state=state, final=final)
            entries = Entry.objects.filter(change__in=among(ids))
            set_ids.update(entries.values_list("change_set", flat=True).distinct())
    for batch in batches(cards):
        set_ids |= _recount_cards(Q(pk__in=among(batch)))
    for set_id in set_ids:
        _recount_set(set_id)
    return changed, set_ids


def _by_path(change_ids: Collection[int]) -> Iterable[list[int]]:
    """Batches in which a path's decisions are loaded once, however many branches change it."""
    if len(unsorted := list(batches(change_ids))) == 1:
        return unsorted
    rows = Change.objects.values_list("path_hash", "pk")
    found = (row for batch in unsorted for row in rows.filter(pk__in=among(batch)))
    return batches(pk for _, pk in sorted(found))


def _refresh_rows(changes: list[Change], verdicts: dict[str, list[Verdict]]) -> set[int]:
    """Returns the ids of the cards that changed."""
    wanted = {
        (change.pk, edit.key): _row_for(change, verdict, is_unshown=edit.position == UNSHOWN)
        for change in changes
        for edit, verdict in zip(change.ids, verdicts[change.key], strict=True)
    }
    outdated: dict[tuple[str, ...], list[int]] = defaultdict(list)
    cards = set()
    rows = CardRow.objects.values_list("pk", "card", "change", "key", *_ROW_FIELDS)
    for pk, card, change, key, *stored in rows.filter(change__in=among([it.pk for it in changes])):
        if (values := wanted.get((change, key))) and list(values) != stored:
            outdated[values].append(pk)
            cards.add(card)
    for values, ids in outdated.items():
        for batch in batches(ids):
            CardRow.objects.filter(pk__in=among(batch)).update(
                **dict(zip(_ROW_FIELDS, values, strict=True))
            )
    return cards


def _row_for(change: Change, verdict: Verdict, *, is_unshown: bool) -> tuple[str, ...]:
    state = CardRow.LANDED if change.final else verdict.state.value
    # A rejected fixture will change again, so its hidden differences wait for nobody.
    if is_unshown and change.state == State.REJECTED:
        return "", "", "", ""
    reviews = (" ".join(map(str, sorted(ids))) for ids in (verdict.reviews, verdict.earlier))
    waits = verdict.waits if state == State.UNDECIDED else ()
    return state, *reviews, json.dumps(waits) if waits else ""


def recount(change_set: ChangeSet) -> None:
    _recount_cards(Q(change_set=change_set))
    _recount_set(change_set.pk)
    change_set.refresh_from_db()


def _recount_cards(which: Q) -> set[int]:
    """Returns the ids of their sets."""
    groups = Card.objects.filter(which).values_list("pk", "change_set", "rows__state")
    counted = groups.annotate(
        Count("rows__change", distinct=True), Count("rows__edit", distinct=True), Min("rows__edit")
    )
    counts: dict[int, dict[str, int]] = defaultdict(lambda: dict.fromkeys(_CARD_COUNTS, 0))
    set_ids = set()
    for pk, change_set, state, changes, edits, first in counted:
        set_ids.add(change_set)
        counts[pk] |= {
            State.UNDECIDED: {"undecided": changes, "undecided_edits": edits - (first == UNSHOWN)},
            State.REJECTED: {"rejected": changes, "rejected_edits": edits},
            CardRow.LANDED: {"final": changes},
        }.get(state, {})
    alike: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for pk, own in counts.items():
        alike[tuple(own.values())].append(pk)
    for values, ids in alike.items():
        for batch in batches(ids):
            Card.objects.filter(pk__in=batch).update(**dict(zip(_CARD_COUNTS, values, strict=True)))
    return set_ids


def _recount_set(set_id: int) -> None:
    rows = (
        Change.objects.filter(sets=set_id).values_list("candidate", "state").annotate(n=Count("*"))
    )
    counts = Counter({(candidate, state): n for candidate, state, n in rows})
    edits = Card.objects.filter(change_set=set_id).aggregate(
        all=Sum("edit_count", default=0),
        to_review=Sum("undecided_edits", default=0),
        refused=Sum("rejected_edits", default=0),
        only_unshown=Count("pk", filter=Q(undecided__gt=0, undecided_edits=0)),
    )
    undecided = CardRow.objects.filter(card__change_set=set_id, state=State.UNDECIDED)
    # Hidden differences are approved with any card, so alone they wait for nobody in particular.
    shown_or_owned = undecided.exclude(edit=UNSHOWN, waits="")
    waits = set(shown_or_owned.values_list("waits", flat=True).distinct())
    distinct = {json.dumps(wait) for each in waits - {""} for wait in json.loads(each)}
    ChangeSet.objects.filter(pk=set_id).update(
        stored_waits=[*map(json.loads, sorted(distinct))],
        only_owners=bool(distinct) and "" not in waits,
        undecided=counts[False, State.UNDECIDED],
        rejected=counts[False, State.REJECTED],
        candidates=sum(n for (candidate, _), n in counts.items() if candidate),
        undecided_candidates=counts[True, State.UNDECIDED],
        rejected_candidates=counts[True, State.REJECTED],
        edit_count=edits["all"],
        undecided_edits=edits["to_review"] + bool(edits["only_unshown"]),
        rejected_edits=edits["refused"],
        revision=F("revision") + 1,
    )
