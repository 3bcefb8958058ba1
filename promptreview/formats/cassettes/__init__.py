"""HTTP cassettes. Each layout is a module with the same two calls, `entries` and `interaction`."""

from promptreview.errors import FormatError
from promptreview.formats.bodies import BodyReader
from promptreview.formats.cassettes import har, nock, vcr
from promptreview.formats.documents import Cassette, Json


def read(value: Json) -> Cassette | None:
    for layout in (vcr, har, nock):
        entries = layout.entries(value)
        if entries is None:
            continue
        bodies = BodyReader()
        interactions = []
        for number, entry in enumerate(entries, 1):
            try:
                interactions.append(layout.interaction(entry, bodies))
            except FormatError as error:
                raise type(error)(f"interaction {number}: {error}") from None
        return Cassette(tuple(interactions))
    return None
