import argparse
from pathlib import Path
from typing import Any

from promptreview.cli.terminal import say
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.recording.coverage import coverage_of, summary_of
from promptreview.recording.replay import Outcome, Replayer, find_recordings
from promptreview.results import Results, ResultStore
from promptreview.wording import count

_MOST_IN_FULL = 20
_STYLES = {"differed": "failed", "error": "failed", "skipped": "pending"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", type=Path, help="only these files or folders"
    )
    parser.add_argument(
        "--update",
        action="store_true",
        help="rewrite the fixtures that differ; they still need approval",
    )


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.find()
    files = find_recordings(workspace, options.paths)
    if not files:
        raise PromptReviewError(
            f"no recorded fixtures found in {workspace.root}. Decorate a builder with "
            "@promptreview.record, and run your product with PROMPTREVIEW_RECORD=1"
        )
    results = replay_all(workspace, files, update=options.update)
    ResultStore(workspace.root).save(results)
    return conclude(results)


def replay_all(workspace: Workspace, files: list[Path], *, update: bool = False) -> Results:
    replayer, results = Replayer(workspace, update=update), Results()
    shown = updated = 0
    for file in files:
        outcome = replayer.replay(file)
        results.verdicts[outcome.path] = replayer.verdict(outcome)
        updated += outcome.updated
        if outcome.verdict != "matched" or outcome.updated:
            shown += 1
            _say_outcome(
                outcome,
                in_full=shown <= _MOST_IN_FULL
                or (outcome.verdict != "differed" and not outcome.updated),
            )
    if updated:
        say(
            f"Rewrote {count(updated, 'fixture')}. Next: commit and push; they still need approval."
        )
    elif sum(each.verdict == "differed" for each in results.verdicts.values()) > 1:
        say(
            "Next: `promptreview upload` to review them by edit, or `promptreview replay "
            "--update` to rewrite all."
        )
    results.coverage = coverage_of(workspace, replayer.builders, results.verdicts.values())
    return results


def conclude(results: Results) -> int:
    verdicts = list(results.verdicts.values())
    failed = any(each.verdict in ("differed", "error") for each in verdicts)
    coverage: dict[str, Any] = results.coverage or {"builders": []}
    say(summary_of(verdicts, coverage), "failed" if failed else "passed")
    return int(failed)


def _say_outcome(outcome: Outcome, *, in_full: bool) -> None:
    say(
        f"{'updated' if outcome.updated else outcome.verdict}: {outcome.path}",
        _STYLES.get(outcome.verdict, "bold"),
    )
    if in_full:
        for line in outcome.lines():
            say(f"  {line}")
        say()
