"""Parts and lanes of a prompt that only one side has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from promptreview.compare.chat.parts import Part, is_plain, parts_of
from promptreview.compare.chat.schemas import words_of_tool
from promptreview.compare.findings import Edit
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Block, Comparison
from promptreview.compare.text.comparing import note_edits, report_added, report_removed, text_alone
from promptreview.compare.text.lanes import block_of, lane_sizes, lane_texts
from promptreview.compare.values import readable
from promptreview.formats.documents import Json, Span, spans_of
from promptreview.formats.jsontext import compact


def blocks_alone(value: Json, *, added: bool) -> list[Block]:
    """The blocks of a prompt that has nothing to be compared with."""
    if isinstance(value, str):
        return text_alone(value, added=added)
    return [block for part in parts_of(value) for block in _alone(part, added=added)]


def _alone(part: Part, *, added: bool) -> list[Block]:
    blocks = text_alone(part.text, added=added, sections=part.has_sections)
    if len(blocks) == 1 or blocks[0].derived:
        blocks[0].lane = blocks[0].lane or part.name
    # The parameters' own text shows their values.
    if part.type != "parameters" and (details := details_of(part)):
        blocks[0].notes.append(details)
    for block in blocks:
        block.part = part.name
        block.old_attachment, block.new_attachment = (
            (None, part.attachment) if added else (part.attachment, None)
        )
    return blocks


def details_of(part: Part) -> str:
    """What it holds besides its text, such as a name or an image's address."""
    return "" if is_plain(part) else compact(readable(part.details))


def note_new_attachments(result: Comparison, place: str, blocks: Iterable[Block]) -> None:
    """Adds an edit for each new attachment, which makes the reviewer open the fixture."""
    for attachment in filter(None, (block.new_attachment for block in blocks)):
        edit = Edit.of(Kind.ATTACHMENT_CHANGED, attachment.sha256, "new attachment")
        result.note(replace(edit, added=str(attachment)), place)


def hide_unpaired(
    result: Comparison, place: str, part: Part, reason: str, *, added: bool
) -> list[Block]:
    result.hide(place, reason, *(("", part.text) if added else (part.text, "")))
    return [replace(each, hunks=[], hidden_because=reason) for each in _alone(part, added=added)]


def report_unpaired(result: Comparison, place: str, part: Part, *, added: bool) -> list[Block]:
    blocks, spans = _alone(part, added=added), spans_of(part.text)
    if blocks[0].derived and not added:
        # It is reported as a whole, so it is shown as a whole.
        blocks = [
            replace(block_of(part.name, part.text, None), part=part.name, notes=blocks[0].notes)
        ]
    declared = lane_sizes(spans)
    report_lanes_alone(result, place, spans, added=added)
    details = details_of(part)
    words = "\n".join(words_of_tool(part)) if part.type == "tool" else part.text
    if added and part.attachment:
        report_added(result, place, part.name, len(part.text), None, part.name)
        note_new_attachments(result, place, blocks)
    elif added:
        if not declared or details:
            text = "\n".join(filter(None, ("" if declared else words, details)))
            facts = (part.family, text)
            report_added(result, place, part.name, len(part.text), facts, part.name, text)
        for block in blocks if declared else ():
            note_edits(result, Kind.TEXT_CHANGED, block, part.scope, place)
    elif not declared or any(span.text.strip() for span in spans if span.lane is None):
        shown = "\n".join(filter(None, (words, details)))
        report_removed(result, place, part.name, part.text, (part.family,), part.scope, shown)
    return blocks


def report_lanes_alone(
    result: Comparison, where: str, spans: Sequence[Span], *, added: bool
) -> None:
    """The declared lanes of a text that came or went as a whole."""
    for lane, text in lane_texts(spans).items():
        place, name = f"{where}, lane {lane}", f"lane {lane}"
        if added:
            report_added(result, place, lane, len(text), (lane,), name)
        else:
            report_removed(result, place, lane, text, (lane,), name)
