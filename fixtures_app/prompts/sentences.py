"""How a sentence is named and searched."""

import re
from typing import NamedTuple

from fixtures_app.models import Wording
from promptreview.compare.text.sentences import split_sentences
from promptreview.hashing import fingerprint, sha256
from promptreview.instructions import plain

# PostgreSQL stores neither.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Said(NamedTuple):
    """A sentence as it stands in a wording, with the white space around it."""

    text: str
    words: str
    # Of its words in its section. "" if it has no words.
    key: str


def section_key(wording: Wording) -> str:
    return fingerprint(wording.is_tool, wording.section)[:12]


def said_in(wording: Wording) -> list[Said]:
    section, found = section_key(wording), []
    for text in split_sentences(wording.text):
        words = plain(text)
        key = words and sha256((section + words).encode("utf-8", "surrogatepass"))[:24]
        found.append(Said(text, words, key))
    return found


def folded(text: str) -> str:
    """Folded here, because the databases disagree on the case of letters beyond ASCII."""
    return _UNSTORABLE.sub("\ufffd", text.casefold())
