"""A run as the API gives it. Terminals, forge comments and notices are written from this."""

from collections import defaultdict
from typing import Any

from django.db.models import Case, When
from django.urls import reverse

from fixtures_app.models import Card, CardRow, Change, Comment, Entry, Review, Run
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import UNSHOWN
from fixtures_app.rule.gate import Outcome, Owed
from fixtures_app.summaries import flaws, obligations, outcome
from fixtures_app.summaries.edits import Standing, comments_on_fixtures, reviews_named, standings
from fixtures_app.summaries.landings import Unapproved
from fixtures_app.summaries.sources import card_order, sources_on
from promptreview.reporting.runs import edit_as_json, group_as_json

_MOST_CHANGES = 50
_MOST_CARDS = 50
_MOST_EDITS = 500
_EDITS_IN_GROUP = 10


def run_as_json(run: Run, site: str) -> dict[str, Any]:
    cards = _cards_to_list(run) if run.set_ids else []
    sources, standing = sources_on(run, cards), standings(run, cards)
    edits: list[dict[str, Any]] = [
        edit_as_json(edit, card.size, sources[card.pk].get(position))
        | _standing(standing[card.pk], position)
        | {
            "paths": [path for _, path, *_ in card.examples],
            "url": site + reverse("card", args=[run.project.slug, run.pk, card.pk]),
        }
        for card in cards
        for position, edit in enumerate(card.shared_edits[:_MOST_EDITS])
    ]
    edits.sort(key=lambda edit: ["rejected", "undecided", "approved"].index(edit["state"]))
    lines = obligations.lines(run)
    return {
        "id": run.pk,
        "url": site + run.get_absolute_url(),
        "gate": run.gate.value,
        "commit": run.commit,
        "branch": run.branch,
        "event": run.event,
        "description": run.description,
        "summary": outcome.summary(run),
        "reasons": outcome.reasons(run, lines),
        "obligations": _obligations(run, lines),
        "base": run.base and run.base.commit,
        "compared_with": outcome.compared_with(run),
        "waiting": outcome.awaits_decision(run),
        "failed_recordings": run.count(Owed.RECORDING, Outcome.FAILED_RECORDING),
        "not_checked": run.not_checked,
        "change_count": (run.own.size if run.own else 0)
        + (run.inherited.undecided + run.inherited.rejected if run.inherited else 0),
        "changes": _changes(run, site) if run.set_ids else [],
        "overview": flaws.overview_with_flaws(run),
        "edit_count": sum(each.edit_count for each in run.sets),
        "edits": edits[:_MOST_EDITS],
        "groups": [
            group_as_json(card.shared_edits, card.size, sources[card.pk], _EDITS_IN_GROUP)
            | {"paths": [path for _, path, *_ in card.examples]}
            for card in cards
            if card.undecided
        ],
        "verdicts": outcome.problems(run),
    }


def _obligations(run: Run, lines: list[obligations.Explanation]) -> list[dict[str, Any]]:
    return [
        {
            "owed": each.owed,
            "outcome": each.outcome,
            "count": each.count,
            "met": each.is_met,
            "reasons": [line.sentence for line in lines if line.obligation == each],
            "paths": [name for name, _ in each.examples if not name.startswith("/")],
        }
        for each in run.obligations
    ]


def _cards_to_list(run: Run) -> list[Card]:
    """Rejected ones first, so that their reasons are printed however many there are."""
    cards = Card.objects.filter(change_set__in=[each for each in run.sets if not each.is_outdated])
    by_state = Case(When(rejected__gt=0, then=0), When(undecided__gt=0, then=1), default=2)
    return list(cards.order_by(by_state, *card_order(run))[:_MOST_CARDS])


