"""Two tool-call snapshots: the calls are aligned first, then their arguments compared."""

import re
from dataclasses import replace

from promptreview.compare import volatile
from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.matching.pairing import Item, align
from promptreview.compare.other_fields import compare_unread_of_call
from promptreview.compare.prompts import masked
from promptreview.compare.result import Block, Comparison, Section
from promptreview.compare.text.comparing import compare_text
from promptreview.compare.text.lanes import block_of
from promptreview.compare.values import ValuePair, show, unequal_values
from promptreview.formats.documents import Call, Json, Snapshot
from promptreview.formats.jsontext import compact, pretty

_GENERATED = {"output", "output_text", "result", "response", "llm", "end", "fingerprint"}
_GIVEN = {"input", "inputs", "config", "params", "parameters"}
# Finds `steps` and `output` in `steps[0].output`. `llm.temperature` does not count as `llm`,
# because it is a setting and not the model's output.
_OWN_FIELD = re.compile(r"(?:^|\]\.)(?!llm\.)([^.\[]+)")


def compare_snapshots(result: Comparison, old: Snapshot, new: Snapshot) -> None:
    (old_calls, old_rest), (new_calls, new_rest) = (
        _split_by_interest(result, each) for each in (old, new)
    )
    if old_rest != new_rest:
        result.hide(
            "other tools",
            "not in only_tools",
            *(", ".join(call.name for call in side) for side in (old_rest, new_rest)),
        )
    section = Section("tool calls", [], "calls")
    result.sections.append(section)
    items = (
        [Item(call.name, compact(_arguments(result, call))) for call in side]
        for side in (old_calls, new_calls)
    )
    for old_index, new_index, moved in align(*items):
        if old_index is not None and new_index is not None:
            block = _compare_calls(result, new_index, old_calls[old_index], new_calls[new_index])
            if moved:
                block.moved, name = True, new_calls[new_index].name
                message = f"moved from position {old_index + 1} to {new_index + 1}"
                finding = Finding.of(
                    Kind.CALL_MOVED, _place(new_index, new_calls[new_index]), message, tool=name
                )
                result.report(
                    finding, (name, old_index, new_index), title=f"call {name}: {message}"
                )
        elif old_index is not None:
            block = _unpaired(result, old_index, old_calls[old_index], added=False)
        else:
            assert new_index is not None
            block = _unpaired(result, new_index, new_calls[new_index], added=True)
        section.blocks.append(block)
    for pair in unequal_values(*masked(result, "run", old.context, new.context)):
        _context(result, pair)


def call_block(index: int, call: Call, *, added: bool) -> Block:
    text = pretty(call.arguments)
    return block_of(_place(index, call), *((None, text) if added else (text, None)))


def _split_by_interest(result: Comparison, snapshot: Snapshot) -> tuple[list[Call], list[Call]]:
    only = result.rules.settings.only_tools
    wanted = [call for call in snapshot.calls if not only or call.name in only]
    return wanted, [call for call in snapshot.calls if only and call.name not in only]


def _arguments(result: Comparison, call: Call) -> Json:
    return result.rules.without_masked(call.arguments)


def _place(index: int, call: Call) -> str:
    return f"call {index + 1} ({call.name})"


def _compare_calls(result: Comparison, index: int, old: Call, new: Call) -> Block:
    where, reported = _place(index, new), len(result.findings)
    block = block_of(where, pretty(old.arguments), pretty(new.arguments))
    for pair in unequal_values(*masked(result, where, old.arguments, new.arguments)):
        _changed(
            result, Kind.ARGUMENT_CHANGED, f"{where}, {pair.path or 'arguments'}", pair, new.name
        )
    if block.hunks and len(result.findings) == reported:
        block = replace(block, hunks=[], hidden_because="masked")
    if compact(old.error) != compact(new.error):
        result.report_value(
            Kind.CALL_FAILED,
            f"{where}, error",
            ValuePair("error", "", old.error, new.error),
            new.name,
        )
    for pair in unequal_values(old.result, new.result, "result"):
        result.hide_value(f"{where}, {pair.path}", "what the tool answered", pair)
    compare_unread_of_call(result, where, old, new)
    return block


def _changed(result: Comparison, kind: Kind, where: str, pair: ValuePair, scope: str) -> None:
    if pair.is_prose:
        named = f"{scope}, {pair.path}"
        blocks = compare_text(result, where, pair.old, pair.new, scope=named, kind=kind)
        result.sections.append(Section(where, blocks))
    else:
        result.report_value(kind, where, pair, scope)


def _unpaired(result: Comparison, index: int, call: Call, *, added: bool) -> Block:
    kind, verb = (Kind.CALL_ADDED, "added") if added else (Kind.CALL_REMOVED, "removed")
    arguments = _arguments(result, call)
    message, facts = f"{verb}, with {show(arguments)}", (call.name, compact(arguments))
    finding = Finding.of(kind, _place(index, call), message, tool=call.name)
    result.report(finding, facts, title=f"call {call.name}: {verb}", **{verb: compact(arguments)})
    return call_block(index, call, added=added)


def _context(result: Comparison, pair: ValuePair) -> None:
    steps = set(pair.path.replace("[", ".").split("."))
    # Only those fields can be the recorder's. A nested one, as in `prompt.version`, is the
    # product's.
    own_fields = {each[1] for each in _OWN_FIELD.finditer(pair.path)}
    is_chosen = steps & _GIVEN or (pair.key == "id" and "id" not in own_fields)
    reason = None if is_chosen else volatile.reason_in_snapshot(pair.key)
    if pair.path == "promptreview":
        reason = "the format's version"
    if reason or own_fields & _GENERATED or "tool_calls" in steps:
        result.hide_value(pair.path, reason or "generated content", pair)
    else:
        _changed(result, Kind.CONTEXT_CHANGED, pair.path, pair, "run")
