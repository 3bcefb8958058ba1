"""An edit or a move of prompt text in the source, kept as two contents like any other change.

A content's first line has the name that the text is assigned to, a hash, and what it is.
"""

from dataclasses import replace

from promptreview.compare.findings import Edit, Finding
from promptreview.compare.kinds import Kind
from promptreview.compare.result import Comparison, Section
from promptreview.compare.text.comparing import compare_text
from promptreview.hashing import sha256
from promptreview.paths import SOURCE_PREFIX
from promptreview.wording import shorten

IN_NO_FIXTURE = "In no fixture"
IN_FIXTURES = "In the source"
_MOVED = "Moved to another file, in the same words"
_LONGEST_REST = 600


def as_contents(name: str, old: str, new: str, what: str = IN_NO_FIXTURE) -> tuple[bytes, bytes]:
    # Two removals must not end in the same content, or one approval would name both.
    return (
        _content(name, "" if old else sha256(new.encode()), what, old),
        _content(name, "" if new else sha256(old.encode()), what, new),
    )


def move_as_contents(name: str, digest: str, old_path: str, path: str) -> tuple[bytes, bytes]:
    return _content(name, digest, _MOVED, old_path), _content(name, digest, _MOVED, path)


def _content(name: str, digest: str, what: str, text: str) -> bytes:
    return f"{name}\t{digest}\t{what}\n{text}".encode()


def compare_source(result: Comparison, path: str, old: bytes, new: bytes) -> None:
    (_, _, was), (head, _, now) = (each.decode().partition("\n") for each in (old, new))
    name, digest, what = head.split("\t")
    place = ", ".join(filter(None, (path.removeprefix(SOURCE_PREFIX), name)))
    if what == _MOVED:
        title = ": ".join(filter(None, (what, name)))
        finding = Finding.of(
            Kind.LANE_MOVED, place, f"moved from {was} to {now}, in the same words"
        )
        result.report(finding, (digest, was, now), title=title, removed=was, added=now)
    else:
        title = f"{what}: {place}"
        blocks = compare_text(result, title, was, now, scope="source", name=title)
        result.sections.append(Section(place, blocks))
    result.edits = {key: _in_its_paragraph(each, now) for key, each in result.edits.items()}


def _in_its_paragraph(edit: Edit, text: str) -> Edit:
    sentence = edit.before + edit.added + edit.after
    if sentence and text.count(sentence) == 1:
        above, _, below = text.partition(sentence)
        above, below = above.rpartition("\n\n")[2], below.partition("\n\n")[0]
        above = "…" * (len(above) > _LONGEST_REST) + above[-_LONGEST_REST:]
        edit = replace(edit, above=above, below=shorten(below, _LONGEST_REST))
    return replace(edit, is_in_source=True)
