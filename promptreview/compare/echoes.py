"""Telling a prompt change from a request that only repeats what the model said earlier."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from promptreview.compare.parts import call_text
from promptreview.compare.values import Difference
from promptreview.formats.documents import Interaction, Json
from promptreview.formats.jsontext import compact, strings, unfold

# A shorter answer, such as "yes", turns up inside other text by chance.
_TELLING_LENGTH = 12
_THINKING_TAG = re.compile(r"</?think(ing)?>")
_BLOCK_NUMBERS = ("index", "output_index", "content_index", "summary_index", "contentBlockIndex")


@dataclass
class Answers:
    """What the provider has said so far in one recording."""

    _texts: set[str] = field(default_factory=set)
    _unread: list[Interaction] = field(default_factory=list)

    def add(self, interaction: Interaction) -> None:
        self._unread.append(interaction)

    @property
    def texts(self) -> set[str]:
        while self._unread:
            self._texts |= _said_in(self._unread.pop())
        return self._texts

    def strip(self, text: str) -> str:
        """`text` without the answers that it quotes."""
        if text.strip() in self.texts:
            return ""
        quoted = [said for said in self.texts if len(said) >= _TELLING_LENGTH and said in text]
        for said in sorted(quoted, key=lambda said: (-len(said), said)):
            text = text.replace(said, "")
        lines = (line.strip() for line in _THINKING_TAG.sub("\n", text).split("\n"))
        return "" if all(not line or line in self.texts for line in lines) else text


@dataclass
class Echoes:
    recorded: Answers = field(default_factory=Answers)
    now: Answers = field(default_factory=Answers)

    def explain(self, old: str, new: str) -> bool:
        if not self.recorded.texts or old.strip() == new.strip():
            return False
        return self.recorded.strip(old) == self.now.strip(new)

    def explain_value(self, change: Difference) -> bool:
        old, new = change.old, change.new
        return isinstance(old, str) and isinstance(new, str) and self.explain(old, new)


def _said_in(interaction: Interaction) -> set[str]:
    if interaction.response is None:
        return set()
    body = interaction.response.body
    said: set[str] = set()
    streamed: dict[tuple[str, ...], list[str]] = defaultdict(list)

    def walk(value: Json, place: tuple[str, ...]) -> None:
        if isinstance(value, str):
            said.add(value)
            streamed[place].append(value)
        elif isinstance(value, list):
            for item in value:
                walk(item, place)
        elif isinstance(value, dict):
            if call := call_text(value):
                said.add(call[0])
            kind = value.get("type") if not place else None
            numbers = (str(kind), *(str(value[key]) for key in _BLOCK_NUMBERS if key in value))
            for key, item in value.items():
                walk(item, (*place, *numbers, "thought" if value.get("thought") else "", key))

    walk(body.value, ())
    names = {
        name for place, pieces in streamed.items() if place[-1:] == ("name",) for name in pieces
    }
    for pieces in streamed.values():
        whole = "".join(pieces)
        said.add(whole)
        if (arguments := unfold(whole)) is not whole:
            said |= {f"{name}({compact(arguments)})" for name in names}
    # Some APIs send the instructions back. Those are still the user's own words.
    asked = {text.strip() for _, text in strings(interaction.request.body.value)}
    return {text.strip() for text in said} - asked - {""}
