"""Looking in the repository for why fixtures changed. Only paths and line numbers come out."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from promptreview.client.git import Git
from promptreview.client.sources.changed_lines import changed_lines
from promptreview.client.sources.fields import lines_naming
from promptreview.client.sources.words import ChangedWords
from promptreview.config import Settings
from promptreview.reporting.sources import MOST_QUESTIONS, CodeLine, Question, Source
from promptreview.sources.folders import is_new_source
from promptreview.sources.outcome import SourceEdit
from promptreview.sources.reading import CODE

_SECONDS = 10
_CODE = (
    *CODE,
    ".go",
    ".rs",
    ".rb",
    ".java",
    ".kt",
    ".cs",
    ".php",
    ".swift",
    ".ex",
    ".j2",
    ".md",
    ".jinja",
)


def find_sources(
    git: Git,
    settings: Settings,
    base: str | None,
    questions: Sequence[Question],
    unshown: Sequence[SourceEdit] = (),
    *,
    local: bool,
) -> dict[str, Source]:
    """The source of each question, by its id.

    Lines count as changed since the commit `base`. With `local`, untracked source files count too.
    """
    deadline = time.monotonic() + _SECONDS

    def seconds_left() -> float:
        return max(deadline - time.monotonic(), 0)

    # A project in one folder of a repository may take its prompts from another.
    prefix = git.ask("rev-parse", "--show-prefix")
    whole = replace(git, root=git.top()) if prefix else git
    is_fixture = _fixture_test(prefix, settings)
    if local:
        output = {path for path in whole.untracked() if not is_new_source(path, _CODE)}
        is_fixture = partial(_either, is_fixture, output.__contains__)
    found = {
        question.id: Source([CodeLine(prefix + edit.path, edit.line)])
        for question in questions[:MOST_QUESTIONS]
        for edit in unshown
        if _is_about(question, edit)
    }
    questions = [each for each in questions[:MOST_QUESTIONS] if each.id not in found]
    words = None
    if base and any(not question.field for question in questions):
        hunks = changed_lines(whole, base, is_fixture, seconds_left, untracked=local)
        words = None if hunks is None else ChangedWords(hunks)
    for question in questions:
        if not seconds_left():
            break
        if question.field:
            source = lines_naming(whole, question.field, is_fixture, seconds_left, local=local)
        else:
            source = words.source_of(question) if words else None
        if source:
            found[question.id] = source
    return found


def _is_about(question: Question, edit: SourceEdit) -> bool:
    sides = (question.removed, edit.old), (question.added, edit.new)
    sentences = ((question.before + words + question.after, text) for words, text in sides if words)
    return not question.field and all(sentence.strip() in text for sentence, text in sentences)


def _either(first: Callable[[str], bool], second: Callable[[str], bool], path: str) -> bool:
    return first(path) or second(path)


def _fixture_test(prefix: str, settings: Settings) -> Callable[[str], bool]:
    """A test for paths from the repository's root.

    Outside this project's folder, the default settings say what is a fixture.
    """
    usual = Settings()
    return lambda path: (
        settings.is_fixture(path.removeprefix(prefix))
        if path.startswith(prefix)
        else usual.is_fixture(path)
    )
