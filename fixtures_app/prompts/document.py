"""The sections that one page shows, and the sentences that a search finds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from django.db.models import QuerySet

from fixtures_app.models import Placement, Project, PromptIndex, Sentence, Wording
from fixtures_app.models.fields import batches
from fixtures_app.prompts.indexing import wordings_by_key
from fixtures_app.prompts.origins import Origin, Origins
from fixtures_app.prompts.sentences import Said, folded, said_in, section_key
from fixtures_app.prompts.timeline import Life

_MOST_WORDS = 12


class Blame(NamedTuple):
    """As in `Life`."""

    came: Origin | None = None
    accepted: Origin | None = None
    moved: Origin | None = None
    gone: Origin | None = None
    gone_accepted: Origin | None = None
    owners: tuple[str, ...] = ()


class Worded(NamedTuple):
    placement: Placement
    wording: Wording
    sentences: list[Said]


class Hit(NamedTuple):
    row: Sentence
    wording: Wording
    section: str
    sentences: list[Said]
    blame: Blame


def sections(
    project: Project, index: PromptIndex, placements: Sequence[Placement]
) -> tuple[list[list[Worded]], dict[str, Blame]]:
    """Each section's wordings, and each sentence's blame by its key."""
    wordings = wordings_by_key(project, {each.wording for each in placements})
    worded = [
        Worded(each, wordings[each.wording], said_in(wordings[each.wording])) for each in placements
    ]
    said = {it.key: (it, each.wording) for each in worded for it in each.sentences if it.key}
    rows = [row for batch in batches(said) for row in index.sentences.filter(key__in=batch)]
    grouped = groupby(worded, key=lambda each: each.placement.section)
    return [list(own) for _, own in grouped], _blame(project, rows, said)


def contents(project: Project, usual: Iterable[Placement]) -> list[tuple[Placement, Wording]]:
    listed = list(usual)
    names = project.wordings.filter(key__in=[each.wording for each in listed]).defer("text")
    by_key = {each.key: each for each in names}
    return [(each, by_key[each.wording]) for each in listed]


def words_of(query: str) -> list[str]:
    """Quotes keep words together."""
    parts = folded(query).split('"')
    words = [" ".join(each.split()) for each in parts[1::2]] + " ".join(parts[::2]).split()
    return list(dict.fromkeys(filter(None, words)))[:_MOST_WORDS]


def with_words(rows: "QuerySet[Any]", words: Collection[str]) -> "QuerySet[Any]":
    for word in words:
        rows = rows.filter(folded__contains=word)
    return rows.order_by("position") if words else rows.none()


def hits(project: Project, rows: Sequence[Sentence]) -> list[Hit]:
    wordings = wordings_by_key(project, {each.wording for each in rows})
    split = {key: said_in(each) for key, each in wordings.items()}
    said = {it.key: (it, wordings[key]) for key, own in split.items() for it in own}
    blame = _blame(project, rows, said)
    return [
        Hit(row, own := wordings[row.wording], section_key(own), split[row.wording], blame[row.key])
        for row in rows
    ]


def _blame(
    project: Project, rows: Sequence[Sentence], said: Mapping[str, tuple[Said, Wording]]
) -> dict[str, Blame]:
    lives = {row.key: Life.from_stored(row.life) for row in rows if row.life}
    origins = Origins(project, (step for life in lives.values() for step in life if step))
    rules = dict(project.owner_rules.values_list("pk", "name"))
    found = {}
    for row in rows:
        sentence, wording = said[row.key]
        own = {
            name: origins.of_sentence(
                step, sentence.words, wording.section, added=not name.startswith("gone")
            )
            for name, step in zip(Life._fields, lives.get(row.key, ()), strict=False)
            if step
        }
        found[row.key] = Blame(**own, owners=tuple(rules[pk] for pk in row.owners if pk in rules))
    return found
