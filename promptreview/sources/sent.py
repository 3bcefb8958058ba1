"""The text that a fixture shows to have reached a model."""

from collections.abc import Iterator

from promptreview import formats
from promptreview.credentials.shortening import shortened, was_read_whole
from promptreview.formats.documents import Cassette, Json, Prompt
from promptreview.formats.jsontext import strings
from promptreview.sources.texts import plain

# A longer string with no space is an image or the like.
_LONGEST_WORD = 1000


def sent_in(path: str, data: bytes) -> str:
    """All that a fixture shows to have been given to a model, as plain text."""
    texts = (text for value in _given(path, data) for _, text in strings([value]))
    return "\n".join(
        plain(it) for it in texts if len(it) < _LONGEST_WORD or " " in it or not it.isascii()
    )


def _given(path: str, data: bytes) -> Iterator[Json]:
    # Images and embeddings are most of the work of reading, and hold no prompt.
    document = formats.read(short := shortened(data), path)
    if short != data and not was_read_whole(document):
        document = formats.read(data, path)
    match document:
        case Cassette(interactions=interactions):
            yield from (each.request.body.value for each in interactions)
        case Prompt(outputs=outputs):
            yield outputs
