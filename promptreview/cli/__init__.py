"""The `promptreview` command. Each module here has `configure(parser)` and `run(options)`."""

import argparse
import atexit
import gc
import io
import sys
import traceback
from importlib import import_module

from promptreview import __version__
from promptreview.errors import PromptReviewError

COMMANDS = {
    "init": "find this repository's recordings, write the settings, and print a CI workflow",
    "diff": "compare the work tree with a commit, or two files or folders, with no server",
    "lint": "list what is wrong in the prompts that the fixtures hold, with no server",
    "upload": "send this commit's fixtures and verdicts, and exit with the gate",
    "status": "say why this commit is red, and what to type next",
    "pull": "write approved candidates into the work tree",
    "replay": "call each recorded builder again, and compare",
    "audit": "show exits that no fixture takes, blind spots, and cassette hygiene",
    "rerecord": "run a suite against the live API, and report how its cassettes drifted",
    "serve": "migrate the database and serve the dashboard",
    "worker": "do the background work of `serve`, beside another WSGI server",
    "demo": "serve the dashboard with an example project, or with a repository's last commits",
    "manage": "run a Django management command",
}
# They would spend a tenth of their time looking for garbage, and as much again when they exit.
# A server needs the memory back.
_HURRIED = ("upload", "diff", "lint")


def main(arguments: list[str] | None = None) -> int:
    """0: clean. 1: there are findings, or the gate has not passed. 2: could not do the job."""
    arguments = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(arguments)
    except BrokenPipeError:
        sys.stderr.close()
    except (PromptReviewError, OSError) as error:
        print(f"promptreview: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("promptreview: interrupted", file=sys.stderr)
    except Exception:
        # Python would exit with 1, which here means "there are findings".
        traceback.print_exc()
    return 2


def _run(arguments: list[str]) -> int:
    if arguments[:1] == ["manage"]:
        return int(import_module(f"{__name__}.manage").run(arguments[1:]))
    parser = argparse.ArgumentParser(
        prog="promptreview",
        description="Review what changed in an LLM product's recorded test fixtures.",
        epilog=(
            "Exit status: 0 clean, 1 findings or a gate that has not passed, 2 could not do the "
            "job."
        ),
    )
    parser.add_argument("--version", action="version", version=f"promptreview {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, which keeps start-up short.
        if arguments[:1] == [name]:
            if name in _HURRIED:
                gc.set_threshold(20_000)
                atexit.register(gc.freeze)
            module = import_module(f"{__name__}.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    return int(options.run(options))
