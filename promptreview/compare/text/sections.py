"""Lanes for a text that declares none, from its own sections."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from promptreview.compare.matching.order import in_reading_order
from promptreview.compare.matching.sections import Side, only_in, pair_sections
from promptreview.compare.result import Block
from promptreview.compare.text.lanes import blocks_of, one_sided
from promptreview.compare.text.structure import Structure, TextSection
from promptreview.formats.documents import Span

_RESUMES = "after "


class _Stretch(NamedTuple):
    """Text that is compared apart from the rest. An empty one only marks a place."""

    start: int
    end: int
    label: str


def section_blocks(old_text: str, new_text: str) -> list[Block] | None:
    """None if neither side has a section."""
    structures = Structure(old_text), Structure(new_text)
    repeated = structures[0].repeated_tags | structures[1].repeated_tags
    old, new = (Side(each.text, each.sections(repeated)) for each in structures)
    if not (old.sections or new.sections):
        return None
    pairs = pair_sections(old, new)
    sections = {str(number): each for number, each in enumerate((*old.sections, *new.sections))}
    labels = {section: label for label, section in sections.items()}
    labels |= {first: labels[second] for first, second in pairs.items()}
    moved = _moved(old, new, pairs)
    old_spans, new_spans = (
        _spans(side.text, _stretches(side, other, paired, moved, labels))
        for side, other, paired in ((old, new, set(pairs)), (new, old, set(pairs.values())))
    )
    was = {second: first.name for first, second in pairs.items() if first.name != second.name}
    return list(_named(blocks_of(old_spans, new_spans), sections, was))


def sections_of_one_side(text: str, *, added: bool) -> list[Block]:
    structure = Structure(text)
    found = structure.sections(structure.repeated_tags)
    stretches = (_Stretch(each.start, each.end, str(number)) for number, each in enumerate(found))
    blocks = one_sided(_spans(text, stretches) if found else [Span(text)], added=added)
    for block in blocks:
        if block.lane and block.lane.isdecimal():
            _name(block, found[int(block.lane)])
    return [block for block in blocks if block.old or block.new or not text]


def _moved(old: Side, new: Side, pairs: Mapping[TextSection, TextSection]) -> set[TextSection]:
    position = {each: at for side in (old, new) for at, each in enumerate(side.sections)}
    partners = {position[first]: position[second] for first, second in pairs.items()}
    return {
        section
        for first, second, is_moved in in_reading_order(
            partners, len(old.sections), len(new.sections)
        )
        if is_moved and first is not None and second is not None
        for section in (old.sections[first], new.sections[second])
    }


def _stretches(
    side: Side,
    other: Side,
    paired: set[TextSection],
    moved: set[TextSection],
    labels: Mapping[TextSection, str],
) -> Iterator[_Stretch]:
    """The stretches of a text to compare as lanes.

    An added, removed or moved section is one whole stretch. Of any other, only the start is marked.
    So if a heading goes and its text stays, that text is compared as part of the section before.
    """
    stretches: list[_Stretch] = []
    alone, topmost = only_in(side, other, paired), None
    starts = [*(each.start for each in side.sections[1:]), len(side.text)]
    for section, next_start in zip(side.sections, starts, strict=False):
        around = [*section.ancestors, section]
        if section in alone and topmost and topmost in around:
            stretches[-1] = stretches[-1]._replace(end=topmost.end_before(next_start))
            continue
        topmost = section if section in alone else None
        if section in alone or section in moved:
            outermost = topmost or next(each for each in around if each in moved)
            stretches.append(
                _Stretch(section.start, outermost.end_before(next_start), labels[section])
            )
        elif section in paired:
            stretches.append(_Stretch(section.start, section.start, labels[section]))
    whole = {labels[each] for each in alone}
    stretches = [
        each._replace(end=_before_what_stays(side, other, each)) if each.label in whole else each
        for each in stretches
    ]
    stretches += (
        _Stretch(each.closed_at, each.closed_at, _RESUMES + labels[each])
        for each in side.sections
        if each.closed_at and each in paired and each not in moved
    )
    yield from sorted(stretches, key=lambda each: (each.start, not each.label.startswith(_RESUMES)))


def _before_what_stays(side: Side, other: Side, stretch: _Stretch) -> int:
    """Its last lines may be no part of it: they stayed while a heading came or went above them."""
    end = at = stretch.end
    for line in reversed(side.text[stretch.start : end].splitlines(keepends=True)[1:]):
        at -= len(line)
        if words := line.strip():
            if other.lines[words] < side.lines[words]:
                break
            end = at
    return end


def _spans(text: str, stretches: Iterator[_Stretch]) -> list[Span]:
    # A first mark that both sides share, so that they always have a lane in common.
    spans, at = [Span("", _RESUMES)], 0
    for start, end, label in stretches:
        if start >= at:
            spans += [Span(text[at:start]), Span(text[start:end], label)]
            at = end
    return [*spans, Span(text[at:])]


def _named(
    blocks: list[Block], sections: Mapping[str, TextSection], was: Mapping[TextSection, str]
) -> Iterator[Block]:
    current: TextSection | None = None
    moved: list[TextSection] = []
    for block in blocks:
        label = block.lane or ""
        section = sections.get(label.removeprefix(_RESUMES))
        if not (block.old or block.new):
            if block.status == "same":
                current = section and (section.around if label.startswith(_RESUMES) else section)
            continue
        _name(block, owner := section or current)
        block.was = was.get(owner, "") if owner else ""
        if block.moved and section:
            block.moved_with_parent = section.parent in moved
            moved.append(section)
        yield block


def _name(block: Block, section: TextSection | None) -> None:
    block.lane = section.name if section else None
    block.parents = tuple(each.name for each in section.ancestors) if section else ()
    block.derived = True
