"""Whether a comparison's edits account for every byte in which two files differ."""

import re

from promptreview.compare.kinds import Trait, has_trait
from promptreview.compare.result import Comparison
from promptreview.formats.documents import Document, Prompt

_WORD = re.compile(r"\w+")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
# It follows from the rest of the file, and a wrong one is a finding.
_CHECKSUM = re.compile(r'"checksum": ?"sha256:[0-9a-f]{64}"')
# A field's name, and its value if that only says what kind of thing holds it.
_FIELD = re.compile(r"""\b(?:(type|role)[\\"']*: ?[\\"']*(\w+)|(\w+)[\\"']*:)""")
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
    if _is_all_text(result.old, old_text) and _is_all_text(result.new, new_text):
        return True
    old_lines, new_lines = (set(each.split("\n")) for each in (old_text, new_text))
    gone, come = old_lines - new_lines, new_lines - old_lines
    if len(gone) + len(come) > _MOST_LINES:
        return False
    texts = (f"{e.before}{text}{e.after}" for e in edits for text in (e.removed, e.added))
    shown = " ".join([*texts, *(name for e in edits for name in (e.title, *e.places))])
    explained = set(_words(shown))
    if not all(each.stretch for found in result.occurrences.values() for each in found):
        # A message, tool or call that comes or goes takes its fields' names with it.
        explained |= _scaffolding(old_text) & _scaffolding(new_text)
    # All other words must be the same and in the same order, so no key was moved or repeated.
    old_rest, new_rest = (
        [word for word in _words(text) if word not in explained] for text in (old_text, new_text)
    )
    if old_rest != new_rest:
        return False
    # Lines with the same letters as before, which no edit touches, were only laid out anew.
    same_letters = {_letters(line) for line in gone} & {_letters(line) for line in come}
    only_a_comma = {_letters(line) for line in gone | come if f"{line}," in gone | come}
    letters_shown = _letters(shown)
    repunctuated = {
        _letters(e.before + e.added + e.after)
        for e in edits
        if _letters(e.removed) == _letters(e.added)
    } - {""}
    return all(
        line in letters_shown or any(sentence in line for sentence in repunctuated)
        for line in same_letters - only_a_comma
    )


def _is_all_text(document: Document | None, text: str) -> bool:
    """Then it has no layout or comments but those that were compared as text."""
    return isinstance(document, Prompt) and document.outputs == {"text": text}


def _frame(text: str) -> tuple[object, ...]:
    """The byte-order mark, the line ends, being one line, and the white space at both ends."""
    ends = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
    return text.startswith("\ufeff"), "\r\n" in text, "\n" in text.strip(), ends


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else " ", text)


def _words(text: str) -> list[str]:
    return _WORD.findall(_unescaped(text))


def _scaffolding(text: str) -> set[str]:
    return {word for match in _FIELD.finditer(text) for word in match.groups() if word}


def _letters(text: str) -> str:
    return "".join(_WORD.findall(_unescaped(text)))
