"""For each edit of prompt text: a fixture shows it, fixtures are stale, or it is in none."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from promptreview.config import Settings
from promptreview.hashing import fingerprint
from promptreview.sources import evidence, folders
from promptreview.sources.edits import (
    TextEdit,
    TextMove,
    edits_between,
    is_telling,
    moves_between,
    probes_of,
    without_unchanged,
)
from promptreview.sources.outcome import Moved, SourceCheck, SourceEdit, Stale
from promptreview.sources.texts import Text
from promptreview.wording import around_difference, shorten, some_of

_LONGEST_QUOTE = 70
_LONGEST_NAMES = 200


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


def judge(
    old: Sequence[Text], new: Sequence[Text], repository: Repository, settings: Settings
) -> SourceCheck:
    old, new = without_unchanged(old, new)
    edits, moves = [*filter(_may_matter, edits_between(old, new))], moves_between(old, new)
    concerned = [*(each.texts for each in edits), *(each.texts for each in moves)]
    probes = {texts: _probes(texts, settings) for texts in concerned}

    def is_prompt_text(texts: tuple[Text, ...]) -> bool:
        return (own := probes[texts]) is None or _any_held(own, repository.fixtures)

    lost = {each: [*filter(is_telling, each.phrases[0])] for each in edits}
    wanted = (*lost.values(), *filter(None, probes.values()))
    repository.fixtures.expect(it for own in wanted for it in own)
    held = {
        each: [it for it in lost[each] if any(repository.fixtures.holding(it))] for each in edits
    }
    repository.source.expect(it for own in held.values() for it in own)
    repository.changed.expect(it for each in edits for it in each.phrases[1])
    repository.changed_before.expect(
        it for each in edits if not each.phrases[1] for it in each.phrases[0]
    )
    stale, unshown, in_fixtures = list[Stale](), list[SourceEdit](), list[SourceEdit]()
    for edit in edits:
        text, blanked = edit.texts[0], _blanker(edit, settings)
        gone = [each for each in held[edit] if not any(repository.source.holding(each))]
        if fixtures := sorted(
            {path for each in gone for path in repository.fixtures.holding(each)}
        ):
            was, now = (
                " ".join(blanked(each).split()) for each in edit.paragraphs(reach=not edit.gone)
            )
            quotes = around_difference(was, now, _LONGEST_QUOTE)
            stale.append(Stale(text.path, edit.line, *quotes, fixtures))
        is_in_fixtures = bool(fixtures) or _is_shown(edit, repository)
        # A test's question is in its cassette too, and is no prompt text.
        if (is_in_fixtures and not folders.is_aside(text.path)) or is_prompt_text(edit.texts):
            found = SourceEdit(text.path, edit.line, text.name, *map(blanked, edit.shown))
            (in_fixtures if is_in_fixtures else unshown).append(found)
            if (before := edit.texts[-1]).path != text.path:
                in_fixtures.append(replace(found, path=before.path, line=before.line))
    moved = _by_files(
        move
        for move in moves
        if any(map(evidence.is_long_enough, move.texts)) and is_prompt_text(move.texts)
    )
    return SourceCheck(unshown, stale, in_fixtures, moved)


def _by_files(moves: Iterable[TextMove]) -> list[Moved]:
    grouped: dict[tuple[str, str], list[TextMove]] = defaultdict(list)
    for move in moves:
        grouped[move.texts[0].path, move.texts[1].path].append(move)
    return [
        Moved(
            *paths,
            name=shorten(some_of(sorted({it.texts[0].name for it in own} - {""})), _LONGEST_NAMES),
            digest=fingerprint(sorted({said for it in own for said in it.sentences})),
        )
        for paths, own in sorted(grouped.items())
    ]


def _may_matter(edit: TextEdit) -> bool:
    """What a test sends can make a cassette stale. What it expects cannot, nor can its removal."""
    texts = edit.texts
    is_gone = edit.new is None and folders.is_aside(texts[0].path)
    return any(map(evidence.is_long_enough, texts)) and not (
        is_gone or any(map(evidence.is_expectation, texts))
    )


def _probes(texts: Sequence[Text], settings: Settings) -> list[str] | None:
    """What a fixture must hold for them to be prompt text. None if their names say so."""
    if any(evidence.is_named_a_prompt(text, settings) for text in texts):
        return None
    return [each for text in texts if not folders.is_aside(text.path) for each in probes_of(text)]


def _any_held(phrases: Collection[str], search: Search) -> bool:
    return any(any(search.holding(each)) for each in phrases)


def _is_shown(edit: TextEdit, repository: Repository) -> bool:
    """Only a fixture that changed can show it: the others are put before no reviewer."""
    lost, gained = edit.phrases
    if gained:
        return all(any(repository.changed.holding(each)) for each in gained)
    return _any_held(lost, repository.changed_before)


def _blanker(edit: TextEdit, settings: Settings) -> Callable[[str], str]:
    # Imported late, so that git can search the fixtures while these load.
    from promptreview import credentials
    from promptreview.credentials.blanking import blank_text

    def blanked(text: str) -> str:
        whole = "\n".join(f"{each.name}: {each.text}" for each in edit.texts).encode()
        secrets = credentials.find_in_bytes(edit.texts[0].path + ".txt", whole, settings)
        return blank_text(text, [each.value for each in secrets], lambda _: "<SECRET>")

    return blanked
