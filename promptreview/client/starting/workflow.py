"""A repository's CI workflow: the file in examples/ci, with its own commands put in."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from promptreview.client.git import Git
from promptreview.client.starting.runners import Runner
from promptreview.installing import pip_command

_PACKAGED = Path(__file__).parent / "ci"
EXAMPLES = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[3] / "examples" / "ci"


class Forge(NamedTuple):
    name: str
    example: str
    destination: str


GITHUB = Forge("GitHub Actions", "github-review.yml", ".github/workflows/fixtures.yml")
GITLAB = Forge("GitLab CI", "gitlab.yml", ".gitlab-ci.yml")


def forge_of(git: Git) -> Forge:
    """By the remote's host name. If that names no forge, by whether .gitlab-ci.yml exists."""
    address = git.ask("remote", "get-url", "origin").lower()
    host = re.split("[:/]", address.split("://")[-1].split("@")[-1])[0]
    if "github" in host:
        return GITHUB
    top = Path(git.ask("rev-parse", "--show-toplevel"))
    return GITLAB if "gitlab" in host or (top / GITLAB.destination).exists() else GITHUB


def workflow(forge: Forge, runner: Runner, default_branch: str) -> str:
    text = (EXAMPLES / forge.example).read_text(encoding="utf-8")
    install = runner.install
    if forge == GITLAB and runner.packages:
        install = f"apt-get update && apt-get install -y {runner.packages} && {install}"
    edits = {
        r"\A# Copy to .*\n|(?<=\A# )Copy into .* include it\. ": "",
        r"pip install -r requirements\.txt.*": f"{install}  # All that your tests need.",
        r'pip install "promptreview @ .*"': pip_command(),
        r"pytest --block-network --junit-xml=report\.xml": runner.command,
    }
    if forge == GITHUB:
        edits[r"branches: \[main\]"] = f"branches: [{json.dumps(default_branch or 'main')}]"
    if "report.xml" not in runner.command:
        edits[r" --junit report\.xml|report\.xml, "] = ""
    if forge == GITLAB and "--block-network" not in runner.command:
        # That job is written for pytest-recording.
        edits[r"\nrerecord cassettes:\n( .*\n)+"] = ""
    for pattern, replacement in edits.items():
        text, times = re.subn(pattern, replacement.replace("\\", r"\\"), text)
        if not times:
            raise LookupError(f"{forge.example} no longer has {pattern}")
    return text
