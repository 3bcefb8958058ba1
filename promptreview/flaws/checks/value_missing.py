"""What a program prints for no value, or for an object, where a value belonged."""

import re
from collections.abc import Iterator

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    hits,
    is_in_ticks,
    is_taught,
    line_before,
    sentence_around,
)
from promptreview.flaws.sent import Passage

# By a piece that each match holds. No prose has these.
_PRINTED = {
    "[object ": re.compile(r"\[object [A-Z]\w+\]"),
    " at 0x": re.compile(r"<[\w. <>']{1,120} at 0x[0-9a-fA-F]{4,16}>"),
    "<no value>": re.compile("<no value>"),
    "%!": re.compile(r"%!\w\([^()\n]{1,60}\)"),
}
# Prose has these too.
_WORDS = {
    word: re.compile(rf"{word}(?<!\w{word})(?![\w-]| of\b)")
    for word in ("None", "undefined", "null", "NaN", "nan", "<nil>", "Invalid Date")
}
_ADDRESS = re.compile(r"0x\w+")
# The sentence is about the word: "If there is no match, reply with None".
_ASKED_FOR = re.compile(
    r"\b(?:(?:repl|respond|answer|return|say|writ|output|print|pass|use|set|put|enter|leave)"
    r"(?:e|y|s|es|ies|ed|ing)?(?: \S+){0,3} |defaults?\b.*|(?:if|when|unless|whether)\b[^,]*"
    r"|(?:or|be|not|means|never) |(?:param\w*|arg\w*|returns|required|options)\W*)[\"']?$",
    re.IGNORECASE,
)
# What plainly leads up to a value: a greeting, a name, a date, a price or a path.
_WANTS_VALUE = re.compile(
    r"(?:\b(?:hello|hi|dear|named|called|(?:talking|speaking|chatting) (?:to|with)|you are),? "
    r"|\b(?:name|user|customer|date|time|today|directory|id|email)(?: is|:) |[$£€]|\w/\w+/)$",
    re.IGNORECASE,
)


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    text = passage.text
    for piece, pattern in (_PRINTED | _WORDS).items():
        # A word's pattern starts with it, so it needs no search beforehand.
        for hit in hits(pattern, text) if piece in _WORDS or piece in text else ():
            was = other.value_at(text, *hit.span())
            if not was and (passage.is_data or is_in_ticks(hit)):
                continue
            if piece in _PRINTED:
                subject, is_flaw = _ADDRESS.sub("", hit[0]), True
            else:
                words = line_before(text, hit.start()).split()[-2:]
                subject, is_flaw = " ".join([*words, hit[0]]), _stands_for_value(hit, was)
            if is_flaw and not is_taught(hit):
                instead = (
                    quoted(was, 40) + " stood" if was and other.is_older else "a value belongs"
                )
                message = f"the model reads {quoted(hit[0])} where {instead}"
                yield Flaw.of(Kind.VALUE_MISSING, subject, passage.where, message, text, hit.span())


def _stands_for_value(hit: re.Match[str], was: str) -> bool:
    if was:
        is_likely = was.casefold().strip(".") not in ("none", "null", "nothing", "n/a", "no")
    else:
        line, following = line_before(hit.string, hit.start()), hit.string[hit.end() :][:2]
        # "NaN" and "undefined" are no answer to a label, as "None" is in "Allergies: None".
        is_labelled = hit[0] in ("undefined", "NaN") and line.endswith(": ")
        goes_on = hit[0].islower() and following[:1] == " " and following[1:].isalpha()
        is_likely = bool(is_labelled or _WANTS_VALUE.search(line[-30:])) and not goes_on
    return is_likely and not _ASKED_FOR.search(sentence_around(hit)[0])
