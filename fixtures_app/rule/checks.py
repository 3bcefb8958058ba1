"""Which checks a run owes, and what came of each. Every one starts as missing."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeVar

from fixtures_app.rule.gate import NOT_RUNNING, Obligation, Outcome, Owed
from promptreview.wording import shorten

# Checks are named by their fixture's path, apart from these. No path starts with a slash.
SUITE, COVERAGE, FIXTURES = "/test suite", "/exit coverage", "/fixtures"
SOURCE = "/prompt text"
# With a hash after it, for words that the source has lost and some fixtures still hold.
STALE = f"{SOURCE}#"
_OF_THE_RUN = {
    SUITE: Owed.SUITE,
    COVERAGE: Owed.COVERAGE,
    FIXTURES: Owed.FIXTURES,
    SOURCE: Owed.SOURCE,
}
# By the upload's word for it, worst first.
VERDICTS = {
    "error": Outcome.ERROR,
    "differed": Outcome.DIFFERED,
    "matched": Outcome.MET,
    "skipped": Outcome.SKIPPED,
}
MOST_EXAMPLES = 30
_LONGEST_DETAIL = 300
_RETRY = " (another upload of this commit matched; a retry needs a higher --attempt)"

T = TypeVar("T")
# An outcome, and what was said of it.
Result = Sequence[str]


class Job(NamedTuple):
    """What one upload said."""

    # The same for the same shard in the next run.
    name: str
    # From a check's name to its verdict and the reason.
    verdicts: Mapping[str, Sequence[str]]
    no_replay: str = ""
    # Its CI system says which uploads are retries.
    has_pipeline: bool = True


@dataclass(frozen=True)
class Checks:
    """Stored with a run, and the start of those that are built on it."""

    results: Mapping[str, Result] = field(default_factory=dict)
    # Each check that has ever had a verdict, and the jobs that gave its last one.
    tested_by: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # The last exit coverage that was measured: recorded, and in all.
    exits: Sequence[int] = ()
    # From a check that is not running to the review that accepted that.
    accepted: Mapping[str, int] = field(default_factory=dict)
    # The reviews that have accepted something in this run or its bases.
    used: Sequence[int] = ()

    def named(self, *outcomes: Outcome) -> list[str]:
        return sorted(name for name, (outcome, _) in self.results.items() if outcome in outcomes)

    @property
    def to_accept(self) -> list[str]:
        return [name for name in self.named(*NOT_RUNNING) if name not in self.accepted]

    def accepting(self, accepted: Mapping[str, int]) -> "Checks":
        """An acceptance ends when its check runs again."""
        idle = set(self.named(*NOT_RUNNING, Outcome.AWAITED, Outcome.EXCUSED))
        kept = {name: review for name, review in accepted.items() if name in idle}
        return replace(self, accepted=kept, used=sorted({*self.used, *kept.values()}))


def handed_down(
    earlier: Sequence[Checks], paths: Container[str], renamed: Mapping[str, str]
) -> Checks:
    """What a run with these `paths` starts from. The first `earlier` run counts most."""

    def moved(named: Iterable[tuple[str, T]]) -> dict[str, T]:
        now = ((renamed.get(name, name), value) for name, value in named)
        return {name: value for name, value in now if name in paths or name.startswith("/")}

    return Checks(
        tested_by=moved(pair for each in earlier[::-1] for pair in each.tested_by.items()),
        exits=next((each.exits for each in earlier if each.exits), ()),
        accepted=moved(pair for each in earlier[::-1] for pair in each.accepted.items()),
        used=sorted({review for each in earlier for review in each.used}),
    )


class Commit(NamedTuple):
    """What a run's uploads and its comparison say, besides the verdicts."""

    has_fixtures: bool = True
    # The fixtures that promptreview's recorder or capture wrote.
    recorded: Collection[str] = ()
    # Those that have a candidate to review.
    uncommitted: Collection[str] = ()
    parts_missing: int = 0
    exits: Sequence[int] = ()
    require_exit_coverage: bool = False
    # The checks of the source that did not pass. No test runs those, so none excuses them.
    source: Mapping[str, Result] = {}


