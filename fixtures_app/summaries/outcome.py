"""A run in words, for pages, the API and forges: what was checked, and what to do next."""

from collections.abc import Iterator

from fixtures_app.models import Event, Run
from fixtures_app.rule.checks import MOST_EXAMPLES
from fixtures_app.rule.gate import Gate, Outcome, Owed
from fixtures_app.summaries import obligations, owners
from promptreview.reporting.nights import night_summary
from promptreview.wording import count, shorten


def summary(run: Run) -> str:
    """What was checked, and how much of it there is."""
    if run.event == Event.SCHEDULE:
        return night_summary(
            checked=run.count(Owed.RECORDING, Outcome.MET),
            drifted=(run.own.candidates if run.own else 0) - run.drift_carried,
            not_checked=run.not_checked,
            earlier=run.drift_carried,
            ended=run.drift_ended,
        )
    fixtures, matched = count(run.fixture_count, "fixture"), run.count(Owed.VERDICT, Outcome.MET)
    if owed := matched + run.unmet(Owed.VERDICT) + run.count(Owed.VERDICT, Outcome.ACCEPTED):
        pieces = [f"{matched:,} of {owed:,} matched"]
    elif run.as_data:
        pieces = [f"{fixtures} read as data, no replay"]
    else:
        pieces = [f"{fixtures}, no replay verdicts"]
    if skipped := run.count(Owed.VERDICT, Outcome.SKIPPED):
        pieces.append(f"{skipped:,} skipped")
    if run.count(Owed.SUITE, Outcome.MET):
        pieces.append("the tests passed")
    if run.no_replay:
        pieces.append(run.no_replay if run.as_data else f"not replayed: {run.no_replay}")
    if exits := run.exits:
        pieces.append(f"{exits[0]} of {count(exits[1], 'exit')} recorded (branches not measured)")
    return "; ".join(pieces)


def reasons(run: Run, lines: list[obligations.Explanation]) -> list[str]:
    accepted = [
        f"{review.user} accepted that {count(review.fixtures, 'check')} need not run: "
        f"{shorten(review.reason, 300)}"
        for review in obligations.acceptances(run)
    ]
    return [*(line.sentence for line in lines), *accepted, *notes(run)]


def notes(run: Run) -> Iterator[str]:
    """What is worth knowing, and holds up no gate."""
    for review in owners.overrides(run) if run.set_ids else ():
        yield f"{review.user} overrode the owners as an admin: {shorten(review.reason, 300)}"
    if unknown := owners.unknown_author(run):
        yield unknown
    if any(each.has_unread for each in run.sets):
        yield "Some new files are still being read, so a broken one may not be flagged yet."
    if any(each.is_outdated for each in run.sets):
        yield "The server was upgraded, and is comparing these changes again."
    if run.event != Event.SCHEDULE or run.own is None:
        return
    if run.is_past_night:
        yield (
            "The newest night has what is left of this drift."
            if run.superseded
            else "This drift no longer counts: its branch is not in use."
        )
        return
    if approved := run.own.approved_candidates:
        yield f"{count(approved, 'drifted cassette')} approved: run `promptreview pull` and commit."
    if rejected := run.own.rejected_candidates:
        yield (
            f"{count(rejected, 'drifted cassette')} rejected: that drift is listed until the "
            "provider goes back."
        )


def problems(run: Run) -> list[dict[str, str]]:
    """The first checks that did not match. Where a candidate says it all, they are left out."""
    return [
        {
            "path": name.lstrip("/"),
            "verdict": Outcome.DIFFERED if each.outcome == Outcome.UNCOMMITTED else each.outcome,
            "reason": detail,
        }
        for each in obligations.unmet(run)
        if each.owed != Owed.SOURCE
        for name, detail in each.examples
        if detail or each.outcome != Outcome.UNCOMMITTED
    ][:MOST_EXAMPLES]


def compared_with(run: Run) -> str:
    if run.base is None:
        return "No ancestor has a run, so fixtures are compared with their last approved content."
    if run.base_guessed:
        return f"No known ancestor was sent, so this is compared with the newest run, {run.base}."
    return f"Compared with {run.base}."


def awaits_decision(run: Run) -> bool:
    """Would waiting help? Not after a rejection, and not once everything is decided."""
    is_open = bool(run.waiting or run.unmet(Owed.PART))
    if run.event == Event.SCHEDULE:
        # There is no commit to mend, so one rejection settles nothing about the other cassettes.
        return is_open and not run.is_past_night
    is_open |= run.has_checks_to_accept and run.gate == Gate.PENDING
    return is_open and not run.count(Owed.DECISION, Outcome.REJECTED)