def _standing(of_card: dict[int, Standing], position: int) -> dict[str, Any]:
    own = of_card[position]
    # Approved words in a cassette that was recorded yet again still wait for a person.
    only_unshown = all(
        each.state == State.APPROVED for at, each in of_card.items() if at != UNSHOWN
    )
    state = of_card[UNSHOWN].state if only_unshown else own.state
    return {
        "state": state.value,
        "waiting_for": sorted({wait.name for wait in own.waits}),
        "decisions": list(map(_review, own.reviews)),
        "earlier_decisions": list(map(_review, own.earlier)),
        "comments": list(map(_comment, own.comments)),
    }


def _review(review: Review) -> dict[str, Any]:
    return {
        "action": review.action,
        "user": review.user.username,
        "time": review.created_at.isoformat(),
        "where": review.place,
        "reason": review.reason,
        "override": review.via == Review.Via.OVERRIDE,
    }


def _comment(comment: Comment) -> dict[str, Any]:
    time = comment.created_at.isoformat()
    return {"user": comment.user.username, "time": time, "text": comment.text}


def _changes(run: Run, site: str) -> list[dict[str, Any]]:
    changes, landed = [each.change for each in _entries_to_list(run)], Unapproved.of(run)
    rejections = _rejections_of([each for each in changes if each.state == State.REJECTED])
    comments = defaultdict(list)
    for change_id, _, comment in comments_on_fixtures(run):
        comments[change_id].append(_comment(comment))
    findings = flaws.without_meant(run.project, [each.findings for each in changes])
    return [
        {
            "path": str(change),
            "old_path": change.old_path or None,
            "kind": change.kind,
            "state": change.state,
            "note": _note_on(run, change, landed, rejections[change.pk]),
            "candidate": change.candidate,
            "withheld": change.unavailable,
            "sha256": change.new_content or None,
            "url": site + reverse("change", args=[run.project.slug, run.pk, change.pk]),
            "findings": [] if change.state == State.APPROVED else found,
            "comments": comments[change.pk],
        }
        for change, found in zip(changes, findings, strict=True)
    ]


def _entries_to_list(run: Run) -> list[Entry]:
    entries = (
        Entry.objects.filter(change_set__in=run.set_ids)
        .select_related("change")
        .defer("change__edits", "change__edit_ids", "change__lanes")
    )
    # Inherited changes that are approved need no attention.
    entries = entries.exclude(change_set=run.inherited_id or 0, change__state=State.APPROVED)
    present = {
        State.REJECTED: any(each.rejected or each.rejected_candidates for each in run.sets),
        State.UNDECIDED: run.waiting,
        State.APPROVED: run.own and run.own.decided,
    }
    listed: list[Entry] = []
    for state in filter(present.get, present):
        room = _MOST_CHANGES - len(listed)
        listed += entries.filter(change__state=state).order_by("position")[:room]
    return listed


def _rejections_of(changes: list[Change]) -> dict[int, list[Review]]:
    rows = CardRow.objects.filter(change__in=changes, state=State.REJECTED)
    named = list(rows.values_list("change", "reviews").distinct())
    reviews = reviews_named(text for _, text in named)
    found: dict[int, list[Review]] = defaultdict(list)
    for change, pk in sorted({(change, int(pk)) for change, text in named for pk in text.split()}):
        if reviews[pk].action == Review.Action.REJECT:
            found[change].append(reviews[pk])
    return found


def _note_on(run: Run, change: Change, landed: Unapproved, rejections: list[Review]) -> str:
    if change.state == State.REJECTED:
        said = (f"rejected by {each.user}: {each.reason}" for each in rejections)
        return "; ".join(said) or "rejected"
    if change.state == State.APPROVED:
        to_pull = change.candidate and not run.is_past_night
        return "approved: run `promptreview pull` and commit" if to_pull else "approved"
    if change.unavailable:
        return "withheld"
    if change.pk in landed.landed:
        return "landed without approval"
    what = "a revert, " if change.is_revert else "a candidate, " if change.candidate else ""
    return f"{what}to review"
