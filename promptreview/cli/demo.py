import argparse
import os
import tempfile
from pathlib import Path

from promptreview.cli import serve
from promptreview.errors import PromptReviewError


def configure(parser: argparse.ArgumentParser) -> None:
    serve.configure(parser)
    parser.add_argument(
        "--repo",
        metavar="PATH",
        type=Path,
        help="in place of the example, this repository's last commits that touched fixtures",
    )


def run(options: argparse.Namespace) -> int:
    if options.repo and not options.repo.is_dir():
        raise PromptReviewError(f"{options.repo} is not a folder. --repo takes a clone's path")
    flag = f"--repo={options.repo}" if options.repo else "--demo"
    if options.data or (os.environ.get("PROMPTREVIEW_DATA") and not options.repo):
        return serve.run(options, flag)
    # The demo must not end up in the database of a real installation.
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory(
        prefix="promptreview-demo-", ignore_cleanup_errors=True
    ) as folder:
        options.data = folder
        return serve.run(options, flag)
