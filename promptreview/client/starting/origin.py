"""Where a CI runner can install this very copy of promptreview from."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from promptreview.client.git import Git
from promptreview.installing import EXAMPLE_URL, installed_from

_PUSH_IT = "Push promptreview to a repository that it can read, and name that in its place."


class Origin(NamedTuple):
    url: str
    # Why a runner may not reach it.
    problem: str = ""


def origin() -> Origin:
    url = installed_from()
    if url.startswith("file:"):
        url = _pushed_commit(Path(url2pathname(urlsplit(url).path))) or url
    if not url:
        return Origin(EXAMPLE_URL, f"A runner cannot reach git.example.com. {_PUSH_IT}")
    if url.removeprefix("git+").startswith("file:"):
        return Origin(url, f"A runner cannot reach {url}, which is on this machine. {_PUSH_IT}")
    if url.startswith("git+ssh:"):
        return Origin(url, f"A runner needs an SSH key for {url}. Without one, use its https URL.")
    return Origin(url)


def _pushed_commit(folder: Path) -> str:
    """The git URL of a checkout, if its remote has what it holds."""
    if not (folder / ".git").exists():
        return ""
    git = Git(folder)
    is_pushed = git.ask("branch", "--remotes", "--contains", "HEAD", "--list", "origin/*")
    if not is_pushed or git.ask("status", "--porcelain", "--untracked-files=no"):
        return ""
    remote = re.sub(r"^([^/:]+@[^/:]+):", r"ssh://\1/", git.ask("remote", "get-url", "origin"))
    without_password = re.sub(r"^(https?://)[^/]*@", r"\1", remote)
    return f"git+{without_password}@{git.ask('rev-parse', 'HEAD')}" if "://" in remote else ""
