"""Looking in the repository for why fixtures changed. Only paths and line numbers come out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from promptreview.client.git import Git
from promptreview.client.sources.changed_lines import changed_lines
from promptreview.client.sources.fields import lines_naming
from promptreview.client.sources.words import ChangedWords
from promptreview.config import Settings
from promptreview.reporting.sources import MOST_QUESTIONS, Question, Source

_SECONDS = 10


def find_sources(
    git: Git, settings: Settings, base: str | None, questions: Sequence[Question], *, local: bool
) -> dict[str, Source]:
    """The source of each question, by its id.

    Lines count as changed since the commit `base`. With `local`, untracked files count too.
    """
    deadline = time.monotonic() + _SECONDS

    def seconds_left() -> float:
        return max(deadline - time.monotonic(), 0)

    is_fixture = _fixture_test(git, settings)
    # A project in one folder of a repository may take its prompts from another.
    whole = replace(git, root=Path(git.ask("rev-parse", "--show-toplevel") or git.root))
    words = None
    if base and any(not question.field for question in questions):
        hunks = changed_lines(whole, base, is_fixture, seconds_left, untracked=local)
        words = None if hunks is None else ChangedWords(hunks)
    found = {}
    for question in questions[:MOST_QUESTIONS]:
        if not seconds_left():
            break
        if question.field:
            source = lines_naming(whole, question.field, is_fixture, seconds_left, local=local)
        else:
            source = words.source_of(question) if words else None
        if source:
            found[question.id] = source
    return found


def _fixture_test(git: Git, settings: Settings) -> Callable[[str], bool]:
    """A test for paths from the repository's root.

    Outside this project's folder, the default settings say what is a fixture.
    """
    prefix, usual = git.ask("rev-parse", "--show-prefix"), Settings()
    return lambda path: (
        settings.is_fixture(path.removeprefix(prefix))
        if path.startswith(prefix)
        else usual.is_fixture(path)
    )
