import argparse
import os
from pathlib import Path

from promptreview.cli.terminal import say
from promptreview.cli.uncovered import warn_about_unmatched
from promptreview.client import ci
from promptreview.client.api import Server
from promptreview.client.git import Git
from promptreview.client.pull import Puller, ask_for_offer
from promptreview.config import Workspace
from promptreview.wording import count


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", metavar="PATH", nargs="*", type=Path, help="only these files or folders"
    )
    parser.epilog = "A personal read-only token is enough. Nothing is staged or committed."


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.find()
    git = Git(workspace.root)
    context = ci.detect(git, os.environ)
    warn_about_unmatched(workspace.settings, git.paths())
    only = [name for path in options.paths if (name := workspace.name(path)) != "."]
    outcomes = set()
    server = Server.from_environment(os.environ)
    offer = ask_for_offer(server, context)
    for outcome, path, note in Puller(server, workspace).pull(offer.candidates, only):
        outcomes.add(outcome)
        say(
            f"{outcome}: {path}" + (f" ({note})" if note else ""),
            "urgent" if outcome == "refused" else "",
        )
    if offer.not_checked:
        say(
            f"The last re-record left {count(offer.not_checked, 'cassette')} not checked.", "review"
        )
    if outcomes & {"written", "deleted", "present"}:
        say("Next: git add these files, commit and push.")
    elif not outcomes:
        say("Nothing to pull: no approved candidate was compared with the files committed here.")
    return 1 if "refused" in outcomes else 0
