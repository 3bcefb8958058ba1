"""Two tool-call snapshots: the calls are aligned first, then their arguments compared."""

from dataclasses import replace

from promptreview.compare import volatile
from promptreview.compare.align import Item, align
from promptreview.compare.lanes import block_of
from promptreview.compare.parts import is_prose
from promptreview.compare.prompts import masked
from promptreview.compare.result import Block, Comparison, Section
from promptreview.compare.texts import compare_text
from promptreview.compare.values import Difference, differences, show
from promptreview.formats.documents import Call, Json, Snapshot
from promptreview.formats.jsontext import compact, pretty

_GENERATED = {"output", "output_text", "result", "response", "llm", "end", "meta", "fingerprint"}
_BOOKKEEPING = {"metadata", "version", "promptreview"}


def compare_snapshots(result: Comparison, old: Snapshot, new: Snapshot) -> None:
    (left, old_rest), (right, new_rest) = (_split_by_interest(result, each) for each in (old, new))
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
        for side in (left, right)
    )
    for before, after, moved in align(*items):
        if before is not None and after is not None:
            block = _pair(result, after, left[before], right[after])
            if moved:
                block.moved, name = True, right[after].name
                message = f"moved from position {before + 1} to {after + 1}"
                result.report(
                    "call_moved",
                    "review",
                    _place(after, right[after]),
                    message,
                    (name, before, after),
                    tool=name,
                )
        elif before is not None:
            block = _unpaired(result, before, left[before], added=False)
        else:
            assert after is not None
            block = _unpaired(result, after, right[after], added=True)
        section.blocks.append(block)
    for change in differences(*masked(result, "run", old.context, new.context)):
        _context(result, change)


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


def _pair(result: Comparison, index: int, old: Call, new: Call) -> Block:
    where, reported = _place(index, new), len(result.findings)
    block = block_of(where, pretty(old.arguments), pretty(new.arguments))
    for change in differences(*masked(result, where, old.arguments, new.arguments)):
        _changed(
            result, "argument_changed", f"{where}, {change.path or 'arguments'}", change, new.name
        )
    if block.edits and len(result.findings) == reported:
        block = replace(block, edits=[], excuse="masked")
    if compact(old.error) != compact(new.error):
        result.report_value(
            "call_failed",
            f"{where}, error",
            Difference("error", "", old.error, new.error),
            new.name,
        )
    for change in differences(old.result, new.result, "result"):
        result.hide_value(f"{where}, {change.path}", "what the tool answered", change)
    return block


def _changed(result: Comparison, kind: str, where: str, change: Difference, scope: str) -> None:
    old, new = change.old, change.new
    if isinstance(old, str) and isinstance(new, str) and (is_prose(old) or is_prose(new)):
        blocks = compare_text(result, where, old, new, scope=f"{scope}, {change.path}", kind=kind)
        result.sections.append(Section(where, blocks))
    else:
        result.report_value(kind, where, change, scope)


def _unpaired(result: Comparison, index: int, call: Call, *, added: bool) -> Block:
    kind, verb = ("call_added", "added") if added else ("call_removed", "removed")
    arguments = _arguments(result, call)
    message, identity = f"{verb}, with {show(arguments)}", (call.name, compact(arguments))
    result.report(
        kind,
        "review" if added else "urgent",
        _place(index, call),
        message,
        identity,
        tool=call.name,
    )
    return call_block(index, call, added=added)


def _context(result: Comparison, change: Difference) -> None:
    steps = set(change.path.replace("[", ".").split("."))
    reason = volatile.reason(change.key)
    if reason or steps & (_GENERATED | _BOOKKEEPING) or "tool_calls" in steps:
        result.hide_value(change.path, reason or "generated content", change)
    else:
        _changed(result, "context_changed", change.path, change, "run")
