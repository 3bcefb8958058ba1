"""A run's obligations in words. The page, the terminal, the API and the forge print this list."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from fixtures_app.models import ChangeSet, Event, Review, Run
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.gate import Gate, Obligation, Outcome, Owed
from fixtures_app.summaries.edits import reviews_of
from fixtures_app.summaries.landings import Unapproved
from fixtures_app.summaries.owners import waiting_for
from promptreview import limits
from promptreview.wording import count, shorten

_NAMED_REJECTIONS = 3
_NAMED_FIXTURES = 3
_LONGEST_STATUS = 140
_OR_ACCEPT = "or have a reviewer accept that"
_RECORD_AGAIN = "mend the cause, then record again"


class Wording(NamedTuple):
    # For the forge's status. It has no count, so that it does not change with every decision.
    status: str
    # It may name {fixtures}, {cassettes}, {files}, {parts}, {are}, {names} and {detail}.
    reason: str = ""
    remedy: str = ""


# fmt: off
_WORDINGS: dict[tuple[str, str], Wording] = {
    (Owed.DECISION, Outcome.REJECTED): Wording("an edit was rejected"),
    (Owed.DECISION, Outcome.MISSING): Wording("edits wait for a review"),
    (Owed.BASE, Outcome.MISSING): Wording("no run to compare with"),
    (Owed.PART, Outcome.MISSING): Wording(
        "parts are still to arrive", "{parts} still to arrive",
        "wait, or run again the job that did not upload"),
    (Owed.CONTENT, Outcome.WITHHELD): Wording(
        "a fixture holds a secret", "{files} withheld because of a secret",
        "remove it, or waive it in `allow_secrets`"),
    (Owed.VERDICT, Outcome.UNCOMMITTED): Wording(
        "a new version of a fixture is not committed", "{fixtures} {are} not as committed",
        "once the new version is approved, run `promptreview pull` and commit"),
    (Owed.VERDICT, Outcome.DIFFERED): Wording(
        "a replay differed", "{fixtures} differed with no candidate", "run the tests to see why"),
    (Owed.VERDICT, Outcome.ERROR): Wording(
        "a replay ended in an error", "The replay of {fixtures} ended in an error",
        "run the tests to see why and what to do"),
    (Owed.VERDICT, Outcome.MISSING): Wording(
        "fixtures are no longer tested", "{fixtures} {are} no longer tested ({names})",
        f"run the tests before the upload, delete a fixture whose test is gone, {_OR_ACCEPT}"),
    (Owed.VERDICT, Outcome.SKIPPED): Wording(
        "tests of fixtures were skipped", "{fixtures} {are} not tested, but skipped ({names})",
        f"let the tests run, {_OR_ACCEPT}"),
    (Owed.VERDICT, Outcome.NEVER_TESTED): Wording(
        "recorded fixtures were not replayed", "Nothing replayed {fixtures} ({names})",
        f"set `builders` or `capture` and run the tests before the upload, {_OR_ACCEPT}"),
    (Owed.SUITE, Outcome.DIFFERED): Wording("tests failed", "Tests failed", "mend them"),
    (Owed.SUITE, Outcome.ERROR): Wording(
        "the tests ended in an error", "The suite ended in an error", "its log says why"),
    (Owed.SUITE, Outcome.MISSING): Wording(
        "no test report", "The test report is no longer sent", f"pass `--junit`, {_OR_ACCEPT}"),
    (Owed.SUITE, Outcome.SKIPPED): Wording(
        "every test was skipped", "Every test was skipped", f"let them run, {_OR_ACCEPT}"),
    (Owed.COVERAGE, Outcome.DIFFERED): Wording(
        "exit coverage fell", "Exit coverage fell {detail}", "run `promptreview audit`"),
    (Owed.COVERAGE, Outcome.MISSING): Wording(
        "exit coverage is not measured", "Exit coverage is no longer measured",
        f"replay before the upload, {_OR_ACCEPT}"),
    (Owed.FIXTURES, Outcome.MISSING): Wording(
        "no fixture was checked", "This run checked no fixture",
        f"look at the setting `fixtures` and at the command, {_OR_ACCEPT}"),
    (Owed.SOURCE, Outcome.STALE): Wording(
        "fixtures hold words that the source no longer says", "",
        f"record them again, {_OR_ACCEPT}"),
    (Owed.SOURCE, Outcome.MISSING): Wording(
        "prompt text was not checked", "Prompt text in the source was not checked ({detail})",
        f"mend that and upload again, {_OR_ACCEPT}"),
    (Owed.RECORDING, Outcome.FAILED_RECORDING): Wording(
        "recordings failed", "The recording of {cassettes} failed",
        "check the provider key and its limits, then record again"),
    (Owed.RECORDING, Outcome.TEST_FAILED): Wording(
        "tests failed while recording", "{cassettes} {are} from a test that failed",
        f"read what was recorded, {_RECORD_AGAIN}"),
    (Owed.RECORDING, Outcome.NOT_CHECKED): Wording(
        "cassettes were not recorded", "{cassettes} got no recording", _RECORD_AGAIN),
    (Owed.RECORDING, Outcome.MISSING): Wording(
        "cassettes are no longer recorded", "{cassettes} {are} no longer recorded ({names})",
        f"let the tests run, {_OR_ACCEPT}"),
}
# fmt: on
_UNKNOWN = Wording(
    "upload it again", "Another version of promptreview stored this run's checks", "upload it again"
)


class Explanation(NamedTuple):
    """Why an obligation is not met, and what to do."""

    obligation: Obligation
    reason: str
    remedy: str = ""

    @property
    def sentence(self) -> str:
        sentence = f"{self.reason}: {self.remedy}" if self.remedy else self.reason
        return sentence if sentence.endswith((".", "!", "?", "…")) else f"{sentence}."


def unmet(run: Run) -> list[Obligation]:
    """Failures first. What a missing part may still bring is covered by that part."""
    found = (
        each for each in run.obligations if not each.is_met and each.outcome != Outcome.AWAITED
    )
    return sorted(found, key=lambda each: each.state != Gate.FAILED)


def lines(run: Run) -> list[Explanation]:
    return [Explanation(each, *words) for each in unmet(run) for words in _words(run, each)]


def status_of(run: Run) -> str:
    """In one line, for the forge."""
    if said := list(dict.fromkeys(it for each in unmet(run) for it in _statuses(run, each))):
        text = shorten("; ".join(said), _LONGEST_STATUS)
        return text[0].upper() + text[1:]
    outcomes = {each.outcome for each in run.obligations if each.owed in (Owed.VERDICT, Owed.SUITE)}
    if not outcomes - {Outcome.EXCUSED}:
        return "Every edit is approved; nothing was replayed"
    if outcomes != {Outcome.MET}:
        return "Every edit is approved; not everything was replayed"
    return "Every edit is approved, and every check passed"


def _statuses(run: Run, obligation: Obligation) -> list[str]:
    if obligation.owed == Owed.OWNER:
        return [reason for reason, _ in waiting_for(run.waits)]
    is_undecided = (obligation.owed, obligation.outcome) == (Owed.DECISION, Outcome.MISSING)
    if is_undecided and all(each.only_owners or not each.waiting for each in run.sets):
        return []
    return [_wording(obligation).status]


def acceptances(run: Run) -> list[Review]:
    """The reviews that accepted that some of its checks are not running."""
    ids = [pk for each in run.obligations for pk in each.reviews]
    return list(run.project.reviews.filter(pk__in=ids).select_related("user").order_by("pk"))


def _wording(obligation: Obligation) -> Wording:
    return _WORDINGS.get((obligation.owed, obligation.outcome), _UNKNOWN)


def _words(run: Run, obligation: Obligation) -> Iterator[tuple[str, str]]:
    number, own = obligation.count, run.own
    match obligation.owed, obligation.outcome:
        case Owed.DECISION, Outcome.REJECTED:
            yield from _rejected(run, number)
        case Owed.DECISION, Outcome.MISSING:
            yield from _undecided(run)
        case Owed.OWNER, _:
            yield from waiting_for(run.waits)
        case Owed.BASE, _:
            yield _no_base(run)
        case _, Outcome.STALE:
            yield from ((said, _wording(obligation).remedy) for _, said in obligation.examples)
        case _, Outcome.UNCOMMITTED if own and own.approved_candidates >= number:
            yield f"{count(number, 'candidate')} approved", "run `promptreview pull` and commit"
        case _:
            names = ", ".join(
                PurePosixPath(it).name for it, _ in obligation.examples[:_NAMED_FIXTURES]
            )
            facts = {f"{it}s": count(number, it) for it in ("fixture", "cassette", "file", "part")}
            wording = _wording(obligation)
            reason = wording.reason.format(
                **facts,
                are="is" if number == 1 else "are",
                names=names + ", …" * (number > _NAMED_FIXTURES),
                detail="".join(detail for _, detail in obligation.examples[:1]),
            )
            yield reason, wording.remedy


def _rejected(run: Run, fixtures: int) -> Iterator[tuple[str, str]]:
    landed = Unapproved.of(run)
    if fixtures > landed.rejected:
        edits = sum(each.rejected_edits for each in run.sets) or 1
        yield f"{count(edits, 'edit')} rejected", "fix the cause and push again"
    remedy = "revert it" if run.landed else f"revert it on {run.target_branch}, then rebase"
    arrivals = [each for each in landed.arrivals() if each.rejected]
    yield from ((f"A rejected edit landed {each.where}", remedy) for each in arrivals)
    if more := landed.rejected - sum(each.size for each in arrivals):
        yield f"Rejected edits to {count(more, 'more fixture')} landed in other commits", remedy
    for review in reviews_of(run, State.REJECTED)[:_NAMED_REJECTIONS]:
        yield f"Rejected by {review.user} in {review.place}: {shorten(review.reason, 300)}", ""


def _undecided(run: Run) -> Iterator[tuple[str, str]]:
    own, inherited, landed = run.own, run.inherited, Unapproved.of(run)
    if run.event == Event.SCHEDULE:
        yield f"{count(run.waiting, 'drifted cassette')} to review", ""
        return
    arrivals = [each for each in landed.arrivals() if not each.rejected]
    for each in arrivals:
        what = "Edits" if each.run == run else "Earlier edits"
        yield f"{what} landed without approval {each.where}", ""
    if more := len(landed.landed) - landed.rejected - sum(each.size for each in arrivals):
        yield f"Edits to {count(more, 'more fixture')} landed without approval in other commits", ""
    if own and (fixtures := own.waiting - landed.undecided(inherited=False)):
        yield _to_review(own, fixtures, "edit"), ""
    if inherited and (fixtures := inherited.undecided - landed.undecided(inherited=True)):
        yield _to_review(inherited, fixtures, "earlier edit"), ""


def _to_review(change_set: ChangeSet, fixtures: int, noun: str) -> str:
    edits = count(change_set.undecided_edits or fixtures, noun)
    # The settings and the source are no fixtures.
    if change_set.changes.filter(path__startswith="/").exists():
        return f"{edits} to review"
    return f"{edits} to review, in {count(fixtures, 'fixture')}"


def _no_base(run: Run) -> tuple[str, str]:
    target = run.target_branch or run.project.default_branch
    unseen = "Reverts and deletions cannot be seen."
    if not target:
        remedy = "name it under Settings, and run `promptreview upload` on a push to it"
        return f"{unseen} The project has no default branch", remedy
    if run.base and run.base.branch == target and run.merge_base:
        fork = run.merge_base["commit"][:8]
        remedy = (
            f"run that commit's CI again, or rebase onto a commit of {target} that was uploaded"
        )
        return f"{unseen} This branch left {target} at {fork}, which was not uploaded", remedy
    return (
        f"{unseen} No upload from a push to {target} is among this commit's last "
        f"{limits.ANCESTORS:,} ancestors",
        f"run `promptreview upload` on a push to {target}, then rebase onto it",
    )
