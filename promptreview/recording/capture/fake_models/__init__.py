"""Seeing what a framework hands to a fake model: one module a framework."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from types import ModuleType

import wrapt

from promptreview.recording.capture.fake_models.calls import Listener, listeners

# From the module that defines a framework's models to the one here that watches them.
_WATCHERS = {
    "langchain_core.language_models.chat_models": "langchain",
    "pydantic_ai.models": "pydantic_ai",
    "agents.models.interface": "openai_agents",
}


@cache
def watch_frameworks() -> None:
    """Before the tests are imported, since a product may bind its tools on import."""
    for module, ours in _WATCHERS.items():
        wrapt.register_post_import_hook(partial(_watch, ours), module)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    watch_frameworks()
    listeners.append(listener)
    try:
        yield
    finally:
        listeners.remove(listener)


def _watch(ours: str, module: ModuleType) -> None:
    import_module(f"{__name__}.{ours}").watch(module)
