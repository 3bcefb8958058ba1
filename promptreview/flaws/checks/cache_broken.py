"""The start of a request that changes from one turn to the next, so that no cache holds it."""

import re
from collections.abc import Iterator, Sequence

from promptreview.compare.answers.tokens import estimate
from promptreview.compare.kinds import Kind
from promptreview.compare.text.diff import common_prefix
from promptreview.flaws.evidence import Other
from promptreview.flaws.flaw import Flaw, quoted
from promptreview.flaws.prose import (
    line_before,
)
from promptreview.flaws.sent import Passage, Sent
from promptreview.formats.jsontext import compact
from promptreview.wording import count

# A time, a count or an id.
_MOVING = re.compile(r"\b[\w:.-]{0,40}?\d[\w:.-]{0,60}")
_CLOCK = re.compile(r"\d\d:\d\d(?::[\d.]+)?")
# Other requests may come between two turns of a conversation.
_LOOK_BACK = 4


def in_requests(requests: Sequence[Sent], _: Other) -> Iterator[Flaw]:
    for at, sent in enumerate(requests):
        earlier = reversed(requests[max(at - _LOOK_BACK, 0) : at])
        turn = next((each for each in earlier if _goes_on(each, sent)), None)
        if turn and (flaw := _reordered_tools(turn, sent) or _moving_text(turn, sent)):
            yield flaw


def _goes_on(first: Sent, second: Sent) -> bool:
    """The same conversation, one turn later. Other instructions are another agent's."""
    return (
        0 < len(first.messages) < len(second.messages)
        and len(first.passages) <= len(second.passages)
        and first.body.get("model") == second.body.get("model")
        and any(each.role == "user" for each in first.passages)
        and all(
            map(_is_alike, reversed(first.passages), second.passages[: len(first.passages)][::-1])
        )
    )


def _is_alike(first: Passage, second: Passage) -> bool:
    if first.role != second.role or first.text == second.text:
        return first.role == second.role
    if first.role != "instructions":
        # "Add 2 and 3" and "Add 4 and 5" start two conversations, so only a clock may differ.
        return _CLOCK.sub("", first.text) == _CLOCK.sub("", second.text)
    return abs(len(first.text) - len(second.text)) < 100 and _steady(first) == _steady(second)


def _steady(passage: Passage) -> list[str]:
    return sorted(_MOVING.sub("", passage.text).split())


def _reordered_tools(first: Sent, second: Sent) -> Flaw | None:
    old, new = ([tool.name for tool in each.tools] for each in (first, second))
    if old == new or sorted(old) != sorted(new):
        return None
    at = next(at for at, name in enumerate(old) if name != new[at])
    lost = [*map(compact, first.tools[at:]), *(each.text for each in first.passages)]
    cause = f"the tools change their order ({quoted(new[at])} in place of {quoted(old[at])})"
    return Flaw.of(Kind.CACHE_BROKEN, "tools", second.where, _message(cause, lost))


def _moving_text(first: Sent, second: Sent) -> Flaw | None:
    # What follows the last cache marker is meant to change.
    marked = [at for at, each in enumerate(first.passages, 1) if each.ends_cache]
    cached = first.passages[: marked[-1] if marked else None]
    for at, (old, new) in enumerate(zip(cached, second.passages, strict=False)):
        if old.text != new.text:
            shared = old.text[: common_prefix(old.text, new.text)]
            start = max(shared.rfind(" "), shared.rfind("\n")) + 1
            was, now = ("".join(it.text[start:].split(maxsplit=1)[:1]) for it in (old, new))
            was, now = was.rstrip(".,"), now.rstrip(".,")
            lost = [old.text[start:], *(each.text for each in cached[at + 1 :])]
            message = _message(f"{quoted(was)} becomes {quoted(now)}", lost)
            subject = _MOVING.sub("", line_before(shared, start))[-30:]
            span = start, start + len(now)
            return Flaw.of(Kind.CACHE_BROKEN, subject, new.where, message, new.text, span)
    return None


def _message(cause: str, lost: list[str]) -> str:
    tokens = count(estimate(lost), "token")
    return f"{cause} from one turn to the next, so about {tokens} cannot come from the cache"
