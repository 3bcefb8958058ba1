"""How to install promptreview. The name alone would fetch a stranger's package from PyPI."""

import json
from importlib.metadata import PackageNotFoundError, distribution

EXAMPLE_URL = "git+https://git.example.com/you/promptreview.git@COMMIT"


def pip_command(extra: str = "") -> str:
    """With the git URL that this copy was installed from, if it has one."""
    name = f"promptreview[{extra}]" if extra else "promptreview"
    return f'pip install "{name} @ {_git_url()}"'


def _git_url() -> str:
    try:
        origin = json.loads(distribution("promptreview").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return EXAMPLE_URL
    if "vcs_info" not in origin:
        return EXAMPLE_URL
    return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
