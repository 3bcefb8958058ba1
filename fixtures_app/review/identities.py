"""From a comparison to the ids under which its edits are decided."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from fixtures_app.models import Change
from fixtures_app.rule import keys
from fixtures_app.rule.edits import EditId, Facts, identify, keys_of, sentence_id
from promptreview.compare.findings import Edit
from promptreview.compare.kinds import Kind, Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.compare.text.lead_ins import condition_at
from promptreview.compare.text.sentences import Stretch, rewrites_in, sentences_in

# A sentence, and what introduces it.
_Said = tuple[str, str]
# One thing to approve in an edit, with the sentences on its two sides.
_Part = tuple[Facts, set[_Said], set[_Said]]


class _Found(NamedTuple):
    position: int
    words: str
    facts: Facts
    occurrence: int
    gone: set[_Said]
    come: set[_Said]


def identify_edits(change: Change, comparison: Comparison, *, shows_all: bool) -> None:
    """Sets `edit_ids`. An edit may have several: one for each sentence that it touches."""
    found, spent = list(_found(change, comparison)), set(change.spent)
    # A sentence that only moved within the fixture neither came nor went.
    moved = {said for each in found for said in each.gone}.intersection(
        said for each in found for said in each.come
    )
    ids = [_id_of(each, change.pair_key, spent, moved) for each in found]
    if not shows_all and all(each.key != change.pair_key for each in ids):
        ids.append(change.unshown)
    change.edit_ids = list({(each.key, each.position): each for each in ids}.values())
    # A history may be long. Only a rename needs all of it, to hand it on to the new path.
    if not change.old_path:
        attempts = (keys_of(each.facts, each.occurrence) for each in found)
        change.spent = [key for each in attempts for key in takewhile(spent.__contains__, each)]


def _id_of(found: _Found, pair_key: str, spent: Collection[str], moved: set[_Said]) -> EditId:
    position, words, facts, occurrence, gone, come = found
    if facts.kind == Kind.NO_FINDINGS:
        return EditId(pair_key, pair_key, position=position)
    added = bool(facts.new)
    sentences = [
        sentence_id(sentence, added=added, lead=lead, place=facts.place)
        for sentence, lead in sorted((come if added else gone) - moved)
    ]
    return identify(facts, spent, occurrence)._replace(
        sentences=" ".join(sentences),
        position=position,
        is_new_file=facts.kind == Kind.FIXTURE_ADDED,
        words=words,
    )


def _found(change: Change, comparison: Comparison) -> Iterator[_Found]:
    # The same line added twice is two edits to approve, though a card shows it once.
    seen: Counter[Facts] = Counter()
    for position, (shown, edit) in enumerate(comparison.edits.items()):
        changed = (edit.removed, edit.added) if edit.removed or edit.added else (edit.key,)
        words = keys.words_on_card(pair=change.pair_key, kind=edit.kind, changed=changed)
        for holder, stretch in comparison.occurrences[shown]:
            parts = _in_text(edit, stretch) if stretch else []
            for facts, old, new in parts or [_as_a_whole(change, comparison, edit)]:
                held = facts._replace(holder=holder)
                yield _Found(position, words, held, seen[held], old - new, new - old)
                seen[held] += 1


def _in_text(edit: Edit, stretch: Stretch) -> list[_Part]:
    return [
        (
            Facts(edit.kind, stretch.place, old, new, lead, edit.key * is_shared),
            _sentences(old, condition),
            _sentences(new, condition),
        )
        for old, new, lead, condition, is_shared in rewrites_in(stretch)
    ]


def _as_a_whole(change: Change, comparison: Comparison, edit: Edit) -> _Part:
    facts = _facts_of(change, edit)
    if edit.kind == Kind.FIXTURE_ADDED:
        blocks = (block for section in comparison.sections for block in section.blocks)
        return facts, set(), {said for block in blocks for said in _sentences(block.new or "")}
    if has_trait(edit.kind, Trait.WRITTEN):
        return facts, _sentences(facts.old), _sentences(facts.new)
    return facts, set(), set()


def _facts_of(change: Change, edit: Edit) -> Facts:
    match edit.kind:
        case Kind.FIXTURE_RENAMED:
            return Facts(edit.kind, "", change.old_path, change.path)
        case Kind.FIXTURE_REMOVED:
            return Facts(edit.kind, change.path, "", "")
        case Kind.FIXTURE_ADDED:
            return Facts(edit.kind, "", "", change.new_content)
    return Facts(edit.kind, edit.place or edit.key, edit.removed, edit.added, mark=edit.key)


def _sentences(text: str, condition: str = "") -> set[_Said]:
    has_leads = ":" in text or "：" in text
    return {
        (sentence, (has_leads and condition_at(text, at)) or condition)
        for at, sentence in sentences_in(text)
    }
