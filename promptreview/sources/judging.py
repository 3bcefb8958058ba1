"""For each edit of prompt text: a fixture shows it, fixtures are stale, or it is in none."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol

from promptreview import credentials
from promptreview.config import Settings
from promptreview.credentials.blanking import blank_text
from promptreview.sources import evidence
from promptreview.sources.edits import TextEdit, is_telling, probes_of
from promptreview.sources.outcome import SourceCheck, Stale, Unshown
from promptreview.wording import around_difference

_LONGEST_QUOTE = 70


class Search(Protocol):
    """In some files. Phrases that are announced together take one pass over them."""

    def expect(self, phrases: Iterable[str]) -> None: ...
    def holding(self, phrase: str) -> Iterator[str]: ...


class Repository(NamedTuple):
    fixtures: Search
    # The fixtures that differ from the base: as they are now, and as they were.
    changed: Search
    changed_before: Search
    source: Search


def judge(edits: Sequence[TextEdit], repository: Repository, settings: Settings) -> SourceCheck:
    edits = [each for each in edits if _may_matter(each)]
    named = {
        each for each in edits if any(evidence.is_named_a_prompt(it, settings) for it in each.texts)
    }
    probes = {each: _probes(each) for each in edits if each not in named}
    lost = {each: [*filter(is_telling, each.phrases[0])] for each in edits}
    repository.fixtures.expect(it for side in (lost, probes) for own in side.values() for it in own)
    held = {
        each: [it for it in lost[each] if any(repository.fixtures.holding(it))] for each in edits
    }
    repository.source.expect(it for own in held.values() for it in own)
    repository.changed.expect(it for each in edits for it in each.phrases[1])
    repository.changed_before.expect(
        it for each in edits if not each.phrases[1] for it in each.phrases[0]
    )
    stale, unshown = [], []
    for edit in edits:
        text, blanked = edit.texts[0], _blanker(edit, settings)
        gone = [each for each in held[edit] if not any(repository.source.holding(each))]
        if fixtures := sorted(
            {path for each in gone for path in repository.fixtures.holding(each)}
        ):
            was, now = (
                " ".join(blanked(each).split()) for each in edit.paragraphs(reach=not edit.gone)
            )
            old, new = around_difference(was, now, _LONGEST_QUOTE)
            stale.append(Stale(text.path, edit.line, old, new, fixtures))
        elif not _is_shown(edit, repository) and (
            edit in named or _any_held(probes[edit], repository.fixtures)
        ):
            unshown.append(Unshown(text.path, edit.line, text.name, *map(blanked, edit.shown)))
    return SourceCheck(unshown=unshown, stale=stale)


def _may_matter(edit: TextEdit) -> bool:
    """What a test sends can make a cassette stale. What it expects cannot, nor can its removal."""
    texts = edit.texts
    is_gone = edit.new is None and evidence.is_aside(texts[0].path)
    return any(map(evidence.is_long_enough, texts)) and not (
        is_gone or any(map(evidence.is_expectation, texts))
    )


def _probes(edit: TextEdit) -> list[str]:
    if evidence.is_aside(edit.texts[0].path):
        return []
    return [phrase for text in edit.texts for phrase in probes_of(text)]


def _any_held(phrases: Collection[str], search: Search) -> bool:
    return any(any(search.holding(each)) for each in phrases)


def _is_shown(edit: TextEdit, repository: Repository) -> bool:
    """Only a fixture that changed can show it: the others are put before no reviewer."""
    lost, gained = edit.phrases
    if gained:
        return all(any(repository.changed.holding(each)) for each in gained)
    return _any_held(lost, repository.changed_before)


def _blanker(edit: TextEdit, settings: Settings) -> Callable[[str], str]:
    def blanked(text: str) -> str:
        whole = "\n".join(f"{each.name}: {each.text}" for each in edit.texts).encode()
        secrets = credentials.find_in_bytes(edit.texts[0].path + ".txt", whole, settings)
        return blank_text(text, [each.value for each in secrets], lambda _: "<SECRET>")

    return blanked
