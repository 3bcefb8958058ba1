"""HTTP cassettes. Each layout is a module with two functions, `entries` and `interaction`.

Both remove the fields that they read from the mapping that they are given. What remains is kept in
`unread`, and compared too.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from promptreview.errors import FormatError
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import fields, har, httpmock, httprr, nock, vcr, wiremock
from promptreview.formats.documents import Cassette, Interaction, Json
from promptreview.formats.leftovers import left_over


def read(value: Json) -> Cassette | None:
    # WireMock goes first, since a list of its stubs looks like an old VCR cassette.
    for layout in (wiremock, vcr, har, nock, httpmock):
        file = dict(value) if isinstance(value, dict) else value
        entries = layout.entries(file)
        if entries is not None:
            unread = left_over(file) if isinstance(file, dict) else {}
            return Cassette(_interactions(entries, layout.interaction), unread)
    return None


def read_trace(data: bytes) -> Cassette | None:
    """Go's httprr, the one layout that is neither JSON nor YAML."""
    entries = httprr.entries(data)
    return None if entries is None else Cassette(_interactions(entries, httprr.interaction))


def _interactions(
    entries: Iterable[Json], read_one: Callable[[dict[str, Json], BodyReader], Interaction]
) -> tuple[Interaction, ...]:
    bodies = BodyReader()
    interactions = []
    for number, stored in enumerate(entries, 1):
        try:
            entry = fields.mapping(stored, "entry")
            interaction = read_one(entry, bodies)
        except FormatError as error:
            raise type(error)(f"interaction {number}: {error}") from None
        interactions.append(replace(interaction, unread=left_over(entry)))
    return tuple(interactions)
