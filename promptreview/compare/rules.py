"""What a project's settings mean for a comparison: masks, enum paths and tools of interest."""

import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from promptreview.compare.patterns import PROCESS_BUDGET, MaskBudget, compile_all
from promptreview.config import Settings
from promptreview.errors import PromptReviewError
from promptreview.formats.documents import Json
from promptreview.limits import NESTING


@dataclass(frozen=True)
class Rules:
    settings: Settings = field(default_factory=Settings)
    # Enum paths and values that other committed cassettes hold, and that are therefore not new.
    known_values: frozenset[tuple[str, str]] = frozenset()
    budget: MaskBudget = PROCESS_BUDGET

    def without_masked(self, value: Json) -> Json:
        """A copy that lacks whatever the JSONPath masks select."""
        if not self.settings.mask_paths or not isinstance(value, dict | list):
            return value
        value = copy.deepcopy(value)
        nodes = [node for path in self.settings.mask_paths for node in _query(path).find(value)]
        for location in sorted({node.location for node in nodes}, key=len, reverse=True):
            if not location:
                return None
            parent = value
            for step in location[:-1]:
                parent = parent[step]
            if isinstance(parent, dict):
                del parent[location[-1]]
            else:
                parent[location[-1]] = None
        return value

    def masked_spans(self, text: str) -> list[tuple[int, int]]:
        return self.budget.spans(self.settings.mask_patterns, text)

    def same_when_masked(self, old: Json, new: Json) -> bool:
        if not self.settings.mask_patterns or not isinstance(old, str) or not isinstance(new, str):
            return False
        return self._unmasked_pieces(old) == self._unmasked_pieces(new)

    def _unmasked_pieces(self, text: str) -> list[str]:
        pieces, position = [], 0
        for start, end in sorted(self.masked_spans(text)):
            pieces.append(text[position:start])
            position = max(position, end)
        return [*pieces, text[position:]]


def check_masks(settings: Settings) -> None:
    for path in settings.mask_paths:
        _query(path)
    compile_all(settings.mask_patterns)


@lru_cache(maxsize=256)
def _query(path: str) -> Any:
    import jsonpath_rfc9535  # It is slow to import, and most projects have no masks.

    environment = jsonpath_rfc9535.JSONPathEnvironment()
    environment.max_recursion_depth = 2 * NESTING
    try:
        return environment.compile(path)
    except jsonpath_rfc9535.JSONPathError as error:
        raise PromptReviewError(f"mask_paths: {path!r} is not a JSONPath: {error}") from None
