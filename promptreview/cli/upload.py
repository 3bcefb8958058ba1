import argparse
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from promptreview.cli.terminal import progress, say, say_all
from promptreview.cli.uncovered import warn_about_uncovered
from promptreview.client import ci, untrusted
from promptreview.client.api import Server, ServerError
from promptreview.client.git import Git
from promptreview.client.manifest import Manifest
from promptreview.client.merge_check import MergeCheck
from promptreview.client.upload import post_run, wait_for_decision, wait_while
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import FOLDER
from promptreview.reporting.runs import run_lines
from promptreview.results import Current, ResultStore
from promptreview.wording import count, some_of

_STEP_SUMMARY_BYTES = 500_000
_STATUS_SECONDS = 60
_NAMED_FILES = 20
_NEITHER_PUSH_NOR_REQUEST = (
    "this job is not on the commit of a push or a pull request, so its upload could neither land "
    "nor post a status. Check that commit out, or say what this is with --pull-request NUMBER or "
    "--branch NAME --event push. For a run that gates nothing, pass --event local"
)
# The fixtures, the run, and the upload's other fields.
_Upload = tuple[Manifest, ci.Context, dict[str, Any]]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--part", metavar="I/N", type=_part, help="this job is one of N shards or matrix legs")
    add("--wait", action="store_true", help="wait for a person to decide")
    add("--timeout", metavar="SECONDS", type=float, default=3600, help="for --wait (default: 3600)")
    add("--junit", metavar="FILE", type=Path, action="append", help="a test report, as one verdict")
    add("--no-replay", metavar="REASON", help="say why this job has no verdicts this time")
    add("--commit", metavar="REV", help="read this commit as data, such as a fork's; run nothing")
    add("--allow-empty", action="store_true", help="upload even if no fixture is found")
    configure_reporting(parser)
    add(
        "--status-timeout",
        metavar="SECONDS",
        type=float,
        default=_STATUS_SECONDS,
        help=f"for GitLab to get the pending status (default: {_STATUS_SECONDS})",
    )
    override = parser.add_argument_group("for a CI other than GitHub's, GitLab's or Gitea's")
    override.add_argument("--branch")
    override.add_argument("--target-branch", metavar="BRANCH")
    override.add_argument("--pull-request", metavar="NUMBER", type=int)
    override.add_argument(
        "--attempt", metavar="N", type=_attempt, help="a retry: replaces lower attempts' reports"
    )
    override.add_argument(
        "--event", choices=["push", "pull_request", "merge_queue", "schedule", "local"]
    )


