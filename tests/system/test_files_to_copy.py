"""The action, the compose file and the GitLab example."""

import re

import pytest
import yaml

from tests.support.programs import run
from tests.support.repository import ROOT


def load(path):
    return yaml.safe_load((ROOT / path).read_text())


@pytest.mark.parametrize(
    ("arguments", "passed"),
    [
        ("", []),
        (
            "--junit a.xml\n--part 1/2\r\n\n --wait\n",
            ["--junit", "a.xml", "--part", "1/2", "--wait"],
        ),
        ("* $(id)", ["*", "$(id)"]),
    ],
)
def test_the_action_passes_every_line_of_its_arguments(tmp_path, arguments, passed):
    command = tmp_path / "promptreview/bin/promptreview"
    command.parent.mkdir(parents=True)
    command.write_text('#!/bin/sh\nprintf "%s\\n" "$@"\nexit 1\n')
    command.chmod(0o755)
    script = load("action.yml")["runs"]["steps"][-1]["run"]
    variables = {"RUNNER_TEMP": str(tmp_path), "ARGUMENTS": arguments}
    done = run(["bash", "-eo", "pipefail", "-c", script], tmp_path, variables)
    assert done.stdout.splitlines() == ["upload", *passed]
    assert done.returncode == 1


def test_compose_passes_on_every_documented_variable():
    manual = (ROOT / "docs/reference/server.md").read_text()
    documented = set(re.findall(r"^\| `(PROMPTREVIEW_\w+)`", manual, re.MULTILINE))
    documented |= {
        f"PROMPTREVIEW_{name}" for name in re.findall(r"`((?:GIT[A-Z]+|OIDC)_\w+)`", manual)
    }
    fixed = {f"PROMPTREVIEW_{name}" for name in ("DATA", "SECRET_KEY", "PUBLIC_URL")}
    given = load("compose.yaml")["services"]["dashboard"]["environment"]
    passed_on = {name for name, value in given.items() if value.startswith(f"${{{name}:")}
    assert passed_on == documented - fixed


def test_the_image_gets_the_files_that_it_reads():
    (needed,) = re.findall(r"grep == /src/(\S+)", (ROOT / "Dockerfile").read_text())
    assert f"!{needed}" in (ROOT / ".dockerignore").read_text().splitlines()


def allows(rules, variables):
    """GitLab's `rules`, as far as the example uses them: the first that matches decides."""

    def value(word):
        return variables.get(word[1:]) if word.startswith("$") else word.strip('"')

    def holds(term):
        left, _, right = term.partition(" == ")
        return value(left) == value(right) if right else bool(value(left))

    for rule in rules:
        choices = rule.get("if", '"always"').split(" || ")
        if any(all(map(holds, choice.split(" && "))) for choice in choices):
            return rule.get("when") != "never"
    return False


def jobs_in_pipeline(source, **variables):
    example = load("examples/ci/gitlab.yml")
    variables |= {"CI_PIPELINE_SOURCE": source, "CI_DEFAULT_BRANCH": "main"}
    workflow = example.pop("workflow", {}).get("rules")
    if workflow and not allows(workflow, variables):
        return set()
    jobs = {name for name, job in example.items() if allows(job.get("rules", []), variables)}
    # Only a workflow puts a job that has no rules into a merge request's pipeline.
    return jobs | ({"their tests"} if workflow or source != "merge_request_event" else set())


def test_a_merge_request_has_one_pipeline_with_the_teams_other_tests_in_it():
    both = {"replay fixtures", "their tests"}
    branch = {"CI_COMMIT_BRANCH": "topic", "CI_OPEN_MERGE_REQUESTS": "team/shop!7"}
    assert jobs_in_pipeline("merge_request_event") == both
    assert jobs_in_pipeline("push", **branch) == set()
    assert jobs_in_pipeline("web", **branch) == both
    assert jobs_in_pipeline("push", **branch | {"CI_COMMIT_BRANCH": "main"}) == both
    assert jobs_in_pipeline("push", CI_COMMIT_TAG="v1") == {"their tests"}
    nightly = jobs_in_pipeline("schedule", CI_COMMIT_BRANCH="main")
    assert nightly == {"rerecord cassettes", "their tests"}
