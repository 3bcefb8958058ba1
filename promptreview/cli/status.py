import argparse
import json
import os

from promptreview.cli.terminal import say, say_all
from promptreview.client.api import Server
from promptreview.client.git import Git
from promptreview.config import Workspace
from promptreview.reporting.runs import run_lines


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the run as JSON")
    parser.epilog = "A personal read-only token is enough."


def run(options: argparse.Namespace) -> int:
    commit, *_ = Git(Workspace.find().root).head()
    server = Server.from_environment(os.environ)
    runs = server.get(f"runs?commit={commit}")["runs"]
    answer = server.get(f"runs/{runs[0]['id']}") if runs else {"commit": commit, "gate": None}
    if options.json:
        print(json.dumps(answer))
    elif runs:
        say_all(run_lines(answer))
    else:
        say(
            f"No run for {commit[:8]} yet. Push it and let CI run `promptreview upload`.", "pending"
        )
    return 0 if answer["gate"] == "passed" else 1
