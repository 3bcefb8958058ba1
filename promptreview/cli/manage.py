import argparse
import os
from importlib.util import find_spec

from promptreview.errors import PromptReviewError
from promptreview.installing import pip_command


def run(arguments: list[str]) -> int:
    if find_spec("django") is None or find_spec("allauth") is None:
        raise PromptReviewError(f"the dashboard is not installed. Run: {pip_command('server')}")
    parser = argparse.ArgumentParser(prog="promptreview manage", add_help=False, allow_abbrev=False)
    parser.add_argument("--data")
    options, rest = parser.parse_known_args(arguments)
    if options.data:
        os.environ["PROMPTREVIEW_DATA"] = options.data
    os.environ["DJANGO_SETTINGS_MODULE"] = "promptreview.site.settings"
    from promptreview.site.manage import execute

    return execute(rest)
