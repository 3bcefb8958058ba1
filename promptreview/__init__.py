"""Review what changed in an LLM product's recorded test fixtures.

The names in `__all__` are the whole Python API. They load on first use, so that the command
starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptreview.recording.capture.assert_prompt import assert_prompt
    from promptreview.recording.record.decorator import record
    from promptreview.recording.record.given import agiven, given
    from promptreview.recording.record.marks import label, lane, require, shape
    from promptreview.recording.record.tool_calls import Calls

__version__ = "0.3.0"
# Where each name is defined, under `promptreview.recording`.
_MODULES = {
    "Calls": "record.tool_calls",
    "agiven": "record.given",
    "assert_prompt": "capture.assert_prompt",
    "given": "record.given",
    "label": "record.marks",
    "lane": "record.marks",
    "record": "record.decorator",
    "require": "record.marks",
    "shape": "record.marks",
}
__all__ = [
    "Calls",
    "agiven",
    "assert_prompt",
    "given",
    "label",
    "lane",
    "record",
    "require",
    "shape",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _MODULES[name]
    globals()[name] = getattr(import_module(f"{__name__}.recording.{module}"), name)
    return globals()[name]
