"""A run in words, for pages, the API and forges: why its gate is so, and what to do next."""

from collections.abc import Iterator
from typing import Any

from django.urls import reverse

from fixtures_app.models import Card, Change, Decision, Entry, Event, Run
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.landings import Unapproved
from fixtures_app.summaries.sources import card_order, sources_on
from promptreview import limits
from promptreview.reporting.nights import night_summary
from promptreview.reporting.runs import group_as_json
from promptreview.wording import count, shorten

_MOST_CHANGES = 50
_MOST_GROUPS = 50
_MOST_EDITS = 10


def summary(run: Run) -> str:
    """What was checked, and how much of it there is."""
    tally = run.tally
    if run.event == Event.SCHEDULE:
        return night_summary(
            checked=tally.checked,
            drifted=run.counts.candidates - tally.carried,
            not_checked=tally.not_checked,
            earlier=tally.carried,
            ended=tally.ended,
        )
    if tally.checks:
        pieces = [f"{tally.matched:,} of {tally.checks:,} matched"]
    elif run.as_data:
        pieces = [f"{count(run.fixture_count, 'fixture')} read as data, no replay"]
    else:
        pieces = [f"{count(run.fixture_count, 'fixture')}, no replay verdicts"]
    if skipped := tally.skipped:
        pieces.append(f"{skipped:,} skipped")
    if tally.no_replay:
        pieces.append(tally.no_replay if run.as_data else f"not replayed: {tally.no_replay}")
    if exits := tally.exits:
        pieces.append(f"{exits[0]} of {count(exits[1], 'exit')} recorded (branches not measured)")
    return "; ".join(pieces)


def reasons(run: Run) -> Iterator[str]:
    tally, own = run.tally, run.own
    if withheld := tally.withheld:
        yield (
            f"{count(withheld, 'file')} withheld because of a secret: remove it, or waive it in "
            "`allow_secrets`."
        )
    yield from _night_reasons(run) if run.event == Event.SCHEDULE else _review_reasons(run)
    if (unexplained := tally.differed - (own.candidates if own else 0)) > 0:
        yield f"{count(unexplained, 'check')} differed with no candidate: run the tests to see why."
    if tally.coverage_fell:
        yield "Exit coverage fell from {} of {} to {} of {}: run `promptreview audit`.".format(
            *tally.base_exits, *tally.exits
        )
    if parts := tally.parts_missing:
        yield f"{count(parts, 'part')} still to arrive."
    elif tally.missing:
        yield (
            f"{count(tally.missing, 'fixture')} had a replay verdict in the base and now none: run "
            "the tests before the upload, or say why not with `--no-replay REASON`."
        )
    if any(each.has_unread for each in run.sets):
        yield "Some new files are still being read, so a broken one may not be flagged yet."
    if any(each.is_outdated for each in run.sets):
        yield "The server was upgraded, and is comparing these changes again."
    if tally.unknown:
        yield "Another version of promptreview stored this run's checks: upload it again."
    if run.cannot_see_history and run.event != Event.SCHEDULE:
        yield f"Reverts and deletions cannot be seen. {_why_no_base(run)}"


def _review_reasons(run: Run) -> Iterator[str]:
    own, inherited, landed = run.own, run.inherited, Unapproved.of(run)
    if rejected := run.counts.rejected + (own.rejected_candidates if own else 0) - landed.rejected:
        yield f"{count(rejected, 'change')} rejected: fix the cause and push again."
    yield from _landing_reasons(run, landed)
    if own and (undecided := own.undecided - landed.undecided(inherited=False)):
        yield f"{count(undecided, 'change')} to review."
    if inherited and (undecided := inherited.undecided - landed.undecided(inherited=True)):
        yield f"{count(undecided, 'earlier change')} to review."
    if own and own.undecided_candidates:
        yield f"{count(own.undecided_candidates, 'candidate')} to review."
    if own and (approved := own.candidates - own.undecided_candidates - own.rejected_candidates):
        yield f"{count(approved, 'candidate')} approved: run `promptreview pull` and commit."
    if erred := run.tally.error:
        yield f"{count(erred, 'replay')} ended in an error: run `promptreview replay` to see it."


def _landing_reasons(run: Run, landed: Unapproved) -> Iterator[str]:
    arrivals = landed.arrivals()
    for each in arrivals:
        title = f' "{shorten(each.run.title, 72)}"' if each.run.title else ""
        files = ", ".join(map(str, each.changes)) + f" and {each.more:,} more" * bool(each.more)
        where = f"in {each.run.head_commit[:8]}{title}: {files}."
        if each.rejected:
            remedy = "Revert it." if run.landed else f"Revert it on {each.run.branch}, then rebase."
            yield f"{count(each.size, 'rejected change')} landed {where} {remedy}"
        else:
            what = count(each.size, "change" if each.run == run else "earlier change")
            yield f"{what} landed without approval {where}"
    if more := len(landed.landed) - sum(each.size for each in arrivals):
        yield f"{count(more, 'more change')} landed without approval in other commits."


