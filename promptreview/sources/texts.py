"""A string of the source, as paragraphs that do not depend on how it is quoted or wrapped."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

# Stands for an expression in a string, so that no code is sent with the text.
GAP = "{…}"
_PLACEHOLDER = re.compile(
    r"\$?\{\{?[ \t]*[\w.…\[\]'|:!() -]{0,60}\}\}?|\{%.*?%\}|%(?:\(\w+\))?[sdr]\b|\$[A-Za-z_]\w*"
)
_BLANK_LINE = re.compile(r"\n\s*\n")
_OWN_LINE = re.compile(r"\n(?=[ \t]*(?:[-*•#<|]|\d+[.)] ))")
_ESCAPED_SPACE = re.compile(r"\\+[nrt]")
_MARKS = str.maketrans(dict.fromkeys("\\\"'`{}", " "))


@dataclass(frozen=True)
class Text:
    path: str
    line: int
    text: str
    # What it is assigned to.
    name: str = ""
    # The names around it, the nearest first: keywords, callees, and statements such as "raise".
    around: tuple[str, ...] = ()
    # The function that it stands in.
    function: str = ""
    # As the file has it, from `line` on.
    written: str = field(default="", compare=False)

    # Its file imports a provider's SDK or an agent framework, or in YAML has a system prompt.
    is_beside_a_model: bool = False
    # For a constant: the same text, with the names around each place that uses it.
    uses: tuple["Text", ...] = field(default=(), compare=False)

    @property
    def place(self) -> tuple[str, str, str]:
        return self.path, self.function, self.name

    @cached_property
    def paragraphs(self) -> list[str]:
        blocks = map(_OWN_LINE.split, _BLANK_LINE.split(self.text.strip()))
        joined = ("\n".join(" ".join(line.split()) for line in block) for block in blocks)
        return list(filter(None, joined))

    @cached_property
    def wording(self) -> str:
        return wording_of(self.text)

    def line_of(self, words: str) -> int:
        """Where it has the longest start of these words."""
        pieces = re.findall(r"\w+", words)
        for size in range(min(len(pieces), 8), 0, -1):
            if found := re.search(r"(?:\\[nt]|\W)+".join(pieces[:size]), self.written):
                return self.line + self.written.count("\n", 0, found.start())
        return self.line


def wording_of(text: str) -> str:
    """Equal for two texts that differ only in white space and in their placeholders' names."""
    return " ".join(_PLACEHOLDER.sub(GAP, text).split()).replace("{{", "{").replace("}}", "}")


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def plain(text: str) -> str:
    """What is left of a text however a source file or a snapshot quotes and wraps it."""
    return " ".join(_ESCAPED_SPACE.sub(" ", text).translate(_MARKS).split())


def fixed_pieces(text: str) -> Iterator[str]:
    """The stretches between its placeholders, which a fixture would hold as they are."""
    return filter(None, map(plain, _PLACEHOLDER.split(text)))
