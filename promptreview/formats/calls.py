"""Tool-call snapshots: this project's, agentsnap's four, agentprdiff's and agentdelta's."""

import re

from promptreview.formats.documents import Call, Json, Snapshot
from promptreview.formats.jsontext import unfold
from promptreview.formats.prompt import check_version, join_texts

_LIST_KEYS = ("calls", "tool_calls", "trace", "tools")
_ARGUMENT_KEYS = ("arguments", "args", "input")
_RESULT_KEYS = ("result", "output", "result_hash")
_CALL_TEXT = re.compile(r"([^(]+)\((.*)\)", re.DOTALL)
# Keys that only a snapshot has, for telling one with no calls from any other JSON object.
_SNAPSHOT_KEYS = {"promptreview", "recorded_at", "fingerprint", "case_name"}


def read(value: Json) -> Snapshot | None:
    match value:
        case [{"type": "trace_meta"}, *records] if all(isinstance(r, dict) for r in records):
            return _agentdelta(value)
        case [_, *_] if all(_is_call(step) for step in value):
            return Snapshot(tuple(map(_call, value)))
        case dict():
            return _with_context(value)
    return None


def _with_context(value: dict[str, Json]) -> Snapshot | None:
    if "promptreview" in value:
        check_version(value)
        value = join_texts(value)
    for key in _LIST_KEYS:
        steps = value.get(key)
        if not isinstance(steps, list):
            continue
        calls = [step for step in steps if _is_call(step)]
        if calls or value.keys() & _SNAPSHOT_KEYS or value.keys() == {"name", "calls"}:
            context = {name: item for name, item in value.items() if name != key}
            if others := [step for step in steps if not _is_call(step)]:
                context["model_calls"] = others
            return Snapshot(tuple(map(_call, calls)), context)
    return None


def _is_call(step: Json) -> bool:
    if not isinstance(step, dict) or "llm" in (step.get("kind"), str(step.get("type"))[:3]):
        return False
    step = _function(step)
    return isinstance(step.get("name"), str) and any(key in step for key in _ARGUMENT_KEYS)


def _function(step: dict[str, Json]) -> dict[str, Json]:
    """OpenAI wraps a call's name and arguments in `function`."""
    return step | step["function"] if isinstance(step.get("function"), dict) else step


def _call(step: dict[str, Json]) -> Call:
    step = _function(step)
    arguments = next(step[key] for key in _ARGUMENT_KEYS if key in step)
    result = next((step[key] for key in _RESULT_KEYS if key in step), None)
    return Call(step["name"], unfold(arguments), result, step.get("error"))


def _agentdelta(records: list[dict[str, Json]]) -> Snapshot:
    calls: list[Call] = []
    context: dict[str, Json] = {"meta": records[0]}
    for node in records:
        if node.get("type") != "node":
            continue
        role, content = str(node.get("node_type")), node.get("content")
        if role == "tool_call":
            parsed = _CALL_TEXT.fullmatch(str(content))
            calls.append(Call(parsed[1], unfold(parsed[2])) if parsed else Call(str(content), None))
        elif role == "tool_return" and calls and calls[-1].result is None:
            calls[-1] = Call(calls[-1].name, calls[-1].arguments, content)
        else:
            key = {"start": "input", "meta": "nodes"}.get(role, role)
            context.setdefault(key, []).append(content)
    return Snapshot(tuple(calls), context)
