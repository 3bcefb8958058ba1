"""Where two JSON values differ."""

from collections.abc import Callable, Iterator
from operator import ne
from typing import NamedTuple, Self

from promptreview.compare.chat.attachments import is_blob
from promptreview.compare.matching.pairing import Item, align
from promptreview.formats.documents import Json, LanedText
from promptreview.formats.jsontext import compact
from promptreview.wording import NO_VALUE, around_difference, shorten

SHORTEST_VECTOR = 32
FEW_NUMBERS = 3
_LONGEST_PLAIN_VALUE = 80
_LONGEST_SHOWN = 120
# In a recorded input, these name a class and are no part of its value.
CLASS_TAGS = ("$object", "$enum", "$class")
ABSENT: Json = type("Absent", (), {"__repr__": lambda _: NO_VALUE})()


class ValuePair(NamedTuple):
    path: str
    key: str
    old: Json
    new: Json

    @property
    def summary(self) -> str:
        old, new = (as_text(readable(each, with_texts=True)) for each in (self.old, self.new))
        old, new = around_difference(old, new, _LONGEST_SHOWN)
        return f"{old} → {new}" if old != new else f"changed: {old}"

    @property
    def is_prose(self) -> bool:
        sides = self.old, self.new
        return all(isinstance(each, str) for each in sides) and any(map(is_prose, sides))

    @property
    def texts(self) -> tuple[str, str]:
        """Both values as text, with base64 and embeddings replaced by a short description."""
        return as_text(readable(self.old)), as_text(readable(self.new))


class TakenOut(str):
    """A placeholder, left in a value where a text was taken out to be compared by itself."""

    text: str

    @classmethod
    def of(cls, text: str) -> Self:
        mark = cls("…")
        mark.text = text
        return mark

    @classmethod
    def named(cls, form: str) -> Self:
        """A placeholder that names the text's form, so that a change of form is a difference."""
        mark = cls(f"({form})")
        mark.text = str(mark)
        return mark


def is_prose(text: str) -> bool:
    """Is it read as a text, with a diff, and not as one value?"""
    return len(text) > _LONGEST_PLAIN_VALUE or "\n" in text or isinstance(text, LanedText)


def as_text(value: Json) -> str:
    return repr(value) if value is ABSENT else compact(value)


def show(value: Json) -> str:
    return shorten(as_text(readable(value, with_texts=True)), _LONGEST_SHOWN)


def readable(value: Json, *, with_texts: bool = False) -> Json:
    """A copy with base64 and long lists of numbers replaced by a short description."""
    if isinstance(value, dict):
        return {key: readable(each, with_texts=with_texts) for key, each in value.items()}
    # Whole numbers may be ids, which someone can check.
    if _is_vector(value) and float in map(type, value):
        return f"({len(value):,} numbers)"
    if isinstance(value, list):
        return [readable(each, with_texts=with_texts) for each in value]
    if isinstance(value, TakenOut) and with_texts:
        return shorten(value.text, 40)
    is_opaque = isinstance(value, bytes) or (isinstance(value, str) and is_blob(value))
    return "(encoded data)" if is_opaque else value


def _is_vector(value: Json) -> bool:
    is_long = isinstance(value, list) and len(value) >= SHORTEST_VECTOR
    return is_long and set(map(type, value)) <= {int, float}


def values_in(value: Json) -> Iterator[str]:
    """The texts and numbers, without the names that a refactoring changes."""
    if isinstance(value, dict):
        is_object = "$object" in value
        for key, item in value.items():
            if key not in CLASS_TAGS and not (is_object and key == "given"):
                yield from values_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from values_in(item)
    elif isinstance(value, str | int | float):
        yield str(value)


def child_path(path: str, key: str) -> str:
    return f"{path}.{key}" if path else key


def unequal_values(
    old: Json, new: Json, path: str = "", key: str = "", sign: Callable[[Json], str] = compact
) -> Iterator[ValuePair]:
    """Key order and 1 against 1.0 are no difference; true against 1 is one.

    In lists of unequal length, the elements with the most alike `sign` are paired.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            old_item, new_item = old.get(name, ABSENT), new.get(name, ABSENT)
            yield from unequal_values(old_item, new_item, child_path(path, name), name, sign)
    elif _is_vector(old) and _is_vector(new) and sum(map(ne, old, new)) > FEW_NUMBERS:
        yield ValuePair(path, key, old, new)
    elif isinstance(old, list) and isinstance(new, list):
        for index, old_item, new_item in _elements(old, new, sign):
            yield from unequal_values(old_item, new_item, f"{path}[{index}]", key, sign)
    elif isinstance(old, bool) != isinstance(new, bool) or (
        old != new and (type(old) is type(new) is str or as_text(old) != as_text(new))
    ):
        yield ValuePair(path, key, old, new)


def _elements(
    old: list[Json], new: list[Json], sign: Callable[[Json], str]
) -> Iterator[tuple[int, Json, Json]]:
    if len(old) == len(new):
        yield from zip(range(len(new)), old, new, strict=True)
        return
    items = ([Item(None, sign(value)) for value in side] for side in (old, new))
    for old_item, new_item, moved in align(*items, can_move=False):
        if old_item is not None and new_item is not None and not moved:
            yield new_item, old[old_item], new[new_item]
            continue
        if old_item is not None:
            yield old_item, old[old_item], ABSENT
        if new_item is not None:
            yield new_item, ABSENT, new[new_item]
