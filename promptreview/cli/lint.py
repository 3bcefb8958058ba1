import argparse
import json
from pathlib import Path
from typing import Any

from promptreview import limits
from promptreview.cli.terminal import say
from promptreview.client.linting import lint
from promptreview.client.tree_files import OnDisk, Tree
from promptreview.config import Workspace
from promptreview.errors import PromptReviewError
from promptreview.flaws.flaw import SharedFlaw
from promptreview.wording import count, some_of

_MOST_PATHS = 5


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", type=Path, help="files or folders; default: all")
    add("--json", action="store_true", help="print the flaws as JSON, with all of their places")


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.find()
    files = workspace.fixture_files(options.paths)
    tree: Tree = {workspace.name(file): OnDisk(file) for file in files}
    if not tree:
        raise PromptReviewError(
            "no fixtures found. Name files or folders, or let `promptreview init` look for them"
        )
    too_large = [path for path, file in tree.items() if file.size > limits.FILE_BYTES]
    flaws, read = lint(tree, workspace.settings), len(tree) - len(too_large)
    if options.json:
        listed = list(map(_as_json, flaws))
        print(json.dumps({"flaws": listed, "fixtures": read, "too_large": too_large}))
        return int(bool(flaws))
    for each in flaws:
        _say_flaw(each)
    if too_large:
        say(f"Too large to read: {some_of(too_large)}", "pending")
    if not flaws:
        say(f"No flaws in {count(read, 'fixture')}", "passed")
        return 0
    flawed = len({path for each in flaws for path in each.places})
    say(f"{count(len(flaws), 'flaw')} in {flawed:,} of {count(read, 'fixture')}", "pending")
    say(f'If one is meant, name it in the settings: meant_flaws = ["{flaws[0].flaw.id}"]')
    return 1


def _say_flaw(shared: SharedFlaw) -> None:
    flaw = shared.flaw
    say(f"{flaw.kind} {flaw.id}: {flaw.message}", "urgent")
    if flaw.before or flaw.after:
        say("    " + " ".join(f"{flaw.before}»{flaw.text}«{flaw.after}".split()), "info")
    for path, places in list(shared.places.items())[:_MOST_PATHS]:
        more = f" and {count(len(places) - 1, 'more place')}" if places[1:] else ""
        say(f"  {path}: {places[0]}{more}")
    if len(shared.places) > _MOST_PATHS:
        say(f"  and {count(len(shared.places) - _MOST_PATHS, 'more fixture')} (see --json)")
    say()


def _as_json(shared: SharedFlaw) -> dict[str, Any]:
    names = ("id", "kind", "message", "before", "text", "after")
    places = [{"path": path, "where": it} for path, own in shared.places.items() for it in own]
    return {name: getattr(shared.flaw, name) for name in names} | {"places": places}
