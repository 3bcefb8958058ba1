import argparse
import posixpath
from collections import Counter, defaultdict
from pathlib import Path

from promptreview.cli.ci_steps import find_runner, say_first_recording, say_workflow
from promptreview.cli.terminal import say
from promptreview.cli.uncovered import warn_about_unmatched
from promptreview.client.git import Git
from promptreview.client.sources.prompt_text import coverage_of
from promptreview.client.starting.frameworks import uses_a_framework
from promptreview.client.starting.recognising import RECORDINGS, UNRELATED, Sort
from promptreview.client.starting.settings_text import add_builders, as_toml, turn_on
from promptreview.client.starting.survey import (
    Survey,
    flaws_in_tree,
    secrets_in,
    survey,
    unlisted_builders,
)
from promptreview.client.tree_files import work_tree
from promptreview.config import OWN_FILE, USUAL, Settings, Workspace, settings_in
from promptreview.credentials import Secret
from promptreview.user_files import change_file
from promptreview.wording import count

_MOST_FOLDERS = 3
_FAKE_MODELS = "capture_fake_models"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        f"It asks nothing. It writes {OWN_FILE}, or adds only what existing settings lack."
    )


def run(options: argparse.Namespace) -> int:
    workspace = Workspace.find()
    git = Git(workspace.root)
    tree = work_tree(git, lambda _: True)
    warn_about_unmatched(workspace.settings, tree)
    found = survey(tree, workspace.settings)
    settings = found.added_to(workspace.settings)
    existing = settings_in(workspace.root)
    file = workspace.root / (existing.name if existing else OWN_FILE)
    has_framework = uses_a_framework(git)
    if not (has_framework or any(map(settings.is_fixture, found.sorts))):
        say(f"Found no recordings or prompt snapshots in {workspace.root}.", "pending")
        say_first_recording(find_runner(git, found), file.name)
        say("For files of another kind, name them there with `fixtures = [GLOB]`.")
        return 1
    _say_found(found, settings)
    _say_withheld(secrets_in(tree, settings))
    if flaws := len(flaws_in_tree(tree, settings)):
        say(f"Found {count(flaws, 'flaw')} in the prompts: see `promptreview lint`.", "pending")
    else:
        say("Found no flaws in the prompts.")
    if (coverage := coverage_of(workspace.root, settings)) and coverage.total:
        say(f"{coverage.sentence}. `promptreview audit` lists the rest.")
    say()
    builders = unlisted_builders(tree, found, settings)
    if existing:
        has_turned_on = has_framework and turn_on(file, _FAKE_MODELS)
        _complete(file, settings, found, builders, has_turned_on=has_turned_on)
    else:
        has_turned_on = has_framework
        _create(file, settings, builders, has_framework=has_framework)
    say()
    runner = find_runner(git, found)
    if has_turned_on:
        say(f"With `{_FAKE_MODELS}`, your tests pin what they hand to a framework's fake model.")
        say(f"Run pytest once, and commit what it writes to {settings.record_to}/.", "bold")
        say()
    if runner.name == "pytest" and not settings.capture and Sort.CASSETTE in found.sorts.values():
        say(f"With `capture = true` in {file.name}, you can review a changed request before its")
        say("cassette is recorded again, and so with no provider key.")
        say()
    say_workflow(git, runner)
    say("Pull requests from forks need one more step: see docs/ci.md in promptreview.")
    say("Next: `promptreview demo --repo .` shows your last commits in a dashboard,", "bold")
    say("and `promptreview diff` shows what you have changed since the last one.", "bold")
    return 0


def _say_found(found: Survey, settings: Settings) -> None:
    by_sort: dict[Sort, list[str]] = defaultdict(list)
    for path, sort in found.sorts.items():
        if sort in RECORDINGS or settings.is_fixture(path):
            by_sort[sort if sort in RECORDINGS else Sort.OTHER].append(path)
        elif sort is Sort.UI or (sort is Sort.IMAGE and settings.is_excluded(path)):
            by_sort[sort].append(path)
    for sort in (*RECORDINGS, *UNRELATED):
        if paths := by_sort[sort]:
            verb = "Found" if sort in RECORDINGS else "Left out"
            say(f"{verb} {count(len(paths), sort.value)} in {_places(paths)}")
    if paths := by_sort[Sort.OTHER]:
        say(
            f"Also covered: {count(len(paths), 'other file')} in {_places(paths)}. "
            "List under `exclude` what needs no review."
        )


def _say_withheld(secrets: dict[str, list[Secret]]) -> None:
    if secrets:
        say(f"{count(len(secrets), 'file')} will be withheld, which fails the gate:", "pending")
    for path, found in secrets.items():
        for secret in found:
            say(f"  {path}: {secret.where} {secret.remedy}")


def _places(paths: list[str]) -> str:
    """The folders with the most files. Those of one test suite count as one."""
    by_top: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        by_top["/".join(path.split("/")[:-1][:2])].append(posixpath.dirname(path))
    sizes = Counter({posixpath.commonpath(each) or ".": len(each) for each in by_top.values()})
    named = ", ".join(f"{folder}/" for folder, _ in sizes.most_common(_MOST_FOLDERS))
    more = len(sizes) - _MOST_FOLDERS
    return named + (f" and {count(more, 'more folder')}" if more > 0 else "")


def _create(
    file: Path, settings: Settings, builders: tuple[str, ...], *, has_framework: bool
) -> None:
    text = f'# "{USUAL}" stands for fixtures/, cassettes/, __snapshots__/ and the like.\n'
    text += as_toml(
        fixtures=settings.fixtures or (USUAL,), exclude=settings.exclude, builders=builders
    )
    text += f"{_FAKE_MODELS} = true\n" * has_framework
    change_file(file, text.encode(), expected=None, root=file.parent)
    say(f"Wrote {file}. Commit it:", "bold")
    _say_text(text)


def _complete(
    file: Path, settings: Settings, found: Survey, builders: tuple[str, ...], *, has_turned_on: bool
) -> None:
    """Narrow globs may be on purpose, so those are only suggested. A missing builder never is."""
    if builders:
        add_builders(file, builders)
        say(f"Added {', '.join(builders)} to `builders` in {file}. Commit it.", "bold")
    if has_turned_on:
        say(f"Set `{_FAKE_MODELS} = true` in {file}. Commit it.", "bold")
    if text := as_toml(
        fixtures=settings.fixtures if found.fixtures else (),
        exclude=settings.exclude if found.exclude else (),
    ):
        say(f"Your globs are left as they are. To follow the above, set these in {file}:", "bold")
        _say_text(text)
    elif not (builders or has_turned_on):
        say("Your settings cover all of that, and are left as they are.", "bold")


def _say_text(text: str) -> None:
    say()
    for line in text.splitlines():
        say(line)
