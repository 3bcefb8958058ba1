"""A run in words, for pages, the API and forges: why its gate is so, and what to do next."""

from collections.abc import Iterator

from fixtures_app.models import ChangeSet, Event, Run
from fixtures_app.rule.acceptance import State
from fixtures_app.summaries.edits import reviews_of
from fixtures_app.summaries.landings import Unapproved
from promptreview import limits
from promptreview.reporting.nights import night_summary
from promptreview.wording import count, shorten

_NAMED_REJECTIONS = 3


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
    if run.counts.rejected + (own.rejected_candidates if own else 0) > landed.rejected:
        rejected = sum(each.rejected_edits for each in run.sets) or 1
        yield f"{count(rejected, 'edit')} rejected: fix the cause and push again."
    yield from _landing_reasons(run, landed)
    if any(each.rejected_edits for each in run.sets):
        for review in reviews_of(run, State.REJECTED)[:_NAMED_REJECTIONS]:
            yield f"Rejected by {review.user} in {review.place}: {shorten(review.reason, 300)}"
    if own and (fixtures := own.waiting - landed.undecided(inherited=False)):
        yield _to_review(own, fixtures, "edit")
    if inherited and (fixtures := inherited.undecided - landed.undecided(inherited=True)):
        yield _to_review(inherited, fixtures, "earlier edit")
    if own and (approved := own.candidates - own.undecided_candidates - own.rejected_candidates):
        yield f"{count(approved, 'candidate')} approved: run `promptreview pull` and commit."
    if erred := run.tally.error:
        yield f"{count(erred, 'replay')} ended in an error: run `promptreview replay` to see it."


def _to_review(change_set: ChangeSet, fixtures: int, noun: str) -> str:
    edits = count(change_set.undecided_edits or fixtures, noun)
    return f"{edits} to review, in {count(fixtures, 'fixture')}."


def _landing_reasons(run: Run, landed: Unapproved) -> Iterator[str]:
    arrivals = landed.arrivals()
    for each in arrivals:
        title = f' "{shorten(each.run.title, 72)}"' if each.run.title else ""
        files = ", ".join(map(str, each.changes)) + f" and {each.more:,} more" * bool(each.more)
        where = f"in {each.run.head_commit[:8]}{title}: {files}."
        if each.rejected:
            remedy = "Revert it." if run.landed else f"Revert it on {each.run.branch}, then rebase."
            yield f"A rejected edit landed {where} {remedy}"
        else:
            what = "Edits" if each.run == run else "Earlier edits"
            yield f"{what} landed without approval {where}"
    if more := len(landed.landed) - sum(each.size for each in arrivals):
        yield f"Edits to {count(more, 'more fixture')} landed without approval in other commits."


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
