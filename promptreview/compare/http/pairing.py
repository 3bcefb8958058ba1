"""Pairing the interactions of an old and a new cassette."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from urllib.parse import unquote, urlsplit

from promptreview.compare.align import Item, Pair, align, in_reading_order
from promptreview.compare.chat.parts import Part, chat_parts, questions_in
from promptreview.compare.chat.structure import turns_in
from promptreview.formats.documents import Interaction, Request
from promptreview.formats.jsontext import compact
from promptreview.providers import KNOWN

# The model's name in a path, as in /models/NAME:generateContent or /model/NAME/converse.
_MODEL = re.compile(
    rf"/({'|'.join(KNOWN.model_segments)})/(?P<name>.+?)(?=(:[a-zA-Z]+|/(chat/)?[a-z-]+)?$)"
)
_VARIABLE_SEGMENT = re.compile(r"(?<=/)[^/:]*\d[^/:]*")
_LOCAL_PORT = re.compile(r"^(\w+://(?:[^/@]*@)?(?:localhost|127\.0\.0\.1|\[::1\])):\d+")


def split_url(url: str) -> tuple[str, str, str]:
    """Origin, path and query. A local server's port is left out: it changes with every run."""
    try:
        parts = urlsplit(_LOCAL_PORT.sub(r"\1", url))
    except ValueError:
        return "", url, ""
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else ""
    return origin, parts.path, parts.query


def endpoint(request: Request) -> str:
    origin, path, _ = split_url(request.url)
    return f"{request.method} {origin.partition('://')[2]}{path}".strip()


def model_asked(request: Request) -> str:
    """The model that a request names, in its body or in its path."""
    body = request.body.value
    if isinstance(body, dict) and isinstance(body.get("model"), str):
        return str(body["model"])
    in_path = _MODEL.search(split_url(request.url)[1])
    return unquote(in_path["name"]) if in_path else ""


def route(request: Request) -> tuple[str, str]:
    """The method and the path's end, whatever model, ids or API version stand in it."""
    path = _VARIABLE_SEGMENT.sub("*", _MODEL.sub(r"/\1/*", split_url(request.url)[1]))
    return request.method, "/".join(path.rstrip("/").split("/")[-2:])


class _Traits:
    def __init__(self, interaction: Interaction) -> None:
        self._request = request = interaction.request
        self.route = route(request)
        # With the status, a retry after a 429 is paired with the earlier success.
        self.status = interaction.response.status if interaction.response else ""
        address = "{}{}?{}".format(*split_url(request.url))
        self.text = f"{self.status} {address} {compact(request.body.value)}"

    @cached_property
    def _parts(self) -> list[Part]:
        return chat_parts(self._request.body.value)

    @cached_property
    def questions(self) -> tuple[str, ...]:
        """The user's messages, which stay the same when the model or its answers change."""
        return tuple(questions_in(self._parts))

    @property
    def turn(self) -> tuple[object, ...]:
        return self.route, self.status, self.questions, len(turns_in(self._parts))


# Keys to pair requests by, tried from the strictest to the loosest. A key of None pairs nothing.
_SIGNS: tuple[Callable[[_Traits], Hashable], ...] = (
    lambda each: (each.route, each.text),
    lambda each: each.turn if each.questions else None,
    lambda each: each.route,
    lambda each: each.questions or None,
)


def pair_interactions(old: Sequence[Interaction], new: Sequence[Interaction]) -> list[Pair]:
    """Where several requests have the same key, the most alike are paired."""
    if len(old) == len(new) == 1 and route(old[0].request) == route(new[0].request):
        return in_reading_order({0: 0}, 1, 1)  # Most cassettes, and no need to read the bodies.
    old_left, new_left = (dict(enumerate(map(_Traits, side))) for side in (old, new))
    partners: dict[int, int] = {}
    for sign in _SIGNS:
        if not (old_left and new_left):
            break
        old_signed, new_signed = (
            {at: Item(found, each.text) for at, each in side.items() if (found := sign(each))}
            for side in (old_left, new_left)
        )
        old_at, new_at = list(old_signed), list(new_signed)
        for first, second, _ in align(list(old_signed.values()), list(new_signed.values())):
            if first is not None and second is not None:
                partners[old_at[first]] = new_at[second]
                del old_left[old_at[first]], new_left[new_at[second]]
    return in_reading_order(partners, len(old), len(new))
