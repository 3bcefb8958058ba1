"""Instructions that end in the middle of a word or a sentence."""

import re
from collections.abc import Iterator

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    line_before,
)
from promptreview.flaws.sent import Passage

_TAIL = 30
_LONG_LINE = 80
_DANGLING = re.compile(r" (?:the|an?|and|or|but|of|your|their)$")
_REST_OF_SENTENCE = re.compile(r"[ ,]*\w[^\n]*?[.!?。](?:\s|$)")


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    if passage.is_data:
        return
    text = passage.text.rstrip().removesuffix("...").removesuffix("…")
    if not (text[-1:].isalnum() or text.endswith(",")) or len(text) < _TAIL:
        return
    tail, line = text[-_TAIL:], line_before(text, len(text))
    following = list(other.after(tail))
    if any(each[:1] == "\n" for each in following):
        return
    # A name or a number may just have become shorter, and a heading has no full stop.
    in_word = tail[-1].isalpha() and any(re.match(r"[^\W\d]+[ .,。]", it) for it in following)
    in_sentence = other.is_older and any(map(_REST_OF_SENTENCE.match, following))
    if in_word or in_sentence or (len(line) >= _LONG_LINE and _DANGLING.search(tail)):
        start = len(text) - len(tail.partition(" ")[2] or tail)
        what = "a description" if passage.role == "tool" else "instructions"
        message = f"the model reads {what} cut off at {quoted('…' + text[start:])}"
        # The same limit cuts each fixture at another word.
        subject = text[:_TAIL]
        yield Flaw.of(Kind.CUT_SHORT, subject, passage.where, message, text, (start, len(text)))
