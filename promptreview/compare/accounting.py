"""Whether a comparison's edits account for every byte in which two files differ."""

import re

from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.result import Comparison

_WORD = re.compile(r"\w+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
# It follows from the rest of the file, and a wrong one is a finding.
_CHECKSUM = re.compile(r'"checksum": ?"sha256:[0-9a-f]{64}"')
_MOST_LINES = 20_000


def accounts_for_every_byte(result: Comparison, old: bytes, new: bytes) -> bool:
    """The comparison has seen every value, so what is left to look for is layout and comments."""
    if old == new:
        return True
    edits = result.edits.values()
    if result.hidden or result.secrets or not all(has_trait(e.kind, Trait.EXACT) for e in edits):
        return False
    try:
        old_text, new_text = (_CHECKSUM.sub("", each.decode()) for each in (old, new))
    except UnicodeDecodeError:
        return False
    if _frame(old_text) != _frame(new_text):
        return False
    old_lines, new_lines = (set(each.split("\n")) for each in (old_text, new_text))
    gone, come = old_lines - new_lines, new_lines - old_lines
    if len(gone) + len(come) > _MOST_LINES:
        return False
    texts = (f"{e.before}{text}{e.after}" for e in edits for text in (e.removed, e.added))
    shown = " ".join([*texts, *(name for e in edits for name in (e.title, *e.places))])
    # A word that both files have may be the name of a field that came with a new message.
    unshown = (_words("\n".join(gone)) | _words("\n".join(come))) - _words(shown)
    if not unshown <= _words(old_text) & _words(new_text):
        return False
    # Lines with the same letters as before, which no edit touches, were only laid out anew.
    same_letters = {_letters(line) for line in gone} & {_letters(line) for line in come}
    only_a_comma = {_letters(line) for line in gone | come if f"{line}," in gone | come}
    letters_shown = _letters(shown)
    return all(each in letters_shown for each in same_letters - only_a_comma)


def _frame(text: str) -> tuple[object, ...]:
    """The byte-order mark, the line ends, being one line, and the white space at both ends."""
    ends = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    return text.startswith("\ufeff"), "\r\n" in text, "\n" in text.strip(), ends


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(_unescaped(text)))


def _letters(text: str) -> str:
    return "".join(_WORD.findall(_unescaped(text)))
