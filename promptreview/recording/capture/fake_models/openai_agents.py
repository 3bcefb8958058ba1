"""The OpenAI Agents SDK, at the two methods of its `Model` interface."""

from types import ModuleType
from typing import Any

from promptreview.recording.capture.fake_models.calls import telling, wrap_subclasses


def watch(module: ModuleType) -> None:
    # A product's own package may be called "agents" too.
    if hasattr(module, "ModelTracing"):
        wrappers = dict.fromkeys(("get_response", "stream_response"), telling(_request))
        wrap_subclasses(module.Model, wrappers, _is_real)


def _is_real(kind: type) -> bool:
    return kind.__module__.startswith(("agents.models.", "agents.extensions."))


def _request(
    _model: Any,
    /,
    system_instructions: Any,
    input: Any,
    model_settings: Any,
    tools: Any,
    output_schema: Any,
    handoffs: Any,
    *_: Any,
    prompt: Any = None,
    **__: Any,
) -> dict[str, Any]:
    from agents.models.openai_responses import Converter

    settings = model_settings.to_json_dict()
    is_text = output_schema is None or output_schema.is_plain_text()
    return {
        "instructions": system_instructions,
        "input": [{"role": "user", "content": input}] if isinstance(input, str) else input,
        "tools": Converter.convert_tools(tools, handoffs).tools,
        "output_schema": None if is_text else output_schema.json_schema(),
        "prompt": prompt,
        **{name: value for name, value in settings.items() if name != "extra_headers"},
    }
