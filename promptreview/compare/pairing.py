"""Which interaction of one cassette is which of another."""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from promptreview.compare.align import Item, Pair, align
from promptreview.formats.documents import Interaction, Request
from promptreview.formats.jsontext import compact

_MODEL = re.compile(r"/(models?|deployments|engines)/.+?(?=(:[a-zA-Z]+|/(chat/)?[a-z-]+)?$)")
_VARIABLE_SEGMENT = re.compile(r"(?<=/)[^/:]*\d[^/:]*")
_LOCAL_PORT = re.compile(r"^(\w+://(?:localhost|127\.0\.0\.1|\[::1\])):\d+")


def split_url(url: str) -> tuple[str, str, str]:
    """Origin, path and query. A local server's port is left out: it changes with every run."""
    try:
        parts = urlsplit(_LOCAL_PORT.sub(r"\1", url))
    except ValueError:
        return "", url, ""
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", parts.path, parts.query


def endpoint(request: Request) -> str:
    origin, path, _ = split_url(request.url)
    return f"{request.method} {origin.partition('://')[2]}{path}"


def pair_interactions(old: Sequence[Interaction], new: Sequence[Interaction]) -> list[Pair]:
    """By method and path, whatever model, ids or API version stand in it, then by likeness."""
    return align([_item(each) for each in old], [_item(each) for each in new])


def _item(interaction: Interaction) -> Item:
    request = interaction.request
    origin, path, query = split_url(request.url)
    route = _VARIABLE_SEGMENT.sub("*", _MODEL.sub(r"/\1/*", path))
    # With the status, a retry after a 429 is paired with the earlier success.
    status = interaction.response.status if interaction.response else ""
    text = f"{status} {origin}{path}?{query} {compact(request.body.value)}"
    return Item((request.method, "/".join(route.rstrip("/").split("/")[-2:])), text)
