"""The parts of a name that change by themselves."""

import re

HASH_IN_NAME = re.compile(r"(?<![0-9a-z])[0-9a-f]{7,}(?![0-9a-z])")
# As in "steps 2", "test_steps.2", "steps[2]" or "2. Steps". It is no part of a word such as "gpt4".
_NUMBER = re.compile(r"[\W_]*(?<![^\W_])\d+(?![^\W_])[\W_]*")


def without_numbers(name: str) -> str:
    """The first of a series often has no number, so the marks around one go too."""
    return " ".join(re.sub(r"[.]", " ", _NUMBER.sub(" ", name)).split())
