"""Telling the fixtures that promptreview or a recorder wrote from all other files."""

from promptreview import formats
from promptreview.formats.answers import is_answer_alone
from promptreview.formats.documents import Captured, Cassette, Prompt


def is_recording(data: bytes) -> bool:
    """True of what `@record` and capture write. Other tools' fixtures have no checksum."""
    # Most files are not parsed.
    if b'"promptreview"' not in data:
        return False
    document = formats.read(data)
    if isinstance(document, Prompt):
        return bool(document.builder) and document.has_checksum
    return isinstance(document, Captured)


def is_http_recording(cassette: Cassette) -> bool:
    """A batch or a log holds requests and answers too, but no test need have written it."""
    over_http = (each.request.method and each.response for each in cassette.interactions)
    return any(over_http) or is_answer_alone(cassette)
