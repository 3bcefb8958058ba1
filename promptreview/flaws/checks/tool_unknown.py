"""Instructions that order a tool which the request does not offer."""

import re
from collections.abc import Iterator, Sequence

from promptreview.compare.kinds import Kind
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    hits,
    sentence_around,
)
from promptreview.flaws.sent import Sent, Tool
from promptreview.formats.jsontext import compact

# A name that no prose has: in backticks, or with an underscore.
_NAME = r"(?:`(?P<ticked>[A-Za-z][\w-]{1,60})(?:\(\))?`|(?P<bare>[a-z][a-z0-9]*(?:_[a-z0-9]+)+)\b)"
_ACTIONS = "get|find|search|lookup|check|fetch|list|create|send|cancel|book|delete|read|write"
# Without the verb's first letter, since a fixed start is far quicker to search for.
_ORDERS = (
    re.compile(rf"all (?:the )?{_NAME}"),
    re.compile(rf"nvoke (?:the )?{_NAME}"),
    re.compile(rf"se (?:the )?{_NAME}(?= tool\b)"),
    # One may use a field too, but a tool's name starts with a verb.
    re.compile(rf"se (?=`?(?:{_ACTIONS})_){_NAME}(?! (?:field|param|arg|value|key|as\b))"),
)
_VERB = re.compile(r"\b(?:[Cc]all|[Ii]nvoke|[Uu]se) ")
_NOT_ORDERED = re.compile(
    r"\b(?:not|never|no longer|cannot|unavailable|available|if you have|e\.g|example"
    r"|code|script|python|method|library|module|command|shell)\b|n't",
    re.IGNORECASE,
)


def in_requests(requests: Sequence[Sent], other: Other) -> Iterator[Flaw]:
    lost = other.tools.keys() - {tool.name for sent in requests for tool in sent.tools}
    seen: set[tuple[str, ...]] = set()
    for sent in (each for each in requests if (each.tools or lost) and not each.continues_stored):
        offered = [tool.name for tool in sent.tools]
        for passage in (each for each in sent.passages if each.role == "instructions"):
            if (key := (passage.text, *offered)) in seen:
                continue
            seen.add(key)
            for hit, name in _named(passage.text, lost, has_tools=bool(offered)):
                # A server's tools are often offered with its name before theirs.
                is_offered = any(each == name or each.endswith(f"_{name}") for each in offered)
                if is_offered or any(map(_NOT_ORDERED.search, sentence_around(hit))):
                    continue
                if not _is_explained(name, passage.text, sent.tools):
                    start = passage.text.index(name, hit.start())
                    message = f"the model is told to use {quoted(name)}, and has no such tool"
                    span = start, start + len(name)
                    yield Flaw.of(
                        Kind.TOOL_UNKNOWN, name, passage.where, message, passage.text, span
                    )


def _named(text: str, lost: set[str], *, has_tools: bool) -> Iterator[tuple[re.Match[str], str]]:
    for hit in (it for each in _ORDERS if has_tools for it in hits(each, text)):
        if _VERB.match(text, max(hit.start() - 1, 0)):
            yield hit, hit["ticked"] or hit["bare"]
    for name in sorted(each for each in lost if each and each in text):
        # "search" is a word too, and "search_orders" is not.
        word = re.escape(name)
        is_word = name.isalpha() and name[1:].islower()
        pattern = rf"`{word}`|\b{word}(?= tool\b)" if is_word else rf"\b{word}\b"
        yield from ((hit, name) for hit in hits(re.compile(pattern), text))


def _is_explained(name: str, text: str, tools: list[Tool]) -> bool:
    """It is a parameter or an action of some tool, or the text defines how to call it."""
    return (
        f"<{name}>" in text
        or f"def {name}(" in text
        or any(f'"{name}"' in compact(tool.schema) for tool in tools)
    )
