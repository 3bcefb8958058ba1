import argparse
import os
import tempfile

from promptreview.cli import serve

configure = serve.configure


def run(options: argparse.Namespace) -> int:
    if options.data or os.environ.get("PROMPTREVIEW_DATA"):
        return serve.run(options, "--demo")
    # The example must not end up in the database of a real installation.
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory(
        prefix="promptreview-demo-", ignore_cleanup_errors=True
    ) as folder:
        options.data = folder
        return serve.run(options, "--demo")
