"""Small helpers for words and messages."""

import re

# Stands on the side of an edit that lacks the key.
NO_VALUE = "(absent)"
# Thai, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def around_difference(old: str, new: str, room: int) -> tuple[str, str]:
    """Both, shortened so that where they first differ is shown, with the words before it."""
    if max(len(old), len(new)) <= room:
        return old, new
    differing = (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1])
    shared = next(differing, min(len(old), len(new)))
    start = shared - room // 3 if shared > room // 2 and old != new else 0
    if start and (gap := re.search(r"[\s/]", old[start:shared])):
        start += gap.end()
    first, second = (shorten("…" * bool(start) + each[start:], room) for each in (old, new))
    return first, second


def some_of(names: list[str], most: int = 3) -> str:
    more = len(names[most:])
    return ", ".join(names[:most]) + (f" and {more:,} more" if more else "")


def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−") if number else ""
