"""The line that introduces a list or a paragraph, such as "You must never:"."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import lru_cache
from itertools import accumulate

LIST_ITEM = re.compile(r"[ \t]*(?:[-*+•]|\d{1,3}[.)])[ \t]")
SENTENCE_END = re.compile(r"[.!?](?<!\be\.g\.)(?<!\bi\.e\.)[\"')\]*]*\s+|[。！？]\s*")
_OPENS_JSON = re.compile(r'(?:"([^"]*)": )?[{\[]')
_LONGEST = 150
_MOST_LEVELS = 20
# The lines of a longer text would take too much memory, so only those nearby are read.
_LONGEST_OUTLINE = 4_000_000
_NEARBY = 5_000


def lead_in(text: str, at: int) -> str:
    """At this offset. In a nested list or in JSON that is several lines: "properties: amount:"."""
    return _joined(_leads_at(text, at))


def condition_at(text: str, at: int) -> str:
    """The part of the lead-in that changes what a sentence means: "You may:", and no heading."""
    return _joined(filter(ends_open, _leads_at(text, at)))


def ends_open(line: str) -> bool:
    """True of "You may:", whose sentence goes on in the lines under it."""
    return line.rstrip().rstrip("*_").endswith((":", "："))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _leads_at(text: str, at: int) -> list[str]:
    if len(text) <= _LONGEST_OUTLINE:
        return _outline(text).leads_at(at)
    start = max(at - _NEARBY, 0)
    return _Outline(text[start : at + _NEARBY]).leads_at(at - start)


def _joined(leads: Iterable[str]) -> str:
    return " ".join(filter(None, leads))[-_LONGEST:]


class _Outline:
    """Remembers its answers, so that asking about every line of a long list stays quick."""

    def __init__(self, text: str) -> None:
        self._lines = [*text.splitlines(keepends=True), ""]
        self._ends = list(accumulate(map(len, self._lines[:-1])))
        self._is_open = not text.endswith("\n")
        self._leads: dict[int, list[str]] = {}

    def leads_at(self, at: int) -> list[str]:
        """Outermost first."""
        number = bisect_right(self._ends, at)
        if self._is_open and number == len(self._ends):
            number = max(number - 1, 0)
        if number not in self._leads:
            self._leads[number] = self._find(number)
        return self._leads[number]

    def _find(self, number: int) -> list[str]:
        own = self._lines[number]
        indent, in_list = indent_of(own), bool(LIST_ITEM.match(own))
        leads: list[str] = []
        passed_a_gap = False
        for above in reversed(range(number)):
            line = self._lines[above]
            depth, is_item = indent_of(line), bool(LIST_ITEM.match(line))
            if not line.strip() or depth > indent:
                passed_a_gap = not line.strip()
            elif depth < indent or (not is_item and (in_list or (not indent and ends_open(line)))):
                leads.insert(0, _as_lead(line))
                indent, in_list, passed_a_gap = depth, is_item, False
                if not (indent or in_list) or len(leads) == _MOST_LEVELS:
                    break
            elif not (indent or in_list) and (is_item or passed_a_gap):
                break
            elif is_item == in_list and above in self._leads:
                return [*self._leads[above], *leads][-_MOST_LEVELS:]
        return leads


_outline = lru_cache(maxsize=4)(_Outline)


def _as_lead(line: str) -> str:
    line = line[mark.end() if (mark := LIST_ITEM.match(line)) else 0 :].strip()[-2 * _LONGEST :]
    if opens := _OPENS_JSON.fullmatch(line):
        return f"{opens[1]}:" if opens[1] else ""
    starts = (match.end() for match in SENTENCE_END.finditer(line) if match.end() < len(line))
    return line[max(starts, default=0) :]
