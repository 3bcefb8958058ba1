"""The lanes that each edit touches, by every name that they have.

They are found from the two documents, with nothing masked. So if a lane differs and no edit is
known to account for that, it is still named.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from promptreview.compare.findings import Edit
from promptreview.compare.fixtures import sections_alone
from promptreview.compare.http.addresses import model_asked
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.names import HASH_IN_NAME
from promptreview.compare.result import PARAMETERS, Block, Comparison
from promptreview.compare.text.sections import sections_of_one_side
from promptreview.formats.documents import Document, Json, Snapshot
from promptreview.formats.jsontext import compact
from promptreview.hashing import fingerprint
from promptreview.providers import KNOWN

_ROLE = re.compile(r"message \d+ \((.*)\)")
# In an edit's place. Any other word there is part of a longer name.
_BEFORE_A_NAME = r"(?:^|[^\w ] ?|\b(?:lane|section|tool) )"
_WHOLE_LANE = (Kind.LANE_ADDED, Kind.LANE_REMOVED, Kind.LANE_MOVED, Kind.LANE_REDECLARED)


class Lane(NamedTuple):
    name: str
    # A tool or a parameter, whose edits are not told as stretches of its text.
    is_value: bool = False


class Held(NamedTuple):
    # The name of the request or entry.
    holder: str
    text: str
    # Those of the messages that it stands in.
    roles: frozenset[str] = frozenset()


class Touched(NamedTuple):
    # For each edit, in the comparison's order.
    by_edit: list[list[str]]
    # Those that differ in a way that no edit shows.
    unshown: list[str]


def lanes_in(document: Document | None) -> dict[Lane, list[Held]]:
    """Each lane's text with all that is under it, once for each request or entry that has it."""
    found: dict[Lane, list[Held]] = defaultdict(list)
    if isinstance(document, Snapshot):
        for call in document.calls:
            found[Lane(call.name, is_value=True)].append(Held("", compact(call.arguments)))
        return found
    for section in sections_alone(document, added=True) if document else ():
        pieces: dict[Lane, list[str]] = defaultdict(list)
        roles: dict[Lane, set[str]] = defaultdict(set)
        for block in section.blocks:
            for lane, text in _pieces(block):
                pieces[lane].append(text)
                roles[lane].update(_ROLE.findall(block.part))
        if request := section.requests[1]:
            pieces[Lane("model", is_value=True)] = [model_asked(request)]
        else:
            pieces[Lane(section.name)] = [block.new or "" for block in section.blocks]
        for lane, texts in pieces.items():
            found[lane].append(Held(section.name, "".join(texts).strip(), frozenset(roles[lane])))
    return found


def digests_in(document: Document | None) -> dict[str, list[str]]:
    """By each lane's name, a short hash of each wording that it has."""
    found: dict[str, set[str]] = defaultdict(set)
    for lane, held in lanes_in(document).items():
        found[lane.name].update(fingerprint(each.text)[:12] for each in held)
    return {name: sorted(digests) for name, digests in found.items()}


def _pieces(block: Block) -> Iterator[tuple[Lane, str]]:
    text, lane = block.new or "", block.lane or ""
    role = _ROLE.sub(r"\1", block.part)
    if role in KNOWN.answer_roles:
        # The model wrote it, unless the prompt's code declares it as a lane.
        if lane and lane != block.part and not block.derived:
            yield Lane(lane), text
        return
    if block.part == PARAMETERS:
        values = json.loads(text)
        yield from _parameters(values)
    elif block.part.startswith("tool "):
        yield from ((Lane(name, True), text) for name in (block.part, block.part[len("tool ") :]))
    else:
        yield from ((Lane(name), text) for name in {role, *block.parents, lane, block.path} - {""})
        # A declared lane, or a short message, may have headings too.
        for inner in () if block.derived else sections_of_one_side(text, added=True):
            names = {*inner.parents, inner.lane or "", inner.path} - {"", lane, role}
            yield from ((Lane(name), inner.new or "") for name in names)


def _parameters(values: Json, above: str = "") -> Iterator[tuple[Lane, str]]:
    """Such as `reasoning`, `reasoning.effort` and `effort`. A schema's keys are no parameters."""
    for key, value in values.items() if isinstance(values, dict) else ():
        yield from ((Lane(name, True), compact(value)) for name in {key, above + key})
        if key not in (*KNOWN.schema_keys, *KNOWN.property_keys):
            yield from _parameters(value, f"{above}{key}.")


