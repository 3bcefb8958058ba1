"""Prints each figure beside its baseline from the same run.

python -m benchmarks [--only SUITE,…] [--scales 1,10] [--cassettes FOLDER]
"""

import argparse
import compileall
import os
import platform
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks import decisions, diffs, growth, load, pages, replay, uploads
from benchmarks.measuring import Row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", default="diff,growth,decisions,replay,capture,first,upload,pages,load"
    )
    parser.add_argument("--scales", default="1,10", help="sizes of the corpus, times 1,406 files")
    parser.add_argument("--cassettes", type=Path, help="for `first`, in place of the corpus")
    options = parser.parse_args()
    scales = [int(scale) for scale in options.scales.split(",")]
    suites = {
        "diff": diffs.run,
        "growth": growth.run,
        "decisions": decisions.run,
        "replay": replay.run,
        # It alone needs the OpenAI SDK.
        "capture": lambda folder: import_module("benchmarks.capture").run(folder),
        "first": lambda folder: uploads.first_uploads(folder, options.cassettes),
        "upload": lambda folder: uploads.run(folder, scales),
        "pages": pages.run,
        "load": load.run,
    }
    # An installed package is compiled, and a checkout may not be.
    for package in ("promptreview", "fixtures_app"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores\n")
    print(Row.HEADER)
    for name in options.only.split(","):
        with tempfile.TemporaryDirectory(prefix="promptreview-benchmark-") as folder:
            for row in suites[name](Path(folder)):
                print(row, flush=True)


main()
