"""Pairing the parts of two requests to a model: tools, system text and messages."""

from collections.abc import Callable, Hashable

from promptreview.compare.chat.parts import Part
from promptreview.compare.chat.schemas import words_of_tool
from promptreview.compare.chat.structure import is_other_api, speaker
from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.order import Pair
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.providers import KNOWN

_SPOKEN = ("system", "message")


def pair_parts(
    old: list[Part], new: list[Part], is_echo: Callable[[Part, bool], bool]
) -> list[Pair]:
    """`is_echo` is told whether a part is new. A quoted answer differs in every recording."""
    before, after = (
        [part._replace(text="") if is_echo(part, side is new) else part for part in side]
        for side in (old, new)
    )
    traits = Traits[Part](
        content=_content,
        # Each API has its own names for the roles.
        names=[_speaker] if is_other_api(old, new) else [_family, _instructions],
        profile=_profile,
        kind=lambda part: "spoken" if part.type in _SPOKEN else part.type,
        can_move=lambda part: part.type != "message",
        text=lambda part: part.text,
    )
    return Pairing(before, after, traits).in_order()


def _content(part: Part) -> str:
    return "\n".join(words_of_tool(part)) if part.type == "tool" else part.text


def _family(part: Part) -> Hashable:
    return part.type, part.family


def _speaker(part: Part) -> Hashable:
    return speaker(part) if part.type in _SPOKEN else _family(part)


def _instructions(part: Part) -> Hashable:
    return True if part.type in _SPOKEN and part.family in KNOWN.instruction_roles else None


def _profile(part: Part) -> Profile:
    if part.type != "tool":
        return Profile.of([part.text])
    return Profile.of([part.family.removeprefix("tool ").replace("_", " "), *words_of_tool(part)])
