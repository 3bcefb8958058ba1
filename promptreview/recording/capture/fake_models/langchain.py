"""LangChain's chat models, at the methods that its guide has a custom model implement."""

import weakref
from contextlib import suppress
from types import ModuleType
from typing import Any

from promptreview.recording.capture.fake_models.calls import telling, wrap_subclasses

# A fake's `bind_tools` often drops the tools or keeps only their names, so its arguments are kept
# here. The key is the id of the list that it bound, or else of the model that it returned.
_bound: dict[int, dict[str, Any]] = {}
# Lists have no weak references. While they live, nothing else can get their ids.
_lists: list[object] = []


def watch(module: ModuleType) -> None:
    calls = dict.fromkeys(("_generate", "_agenerate", "_stream", "_astream"), telling(_request))
    wrap_subclasses(module.BaseChatModel, calls | {"bind_tools": _binding}, _is_real)


def _is_real(kind: type) -> bool:
    package = kind.__module__.partition(".")[0]
    is_integration = package.startswith("langchain_") and package != "langchain_core"
    return is_integration and "fake" not in f"{kind.__module__}{kind.__name__}".lower()


def _binding(method: Any, _model: Any, args: Any, kwargs: Any) -> Any:
    result = method(*args, **kwargs)
    given = kwargs | {"tools": args[0]} if args else dict(kwargs)
    if tools := getattr(result, "kwargs", {}).get("tools"):
        _lists.append(tools)
        _bound[id(tools)] = given
        return result
    model = getattr(result, "bound", result)
    with suppress(TypeError):
        weakref.finalize(model, _bound.pop, id(model), None)
        _bound[id(model)] = given
    return result


def _request(
    model: Any, /, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any
) -> dict[str, Any]:
    from langchain_core.messages import convert_to_openai_messages

    options |= _bound.get(id(options.get("tools") or model), {})
    return {
        "messages": convert_to_openai_messages(messages),
        "tools": [*map(_tool, options.pop("tools", None) or ())],
        "stop": stop,
        # Those with "ls_" are for LangSmith.
        **{name: value for name, value in options.items() if not name.startswith("ls_")},
    }


def _tool(tool: Any) -> Any:
    from langchain_core.utils.function_calling import convert_to_openai_tool

    # A provider's own tools come as dicts, which the converter may refuse.
    return tool if isinstance(tool, dict) else convert_to_openai_tool(tool)
