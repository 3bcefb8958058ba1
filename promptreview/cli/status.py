import argparse
import os

from promptreview.cli.terminal import say, say_run
from promptreview.client.api import Server
from promptreview.client.git import Git
from promptreview.config import Workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "A personal read-only token is enough."


def run(options: argparse.Namespace) -> int:
    commit, _ = Git(Workspace.find().root).head()
    server = Server.from_environment(os.environ)
    runs = server.get(f"runs?commit={commit}")["runs"]
    if not runs:
        say(
            f"No run for {commit[:8]} yet. Push it and let CI run `promptreview upload`.", "pending"
        )
        return 1
    answer = server.get(f"runs/{runs[0]['id']}")
    say_run(answer)
    return 0 if answer["gate"] == "passed" else 1