def _night_reasons(run: Run) -> Iterator[str]:
    tally, own = run.tally, run.own
    if failed := tally.failed_recordings:
        yield (
            f"{count(failed, 'recording')} failed: check the provider key and its limits, then "
            "record again."
        )
    if lacking := tally.not_recorded:
        yield f"{count(lacking, 'cassette')} got no recording: mend the cause, then record again."
    if tally.error:
        yield "The suite ended in an error: its log says why."
    if own is None:
        return
    if run.is_past_night:
        yield (
            "The newest night has what is left of this drift."
            if run.superseded
            else "This drift no longer counts: its branch is not in use."
        )
        return
    if undecided := own.undecided_candidates:
        yield f"{count(undecided, 'drifted cassette')} to review."
    if approved := own.candidates - undecided - own.rejected_candidates:
        yield f"{count(approved, 'drifted cassette')} approved: run `promptreview pull` and commit."
    if rejected := own.rejected_candidates:
        yield (
            f"{count(rejected, 'drifted cassette')} rejected: that drift is listed until the "
            "provider goes back."
        )


def _why_no_base(run: Run) -> str:
    target = run.target_branch or run.project.default_branch
    if not target:
        return (
            "The project has no default branch: name it under Settings, and run `promptreview "
            "upload` on a push to it."
        )
    return (
        f"No upload from a push to {target} is among this commit's last {limits.ANCESTORS:,} "
        f"ancestors: run `promptreview upload` on a push to {target}, then rebase onto it."
    )


def compared_with(run: Run) -> str:
    if run.base is None:
        return "No ancestor has a run, so fixtures are compared with their last approved content."
    if run.base_guessed:
        return f"No known ancestor was sent, so this is compared with the newest run, {run.base}."
    return f"Compared with {run.base}."


def awaits_decision(run: Run) -> bool:
    """Would waiting help? Not after a rejection, and not once everything is decided."""
    if run.event == Event.SCHEDULE:
        # There is no commit to mend, so one rejection settles nothing about the other cassettes.
        return bool(run.waiting or run.tally.parts_missing) and not run.is_past_night
    rejected = any(each.rejected or each.rejected_candidates for each in run.sets)
    return not rejected and bool(run.waiting or run.tally.parts_missing)


def note_on(run: Run, change: Change, landed: Unapproved, rejections: list[Decision]) -> str:
    if change.state == State.REJECTED:
        return "; ".join(f"rejected by {each.user}: {each.reason}" for each in rejections)
    if change.state == State.APPROVED:
        to_pull = change.candidate and not run.is_past_night
        return "approved: run `promptreview pull` and commit" if to_pull else "approved"
    if change.unavailable:
        return "withheld"
    if change.pk in landed.landed:
        return "landed without approval"
    what = "a revert, " if change.is_revert else "a candidate, " if change.candidate else ""
    return f"{what}to review"


def as_json(run: Run, site: str) -> dict[str, Any]:
    slug = run.project.slug
    entries, landed = _entries_to_list(run), Unapproved.of(run)
    rejected = [
        key
        for each in entries
        if each.change.state == State.REJECTED
        for key in each.change.subject_keys
    ]
    rejections = [
        each
        for each in Decision.objects.standing_on(run.project, rejected)
        if each.action == Decision.Action.REJECT
    ]
    undecided = Card.objects.filter(
        change_set__in=[each for each in run.sets if not each.is_outdated], undecided__gt=0
    )
    cards = list(undecided.order_by(*card_order(run))[:_MOST_GROUPS])
    sources = sources_on(run, cards)
    return {
        "id": run.pk,
        "url": site + run.get_absolute_url(),
        "gate": run.gate.value,
        "commit": run.commit,
        "branch": run.branch,
        "event": run.event,
        "summary": summary(run),
        "reasons": list(reasons(run)),
        "base": run.base and run.base.commit,
        "compared_with": compared_with(run),
        "waiting": awaits_decision(run),
        "failed_recordings": run.tally.failed_recordings,
        "not_checked": run.tally.not_checked,
        "change_count": (run.own.size if run.own else 0)
        + (run.inherited.undecided + run.inherited.rejected if run.inherited else 0),
        "changes": [
            _change(entry.change)
            | {
                "note": note_on(
                    run,
                    entry.change,
                    landed,
                    [each for each in rejections if each.subject == entry.change.subject],
                ),
                "url": site + reverse("change", args=[slug, run.pk, entry.change_id]),
            }
            for entry in entries
        ],
        "overview": run.own.overview if run.own else [],
        "groups": [
            group_as_json(card.shared_edits, card.size, sources[card.pk], _MOST_EDITS)
            | {"paths": [path for _, path, *_ in card.examples]}
            for card in cards
        ],
        "verdicts": [
            {"path": path.lstrip("/"), "verdict": verdict, "reason": reason}
            for path, verdict, reason in run.tally.problems
        ],
    }


def _entries_to_list(run: Run) -> list[Entry]:
    """Rejections first, so that their reasons are printed however many changes there are."""
    entries = (
        Entry.objects.filter(change_set__in=run.set_ids)
        .select_related("change")
        .defer("change__edits", "change__lanes")
    )
    # Inherited changes that are approved need no attention.
    entries = entries.exclude(change_set=run.inherited_id or 0, change__state=State.APPROVED)
    listed: list[Entry] = []
    for state in (State.REJECTED, State.UNDECIDED, State.APPROVED) if run.set_ids else ():
        listed += entries.filter(change__state=state).order_by("position")[
            : _MOST_CHANGES - len(listed)
        ]
    return listed


def _change(change: Change) -> dict[str, Any]:
    return {
        "path": str(change),
        "old_path": change.old_path or None,
        "kind": change.kind,
        "state": change.state,
        "candidate": change.candidate,
        "withheld": change.unavailable,
        "sha256": change.new_content or None,
        "findings": [] if change.state == State.APPROVED else change.findings,
    }
