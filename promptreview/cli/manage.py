import argparse
import os
from importlib.util import find_spec

from promptreview.errors import PromptReviewError


def run(arguments: list[str]) -> int:
    if find_spec("django") is None or find_spec("allauth") is None:
        raise PromptReviewError("the dashboard is not installed. Install promptreview[server]")
    parser = argparse.ArgumentParser(prog="promptreview manage", add_help=False, allow_abbrev=False)
    parser.add_argument("--data")
    options, rest = parser.parse_known_args(arguments)
    if options.data:
        os.environ["PROMPTREVIEW_DATA"] = options.data
    os.environ["DJANGO_SETTINGS_MODULE"] = "promptreview.site.settings"
    from promptreview.site.manage import execute

    return execute(rest)
