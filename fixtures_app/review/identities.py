"""From a comparison to the ids under which its edits are decided."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from fixtures_app.models import Change
from fixtures_app.rule import keys
from fixtures_app.rule.edits import EditId, Facts, identify, keys_of, sentence_id
from promptreview.compare.findings import Edit
from promptreview.compare.kinds import Kind, Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.compare.text.sentences import Stretch, condition_at, rewrites_in, sentences_in

# A sentence, and what introduces it.
_Said = tuple[str, str]


class _Found(NamedTuple):
    position: int
    edit: Edit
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
    position, edit, facts, occurrence, gone, come = found
    if edit.kind == Kind.NO_FINDINGS:
        return EditId(pair_key, pair_key, position=position)
    added = bool(facts.new)
    sentences = [
        sentence_id(sentence, added=added, lead=lead, place=facts.place)
        for sentence, lead in sorted((come if added else gone) - moved)
    ]
    changed = (edit.removed, edit.added) if edit.removed or edit.added else (edit.key,)
    return identify(facts, spent, occurrence)._replace(
        sentences=sentences,
        position=position,
        is_new_file=edit.kind == Kind.FIXTURE_ADDED,
        words=keys.words_on_card(pair=pair_key, kind=edit.kind, changed=changed),
    )


def _found(change: Change, comparison: Comparison) -> Iterator[_Found]:
    # The same line added twice is two edits to approve, though a card shows it once.
    seen: Counter[Facts] = Counter()
    holders = _Holders(comparison)
    for position, edit in enumerate(comparison.edits.values()):
        for facts, old, new in _parts_of(change, comparison, edit, holders):
            yield _Found(position, edit, facts, seen[facts], old - new, new - old)
            seen[facts] += 1


class _Holders:
    """Which entry, request, message or call each edit stands in."""

    def __init__(self, comparison: Comparison) -> None:
        self._of_texts: dict[tuple[str, str], list[str]] = defaultdict(list)
        for section in comparison.sections:
            for block in (each for each in section.blocks if each.hunks):
                texts = block.old or "", block.new or ""
                self._of_texts[texts].append(f"{section.name} {block.part}")
        self._of_keys: dict[str, list[str]] = defaultdict(list)
        for finding in comparison.findings:
            self._of_keys[finding.edit_key].append(finding.where)

    def of_stretches(self, stretches: Iterable[Stretch]) -> Iterator[tuple[Stretch, str]]:
        # Equal texts with equal edits are listed once for each holder, in the holders' order.
        seen: Counter[Stretch] = Counter()
        for stretch in stretches:
            names = self._of_texts.get((stretch.old, stretch.new), [""])
            yield stretch, names[seen[stretch] % len(names)]
            seen[stretch] += 1

    def of_edit(self, edit: Edit) -> Sequence[str]:
        if len(edit.places) == edit.times:
            return edit.places
        # An edit keeps only its first few places.
        return self._of_keys.get(edit.key) or [""] * edit.times


def _parts_of(
    change: Change, comparison: Comparison, edit: Edit, holders: _Holders
) -> list[tuple[Facts, set[_Said], set[_Said]]]:
    """Each thing to approve in an edit, with the sentences on its two sides."""
    in_texts = [
        (
            Facts(edit.kind, stretch.place, old, new, lead, edit.key * is_shared, holder),
            _sentences(old, condition),
            _sentences(new, condition),
        )
        for stretch, holder in holders.of_stretches(comparison.stretches.get(edit.shown, ()))
        for old, new, lead, condition, is_shared in rewrites_in(stretch)
    ]
    if in_texts:
        return in_texts
    facts = _facts_of(change, edit)
    gone: set[_Said] = set()
    come: set[_Said] = set()
    if edit.kind == Kind.FIXTURE_ADDED:
        blocks = (block for section in comparison.sections for block in section.blocks)
        come = {said for block in blocks for said in _sentences(block.new or "")}
    elif has_trait(edit.kind, Trait.WRITTEN):
        gone, come = _sentences(facts.old), _sentences(facts.new)
    return [(facts._replace(holder=each), gone, come) for each in holders.of_edit(edit)]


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
