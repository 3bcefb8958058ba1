"""A response's normalised diff: its paths and types, with nothing in it that is no drift."""

from collections.abc import Iterator

from promptreview.compare.drift import Drift
from promptreview.compare.result import Block
from promptreview.compare.shapes import Shape
from promptreview.compare.textdiff import Edit
from promptreview.compare.values import child_path
from promptreview.formats.documents import Response
from promptreview.formats.jsontext import pretty
from promptreview.wording import shorten

_LONGEST_ANSWER = 600


def outline_block(old: Shape, new: Shape, drifts: list[Drift]) -> Block:
    before, after = dict(_paths(old, "")), dict(_paths(new, ""))
    drifted = {drift.path for drift in drifts}
    below = tuple(path + step for path in drifted for step in ".[")
    recorded = now = ""
    edits = []
    for path in sorted(before.keys() | after.keys()):
        was, became = (
            f"{path}: {side[path]}\n" if path in side else "" for side in (before, after)
        )
        if was != became:
            if path not in drifted and not path.startswith(below):
                continue
            edits.append(Edit(len(recorded), len(recorded + was), len(now), len(now + became)))
        recorded, now = recorded + was, now + became
    return Block(None, recorded, now, edits=edits)


def answers_block(old: Response | None, new: Response | None) -> Block:
    """When the status changed, the bodies have no shape in common, and the error says why."""
    recorded, now = (
        f"{each.status}\n{shorten(pretty(each.body.value), _LONGEST_ANSWER)}"
        if each
        else "no response"
        for each in (old, new)
    )
    return Block(None, recorded, now, edits=[Edit(0, len(recorded), 0, len(now))])


def _paths(shape: Shape, path: str) -> Iterator[tuple[str, str]]:
    if path:
        yield path, " or ".join(sorted(shape.types))
    for key, child in shape.keys.items():
        yield from _paths(child, child_path(path, key))
    for group, child in shape.elements.items():
        yield from _paths(child, f"{path}[{group}]")