def configure_reporting(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--exit-zero-on-pending", action="store_true", help="leave waiting to the forge's check")
    add("--report-only", action="store_true", help="exit 0 whatever the gate or the server does")
    add("--junit-out", metavar="FILE", type=Path, help="write the outcome as JUnit XML")


def run(options: argparse.Namespace) -> int:
    read = _read_checkout if options.commit is None else _read_commit
    manifest, context, extras = read(Workspace.find(), options)
    if context.event == "local" and ci.is_in_ci(os.environ) and not options.event:
        if not options.report_only:
            raise PromptReviewError(_NEITHER_PUSH_NOR_REQUEST)
        say(f"Note: {_NEITHER_PUSH_NOR_REQUEST}.", "pending")
    warn_about_uncovered(manifest.workspace)
    if not manifest.fixtures and not options.allow_empty:
        raise PromptReviewError(
            f"no fixtures found in {manifest.workspace.root}. `promptreview init` looks for them; "
            "pass --allow-empty if all were deleted on purpose"
        )
    wait = options.timeout if options.wait else 0
    extras["part"] = options.part
    return send(manifest, context, extras, options, wait, options.status_timeout)


def _read_checkout(workspace: Workspace, options: argparse.Namespace) -> _Upload:
    manifest = Manifest(workspace)
    context = _overridden(ci.detect(manifest.git, os.environ), options)
    current = ResultStore(workspace.root).current(workspace.settings.is_fixture)
    _explain(current, manifest)
    results = current.results
    if left_out := manifest.add_work_tree(results):
        say(
            f"Left out {count(len(left_out), 'untracked file')} that no test named, in no known "
            f"format of a recording: {some_of(left_out, _NAMED_FILES)}. "
            "To have one reviewed, `git add` it.",
            "pending",
        )
    extras: dict[str, Any] = {"coverage": results.coverage, "no_replay": options.no_replay}
    if options.junit:
        from promptreview.client.junit import read_verdict

        extras["suite"] = read_verdict(options.junit)
    return manifest, context, extras


def _explain(current: Current, manifest: Manifest) -> None:
    if left_out := current.left_out.keys() & manifest.committed.keys():
        changed = sorted({file for path in left_out for file in current.left_out[path]})
        say(
            f"Left out the verdict{'s' * (len(left_out) > 1)} of "
            f"{count(len(left_out), 'fixture')}, last tested before {some_of(changed)} changed. "
            "Next: run the tests again, and upload before anything changes a tracked file. "
            "If a fixture's test is gone, delete the fixture.",
            "pending",
        )
    if current.unsteady:
        say(
            f"{some_of(current.unsteady)} matched in the last run but not in an earlier one on the "
            "same files, and the worst counts. If that run was flaky, or you mended something "
            f"that git does not track, delete {FOLDER}/results and run the tests again.",
            "pending",
        )


def _read_commit(workspace: Workspace, options: argparse.Namespace) -> _Upload:
    if options.junit or options.no_replay:
        raise PromptReviewError("--commit uploads no replay: leave out --junit and --no-replay")
    git = Git(workspace.root).at(options.commit)
    context = _overridden(ci.detect_for_commit(git, os.environ, options.commit), options)
    extras: dict[str, Any] = {"as_data": True}
    if untrusted.changes_settings(git, context, workspace.settings):
        extras["no_replay"] = untrusted.SETTINGS_NOT_USED
    return Manifest(workspace, git), context, extras


def send(
    manifest: Manifest,
    context: ci.Context,
    extras: dict[str, Any],
    options: argparse.Namespace,
    wait: float = 0,
    status_wait: float = 0,
) -> int:
    check = MergeCheck(os.environ, context.pipeline_id)
    relies_on_status = options.exit_zero_on_pending and not options.report_only
    try:
        server = Server.from_environment(os.environ)
        with progress("Sending new content") as advance:
            answer = post_run(server, manifest, context, extras, advance)
        if relies_on_status:
            answer = wait_while(check.is_on_its_way, server, answer, status_wait)
        say_all(run_lines(answer))
        if wait and answer["waiting"]:
            say("Waiting for a decision…")
            sys.stdout.flush()
            answer = wait_for_decision(server, answer, wait)
            say_all(run_lines(answer))
    except ServerError as error:
        if not options.report_only:
            raise
        say(f"Nothing was checked: {error}. Exiting with 0 because of --report-only.", "failed")
        return 0
    _write_reports(answer, options.junit_out)
    if answer["not_checked"] and not options.report_only:
        return 2
    if relies_on_status and (problem := check.problem(answer)):
        say(f"Not exiting with 0, because nothing would stop the merge: {problem}.", "failed")
        return 2
    accepted = ("passed", "pending") if options.exit_zero_on_pending else ("passed",)
    return 0 if options.report_only or answer["gate"] in accepted else 1


def _write_reports(answer: dict[str, Any], junit: Path | None) -> None:
    if junit:
        from promptreview.client.junit import write_report

        write_report(junit, answer)
    if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
        from promptreview.reporting.markdown import run_summary

        with Path(summary).open("a", encoding="utf-8") as file:
            file.write(run_summary(answer, _STEP_SUMMARY_BYTES))


def _overridden(context: ci.Context, options: argparse.Namespace) -> ci.Context:
    names = ("branch", "target_branch", "pull_request", "event", "attempt")
    given = {name: getattr(options, name) for name in names if getattr(options, name)}
    if options.pull_request:
        given.setdefault("event", "pull_request")
    return replace(context, **given)


def _attempt(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 up")
    return int(text)


def _part(text: str) -> str:
    numbers = re.fullmatch(r"(\d+)/(\d+)", text)
    if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not like 2/4")
    return text
