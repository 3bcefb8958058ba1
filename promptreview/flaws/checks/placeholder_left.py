"""A template's variable or tag that was not filled in."""

import re
from collections.abc import Iterator

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    hits,
    is_in_ticks,
    is_taught,
)
from promptreview.flaws.sent import Passage

_NAME = r"[^\W\d][\w.]{0,60}"
# Each starts with a fixed character, which is far quicker to search for than a choice.
_PATTERNS = {
    "{": re.compile(
        rf"""\{{(?:\{{\{{?[-~]?\ *[\#/.>]?\ ?{_NAME}(?:[ |(\[][^{{}}\n:]{{0,60}})?\}}\}}\}}?
        | %-?\ *(?:if|elif|else|for|end\w+|set|include|block)\b[^{{}}\n]{{0,100}}%\}}
        | (?:{_NAME}|\d?)(?:![rs])?\}})""",
        re.VERBOSE,
    ),
    "%": re.compile(rf"%(?:\({_NAME}\)[sd]|(?<=<%)[=-]? *{_NAME} *%>|[sd]\b|[A-Z_]{{3,40}}%)"),
    "$": re.compile(r"\$[A-Za-z_]\w{2,40}"),
}
# These are rare in prose. A {word}, $WORD or %s counts only in place of a value.
_SURE = re.compile(r"\{\{|\{%|<%|%\(|[$#]\{(?![A-Z_]+\})|\{[a-z]+(?:_[a-z]+)+\}")


def in_text(passage: Passage, other: Other) -> Iterator[Flaw]:
    text = passage.text
    for hit in (it for mark, each in _PATTERNS.items() if mark in text for it in hits(each, text)):
        start, end = hit.span()
        start -= text[start - 1 : start + 1] in ("${", "#{", "<%")
        found = text[start:end]
        # As in /users/{user_id}.
        is_route = text[start - 1 : start] == "/" and found[0] == "{" != found[1]
        is_sure = _SURE.match(found) and not (passage.is_data or is_route or is_in_ticks(hit))
        if (is_sure or other.value_at(text, start, end)) and not is_taught(hit):
            message = f"the model reads {quoted(found)}, which was not filled in"
            subject = found.replace(" ", "")
            yield Flaw.of(
                Kind.PLACEHOLDER_LEFT, subject, passage.where, message, text, (start, end)
            )
