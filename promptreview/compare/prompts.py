"""Two prompt fixtures or text files, output by output."""

from promptreview.compare.chat.comparing import compare_chats
from promptreview.compare.chat.structure import reordered_properties
from promptreview.compare.chat.unpaired import (
    blocks_alone,
    note_new_attachments,
    report_lanes_alone,
)
from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.entries import pair_entries
from promptreview.compare.refactoring import compare_inputs
from promptreview.compare.renames import report_renamed
from promptreview.compare.result import Block, Comparison, Section
from promptreview.compare.snapshotted import are_structured, has_texts, pieces_of, read_alone
from promptreview.compare.text.comparing import compare_text
from promptreview.compare.text.lanes import block_of
from promptreview.compare.values import ABSENT, ValuePair, readable, unequal_values
from promptreview.formats.documents import Json, Prompt, spans_of
from promptreview.formats.jsontext import pretty, strings
from promptreview.formats.shapes import is_chat, is_tool
from promptreview.providers import KNOWN

# All entries of a snapshot file use this scope, so that the same edit in several is one edit.
_ENTRY = "text"


def named_outputs(prompt: Prompt) -> dict[str, Json]:
    """A returned dict that is a whole chat request, or one tool, reads better as one output."""
    outputs = prompt.outputs
    if is_tool(outputs):
        return {"definition": outputs}
    if is_chat(outputs) and outputs.keys() & KNOWN.request_keys:
        return {"request": outputs}
    return outputs


def compare_prompts(result: Comparison, old: Prompt, new: Prompt) -> None:
    for kind, name, old_value, new_value in (
        (Kind.BUILDER_CHANGED, "builder", old.builder, new.builder),
        (Kind.LABEL_CHANGED, "label", old.label, new.label),
    ):
        if old_value != new_value:
            result.report_value(kind, name, ValuePair(name, name, old_value, new_value))
    for kind, name, old_value, new_value in (
        (Kind.INPUT_CHANGED, "input", old.input, new.input),
        (Kind.STATE_CHANGED, "state", old.state, new.state),
    ):
        compare_inputs(result, kind, name, *masked(result, name, old_value, new_value))
    if old.header != new.header:
        result.hide("header", "the snapshot's header", old.header, new.header)
    if old.shape != new.shape:
        result.hide("shape", "the name of the kind of turn", old.shape, new.shape)
    if not new.hand_edited and (old.hand_edited or old.has_checksum != new.has_checksum):
        result.hide("checksum", "added, dropped or corrected")
    old_outputs, new_outputs = named_outputs(old), named_outputs(new)
    if old_outputs.keys() != new_outputs.keys():
        old_outputs, new_outputs = old.outputs, new.outputs
    if old_outputs.keys() == new_outputs.keys() == {"request"}:
        old_value, new_value = masked(
            result, "request", old_outputs["request"], new_outputs["request"]
        )
        old_outputs, new_outputs = {"request": old_value}, {"request": new_value}
    else:
        old_outputs, new_outputs = (
            side or {} for side in masked(result, "outputs", old_outputs, new_outputs)
        )
    was = pair_entries(old_outputs, new_outputs)
    pairs = [
        (name, old_outputs[was[name]] if name in was else ABSENT, new_outputs[name])
        for name in new_outputs
    ]
    kept = set(was.values())
    pairs += [(name, value, ABSENT) for name, value in old_outputs.items() if name not in kept]
    for name, *sides in pairs:
        if was.get(name, name) != name:
            report_renamed(result, name, "output" if new.builder else "entry", was[name], name)
        # A snapshot's entries are named after tests, and often hold the same sentences.
        is_entry = not new.builder and isinstance(sides[1], str) and sides[1].count(" ") > 1
        scope = _ENTRY if is_entry else name
        for path, old_value, new_value in pieces_of(*sides):
            place = f"{name}, {path}" if path else name
            blocks = _compare_output(result, place, old_value, new_value, scope)
            result.sections.append(Section(place, blocks, values=(old_value, new_value)))


def masked(result: Comparison, where: str, old: Json, new: Json) -> tuple[Json, Json]:
    """Both values without what the masks select, which is counted as hidden."""
    if not result.rules.settings.mask_paths:
        return old, new
    old_outputs, new_outputs = result.rules.without_masked(old), result.rules.without_masked(new)
    remaining = {pair.path for pair in unequal_values(old_outputs, new_outputs)}
    for pair in unequal_values(old, new):
        if pair.path not in remaining:
            result.hide_value(f"{where}, {pair.path}", "masked", pair)
    return old_outputs, new_outputs


def _compare_output(result: Comparison, name: str, old: Json, new: Json, scope: str) -> list[Block]:
    if old is ABSENT or new is ABSENT:
        return _unpaired(result, name, new if old is ABSENT else old, added=old is ABSENT)
    if isinstance(old, str) and isinstance(new, str):
        return compare_text(result, name, old, new, scope=scope, sections=True)
    if are_structured(old, new):
        return compare_chats(result, name, old, new, Kind.VALUE_CHANGED)
    if isinstance(old, str) != isinstance(new, str):
        result.report_value(Kind.VALUE_CHANGED, name, ValuePair(name, name, old, new))
    for pair in reordered_properties(old, new, key=name):
        result.report_value(Kind.VALUE_CHANGED, f"{name}, {pair.path}", pair, name)
    old_value, new_value = (
        value if isinstance(value, str) else pretty(value) for value in (old, new)
    )
    return compare_text(result, name, old_value, new_value, scope=name)


def _unpaired(result: Comparison, name: str, value: Json, *, added: bool) -> list[Block]:
    blocks = output_alone(value, added=added)
    spans = [span for _, text in strings(value) for span in spans_of(text)]
    # A structured output has more than its blocks show, such as an image's address.
    text = value if isinstance(value, str) else pretty(readable(value))
    if added:
        finding = Finding.of(Kind.OUTPUT_ADDED, name, "added")
        result.report(finding, (name, text), name=name, added=text)
        note_new_attachments(result, name, blocks)
    else:
        finding = Finding.of(Kind.OUTPUT_REMOVED, name, "removed")
        result.report(finding, (name,), name=name, removed=text)
        if blocks and blocks[0].derived:
            blocks = [block_of(None, text, None)]
    report_lanes_alone(result, name, spans, added=added)
    return blocks


def output_alone(value: Json, *, added: bool) -> list[Block]:
    value = read_alone(value)
    is_text = isinstance(value, str) or has_texts(value)
    return blocks_alone(value if is_text else pretty(value), added=added)
