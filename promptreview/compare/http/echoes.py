"""Telling a prompt change from an echo: a request that only repeats an earlier answer.

Each quoted answer in a text is replaced by a mark that names the response and the field that it
came from. If the old and the new text are then equal, their difference is an echo.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from promptreview.compare.answers.reading import Answer, read_answer
from promptreview.compare.chat.attachments import is_blob
from promptreview.compare.chat.parts import call_text
from promptreview.compare.values import ValuePair
from promptreview.compare.volatile import is_id
from promptreview.formats.documents import Interaction, Json
from promptreview.formats.jsontext import compact, strings, unfold
from promptreview.providers import KNOWN

ECHO = "repeats an earlier answer"
# A shorter answer, such as "yes", turns up inside other text by chance.
_SHORTEST_QUOTE = 12
_MARK = re.compile(r"\x00[^\x00\x01]*\x01")
_TO_URL_SAFE, _FROM_URL_SAFE = str.maketrans("+/", "-_"), str.maketrans("-_", "+/")
_THINKING_TAG = re.compile(r"</?think(ing)?>")
_THINKING = "(thinking)"
_WRITTEN_KEYS = {
    *KNOWN.text_keys,
    *KNOWN.delta_text_keys,
    *KNOWN.event_block_keys,
    *KNOWN.argument_keys,
}


@dataclass
class SaidSoFar:
    """The texts of one recording's responses so far, each with the mark that replaces it."""

    _marks: dict[str, str] = field(default_factory=dict)
    _unread: list[tuple[int, Interaction]] = field(default_factory=list)

    def add(self, step: int, interaction: Interaction) -> None:
        self._unread.append((step, interaction))

    @property
    def texts(self) -> dict[str, str]:
        for step, interaction in self._unread:
            keys = _texts_in_answer(interaction)
            self._marks |= {text: f"\0{step} {key}\1" for text, key in keys.items()}
        self._unread.clear()
        return self._marks

    def mark_quotes(self, text: str) -> str:
        """`text` with each answer that it quotes replaced by a mark of where that came from."""
        known = self.texts
        for whole in (text.strip(), compact(unfold(text))):
            if whole in known:
                return known[whole]
        quoted = [
            answered for answered in known if len(answered) >= _SHORTEST_QUOTE and answered in text
        ]
        for answered in sorted(quoted, key=lambda answered: (-len(answered), answered)):
            text = text.replace(answered, known[answered])
        lines = [line.strip() for line in _THINKING_TAG.sub("\n", text).split("\n")]
        marks = "".join(known.get(line, line) for line in lines)
        if _MARK.sub("", marks).strip():
            return text
        # Nothing but answers. Into how many blocks the model split them does not matter.
        return "".join(dict.fromkeys(_MARK.findall(marks)))

    def is_only_quotes(self, text: str) -> bool:
        return bool(self.texts) and not _MARK.sub("", self.mark_quotes(text))


@dataclass
class Echoes:
    old: SaidSoFar = field(default_factory=SaidSoFar)
    new: SaidSoFar = field(default_factory=SaidSoFar)

    def explain(self, old: str, new: str) -> bool:
        if old.strip() == new.strip() or not self.old.texts:
            return False
        marked, now = self.old.mark_quotes(old), self.new.mark_quotes(new)
        # If the new answer still holds the old text, the product chose another one.
        is_still_there = self.new.mark_quotes(old) == marked == self.old.mark_quotes(new)
        if marked != now:
            marked, now = (
                _without_lone_thinking(marked, self.new),
                _without_lone_thinking(now, self.old),
            )
        return marked == now and not is_still_there

    def explain_value(self, pair: ValuePair) -> bool:
        old, new = pair.old, pair.new
        # A response repeats the model's name, but the product chose it.
        if pair.key == "model" or type(old) is not type(new) or type(old) not in (str, int):
            return False
        if pair.key == "url" and str(old).count("/") == str(new).count("/"):
            steps = zip(str(old).split("/"), str(new).split("/"), strict=True)
            return "model" not in old and all(a == b or self.explain(a, b) for a, b in steps)
        return self.explain(str(old), str(new))


