"""Telling a prompt change from a request that only repeats what the model said earlier."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from promptreview.compare.parts import call_text
from promptreview.compare.values import Difference
from promptreview.compare.volatile import is_id
from promptreview.formats.documents import Interaction, Json
from promptreview.formats.jsontext import compact, strings, unfold

# A shorter answer, such as "yes", turns up inside other text by chance.
_TELLING_LENGTH = 12
_MARK = re.compile(r"\x00\d+\x01")
_THINKING_TAG = re.compile(r"</?think(ing)?>")
_BLOCK_NUMBERS = ("index", "output_index", "content_index", "summary_index", "contentBlockIndex")


@dataclass
class Answers:
    """What the provider has said so far in one recording, and at which step."""

    _steps: dict[str, int] = field(default_factory=dict)
    _unread: list[tuple[int, Interaction]] = field(default_factory=list)

    def add(self, step: int, interaction: Interaction) -> None:
        self._unread.append((step, interaction))

    @property
    def texts(self) -> dict[str, int]:
        for step, interaction in self._unread:
            self._steps |= dict.fromkeys(_said_in(interaction), step)
        self._unread.clear()
        return self._steps

    def cite(self, text: str) -> str:
        """`text` with each answer that it quotes replaced by a mark of where that came from."""
        steps = self.texts
        for whole in (text.strip(), compact(unfold(text))):
            if whole in steps:
                return _mark(steps[whole])
        quoted = [said for said in steps if len(said) >= _TELLING_LENGTH and said in text]
        for said in sorted(quoted, key=lambda said: (-len(said), said)):
            text = text.replace(said, _mark(steps[said]))
        lines = [line.strip() for line in _THINKING_TAG.sub("\n", text).split("\n")]
        marks = "".join(_mark(steps[line]) if line in steps else line for line in lines)
        if _MARK.sub("", marks).strip():
            return text
        # Nothing but answers. How many blocks the model made of them is its own business.
        return "".join(dict.fromkeys(_MARK.findall(marks)))

    def make_up(self, text: str) -> bool:
        return bool(self.texts) and not _MARK.sub("", self.cite(text))


@dataclass
class Echoes:
    recorded: Answers = field(default_factory=Answers)
    now: Answers = field(default_factory=Answers)

    def explain(self, old: str, new: str) -> bool:
        if old.strip() == new.strip() or not self.recorded.texts:
            return False
        return self.recorded.cite(old) == self.now.cite(new)

    def explain_value(self, change: Difference) -> bool:
        old, new = change.old, change.new
        # Every answer names its model, and the user still chooses it.
        if change.key == "model" or type(old) is not type(new) or type(old) not in (str, int):
            return False
        if change.key == "url" and str(old).count("/") == str(new).count("/"):
            steps = zip(str(old).split("/"), str(new).split("/"), strict=True)
            return "model" not in old and all(a == b or self.explain(a, b) for a, b in steps)
        return self.explain(str(old), str(new))


def _mark(step: int) -> str:
    return f"\0{step}\1"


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
        elif type(value) is int and place and is_id(place[-1]):
            said.add(str(value))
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
            said |= {compact(arguments), *(f"{name}({compact(arguments)})" for name in names)}
    # Some APIs send the instructions back. Those are still the user's own words.
    asked = {text.strip() for _, text in strings(interaction.request.body.value)}
    return {text.strip() for text in said} - asked - {""}
