"""An edit of prompt text that no fixture shows, kept as two contents like any other change."""

from dataclasses import replace

from promptreview.compare.result import Comparison, Section
from promptreview.compare.text.comparing import compare_text
from promptreview.hashing import sha256
from promptreview.paths import SOURCE_PREFIX


def as_contents(name: str, old: str, new: str) -> tuple[bytes, bytes]:
    """The first line of each has the name that the text is assigned to."""

    def content(text: str, other: str) -> bytes:
        # Two removals must not end in the same content, or one approval would name both.
        return f"{name}\t{'' if text else sha256(other.encode())}\n{text}".encode()

    return content(old, new), content(new, old)


def compare_source(result: Comparison, path: str, old: bytes, new: bytes) -> None:
    (_, _, was), (head, _, now) = (each.decode().partition("\n") for each in (old, new))
    place = ", ".join(filter(None, (path.removeprefix(SOURCE_PREFIX), head.partition("\t")[0])))
    title = f"In no fixture: {place}"
    result.sections.append(
        Section(place, compare_text(result, title, was, now, scope="source", name=title))
    )
    result.edits = {key: replace(each, is_in_source=True) for key, each in result.edits.items()}
