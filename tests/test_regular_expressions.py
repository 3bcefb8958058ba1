"""Before 3.11.5, Python gets `(?:ab?c)*+` wrong, and `(?>ab?c)*+` right. Debian 12 has 3.11.2."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# An escaped character, a set, the start of a group, or its end with any possessive repeat.
PIECE = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])*\]|\((?:\?>)?|\)(?:(?:[*+?]|\{+[\d,]+\}+)\+)?")


def misread(line):
    opened = []
    for piece in PIECE.findall(line):
        if piece.startswith("("):
            opened.append(piece)
        elif piece.startswith(")"):
            start = opened.pop() if opened else ""
            if piece != ")" and start != "(?>":
                return True
    return False


@pytest.mark.parametrize("package", ["promptreview", "fixtures_app"])
def test_a_group_that_is_repeated_possessively_is_atomic(package):
    files = (ROOT / package).rglob("*.py")
    lines = [line for file in files for line in file.read_text(encoding="utf-8").splitlines()]
    assert list(filter(misread, lines)) == []
