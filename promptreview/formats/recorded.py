"""Telling the fixtures that promptreview wrote, and so can check, from all others."""

from promptreview import formats
from promptreview.formats.documents import Captured, Prompt


def is_recording(data: bytes) -> bool:
    """True of what `@record` and capture write. Other tools' fixtures have no checksum."""
    # Most files are not parsed.
    if b'"promptreview"' not in data:
        return False
    document = formats.read(data)
    if isinstance(document, Prompt):
        return bool(document.builder) and document.has_checksum
    return isinstance(document, Captured)
