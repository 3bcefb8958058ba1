"""A response's normalised diff: its paths and types, differing only where there is a finding."""

from collections.abc import Iterator

from promptreview.compare.findings import Finding
from promptreview.compare.http.shapes import Shape
from promptreview.compare.result import Block
from promptreview.compare.text.diff import Hunk
from promptreview.compare.values import child_path
from promptreview.formats.documents import Response
from promptreview.formats.jsontext import pretty
from promptreview.wording import shorten

_LONGEST_ANSWER = 600


def outline_block(old: Shape, new: Shape, findings: list[Finding]) -> Block:
    old_paths, new_paths = dict(_paths(old, "")), dict(_paths(new, ""))
    reported = {finding.where for finding in findings}
    below = tuple(path + step for path in reported for step in ".[")
    old_text = new_text = ""
    hunks = []
    for path in sorted(old_paths.keys() | new_paths.keys()):
        old_line, new_line = (
            f"{path}: {side[path]}\n" if path in side else "" for side in (old_paths, new_paths)
        )
        if old_line != new_line:
            if path not in reported and not path.startswith(below):
                continue
            hunks.append(
                Hunk(
                    len(old_text), len(old_text + old_line), len(new_text), len(new_text + new_line)
                )
            )
        old_text, new_text = old_text + old_line, new_text + new_line
    return Block(None, old_text, new_text, hunks=hunks)


def answers_block(old: Response | None, new: Response | None) -> Block:
    """Both bodies as text. When the status changed, the error says more than its shape."""
    old_text, new_text = (
        f"{each.status}\n{shorten(pretty(each.body.value), _LONGEST_ANSWER)}"
        if each
        else "no response"
        for each in (old, new)
    )
    return Block(None, old_text, new_text, hunks=[Hunk(0, len(old_text), 0, len(new_text))])


def _paths(shape: Shape, path: str) -> Iterator[tuple[str, str]]:
    if path:
        yield path, shape.type_names
    for key, child in shape.keys.items():
        yield from _paths(child, child_path(path, key))
    for group, child in shape.elements.items():
        yield from _paths(child, f"{path}[{group}]")
