"""What `init` says about the test runner and CI."""

from promptreview.cli.terminal import say
from promptreview.client import ci
from promptreview.client.git import Git
from promptreview.client.starting.forges import GITLAB, forge_of, job_with_tests
from promptreview.client.starting.origin import origin
from promptreview.client.starting.runners import NODE_RUNNERS, Runner, runner_of
from promptreview.client.starting.survey import Survey
from promptreview.client.starting.workflow import Workflow


def find_runner(git: Git, found: Survey) -> Runner:
    return runner_of(git.top(), git.root.resolve(), found.sorts, found.recordings)


def say_first_recording(runner: Runner, settings_file: str) -> None:
    if runner.name not in NODE_RUNNERS:
        say(f"With pytest, `capture = true` in {settings_file} pins what your tests send.")
        return
    say(f"To make the first one, add a {runner.name} test that snapshots a prompt or a request:")
    say()
    say('  test("system prompt", () => expect(buildSystemPrompt()).toMatchSnapshot());')
    say()
    command = "npx vitest run" if runner.name == "Vitest" else "npx jest"
    say(f"Run `{command} -u`, commit the new __snapshots__ folder, and run `init` again.")


def say_workflow(git: Git, runner: Runner) -> None:
    top, source = git.top(), origin()
    forge, branch = forge_of(git, top), ci.detect(git, {}).default_branch
    workflow = Workflow(forge, runner, runner.folder.relative_to(top).as_posix(), source.url)
    if job := job_with_tests(forge, runner, top):
        say(f"The job {job.name} in {job.file} runs your tests. Add these steps to it,", "bold")
        say(f"and have it run on pull requests and on pushes to {branch or 'main'}:", "bold")
        text = workflow.additions(job)
    else:
        file = forge.place if forge == GITLAB else f"{forge.place}/fixtures.yml"
        say(f"For {forge.name} with {runner.name}, put this in {file}:", "bold")
        text = workflow.whole(branch)
    for line in ("", *text.splitlines(), ""):
        say(line)
    if source.problem:
        say(source.problem, "pending")
