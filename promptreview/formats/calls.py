"""Tool-call snapshots: this project's, agentsnap's four layouts, agentprdiff's and agentdelta's."""

import re
from dataclasses import replace

from promptreview.formats.documents import Call, Json, Snapshot
from promptreview.formats.jsontext import unfold
from promptreview.formats.leftovers import by_key, left_over
from promptreview.formats.prompt import check_version, join_texts

_LIST_KEYS = ("calls", "tool_calls", "trace", "tools")
_ARGUMENT_KEYS = ("arguments", "args", "input")
_RESULT_KEYS = ("result", "output", "result_hash")
_CALL_KEYS = {
    *("name", "function", "error", "id", "type", "kind"),
    *("step", "index", "latency_ms", "timestamp"),
    *_ARGUMENT_KEYS,
    *_RESULT_KEYS,
}
_RUN_KEYS = {"name", "model", "input", "output", "error", "version", *_LIST_KEYS}
_CALL_TEXT = re.compile(r"([^(]+)\((.*)\)", re.DOTALL)
# Keys that only a snapshot has, for telling one with no calls from any other JSON object.
_SNAPSHOT_KEYS = {"promptreview", "recorded_at", "fingerprint", "case_name", "run_id"}


def read(value: Json) -> Snapshot | None:
    """None unless it is surely a snapshot, since a snapshot's results and prose are hidden."""
    match value:
        case [{"type": "trace_meta"}, *records] if all(isinstance(r, dict) for r in records):
            return _agentdelta(value)
        case [_, *_] if _are_plainly_calls(value):
            return Snapshot(tuple(map(_call, value)))
        case dict():
            return _with_context(value)
    return None


def _with_context(value: dict[str, Json]) -> Snapshot | None:
    unread: dict[str, Json] = {}
    if "promptreview" in value:
        check_version(value)
        value = join_texts(value, unread)
    for key in _LIST_KEYS:
        steps = value.get(key)
        if not isinstance(steps, list):
            continue
        calls = [step for step in steps if _is_call(step)]
        is_known = value.keys() & _SNAPSHOT_KEYS or value.keys() == {"name", "calls"}
        if is_known or (value.keys() <= _RUN_KEYS and calls and _are_plainly_calls(calls)):
            context = {name: item for name, item in value.items() if name != key}
            if others := [step for step in steps if not _is_call(step)]:
                context["model_calls"] = others
            for call in map(_function, calls):
                if unknown := {name: call[name] for name in call.keys() - _CALL_KEYS}:
                    context.setdefault(f"calls of {call['name']}", []).append(unknown)
            return Snapshot(tuple(map(_call, calls)), context, unread)
    return None


def _are_plainly_calls(steps: list[Json]) -> bool:
    if not all(_is_call(step) and _function(step).keys() <= _CALL_KEYS for step in steps):
        return False
    # A name with an input and an output may as well be an evaluation case.
    return any(_function(step).keys() & {"args", "arguments", "type", "kind"} for step in steps)


def _is_call(step: Json) -> bool:
    if not isinstance(step, dict) or "llm" in (step.get("kind"), str(step.get("type"))[:3]):
        return False
    return isinstance(_function(step).get("name"), str)


def _function(step: dict[str, Json]) -> dict[str, Json]:
    """OpenAI wraps a call's name and arguments in `function`."""
    return step | step["function"] if isinstance(step.get("function"), dict) else step


def _call(step: dict[str, Json]) -> Call:
    # Unknown keys are left out here. `_with_context` keeps them.
    rest = {key: item for key, item in _function(step).items() if key in _CALL_KEYS}
    if isinstance(step.get("function"), dict):
        rest.pop("function")
        rest["beside function"] = {key: step[key] for key in step["function"] if key in step}
    arguments: Json = next((rest.pop(key) for key in _ARGUMENT_KEYS if key in rest), {})
    result = next((rest.pop(key) for key in _RESULT_KEYS if key in rest), None)
    name, error = rest.pop("name"), rest.pop("error", None)
    return Call(name, unfold(arguments), result, error, left_over(rest))


def _agentdelta(records: list[dict[str, Json]]) -> Snapshot:
    calls: list[Call] = []
    context: dict[str, Json] = {"meta": records[0]}
    rest: dict[str, list[dict[str, Json]]] = {}
    for node in map(dict, records[1:]):
        kind = node.pop("type", "record")
        rest.setdefault(f"{kind}s", []).append(node)
        if kind != "node":
            continue
        role, content = str(node.pop("node_type", None)), node.pop("content", None)
        if role == "tool_call":
            parsed = _CALL_TEXT.fullmatch(str(content))
            calls.append(Call(parsed[1], unfold(parsed[2])) if parsed else Call(str(content), None))
        elif role == "tool_return" and calls and calls[-1].result is None:
            calls[-1] = replace(calls[-1], result=content)
        else:
            key = {"start": "input", "meta": "nodes"}.get(role, role)
            context.setdefault(key, []).append(content)
    return Snapshot(tuple(calls), context, {kind: by_key(each) for kind, each in rest.items()})
