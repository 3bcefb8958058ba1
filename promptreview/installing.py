"""How to install promptreview. The name alone would fetch a stranger's package from PyPI."""

import json
from importlib.metadata import PackageNotFoundError, distribution

EXAMPLE_URL = "git+https://git.example.com/you/promptreview.git@COMMIT"


def pip_command(extra: str = "") -> str:
    """With the git URL that this copy was installed from, if it has one."""
    name = f"promptreview[{extra}]" if extra else "promptreview"
    url = installed_from()
    return f'pip install "{name} @ {url if url.startswith("git+") else EXAMPLE_URL}"'


def installed_from() -> str:
    """The URL of a commit, an archive or a folder. Empty if the installer kept none."""
    try:
        origin = json.loads(distribution("promptreview").read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        return ""
    if "vcs_info" in origin:
        return f"git+{origin['url']}@{origin['vcs_info']['commit_id']}"
    return str(origin.get("url", ""))
