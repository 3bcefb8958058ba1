"""Values at enum paths, such as `finish_reason`, which code tends to branch on."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from promptreview.compare.http.shapes import Shape, shape_of
from promptreview.compare.kinds import Kind, Severity
from promptreview.config import Settings
from promptreview.formats.documents import Cassette, Document
from promptreview.providers import KNOWN

# The longest first, so that `error.type` is not taken for `type`.
_DEFAULT_PATHS = sorted([*KNOWN.enum_paths, "type"], key=len, reverse=True)
# `status` is an enum only at the top level. Deeper down it can mean anything.
_AT_THE_TOP = "status"
_COMMON_CONTENT = re.compile("|".join(KNOWN.common_content))
_LONGEST_VALUE = 80


class EnumValue(NamedTuple):
    pattern: str
    value: str
    path: str

    @property
    def severity(self) -> Severity | None:
        """None for a common kind of content: those come and go with what the model did."""
        names_content = self.pattern == "type" and self.path != "type" and self.value != "error"
        if not names_content:
            return Kind.ENUM_NEW.severity
        return None if _COMMON_CONTENT.fullmatch(self.value) else "info"


def enum_values(shape: Shape, settings: Settings) -> Iterator[EnumValue]:
    own = [path.removeprefix("$").lstrip(".").replace("[*]", "[]") for path in settings.enum_paths]
    patterns = (*own, *_DEFAULT_PATHS)
    endings = (*patterns, _AT_THE_TOP)
    for path, node in shape.nodes():
        if "string" not in node.types or not path.endswith(endings):
            continue
        pattern = next((p for p in patterns if path == p or path.endswith("." + p)), None)
        pattern = pattern or (path if path == _AT_THE_TOP else None)
        if pattern is None:
            continue
        for value in dict.fromkeys(value for value in node.values if isinstance(value, str)):
            if 0 < len(value) <= _LONGEST_VALUE:
                yield EnumValue(pattern, value, path)


def enum_values_in(document: Document, settings: Settings) -> set[tuple[str, str]]:
    """Each enum path and value in a cassette's responses."""
    if not isinstance(document, Cassette):
        return set()
    return {
        (found.pattern, found.value)
        for interaction in document.interactions
        if interaction.response
        for found in enum_values(shape_of(interaction.response.body), settings)
    }