def touched_in(result: Comparison) -> Touched:
    old, new = lanes_in(result.old), lanes_in(result.new)
    edits, lanes = list(result.edits.values()), sorted({*old, *new})
    places = [_places_of(result, edit) for edit in edits]
    by_edit: list[set[str]] = [set() for _ in edits]
    unshown = set()
    masked = [each for each in result.hidden if each.reason == "masked"]
    for lane in lanes:
        held = old.get(lane, []), new.get(lane, [])
        before, after = (Counter(it.text for it in each) for each in held)
        # One more entry with the accepted words changes nothing.
        differs = bool(before - after or after.keys() - before.keys())
        was, now = "\n".join(before - after), "\n".join(after - before)
        named = re.compile(rf"(?<!\w){re.escape(lane.name)}(?!\w)")
        # Two wordings may change places, which leaves the counts as they were.
        reworded = _reworded(*held)
        has_other_role = _has_other_role(*held)
        exactly = re.compile(rf"{_BEFORE_A_NAME}{re.escape(lane.name)}(?! ?\w)", re.MULTILINE)
        own = [
            at
            for at, edit in enumerate(edits)
            if _takes_it_along(edit)
            or (has_other_role and edit.place.endswith(" role"))
            or (differs and named.search(places[at]))
            or ((reworded or edit.kind in _WHOLE_LANE) and exactly.search(places[at]))
            or (edit.kind == Kind.RENAMED and edit.removed in reworded)
            or (differs and not lane.is_value and _is_in(edit, was, now))
        ]
        for at in own:
            by_edit[at].add(lane.name)
        shown = [edits[at] for at in own]
        is_masked = any(named.search(it.where) or (it.old and it.old in was) for it in masked)
        if (has_other_role and not own) or (
            differs and (not own or is_masked or not (lane.is_value or _explain(shown, was, now)))
        ):
            unshown.add(lane.name)
    return Touched([sorted(each) for each in by_edit], sorted(unshown))


def _reworded(old: list[Held], new: list[Held]) -> set[str]:
    """The holders that have a lane on both sides, in other words."""
    gone = {each[:2] for each in old} - {each[:2] for each in new}
    return {holder for holder, _ in gone} & {each.holder for each in new}


def _has_other_role(old: list[Held], new: list[Held]) -> bool:
    """Do the same words stand in a message of a role that they were not in, such as `user`?"""
    known = {(each.text, each.roles) for each in old}
    texts = {text for text, roles in known if roles}
    return any(it.roles and it.text in texts and (it.text, it.roles) not in known for it in new)


def _places_of(result: Comparison, edit: Edit) -> str:
    holders = (each.holder for each in result.occurrences.get(edit.shown, ()))
    # A tool's or an entry's old name is a place too.
    renamed = edit.removed if edit.kind == Kind.RENAMED else ""
    return "\n".join({edit.title, edit.place, renamed, *holders})


def _takes_it_along(edit: Edit) -> bool:
    if edit.kind == Kind.FIXTURE_RENAMED:
        return HASH_IN_NAME.sub("", edit.removed) != HASH_IN_NAME.sub("", edit.added)
    return edit.kind == Kind.FIXTURE_REMOVED


def _lines(text: str) -> list[str]:
    return [*filter(None, map(str.strip, text.splitlines()))]


def _is_in(edit: Edit, was: str, now: str) -> bool:
    sides = [(edit.removed, was), (edit.added, now), *[(edit.added, was)] * edit.is_moved]
    sentences = ((edit.before + words + edit.after, text) for words, text in sides if words.strip())
    return any(line in text for words, text in sentences for line in _lines(words))


def _explain(edits: list[Edit], was: str, now: str) -> bool:
    """Does each line that came or went hold some edit's words, or stand among them?"""
    old, new = set(_lines(was)), set(_lines(now))
    said = "\n".join(
        f"{it.before}{words}{it.after}" for it in edits for words in (it.removed, it.added)
    )
    pieces = set(_lines(said))
    return all(line in said or any(each in line for each in pieces) for line in old ^ new)
