"""Telling what a text says from what it only shows, such as an example or a syntax."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

# With more hits than this in one text, more of them tell a reviewer nothing.
_MOST_HITS = 200
_MOST_FENCES = 2000
_REACH = 300
_FENCES = re.compile("````*"), re.compile("~~~~*")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\s|(?<![:\n])\n")
_TEACHES = re.compile(
    r"\b(?:placeholders?|templat\w+|syntax|merge (?:field|tag)s?|(?<!environment )variables?"
    r"|literal(?:ly)?|verbatim|jinja2?|handlebars|mustache|liquid|braces|interpolat\w+|substitut\w+"
    r"|(?:un)?escap\w+|entit(?:y|ies)|(?:en|de)cod\w+|unicode|regex|mojibake|garbled"
    r"|e\.g|for example|such as|(?:the|this) (?:form|format|pattern)|(?:looks?|tokens?|text) like"
    r"|(?:never|not|n't) (?:write|print|output|show|say|emit)|(?:if|when) you see|replaced?)\b",
    re.IGNORECASE,
)


def hits(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches outside fenced code."""
    found = islice(pattern.finditer(text), _MOST_HITS)
    return (each for each in found if not is_fenced(text, each.end() - 1))


def is_fenced(text: str, at: int) -> bool:
    return any(start <= at < end for start, end in _fences(text))


@lru_cache(maxsize=2)
def _fences(text: str) -> list[tuple[int, int]]:
    """A fence that is never closed does not count."""
    found: list[tuple[int, int]] = []
    opening = None
    marks = (it for each in _FENCES if each.pattern[0] in text for it in each.finditer(text))
    for mark in sorted(islice(marks, _MOST_FENCES), key=re.Match.start):
        if opening is None:
            opening = None if line_before(text, mark.start()).strip(" \t-*>.0123456789") else mark
        elif mark[0].startswith(opening[0]):
            found.append((opening.start(), mark.end()))
            opening = None
    return found


def line_before(text: str, at: int) -> str:
    return text[max(at - _REACH, 0) : at].rpartition("\n")[2]


def is_in_ticks(hit: re.Match[str]) -> bool:
    return line_before(hit.string, hit.start()).count("`") % 2 == 1


def sentence_around(hit: re.Match[str]) -> tuple[str, str]:
    """Its sentence before and after it, with a line above that ends in a colon."""
    text, (start, end) = hit.string, hit.span()
    before = _SENTENCE_END.split(text[max(start - _REACH, 0) : start])[-1]
    return before, _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]


def is_taught(hit: re.Match[str]) -> bool:
    """Its sentence is about such text, as in "Leave placeholders like {{name}} alone"."""
    return any(map(_TEACHES.search, sentence_around(hit)))
