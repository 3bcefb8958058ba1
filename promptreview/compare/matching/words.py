"""A text as its words, and as its sentences."""

import re
from collections.abc import Iterable
from sys import intern

from promptreview.wording import UNSPACED

# An id, a time or a file's name is one word. So is each character of a script that has no spaces.
_WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+(?:[-:.][^\W{UNSPACED}]+)*")
_SENTENCE_END = re.compile(r"[\n。！？]|(?<=[.!?]) ")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text)


def sentences(texts: Iterable[str]) -> frozenset[str]:
    pieces = (piece.strip() for text in texts for piece in _SENTENCE_END.split(text))
    return frozenset(map(intern, filter(None, pieces)))
