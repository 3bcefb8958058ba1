"""Small helpers for words and messages."""

# Stands on the side of an edit that lacks the key.
NO_VALUE = "(absent)"
# Thai, Japanese and Chinese put no spaces between words.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def some_of(names: list[str], most: int = 3) -> str:
    more = len(names[most:])
    return ", ".join(names[:most]) + (f" and {more:,} more" if more else "")


def signed(number: int) -> str:
    return f"{number:+,}".replace("-", "−") if number else ""
