"""Which forge a repository uses, and which job there runs its tests already."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from promptreview.charsets import to_text
from promptreview.client.git import Git
from promptreview.client.starting.runners import NODE_RUNNERS, Runner


class Forge(NamedTuple):
    name: str
    # A file, or a folder of workflows.
    place: str


class Job(NamedTuple):
    file: str
    name: str
    has_matrix: bool


GITHUB = Forge("GitHub Actions", ".github/workflows")
GITLAB = Forge("GitLab CI", ".gitlab-ci.yml")
GITEA = Forge("Gitea Actions", ".gitea/workflows")
FORGEJO = Forge("Forgejo Actions", ".forgejo/workflows")
_BY_HOST = {
    "github": GITHUB,
    "gitlab": GITLAB,
    "gitea": GITEA,
    "forgejo": FORGEJO,
    "codeberg": FORGEJO,
}


def forge_of(git: Git, top: Path) -> Forge:
    """By the remote's host name. If that names no forge, by the CI files that there are."""
    address = git.ask("remote", "get-url", "origin").lower()
    host = re.split("[:/]", address.split("://")[-1].split("@")[-1])[0]
    present = [each for each in (FORGEJO, GITEA, GITLAB, GITHUB) if (top / each.place).exists()]
    forge = next((each for word, each in _BY_HOST.items() if word in host), [*present, GITHUB][0])
    if forge not in (GITEA, FORGEJO):
        return forge
    # These read only the first such folder, so a new one would turn off the other workflows.
    return forge._replace(place=next((it.place for it in present if it != GITLAB), forge.place))


def job_with_tests(forge: Forge, runner: Runner, top: Path) -> Job | None:
    """In a monorepo, only a workflow that names the project's folder counts."""
    script = r"(npm|pnpm|yarn)( run)? test|" * (runner.name in NODE_RUNNERS)
    testing = re.compile(rf"(?im)^(?!.*\b(install|add)\b).*\b({script}make test|{runner.name})\b")
    folder = runner.folder.relative_to(top).as_posix().removeprefix(".")
    files = [top / forge.place] if forge == GITLAB else sorted((top / forge.place).glob("*.y*ml"))
    for file in filter(Path.is_file, files):
        text = to_text(file.read_bytes(), errors="replace")
        for name, job in _jobs(text) if folder in text else ():
            if any(map(testing.search, _commands(job))):
                return Job(file.relative_to(top).as_posix(), name, "matrix" in str(job))
    return None


def _jobs(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        # This loader makes only strings, lists and mappings, and takes GitLab's own tags.
        workflow = yaml.load(text, yaml.BaseLoader)
        is_gating = "jobs" not in workflow or re.search("pull_request|_call", str(workflow["on"]))
        jobs = workflow.get("jobs", workflow).items() if is_gating else ()
    except (yaml.YAMLError, AttributeError, LookupError, TypeError):
        return
    yield from ((name, job) for name, job in jobs if isinstance(job, dict))


def _commands(job: dict[str, Any]) -> Iterator[str]:
    steps = job.get("steps") or job.get("script") or []
    for step in steps if isinstance(steps, list) else [steps]:
        text = str(step.get("run", "") if isinstance(step, dict) else step)
        yield from text.split("&&")
