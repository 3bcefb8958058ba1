"""pydantic-ai's `TestModel`, `FunctionModel` and your own models, at `request`."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

from promptreview.recording.capture.fake_models.calls import fields_of, telling, wrap_subclasses

_FAKES = ("pydantic_ai.models.test", "pydantic_ai.models.function")
# What a model reads of a part. Its other fields are times and the framework's own notes.
_PART_FIELDS = ("content", "tool_name", "tool_call_id", "args")
_ROLES = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}


def watch(module: ModuleType) -> None:
    wrappers = dict.fromkeys(("request", "request_stream"), telling(_request))
    wrap_subclasses(module.Model, wrappers, _is_real)


def _is_real(kind: type) -> bool:
    return kind.__module__.startswith("pydantic_ai.") and kind.__module__ not in _FAKES


def _request(
    model: Any,
    /,
    messages: Any,
    model_settings: Any,
    model_request_parameters: Any,
    *_: Any,
    **__: Any,
) -> dict[str, Any]:
    settings, parameters = model.prepare_request(model_settings, model_request_parameters)
    parts = getattr(parameters, "instruction_parts", None) or ()
    said = (each.instructions for each in messages[::-1] if getattr(each, "instructions", None))
    output = parameters.output_object
    return {
        "instructions": "\n\n".join(part.content for part in parts) or next(said, None),
        "messages": [_message(part) for each in messages for part in each.parts],
        "tools": [*_tools(parameters)],
        "output": output and fields_of(output, ("name", "description", "json_schema", "strict")),
        **fields_of(parameters, ("thinking",)),
        **{name: value for name, value in (settings or {}).items() if name != "extra_headers"},
    }


def _tools(parameters: Any) -> Iterator[Any]:
    for tool in (*parameters.function_tools, *parameters.output_tools):
        definition = fields_of(tool, ("name", "description", "strict"))
        yield definition | {"parameters": tool.parameters_json_schema}
    # Earlier versions call them built-in.
    for tools in fields_of(parameters, ("native_tools", "builtin_tools")).values():
        yield from ({"type": tool.kind, **vars(tool)} for tool in tools)


def _message(part: Any) -> dict[str, Any]:
    kind = part.part_kind
    if kind.endswith("-call"):
        function = {"name": part.tool_name, "arguments": part.args_as_json_str()}
        return {
            "role": "assistant",
            "tool_calls": [{"id": part.tool_call_id, "function": function}],
        }
    if kind.endswith("-return") or kind == "retry-prompt":
        text = part.model_response() if kind == "retry-prompt" else part.model_response_str()
        if part.tool_name is None:
            return {"role": "user", "content": text}
        return {"role": "tool", "tool_call_id": part.tool_call_id, "content": text}
    return {"role": _ROLES.get(kind, kind), **fields_of(part, _PART_FIELDS)}