def check_commit(before: Checks, jobs: Sequence[Job], commit: Commit) -> Checks:
    said: dict[str, list[Job]] = defaultdict(list)
    for job in jobs:
        for name in job.verdicts:
            said[name].append(job)
    results: dict[str, Result] = dict.fromkeys(commit.recorded, (Outcome.NEVER_TESTED, ""))
    results |= dict.fromkeys(before.tested_by, (Outcome.MISSING, ""))
    results |= {name: _worst(name, its_jobs) for name, its_jobs in said.items()}
    if commit.require_exit_coverage and before.exits:
        results[COVERAGE] = _coverage(before.exits, () if commit.parts_missing else commit.exits)
    for name, (outcome, _) in results.items():
        if outcome in NOT_RUNNING and commit.parts_missing:
            results[name] = Outcome.AWAITED, ""
        elif outcome in NOT_RUNNING and _is_excused(before.tested_by.get(name, ()), jobs):
            results[name] = Outcome.EXCUSED, ""
    for name in commit.uncommitted:
        verdict, reason = results.get(name, ("", ""))
        if verdict != Outcome.ERROR:
            results[name] = Outcome.UNCOMMITTED, reason if verdict == Outcome.DIFFERED else ""
    results |= commit.source
    if not commit.has_fixtures:
        results[FIXTURES] = Outcome.MISSING, ""
    tested_by = {name: sorted({job.name for job in its}) for name, its in said.items()}
    exits = commit.exits or before.exits
    return replace(
        before, results=results, tested_by={**before.tested_by, **tested_by}, exits=exits
    )


def _worst(name: str, jobs: Sequence[Job]) -> Result:
    verdicts = sorted(
        (job.verdicts[name] for job in jobs), key=lambda each: [*VERDICTS].index(each[0])
    )
    outcome, reason = VERDICTS[verdicts[0][0]], shorten(verdicts[0][1], _LONGEST_DETAIL)
    passed = (job for job in jobs if job.verdicts[name][0] == "matched")
    if outcome == Outcome.MET:
        return outcome, ""
    return outcome, (reason + _RETRY * any(not job.has_pipeline for job in passed)).strip()


def _coverage(before: Sequence[int], now: Sequence[int]) -> Result:
    if not now:
        return Outcome.MISSING, ""
    if now[0] * before[1] < before[0] * now[1]:
        return Outcome.DIFFERED, "from {} of {} to {} of {}".format(*before, *now)
    return Outcome.MET, ""


def _is_excused(tested_by: Collection[str], jobs: Sequence[Job]) -> bool:
    """By the jobs that used to test it. If those are not known, it takes all of them."""
    are_known = tested_by and {job.name for job in jobs}.issuperset(tested_by)
    return all(job.no_replay for job in jobs if job.name in tested_by or not are_known)


def check_night(before: Checks, said: Mapping[str, Result], *, parts_missing: int) -> Checks:
    """It owes each cassette that it has ever recorded. Others may be left out on purpose."""
    lacking = Outcome.AWAITED if parts_missing else Outcome.MISSING
    results: dict[str, Result] = dict.fromkeys(before.tested_by, (lacking, ""))
    results |= {name: (it, shorten(why, _LONGEST_DETAIL)) for name, (it, why) in said.items()}
    recorded = (name for name, (outcome, _) in said.items() if outcome == Outcome.MET)
    tested_by = {**before.tested_by, **dict.fromkeys(recorded, ())}
    return replace(before, results=results or {FIXTURES: (lacking, "")}, tested_by=tested_by)


def obligations_of(checks: Checks, of_a_fixture: Owed) -> list[Obligation]:
    groups: dict[tuple[Owed, str], list[str]] = defaultdict(list)
    for name, (outcome, _) in sorted(checks.results.items()):
        is_accepted = name in checks.accepted and outcome in NOT_RUNNING
        shown = Outcome.ACCEPTED if is_accepted else outcome
        groups[_OF_THE_RUN.get(name.partition("#")[0], of_a_fixture), shown].append(name)
    obligations = []
    for (owed, outcome), names in groups.items():
        listed = [] if outcome in (Outcome.MET, Outcome.AWAITED) else names[:MOST_EXAMPLES]
        examples = [(name, checks.results[name][1]) for name in listed]
        reviews = {checks.accepted[name] for name in names if outcome == Outcome.ACCEPTED}
        obligations.append(Obligation(owed, outcome, len(names), examples, sorted(reviews)))
    return obligations
