import argparse
import os
from dataclasses import replace
from pathlib import Path

from promptreview.cli import upload
from promptreview.cli.terminal import say, say_findings
from promptreview.client import ci
from promptreview.client.api import Server
from promptreview.client.manifest import Manifest
from promptreview.client.rerecording import rerecord
from promptreview.client.trees import compare_files
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.files import read_fixture
from promptreview.wording import count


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
    status, written = rerecord(manifest.workspace, options.command)
    fresh = {path: file for path, file in written.items() if path in manifest.committed}
    for path in written.keys() - fresh.keys():
        say(f"{path} is not committed, so its recording is left in {written[path]}")
    if status:
        say(f"The command exited with {status}.", "failed")
    if not fresh:
        raise PromptReviewError(
            "no committed cassette was recorded again. "
            "For pytest-recording, pass --record-mode=rewrite"
        )
    outcome = _upload(manifest, context, fresh, options) if uploading else _print(manifest, fresh)
    # A suite that failed with no drift to explain it has not checked everything.
    return (
        0
        if options.report_only
        else outcome or (2 if status and not options.exit_zero_on_pending else 0)
    )


def _upload(
    manifest: Manifest, context: ci.Context, fresh: dict[str, Path], options: argparse.Namespace
) -> int:
    for path, file in fresh.items():
        manifest.propose(path, read_fixture(file))
        manifest.fixtures[path]["rerecorded"] = True
    return upload.send(manifest, replace(context, event="schedule", pull_request=None), {}, options)


def _print(manifest: Manifest, fresh: dict[str, Path]) -> int:
    workspace = manifest.workspace
    reports = [
        each
        for each in compare_files(
            workspace.root, fresh, list(manifest.committed), workspace.settings
        )
        if each.findings
    ]
    for report in reports:
        say(report.path, "bold")
        say_findings(report.findings)
        say()
    say(
        f"{count(len(fresh), 'cassette')} recorded again; {len(reports):,} with findings. "
        "Not uploaded: PROMPTREVIEW_URL is not set."
    )
    failed = any(
        each.details.get("failed_recording") for report in reports for each in report.findings
    )
    return 2 if failed else int(bool(reports))
