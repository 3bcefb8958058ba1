"""Mask patterns: what they may cost to compile, and to search with."""

import re
import time
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import Any

from promptreview.errors import CostlyPatternError, PromptReviewError

BUDGET_SECONDS = 2.0
# The time that a search may take without using the budget. Ordinary patterns need a tenth of it.
_SECONDS_A_SEARCH = 200e-6
_SECONDS_A_CHARACTER = 2e-6
# About 30 MB once compiled.
_MOST_PIECES = 100_000
_PIECE = re.compile(
    r"(?P<blank>\s|\(\?#[^)]*\))|\{(?P<least>[\d\s]*)(?:,[\d\s]*)?\}[+?]?|(?P<repeat>[*+?])[+?]?"
    r"|\\.|\[\^?\]?(?>\\.|\[:\w+:\]|[^\]\\])*+\]|.",
    re.DOTALL,
)
_VERBOSE = re.compile(r"\(\?\w*x")
# With full case folding, a set also stands for about 100 strings such as "ss".
_FULL_FOLDING = re.compile(r"\(\?\w*(?:f|V1)")
_COMMENT = re.compile(r"(\\.|\[(?>\\.|[^\]\\])*+\])|#.*")


class MaskBudget:
    """Limits the time that mask patterns may take in one command, test session or upload.

    Each search gets some time for its length, and only what goes beyond that uses the budget. Once
    the budget is spent, searching raises an error. If `refuses` is given and the slow pattern is
    not in it, there is no error, and the masks hide nothing from then on.
    """

    def __init__(self, refuses: Collection[str] | None = None) -> None:
        self._refuses = refuses
        self._left = BUDGET_SECONDS
        self._spent: Counter[str] = Counter()
        self._culprit = ""
        # Set when the budget is spent or a pattern is too large.
        self.problem = ""
        self.searches_skipped = 0

    def spans(self, patterns: Sequence[str], text: str) -> list[tuple[int, int]]:
        if not patterns:
            return []
        try:
            if not self.problem:
                searches = zip(patterns, compile_all(tuple(patterns)), strict=True)
                return [span for each in searches for span in self._search(*each, text)]
        except CostlyPatternError as error:
            self.problem, self._culprit = str(error), error.pattern
        if self._refuses is None or self._culprit in self._refuses:
            raise CostlyPatternError(self.problem, self._culprit)
        self.searches_skipped += 1
        return []

    def _search(self, pattern: str, compiled: Any, text: str) -> list[tuple[int, int]]:
        allowed = self._left + _SECONDS_A_SEARCH + _SECONDS_A_CHARACTER * len(text)
        started = time.thread_time()
        spans = _search_within(compiled, text, allowed)
        used = time.thread_time() - started
        self._spent.update({pattern: round(used * 1e6)})
        self._left = min(allowed - used, BUDGET_SECONDS)
        if spans is None or self._left < 0:
            slowest = self._spent.most_common(1)[0][0]
            raise CostlyPatternError(
                f"mask_patterns: {_quoted(slowest)} is too slow. Rewrite or remove it; a repeat "
                "inside a repeat is the usual cause",
                slowest,
            )
        return spans


# A command or a test session is one process. The server makes a budget for each piece of work.
PROCESS_BUDGET = MaskBudget()


def _search_within(compiled: Any, text: str, seconds: float) -> list[tuple[int, int]] | None:
    started, timeout = time.thread_time(), seconds
    while time.thread_time() - started <= seconds / 2:
        try:
            return [match.span() for match in compiled.finditer(text, timeout=timeout)]
        except TimeoutError:
            timeout *= 2  # `regex` also counts the time of other threads.
    return None


@lru_cache(maxsize=64)
def compile_all(patterns: tuple[str, ...]) -> list[Any]:
    if sum(map(_pieces, patterns)) > _MOST_PIECES:
        largest = max(patterns, key=_pieces)
        raise CostlyPatternError(
            f"mask_patterns: {_quoted(largest)} is too large: with their repeats written out, "
            f"the patterns have more than {_MOST_PIECES:,} pieces. Use + or * for a large count",
            largest,
        )
    return [_compile(pattern) for pattern in patterns]


def _compile(pattern: str) -> Any:
    import regex  # It is slow to import, and most projects have no masks.

    try:
        return regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise PromptReviewError(f"mask_patterns: {pattern!r} does not compile: {error}") from None


def _pieces(pattern: str) -> int:
    """Estimates the compiled size. `regex` unrolls repeats, so (a{10}){10} is over 100 pieces."""
    if _VERBOSE.search(pattern):
        pattern = _COMMENT.sub(r"\1", pattern)
    set_size = 100 if _FULL_FOLDING.search(pattern) else 1
    # The size of each group that is open, and of what a repeat would apply to.
    groups, last = [0], 0
    for piece in _PIECE.finditer(pattern):
        if piece["least"] is not None or piece["repeat"]:
            least = "".join((piece["least"] or "").split()).lstrip("0")[:10]
            groups[-1] += last * (int(least) if least else piece["repeat"] == "+")
            last = 0
        elif piece[0] == "(":
            groups.append(0)
            last = 0
        elif not piece["blank"]:
            is_end = piece[0] == ")" and len(groups) > 1
            last = groups.pop() + 1 if is_end else set_size if piece[0][0] == "[" else 1
            groups[-1] += last
        if groups[-1] > _MOST_PIECES**2:
            break
    return sum(groups)


def _quoted(pattern: str) -> str:
    """As it stands in the settings, where `repr` would double each backslash."""
    return f"'{pattern}'" if pattern.isprintable() else repr(pattern)
