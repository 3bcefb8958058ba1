"""The other version of a fixture, which shows what belonged where a flaw now stands."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from promptreview.flaws.sent import Sent, Tool

_LEFT, _RIGHT = 24, 10
_NEXT_VALUE = re.compile(r"\n|(?<=.)(?:[{$]|None|undefined|null)")
_LONGEST_VALUE = 300
_MOST_TRIES = 20


@dataclass
class Other:
    """Empty for a fixture by itself."""

    sent: Sequence[Sent] = ()
    # Its texts that this version lacks.
    texts: Sequence[str] = ()
    # False while looking for what a change has mended.
    is_older: bool = True
    # In characters. Thousands of texts must not each search thousands of others.
    _left_to_search: int = 200_000_000

    @cached_property
    def text(self) -> str:
        return "\n\0\n".join(("", *self.texts, ""))

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for each in self.sent for tool in each.tools}

    def after(self, words: str) -> Iterator[str]:
        """What follows these words, wherever they stand."""
        self._left_to_search -= len(self.text)
        return islice(self._after(words), _MOST_TRIES if self._left_to_search > 0 else 0)

    def has(self, words: str) -> bool:
        return next(self.after(words), None) is not None

    def _after(self, words: str) -> Iterator[str]:
        at = self.text.find(words)
        while at >= 0:
            at += len(words) or 1
            yield self.text[at : at + _LONGEST_VALUE].partition("\0")[0]
            at = self.text.find(words, at)

    def value_at(self, text: str, start: int, end: int) -> str:
        """What it has in place of `text[start:end]`, between the same words. Empty if nothing."""
        left, found = text[max(start - _LEFT, 0) : start], text[start:end]
        # Another value may have changed on the line above.
        own_line = left.rpartition("\n")[2]
        left = f"\n{own_line}" if "\n" in left and len(own_line.strip()) > 3 else left
        # So may the next value on this line.
        right = _NEXT_VALUE.split(text[end : end + _RIGHT])[0] or "\n"
        if len((left + right).strip()) < 4:
            return ""
        following = list(self.after(left or "\0\n"))
        if any(each.startswith(found) for each in following):
            return ""
        for each in following:
            value, has_right, _ = each.partition(right)
            if has_right and value.strip() and "\n" not in value and found not in value:
                return value.strip()
        return ""
