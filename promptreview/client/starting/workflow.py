"""The CI steps for one repository. The files in examples/ci are what this gives for pip."""

import json
from dataclasses import dataclass
from textwrap import indent

from promptreview.client.starting.forges import GITHUB, GITLAB, Forge, Job
from promptreview.client.starting.runners import Runner

_GITLAB_PIPELINES = """\
# One pipeline for a merge request, with all of your jobs in it. Without this, jobs that have no
# rules run in a second pipeline, which does not gate the merge. If you have a workflow of your
# own, keep that, and make sure that it does the same.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH || $CI_COMMIT_REF_PROTECTED == "true"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always
"""
_GITLAB = """\
# Set PROMPTREVIEW_URL and PROMPTREVIEW_TOKEN (masked) as CI variables. Untick "Protect variable"
# for both, or a merge request's pipeline does not get them.
# Turn on "Pipelines must succeed" under Settings > Merge requests > Merge checks.

{pipelines}
.promptreview:
  image: python:3.12
  variables:
    GIT_DEPTH: "0"
  before_script:
{install}
replay fixtures:
  extends: .promptreview
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    # A branch's pipeline too: it can be the newest one of a merge request.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event" || $CI_COMMIT_BRANCH
  script:
{script}"""
_ACTIONS = """\
name: fixtures
on:
  pull_request:
{queue}  push:
    branches: [{branch}]
permissions:
  contents: read
jobs:
  replay:
    runs-on: ubuntu-latest
    steps:
{steps}"""
_BY_URL = "# Always by its URL: the name alone is a stranger's package.\n"
_WAITING = (
    "# --exit-zero-on-pending leaves the waiting to the required status promptreview/approval.\n"
    "# That needs this repository under Settings > Integrations on the dashboard.\n"
)
_ON_GITHUB = """\
  # Forks and Dependabot get no token here. github-forks.yml uploads for them.
  if: ${{ !cancelled() && github.secret_source == 'Actions' }}
"""
_ON_GITEA = """\
  # Forks get no token here.
  if: >-
    always() && (github.event_name != 'pull_request' ||
    github.event.pull_request.head.repo.full_name == github.repository)
"""
_VARIABLES = """\
  env:
    PROMPTREVIEW_URL: ${{ vars.PROMPTREVIEW_URL }}
    PROMPTREVIEW_TOKEN: ${{ secrets.PROMPTREVIEW_TOKEN }}
"""
_MATRIX_PART = " --part $((${{ strategy.job-index }} + 1))/${{ strategy.job-total }}"


@dataclass(frozen=True)
class Workflow:
    forge: Forge
    runner: Runner
    # The runner's folder, from the top of the repository.
    folder: str
    # Where promptreview is installed from.
    url: str

    def whole(self, default_branch: str) -> str:
        runner, is_github = self.runner, self.forge == GITHUB
        if self.forge == GITLAB:
            packages = f"apt-get update && apt-get install -y {runner.packages}"
            install = self._step(packages) * bool(runner.packages) + self._go_to_folder
            install += self._step(runner.install) + self._install
            script = self._step(f"({runner.command}) || status=$?") + self._upload()
            return _GITLAB.format(
                pipelines=_GITLAB_PIPELINES,
                install=indent(install, "    "),
                script=indent(script + self._step("exit ${status:-0}"), "    "),
            )
        steps = f"- uses: actions/checkout@v{7 if is_github else 4}\n  with:\n    fetch-depth: 0\n"
        steps += self._python + self._step(runner.install) + self._install
        steps += self._step(runner.command) + self._upload()
        return _ACTIONS.format(
            queue="  merge_group:\n" * is_github,
            branch=json.dumps(default_branch or "main"),
            steps=indent(steps, "      "),
        )

    def additions(self, job: Job) -> str:
        """For a job that runs the tests already."""
        before = "# Before the tests, once your own packages are installed:\n"
        if self.forge == GITLAB:
            return (
                f"{before}{self._install}"
                "# End the line that runs the tests with `|| status=$?`, and add after it:\n"
                f"{self._upload()}{self._step('exit ${status:-0}')}\n"
                '# Untick "Protect variable" for PROMPTREVIEW_URL and PROMPTREVIEW_TOKEN.\n'
                f"# At the top of the file:\n{_GITLAB_PIPELINES}"
            )
        python = self._python * (self.runner.name != "pytest")
        part = _MATRIX_PART * (job.has_matrix and self.forge == GITHUB)
        return f"{before}{python}{self._install}# After the tests:\n{self._upload(part)}"

    @property
    def _python(self) -> str:
        version = 7 if self.forge == GITHUB else 5
        return f'- uses: actions/setup-python@v{version}\n  with:\n    python-version: "3.12"\n'

    @property
    def _go_to_folder(self) -> str:
        return self._step(f'cd "{self.folder}"') * (self.folder != ".")

    @property
    def _install(self) -> str:
        return _BY_URL + self._step(f'{self.runner.add} "promptreview @ {self.url}"')

    def _upload(self, flags: str = "") -> str:
        """With no JUnit file, since a flaky test that holds no fixture must not fail the check."""
        command = f"{self.runner.within}promptreview upload --exit-zero-on-pending{flags}"
        if self.forge == GITLAB:
            return _WAITING + self._step(command)
        condition = _ON_GITHUB if self.forge == GITHUB else _ON_GITEA
        return _WAITING + self._step(command) + condition + _VARIABLES

    def _step(self, command: str) -> str:
        text = json.dumps(command) if ": " in command or " #" in command else command
        if self.forge == GITLAB:
            return f"- {text}\n"
        elsewhere = f"  working-directory: {json.dumps(self.folder)}\n" * (self.folder != ".")
        return f"- run: {text}\n{elsewhere}"
