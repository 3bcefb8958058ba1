import argparse
import json
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from promptreview.cli.terminal import say, say_all
from promptreview.cli.uncovered import warn_about_unmatched
from promptreview.config import Workspace
from promptreview.errors import FormatError, PromptReviewError
from promptreview.files import walk
from promptreview.formats import jsontext
from promptreview.formats.documents import Json
from promptreview.recording.migrate.carry_over import carry_over
from promptreview.recording.migrate.rewriting import Choices
from promptreview.recording.outcomes import Outcome
from promptreview.recording.replay.coverage import coverage_of, summary_of
from promptreview.recording.replay.replayer import Replayer, find_recordings
from promptreview.reporting.runs import Styled
from promptreview.results import Results, ResultStore
from promptreview.user_files import DAYS_KEPT, REPLACED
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
        help="rewrite the fixtures that differ or are conflicted; they still need approval",
    )
    parser.add_argument(
        "--carry-over",
        action="store_true",
        help="move the fixtures to a builder, parameter, class or field that was renamed or moved",
    )
    parser.add_argument(
        "--rename",
        metavar="OLD=NEW",
        action="append",
        default=[],
        type=_assignment,
        help="with --carry-over: a name's successor, or none to drop a parameter or field",
    )
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        type=_assignment,
        help="with --carry-over: the value of a new parameter or field, as JSON or as text",
    )
    parser.add_argument(
        "--json", action="store_true", help="print the verdicts as JSON, and all else to stderr"
    )


def run(options: argparse.Namespace) -> int:
    fixtures = []
    # A builder may print too.
    with redirect_stdout(sys.stderr if options.json else sys.stdout):
        results = _replay(options, lambda outcome: fixtures.append(outcome.as_json()))
        status = conclude(results)
    if options.json:
        print(json.dumps({"fixtures": fixtures, "coverage": results.coverage}))
    return status


def _replay(options: argparse.Namespace, note: Callable[[Outcome], None]) -> Results:
    workspace = Workspace.find()
    warn_about_unmatched(workspace.settings, walk(workspace.root))
    files = find_recordings(workspace, options.paths)
    if not files and workspace.settings.captures and not workspace.settings.builders:
        raise PromptReviewError(
            "this project has no builders to replay. Its tests check what `capture` pins: run "
            "`pytest`, or `pytest --promptreview-update` to rewrite the fixtures"
        )
    if not files:
        raise PromptReviewError(
            f"no recorded fixtures found in {workspace.root}. Decorate a builder with "
            "@promptreview.record, and run your product with PROMPTREVIEW_RECORD=1"
        )
    if (options.rename or options.set) and not options.carry_over:
        raise PromptReviewError("--rename and --set need --carry-over")
    choices = Choices(dict(options.rename), {name: _value(text) for name, text in options.set})
    if options.carry_over:
        files = _carry_over(workspace, files, choices)
    results = replay_all(workspace, files, update=options.update, choices=choices, note=note)
    ResultStore(workspace.root).save(results)
    return results


def _assignment(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not name or not sign:
        raise argparse.ArgumentTypeError(f"{text!r} needs a name and an equals sign")
    return name, value


def _value(text: str) -> Json:
    if text == "VALUE":
        raise PromptReviewError("put the value in the place of VALUE, as JSON or as text")
    try:
        return jsontext.loads(text)
    except FormatError:
        return text


def _carry_over(workspace: Workspace, files: list[Path], choices: Choices) -> list[Path]:
    replayer = Replayer(workspace, choices=choices)
    carried = carry_over(workspace, replayer.advisor, replayer.check, files)
    for number, outcome in enumerate(carried.edited):
        _say_outcome(
            replace(outcome, verdict="matched", updated=True), in_full=number < _MOST_IN_FULL
        )
    for file, reason in carried.failed.items():
        say(f"not carried over: {workspace.name(file.parent)}/{file.name}: {reason}", "failed")
    for step, times in carried.steps.items():
        say(f"In {count(times, 'fixture')}, {step}.")
    if carried.removed:
        say(f"Removed {count(carried.removed, 'old fixture')} whose turn another fixture records.")
    if carried.moved:
        edited = f"differ in {len(carried.edited):,}" if carried.edited else "are unchanged"
        say(
            f"Carried over {count(carried.moved, 'fixture')}; the prompts {edited}. "
            "Next: commit and push; they still need approval."
        )
    elif not carried.removed:
        say("Carried over no fixture.")
    return carried.files


def replay_all(
    workspace: Workspace,
    files: list[Path],
    *,
    update: bool = False,
    choices: Choices | None = None,
    note: Callable[[Outcome], None] = lambda _: None,
) -> Results:
    replayer, results = Replayer(workspace, update=update, choices=choices), Results()
    shown = updated = resolved = 0
    # A refactoring or a merge breaks many fixtures in one way, which is said once.
    by_cause: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for file in files:
        outcome = replayer.replay(file)
        note(outcome)
        results.verdicts[outcome.path] = replayer.verdict(outcome)
        updated += outcome.updated
        resolved += outcome.resolved
        if outcome.verdict == "error" and outcome.next_step:
            by_cause[tuple(outcome.lines())].append(outcome.path)
        elif outcome.verdict != "matched" or outcome.updated:
            shown += 1
            _say_outcome(
                outcome,
                in_full=shown <= _MOST_IN_FULL
                or (outcome.verdict != "differed" and not outcome.updated),
            )
    for lines, paths in by_cause.items():
        say_all(Styled(f"error: {path}", "failed") for path in paths)
        say_all([*(Styled(f"  {line}") for line in lines), Styled()])
    if updated:
        say(f"What was replaced is kept for {DAYS_KEPT} days in {REPLACED}.")
    if resolved:
        say(
            f"Rewrote {count(updated, 'fixture')}, {resolved:,} of them conflicted. Next: "
            "`git add` them and go on with the merge or rebase; they still need approval."
        )
    elif updated:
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
