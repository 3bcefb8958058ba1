import argparse
import os
from dataclasses import replace
from pathlib import Path

from promptreview.cli import upload
from promptreview.cli.terminal import say, say_findings
from promptreview.cli.uncovered import warn_about_unmatched
from promptreview.client import ci, unchecked
from promptreview.client.api import Server
from promptreview.client.manifest import Manifest
from promptreview.client.rerecording import Rerecorded, rerecord
from promptreview.client.trees import compare_files
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import read_fixture
from promptreview.reporting.nights import (
    FAILED_RECORDING,
    NOT_CHECKED,
    night_summary,
    why_recording_failed,
)
from promptreview.user_files import DAYS_KEPT
from promptreview.wording import count, shorten, some_of

_NAMED = 20
_LONGEST_REASON = 2000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--force", action="store_true", help="run on a pull request too")
    upload.configure_reporting(parser)
    parser.add_argument(
        "command",
        metavar="COMMAND",
        nargs="+",
        help="after --, such as: pytest --record-mode=rewrite",
    )
    parser.epilog = "Without PROMPTREVIEW_URL the drift is printed and not uploaded."


def run(options: argparse.Namespace) -> int:
    manifest = Manifest(Workspace.find())
    warn_about_unmatched(manifest.workspace.settings, manifest.git.paths())
    context = ci.detect(manifest.git, os.environ)
    if (
        context.pull_request or context.event in ("pull_request", "merge_queue")
    ) and not options.force:
        raise PromptReviewError(
            "this is a pull request, whose code would get your provider key. "
            "Run it on a schedule, or pass --force"
        )
    uploading = bool(os.environ.get("PROMPTREVIEW_URL"))
    if uploading:
        Server.from_environment(os.environ)  # Checked now, before the suite spends money.
    done = rerecord(manifest.workspace, options.command)
    changes = done.changes
    fresh = {path: file for path, file in changes.files.items() if path in manifest.committed}
    for path in changes.files.keys() - fresh.keys():
        say(f"{path} is not committed, so its recording is left in {changes.files[path]}")
    if changes.left:
        say(f"Changed meanwhile, and not taken for a recording: {some_of(changes.left, _NAMED)}")
    if changes.kept_in.exists():
        say(f"What was replaced meanwhile is kept for {DAYS_KEPT} days in {changes.kept_in}")
    lacking = unchecked.not_recorded(manifest, done)
    if not fresh and not lacking:
        raise PromptReviewError("no cassette is committed, so there is nothing to check")
    unconfirmed = {path: why for path, why in unchecked.unconfirmed(done).items() if path in fresh}
    failure = _failure(done)
    if uploading:
        status = _upload(manifest, context, fresh, lacking | unconfirmed, failure, options)
    else:
        status = _print(manifest, fresh, lacking | unconfirmed)
    if failure:
        say(f"{failure[0].upper()}{failure[1:]}", "failed")
    if unconfirmed:
        say(f"The recordings can be read in {changes.folder}")
    if advice := unchecked.advice(options.command, done, set(lacking)):
        say(advice, "failed")
    if options.report_only:
        return 0
    return 2 if failure else status


def _failure(done: Rerecorded) -> str:
    if not done.status:
        return ""
    tests = done.tests.failed_tests
    named = f"; {count(len(tests), 'test')} failed: {some_of(tests, _NAMED)}" if tests else ""
    return f"the command exited with {done.status}{named}"


def _upload(
    manifest: Manifest,
    context: ci.Context,
    fresh: dict[str, Path],
    not_checked: dict[str, str],
    failure: str,
    options: argparse.Namespace,
) -> int:
    for path, file in fresh.items():
        manifest.propose(path, read_fixture(file))
    for path in fresh.keys() - not_checked.keys():
        manifest.fixtures[path]["rerecorded"] = True
        if failure:
            # Without a verdict of its own, it would share that of the suite.
            manifest.fixtures[path]["replay"] = {"verdict": "matched"}
    for path, why in not_checked.items():
        manifest.fixtures[path]["not_checked"] = shorten(why, _LONGEST_REASON)
    suite = {"verdict": "error", "reason": shorten(failure, _LONGEST_REASON)}
    night = replace(context, event="schedule", pull_request=None)
    return upload.send(manifest, night, {"suite": suite} if failure else {}, options)


def _print(manifest: Manifest, fresh: dict[str, Path], lacking: dict[str, str]) -> int:
    workspace = manifest.workspace
    reports = compare_files(workspace.root, fresh, list(manifest.committed), workspace.settings)
    failed = {each.path: why for each in reports if (why := why_recording_failed(each.findings))}
    not_checked = lacking | failed
    drifted = [each for each in reports if each.findings and each.path not in not_checked]
    for report in drifted:
        say(report.path, "bold")
        say_findings(report.findings)
        say()
    for path, why in sorted(not_checked.items()):
        say(f"{FAILED_RECORDING if path in failed else NOT_CHECKED}: {path}: {why}")
    summary = night_summary(
        checked=len(fresh.keys() - not_checked.keys()),
        drifted=len(drifted),
        not_checked=len(not_checked),
    )
    say(f"{summary}. Not uploaded: PROMPTREVIEW_URL is not set.")
    return 2 if not_checked else int(bool(drifted))