def _without_lone_thinking(marked: str, other: SaidSoFar) -> str:
    """Drops the marks of thinking that the model did in only one of the two recordings."""
    if _MARK.sub("", marked):
        return marked
    marks = _MARK.findall(marked)
    kept = (each for each in marks if _THINKING not in each or each in other.texts.values())
    return "".join(kept) or marked


def _texts_in_answer(interaction: Interaction) -> dict[str, str]:
    """Each text, and the name of the place where it stood."""
    if interaction.response is None:
        return {}
    body = interaction.response.body
    answer = read_answer(body)
    # Count list positions only in other services' responses. In a model's answer or a stream they
    # vary from one recording to the next.
    has_places = answer is None and body.kind != "stream"
    answered: set[tuple[str, str]] = set()
    streamed: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = defaultdict(list)

    def walk(value: Json, place: tuple[str, ...], block: tuple[str, ...]) -> None:
        if isinstance(value, str):
            streamed[place, block].append(value)
        elif type(value) is int and place and is_id(place[-1]):
            answered.add((str(value), _name_of(place, str(value), answer)))
        elif isinstance(value, list):
            for at, item in enumerate(value):
                walk(item, (*place, f"[{at}]") if has_places else place, block)
        elif isinstance(value, dict):
            if call := call_text(value):
                answered.add((call[0], ""))
            kind = value.get("type") if not place else None
            numbers = (
                str(kind),
                *(str(value[key]) for key in KNOWN.block_index_keys if key in value),
            )
            flags = [key for key in KNOWN.thinking_flag_keys if value.get(key)]
            for key, item in value.items():
                walk(item, (*place, key), (*block, *numbers, *flags))

    walk(body.value, (), ())
    names = {
        name
        for (place, _), pieces in streamed.items()
        if place[-1:] == ("name",)
        for name in pieces
    }
    for (place, _), pieces in streamed.items():
        whole = "".join(pieces)
        field_name = _name_of(place, whole, answer)
        answered |= {(text, field_name) for text in (*pieces, whole)}
        if (arguments := unfold(whole)) is not whole:
            answered.add((compact(arguments), field_name))
            answered |= {(f"{name}({compact(arguments)})", "") for name in names}
    # A product may quote one field of the arguments, or of a structured answer.
    for text in (answer.text, *(call.arguments for call in answer.calls)) if answer else ():
        if (fields := unfold(text)) is not text:
            answered.update(_fields_in(fields))
    # A client may send a signature back as URL-safe base64, or the other way round.
    answered |= {
        (form, key)
        for text, key in answered
        if is_blob(text) or is_id(key)
        for form in _alphabets(text)
    }
    # Some APIs send the instructions back. Those are still the user's own words.
    asked = {"", *(text.strip() for _, text in strings(interaction.request.body.value))}
    return {
        text.strip(): key
        for text, key in sorted(answered, reverse=True)
        if text.strip() not in asked
    }


def _name_of(place: tuple[str, ...], text: str, answer: Answer | None) -> str:
    """The field's name for the mark.

    All of a model's prose counts as the answer or the thinking.
    """
    if answer is None:
        return _path(place)
    for depth, key in enumerate(place[:-1], 1):
        if key in KNOWN.argument_keys:
            return _path(place[depth:])
    if place and place[-1] not in _WRITTEN_KEYS:
        # Each API has its own name for a call's id.
        return "id" if place[-1] in KNOWN.call_id_keys else place[-1]
    return _THINKING if text in answer.thinking and text not in answer.text else ""


def _path(place: tuple[str, ...]) -> str:
    """Joins the keys, without parents that have a digit: those may be ids, which vary."""
    parents = (key for key in place[:-1] if key[:1] == "[" or not any(map(str.isdigit, key)))
    return ".".join((*parents, *place[-1:]))


def _fields_in(value: Json, place: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield value, _path(place)
    elif isinstance(value, list):
        for each in value:
            yield from _fields_in(each, place)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield from _fields_in(each, (*place, key))


def _alphabets(text: str) -> tuple[str, ...]:
    url_safe = text.translate(_TO_URL_SAFE)
    return url_safe, url_safe.rstrip("="), text.translate(_FROM_URL_SAFE)
