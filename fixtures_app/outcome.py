"""A run in words, for pages, the API and forges: why its gate is so, and what to do next."""

from collections.abc import Iterator
from typing import Any

from django.urls import reverse

from fixtures_app import states
from fixtures_app.acceptance import State
from fixtures_app.models import Change, Decision, Entry, Event, Group, Run
from promptreview.compare.describe import describe_edit
from promptreview.wording import count

_MOST_CHANGES = 50
_MOST_GROUPS = 50


def summary(run: Run) -> str:
    """Never just "green": what was checked, and how much of it there is."""
    tally = run.tally
    if run.event == Event.SCHEDULE:
        drifted = run.evidence.candidates
        return (
            f"{count(tally.get('rerecorded', 0), 'cassette')} recorded again; {drifted:,} drifted"
        )
    total = sum(
        tally.get(name, 0) for name in ("matched", "differed", "error", "skipped", "missing")
    )
    if total:
        pieces = [f"{tally.get('matched', 0):,} of {total:,} matched"]
    else:
        pieces = [f"{count(run.fixture_count, 'fixture')}, no replay verdicts"]
    if skipped := tally.get("skipped"):
        pieces.append(f"{skipped:,} skipped")
    if tally.get("no_replay"):
        pieces.append(f"not replayed: {tally['no_replay']}")
    if exits := tally.get("exits"):
        pieces.append(f"{exits[0]} of {count(exits[1], 'exit')} recorded")
    return "; ".join(pieces)


def reasons(run: Run) -> Iterator[str]:
    tally, own = run.tally, run.own
    if withheld := tally.get("withheld"):
        yield (
            f"{count(withheld, 'file')} withheld because of a secret: remove it, or waive it in "
            "`allow_secrets`."
        )
    if failed := tally.get("failed_recordings"):
        yield (
            f"{count(failed, 'recording')} failed: check the provider key and its limits, then "
            "record again."
        )
    if rejected := run.evidence.rejected + (own.rejected_candidates if own else 0):
        yield f"{count(rejected, 'change')} rejected: fix the cause and push again."
    if own and own.undecided:
        origin = "landed without approval" if run.landed and run.base_id else "to review"
        yield f"{count(own.undecided, 'change')} {origin}."
    if run.inherited and run.inherited.undecided:
        origin = "landed without approval" if run.base and run.base.landed else "to review"
        yield f"{count(run.inherited.undecided, 'earlier change')} {origin}."
    if own and own.undecided_candidates:
        what = "drifted cassette" if run.event == Event.SCHEDULE else "candidate"
        yield f"{count(own.undecided_candidates, what)} to review."
    if own and (approved := own.candidates - own.undecided_candidates - own.rejected_candidates):
        yield f"{count(approved, 'candidate')} approved: run `promptreview pull` and commit."
    if (unexplained := tally.get("differed", 0) - (own.candidates if own else 0)) > 0:
        yield f"{count(unexplained, 'check')} differed with no candidate: run the tests to see why."
    if erred := tally.get("error"):
        yield f"{count(erred, 'replay')} ended in an error: run `promptreview replay` to see it."
    if tally.get("coverage_fell"):
        yield "Exit coverage fell from {} of {} to {} of {}: run `promptreview audit`.".format(
            *tally["base_exits"], *tally["exits"]
        )
    if parts := tally.get("parts_missing"):
        yield f"{count(parts, 'part')} still to arrive."
    elif missing := tally.get("missing"):
        yield (
            f"{count(missing, 'verdict')} missing that the base had: run the tests before the "
            "upload, "
            "or say why not with `--no-replay REASON`."
        )


def compared_with(run: Run) -> str:
    if run.base is None:
        return "No ancestor has a run, so fixtures are compared with their last approved content."
    if run.base_guessed:
        return f"No known ancestor was sent, so this is compared with the newest run, {run.base}."
    return f"Compared with {run.base}."


def awaits_decision(run: Run) -> bool:
    """Would waiting help? Not after a rejection, and not once everything is decided."""
    rejected = any(each.rejected or each.rejected_candidates for each in run.sets)
    return not rejected and bool(run.waiting or run.tally.get("parts_missing"))


def note_on(run: Run, entry: Entry, rejections: list[Decision]) -> str:
    change = entry.change
    if change.state == State.REJECTED:
        return "; ".join(f"rejected by {each.user}: {each.reason}" for each in rejections)
    if change.state == State.APPROVED:
        return "approved: run `promptreview pull` and commit" if change.candidate else "approved"
    if change.unseen:
        return "withheld"
    inherited = entry.change_set_id == run.inherited_id
    if not change.candidate and run.base and (run.landed or (inherited and run.base.landed)):
        return "landed without approval"
    what = "a revert, " if change.epoch else "a candidate, " if change.candidate else ""
    return f"{what}to review"


def as_json(run: Run, site: str) -> dict[str, Any]:
    slug = run.project.slug
    entries = _entries_to_list(run)
    rejected = [
        key
        for each in entries
        if each.change.state == State.REJECTED
        for key in each.change.subject_keys
    ]
    rejections = [
        each
        for each in states.standing(run.project, rejected)
        if each.action == Decision.Action.REJECT
    ]
    groups = Group.objects.filter(change_set__in=run.set_ids, undecided__gt=0).order_by("position")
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
        "failed_recordings": run.tally.get("failed_recordings", 0),
        "change_count": (run.own.size if run.own else 0)
        + (run.inherited.undecided + run.inherited.rejected if run.inherited else 0),
        "changes": [
            _change(entry.change)
            | {
                "note": note_on(
                    run,
                    entry,
                    [each for each in rejections if each.subject == entry.change.subject],
                ),
                "url": site + reverse("change", args=[slug, run.pk, entry.change_id]),
            }
            for entry in entries
        ],
        "groups": [
            {
                "severity": group.severity,
                "count": group.size,
                "edits": [describe_edit(edit) for edit in group.distinct_edits[:10]],
                "paths": [path for _, path in group.examples],
            }
            for group in groups[:_MOST_GROUPS]
        ],
        "verdicts": [
            {"path": path.lstrip("/"), "verdict": verdict, "reason": reason}
            for path, verdict, reason in run.tally.get("problems", [])
        ],
    }


def _entries_to_list(run: Run) -> list[Entry]:
    """Rejections first, so that their reasons are printed however many changes there are."""
    entries = (
        Entry.objects.filter(change_set__in=run.set_ids)
        .select_related("change")
        .defer("change__edits", "change__lanes")
    )
    # What the base brought along, and is approved, is no news.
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
        "sha256": change.after or None,
        "findings": [] if change.state == State.APPROVED else change.findings,
    }
