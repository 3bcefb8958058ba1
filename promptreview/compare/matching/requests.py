"""Pairing the interactions of an old and a new cassette."""

from collections.abc import Sequence
from functools import cached_property

from promptreview.compare.chat.parts import Part, chat_parts, questions_in
from promptreview.compare.chat.structure import turns_in
from promptreview.compare.http.addresses import route, split_url
from promptreview.compare.matching.likeness import Profile
from promptreview.compare.matching.order import Pair
from promptreview.compare.matching.pairing import Pairing, Traits
from promptreview.compare.values import values_in
from promptreview.formats.documents import Interaction
from promptreview.formats.jsontext import compact


class _Sent:
    def __init__(self, interaction: Interaction) -> None:
        request = interaction.request
        self.route, self._body = route(request), request.body.value
        # With the status, a retry after a 429 is paired with the earlier success.
        self.status = interaction.response.status if interaction.response else ""
        self._head = "{} {} {}{}?{}".format(self.status, request.method, *split_url(request.url))
        self.content = f"{self._head} {compact(self._body or interaction.name)}"
        self.name = interaction.name or None

    @cached_property
    def _parts(self) -> list[Part]:
        return chat_parts(self._body)

    @cached_property
    def questions(self) -> tuple[str, ...]:
        """The user's messages, which stay the same when the model or its answers change."""
        return tuple(questions_in(self._parts))

    @property
    def turn(self) -> tuple[object, ...] | None:
        turns = len(turns_in(self._parts))
        return (self.route, self.status, self.questions, turns) if self.questions else None

    @property
    def profile(self) -> Profile:
        return Profile.of([self._head, *values_in(self._body)], self.questions)


_TRAITS = Traits[_Sent](
    content=lambda each: each.content,
    names=[
        lambda each: each.turn,
        lambda each: each.name,
        lambda each: each.route,
        lambda each: each.questions or None,
    ],
    profile=lambda each: each.profile,
    # Only a request to a model is known by its words when it goes to another endpoint.
    kind=lambda each: "chat" if each.questions else each.route,
)


def pair_interactions(old: Sequence[Interaction], new: Sequence[Interaction]) -> list[Pair]:
    if len(old) == len(new) == 1 and route(old[0].request) == route(new[0].request):
        return [Pair(0, 0)]  # Most cassettes, and no need to read the bodies.
    return Pairing([*map(_Sent, old)], [*map(_Sent, new)], _TRAITS).in_order()
