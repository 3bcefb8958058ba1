"""Storing what one click did: a review, and its decision on each fixture. The lock must be held."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID

from fixtures_app.models import Change, Decision, Review, Run, User
from fixtures_app.models.fields import batches
from fixtures_app.review import standing
from fixtures_app.review.consequences import apply_acceptances, apply_review
from fixtures_app.rule.acceptance import Subject
from fixtures_app.rule.edits import EditId
from fixtures_app.rule.verdicts import Claim, Verdict
from promptreview.compare.findings import Edit
from promptreview.flaws.flaw import Flaw
from promptreview.paths import FLAW_PREFIX
from promptreview.stored import to_stored
from promptreview.wording import shorten

_KEPT_PATHS = 3
_KEPT_EDITS = 20
_KEPT_TEXT = 1000


class Choice(NamedTuple):
    """The edits of one change that a click is about."""

    change: Change
    ids: Sequence[EditId]


class Step(NamedTuple):
    # After a second click, that of the first, so that Undo still undoes it.
    batch: UUID | None
    # How many got a decision, and on how many edits.
    fixtures: int = 0
    edits: int = 0


def approve(review: Review, choices: Iterable[Choice], edits: Sequence[Edit]) -> Step:
    review.action = Review.Action.APPROVE
    overruled: set[Claim] = set()
    decisions, repeated = [], dict[int, Review]()
    for change, ids, said, own in _judged(review, choices):
        rejected = {claim for each in said for claim in each.rejections if claim[0] in own}
        is_repeated = not rejected and all(each.approvals & own.keys() for each in said)
        is_needed = review.via == Review.Via.OVERRIDE and any(each.waits for each in said)
        if change.final or (is_repeated and not is_needed):
            repeated |= {pk: own[pk] for each in said for pk in each.approvals if pk in own}
            continue
        overruled |= rejected
        approved = {each.key: each.spot for each in ids if each.key} | {change.pair_key: ""}
        others = [each.key for each in change.ids if each.key and each.key not in approved]
        decisions.append(_decision(change, edits=approved, others=others))
        if change.old_path:
            # For the old path's history, and so that the two files stay paired.
            removal = change.to_approve[1].subject
            decisions.append(Decision.about(removal, compared_with=change.old_content))
    if not decisions:
        return Step(repeated[max(repeated)].batch if repeated else None)
    return _save(review, decisions, edits, overruled)


def reject(review: Review, choices: list[Choice], edits: Sequence[Edit]) -> Step:
    review.action = Review.Action.REJECT
    judged = list(_judged(review, choices))
    own = {pk: each for it in judged for pk, each in it.own.items()}
    same = {
        pk for pk, each in own.items() if (each.action, each.reason) == ("reject", review.reason)
    }
    if repeated := same.intersection(*(each.reviews for it in judged for each in it.verdicts)):
        return Step(own[max(repeated)].batch)
    overruled = {
        (pk, key)
        for change, ids, said, _ in judged
        for edit, verdict in zip(ids, said, strict=True)
        for pk in verdict.approvals & own.keys()
        # A review from before edits had keys names only the pair.
        for key in ([edit.key] if own[pk].edit_count else [change.pair_key, edit.words])
    }
    review.rejected = list({each.identity: each for _, ids in choices for each in ids}.values())
    decisions = [
        _decision(change, edits={each.identity: each.spot for each in ids})
        for change, ids in choices
    ]
    return _save(review, decisions, edits, overruled)


def accept_untested(review: Review, run: Run, names: list[str]) -> Step:
    review.action, review.via = Review.Action.APPROVE, Review.Via.UNTESTED
    step = _save(review, [Decision.about(Subject(name, content="")) for name in names], [], set())
    apply_acceptances([run], dict.fromkeys(names, review.pk))
    return step


def call_meant(review: Review, flaw: Flaw) -> Step:
    """It approves no edit, so no gate moves."""
    review.action = Review.Action.APPROVE
    decision = Decision.about(Subject(FLAW_PREFIX + flaw.id, content=""))
    return _save(review, [decision], [Edit(flaw.id, flaw.kind, flaw.severity, flaw.message)], set())


def withdraw(user: User, withdrawn: list[Decision]) -> Step:
    undone = withdrawn[0].review
    review = Review(project=withdrawn[0].project, user=user, action=Review.Action.WITHDRAW)
    review.where, review.edits, review.edit_count = undone.where, undone.edits, undone.edit_count
    decisions = [
        Decision.about(each.as_subject(), withdraws=each, compared_with=each.compared_with)
        for each in withdrawn
    ]
    if undone.via != Review.Via.UNTESTED:
        return _save(review, decisions, [], set())
    review.via = undone.via
    step = _save(review, decisions, [], set())
    # The default branch's past runs stay as they were.
    runs = review.project.runs.with_acceptances().exclude(landed=True, superseded=True).with_gate()
    apply_acceptances(
        [run for run in runs if any(undone.pk in each.reviews for each in run.obligations)], {}
    )
    return step


class _Judged(NamedTuple):
    change: Change
    ids: Sequence[EditId]
    verdicts: list[Verdict]
    # This person's reviews among those that the verdicts name.
    own: dict[int, Review]


def _judged(review: Review, choices: Iterable[Choice]) -> Iterator[_Judged]:
    judge = standing.Judge(review.project)
    reviews = review.user.reviews.only("batch", "action", "reason", "edit_count")
    for batch in batches(choices):
        every = judge.verdicts([change for change, _ in batch])
        own = reviews.in_bulk({pk for said in every.values() for it in said for pk in it.reviews})
        for change, ids in batch:
            by_key = dict(zip((it.key for it in change.ids), every[change.key], strict=True))
            verdicts = [by_key[edit.key] for edit in ids]
            named = {pk: own[pk] for each in verdicts for pk in each.reviews if pk in own}
            yield _Judged(change, ids, verdicts, named)


def _decision(change: Change, **fields: Any) -> Decision:
    return Decision.about(
        change.to_approve[0].subject,
        compared_with=change.old_content,
        old_path=change.old_path,
        settings=change.settings,
        **fields,
    )


def _save(
    review: Review, decisions: list[Decision], edits: Sequence[Edit], overruled: set[Claim]
) -> Step:
    paths = list(dict.fromkeys(each.renamed_to or each.path for each in decisions))
    review.fixtures, review.paths = len(paths), paths[:_KEPT_PATHS]
    if edits:
        review.edit_count, review.edits = len(edits), list(map(_to_keep, edits[:_KEPT_EDITS]))
    review.overrules = sorted(overruled)
    review.is_project_wide = bool(review.rejected or overruled)
    review.save()
    for each in decisions:
        each.project, each.review, each.created_at = review.project, review, review.created_at
    Decision.objects.bulk_create(decisions, batch_size=500)
    apply_review(review, decisions)
    return Step(review.batch, len(paths), review.edit_count)


def _to_keep(edit: Edit) -> dict[str, Any]:
    removed, added = (shorten(text, _KEPT_TEXT) for text in (edit.removed, edit.added))
    brief = replace(edit, kept=(), places=(), above="", below="")
    return to_stored(replace(brief, removed=removed, added=added))
