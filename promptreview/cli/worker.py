import argparse

from promptreview.cli import manage


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data", metavar="DIR", help="the data folder (default: $PROMPTREVIEW_DATA)"
    )


def run(options: argparse.Namespace) -> int:
    return manage.run(["worker", *(["--data", options.data] if options.data else [])])
