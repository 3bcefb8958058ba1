"""The requests and tools that an output holds, as values or as printed text."""

from typing import NamedTuple

from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.text.lanes import lane_sizes
from promptreview.compare.values import ABSENT, TakenOut, child_path, unequal_values, values_in
from promptreview.formats.documents import Json, LanedText, spans_of
from promptreview.formats.jsontext import compact, strings, unfold
from promptreview.formats.printed import read_value
from promptreview.formats.shapes import has_request_inside, is_chat

_TAKEN_OUT = TakenOut.named("compared by itself")
# Strings within strings get around the limit on nesting.
_LONGEST_PATH = 120
_ITEMS = Traits[Json](
    content=compact, names=[lambda _: "item"], profile=lambda item: Profile.of(values_in(item))
)


class Piece(NamedTuple):
    """Both sides of one place in an output. The path of the whole output is empty."""

    path: str
    old: Json
    new: Json


def pieces_of(old: Json, new: Json) -> list[Piece]:
    """What to compare for one output: each request in it, and then the rest."""
    values = old, new
    if _is_plain_text(old) and _is_plain_text(new):
        old_text, new_text = _without_shared_marks(old, new)
        printed = read_value(old_text), read_value(new_text)
        # If only their printing differs, the texts show how.
        values = printed if old == new or any(unequal_values(*printed)) else values
    requests: list[Piece] = []
    old_rest, new_rest = _without_requests(*values, "", requests)
    if requests:
        return requests if new_rest is _TAKEN_OUT else [*requests, Piece("", old_rest, new_rest)]
    return [Piece("", *values) if are_structured(*values) else Piece("", old, new)]


def read_alone(value: Json) -> Json:
    printed = read_value(_without_shared_marks(value, value)[0]) if _is_plain_text(value) else value
    return printed if has_texts(printed) else value


def are_structured(old: Json, new: Json) -> bool:
    """Are both compared part by part? A list may have lost its last item."""
    if type(old) is type(new) and (is_chat(old) or is_chat(new)):
        return True
    return bool(old or new) and all(has_texts(each) or each == [] for each in (old, new))


def has_texts(value: Json) -> bool:
    if isinstance(value, str):
        return False
    return is_chat(value) or any(
        "\n" in text or isinstance(text, TakenOut) or lane_sizes(spans_of(text))
        for _, text in strings(value)
    )


def _without_requests(old: Json, new: Json, path: str, found: list[Piece]) -> tuple[Json, Json]:
    """Moves to `found` each request that both sides hold at one place, as a mock's calls do."""
    if _is_plain_text(old) and _is_plain_text(new) and 0 < len(path) < _LONGEST_PATH:
        values, inside = (unfold(old), unfold(new)), list[Piece]()
        # If only their printing differs, the texts show how.
        if values[0] is not old and (old == new or any(unequal_values(*values))):
            rest = _without_requests(*values, path, inside)
            found += inside
            return rest if inside else (old, new)
    elif is_chat(old) or is_chat(new):
        if not are_structured(old, new):
            return old, new
        found.append(Piece(path, old, new))
        return _TAKEN_OUT, _TAKEN_OUT
    elif isinstance(old, dict) and isinstance(new, dict):
        old, new = dict(old), dict(new)
        for key in [key for key in new if key in old]:
            old[key], new[key] = _without_requests(old[key], new[key], child_path(path, key), found)
    elif isinstance(old, list) and isinstance(new, list) and has_request_inside([*old, *new]):
        return _without_listed_requests(old, new, path, found)
    return old, new


def _without_listed_requests(
    old: list[Json], new: list[Json], path: str, found: list[Piece]
) -> tuple[Json, Json]:
    """The items are paired first, so that a new one leaves the later ones alone."""
    rests = []
    for old_at, new_at, moved in Pairing(old, new, _ITEMS).in_order():
        place = f"{path}[{old_at if new_at is None else new_at}]"
        before = ABSENT if old_at is None else old[old_at]
        now = ABSENT if new_at is None else new[new_at]
        if old_at is None or new_at is None:
            found.append(Piece(place, before, now))
            continue
        if moved:
            found.append(Piece(f"{place}, position", old_at, new_at))
        rests.append(_without_requests(before, now, place, found))
    return [each[0] for each in rests], [each[1] for each in rests]


def _without_shared_marks(old: str, new: str) -> tuple[str, str]:
    """Takes off a byte-order mark and CRLF line ends if both have them.

    On one side they are an edit.
    """
    if old[:1] == new[:1] == "\ufeff":
        old, new = old[1:], new[1:]
    if all("\r" in text and text.count("\r\n") == text.count("\n") for text in (old, new)):
        old, new = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
    return old, new


def _is_plain_text(value: Json) -> bool:
    return isinstance(value, str) and not isinstance(value, LanedText)
