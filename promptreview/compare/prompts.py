"""Two prompt fixtures or text files, output by output."""

from promptreview.compare import texts
from promptreview.compare.lanes import lane_sizes
from promptreview.compare.parts import is_chat
from promptreview.compare.result import Block, Comparison, Section
from promptreview.compare.structured import StructuredComparer, blocks_alone
from promptreview.compare.values import ABSENT, Difference, differences, spell
from promptreview.formats.documents import Json, Prompt, spans_of
from promptreview.formats.jsontext import pretty, strings


def named_outputs(prompt: Prompt) -> dict[str, Json]:
    """A returned dict that is a whole chat request reads better as one output."""
    outputs = prompt.outputs
    if is_chat(outputs) and outputs.keys() & {"model", "tools", "toolConfig", "generationConfig"}:
        return {"request": outputs}
    return outputs


def compare_prompts(result: Comparison, old: Prompt, new: Prompt) -> None:
    for name, before, after in (
        ("builder", old.builder, new.builder),
        ("label", old.label, new.label),
    ):
        if before != after:
            result.report_value(f"{name}_changed", name, Difference(name, name, before, after))
    for name, before, after in (("input", old.input, new.input), ("state", old.state, new.state)):
        for change in differences(*masked(result, name, before, after), name):
            result.report_value(f"{name}_changed", change.path, change)
    left, right = named_outputs(old), named_outputs(new)
    if left.keys() != right.keys():
        left, right = old.outputs, new.outputs
    if left.keys() == right.keys() == {"request"}:
        before, after = masked(result, "request", left["request"], right["request"])
        left, right = {"request": before}, {"request": after}
    else:
        left, right = (side or {} for side in masked(result, "outputs", left, right))
    for name in right | left:
        blocks = compare_output(result, name, left.get(name, ABSENT), right.get(name, ABSENT))
        result.sections.append(Section(name, blocks))


def masked(result: Comparison, where: str, old: Json, new: Json) -> tuple[Json, Json]:
    """Both values without what the masks select, which is counted as hidden."""
    if not result.rules.settings.mask_paths:
        return old, new
    left, right = result.rules.without_masked(old), result.rules.without_masked(new)
    remaining = {change.path for change in differences(left, right)}
    for change in differences(old, new):
        if change.path not in remaining:
            result.hide_value(f"{where}, {change.path}", "masked", change)
    return left, right


def compare_output(result: Comparison, name: str, old: Json, new: Json) -> list[Block]:
    if old is ABSENT or new is ABSENT:
        return _unpaired(result, name, new if old is ABSENT else old, added=old is ABSENT)
    if isinstance(old, str) and isinstance(new, str):
        return texts.compare_text(result, name, old, new, scope=name)
    if _has_texts(old) and _has_texts(new):
        return StructuredComparer(result, name, "value_changed").compare(old, new)
    if isinstance(old, str) != isinstance(new, str):
        result.report_value("value_changed", name, Difference(name, name, old, new))
    before, after = (value if isinstance(value, str) else pretty(value) for value in (old, new))
    return texts.compare_text(result, name, before, after, scope=name)


def _has_texts(value: Json) -> bool:
    if isinstance(value, str):
        return False
    return is_chat(value) or any(
        "\n" in text or lane_sizes(spans_of(text)) for _, text in strings(value)
    )


def _unpaired(result: Comparison, name: str, value: Json, *, added: bool) -> list[Block]:
    blocks = output_alone(value, added=added)
    if added:
        result.report("output_added", "review", name, "added", (name, spell(value)))
        for block in blocks:
            texts.note_edits(result, "text_changed", block, name)
    else:
        result.report("output_removed", "urgent", name, "removed", (name,))
    report = texts.report_added if added else texts.report_removed
    for lane, size in lane_sizes([s for _, text in strings(value) for s in spans_of(text)]).items():
        report(result, f"{name}, lane {lane}", lane, size, (lane,))
    return blocks


def output_alone(value: Json, *, added: bool) -> list[Block]:
    readable = isinstance(value, str) or _has_texts(value)
    return blocks_alone(value if readable else pretty(value), added=added)
