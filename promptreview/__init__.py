"""Review what changed in an LLM product's recorded test fixtures.

The names in `__all__` are the whole Python API. They load on first use, so that the command
starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptreview.recording.calls import Calls
    from promptreview.recording.capture.asserting import assert_prompt
    from promptreview.recording.marks import label, lane, require, shape
    from promptreview.recording.recorder import record
    from promptreview.recording.world import agiven, given

__version__ = "0.2.0"
# The module in `recording` of each name that is not in `marks`.
_MODULES = {
    "Calls": "calls",
    "agiven": "world",
    "assert_prompt": "capture.asserting",
    "given": "world",
    "record": "recorder",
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
    module = _MODULES.get(name, "marks")
    globals()[name] = getattr(import_module(f"{__name__}.recording.{module}"), name)
    return globals()[name]
