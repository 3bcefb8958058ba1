"""Which parts of two chat requests differ only because they quote earlier answers (echoes)."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

from promptreview.compare.chat.parts import Part, own_values
from promptreview.compare.chat.structure import CallLinks, turns_in
from promptreview.compare.http.echoes import Echoes, SaidSoFar
from promptreview.compare.values import ABSENT, TakenOut, ValuePair
from promptreview.formats.documents import Json
from promptreview.formats.jsontext import compact, strings, unfold
from promptreview.providers import KNOWN

Side: TypeAlias = Literal["old", "new"]


class EchoedParts:
    """Without `echoes`, as in a prompt fixture, it explains nothing."""

    def __init__(self, echoes: Echoes | None, links: CallLinks, *, is_other_api: bool) -> None:
        self._echoes, self._links, self._is_other_api = echoes, links, is_other_api
        self._said: dict[Side, SaidSoFar] = {
            "old": echoes.old if echoes else SaidSoFar(),
            "new": echoes.new if echoes else SaidSoFar(),
        }

    def is_only_echo(self, part: Part, side: Side) -> bool:
        """Does it hold nothing but what the model said in that side's recording?"""
        if not _may_echo(part) or part.family in ("user", "tool"):
            return False
        return self._said[side].is_only_quotes(part.text)

    def own_values(self, part: Part, side: Side) -> list[Json]:
        """Those of its values that came from no answer."""
        said = self._said[side]
        return [each for each in own_values(part.details) if str(each).strip() not in said.texts]

    def explain_text(self, old: Part, new: Part) -> bool:
        if self._is_other_api and self.is_only_echo(old, "old") and self.is_only_echo(new, "new"):
            return True  # Each API splits an answer into messages in its own way.
        return bool(self._echoes and _may_echo(new) and self._echoes.explain(old.text, new.text))

    def respelled_arguments(self, old: Part, new: Part) -> Iterator[ValuePair]:
        """Calls whose arguments the client now writes in another way, which the model sees."""
        for before, now in zip(old.arguments, new.arguments, strict=False):
            if _is_respelled(before, now) and not (
                before.strip() in self._said["old"].texts and now.strip() in self._said["new"].texts
            ):
                yield ValuePair("arguments", "arguments", before, now)

    def are_two_answers(self, old: Part, new: Part) -> bool:
        """Are they echoes of different turns?

        They can be paired, since pairing ignores their text.
        """
        are_echoes = self.is_only_echo(old, "old") and self.is_only_echo(new, "new")
        return are_echoes and old.text != new.text and not self.explain_text(old, new)

    def explain_value(self, part: Part, pair: ValuePair) -> bool:
        if self._echoes is None:
            return False
        on_both_sides = pair.old is not ABSENT and pair.new is not ABSENT
        if part.type == "message" and on_both_sides and pair.key in KNOWN.call_id_keys:
            return self._links.is_same_call(pair.old, pair.new)
        # The model answered in other blocks this time, and the client sent them back.
        if pair.path.endswith("]") and not on_both_sides and self.is_only_echo(part, "new"):
            return self._is_models_block(pair)
        return self._echoes.explain_value(pair)

    def _is_models_block(self, pair: ValuePair) -> bool:
        """Did the block come from an answer? A cache point that the product added did not."""
        block, own, other = pair.new, self._said["new"], self._said["old"]
        if block is ABSENT:
            block, own, other = pair.old, other, own
        # A block with text is left to the comparison of the message's text.
        return any(isinstance(text, TakenOut) for _, text in strings(block)) or any(
            str(each) in own.texts and str(each) not in other.texts for each in own_values(block)
        )

    def explain_unpaired(
        self, part: Part, beside: list[Part], others: list[Part], *, added: bool
    ) -> bool:
        """Is the part on one side only because the model answered in more messages there?

        False if the product dropped a part of the history.
        """
        own: Side = "new" if added else "old"
        other: Side = "old" if added else "new"
        said_on_both_sides = bool(part.text) and self.is_only_echo(part, other)
        return (
            self.is_only_echo(part, own)
            and (self._is_other_api or not said_on_both_sides)
            and any(self.is_only_echo(each, other) for each in others)
            and _turns_of_model(beside) <= _turns_of_model(others)
        )


def _is_respelled(old: str, new: str) -> bool:
    values = [compact(unfold(text)) for text in (old, new)]
    if values[0] == values[1]:
        # The order of the keys is the model's.
        return sorted(old) != sorted(new)
    return not any(map(str.isascii, values)) and old.isascii() != new.isascii()


def _turns_of_model(parts: list[Part]) -> int:
    return sum(each in KNOWN.answer_roles for each in turns_in(parts))


def _may_echo(part: Part) -> bool:
    return part.type in ("message", "field") and part.family not in KNOWN.instruction_roles
