import argparse

from promptreview.cli import manage


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--data", metavar="DIR", help="the data folder (default: $PROMPTREVIEW_DATA)")
    add("--port", metavar="N", type=int, default=8000, help="default: 8000; 0 takes a free one")
    add("--host", metavar="ADDRESS", default="127.0.0.1", help="default: 127.0.0.1")


def run(options: argparse.Namespace, *flags: str) -> int:
    data = ["--data", options.data] if options.data else []
    return manage.run(["serve", "--host", options.host, "--port", str(options.port), *data, *flags])
