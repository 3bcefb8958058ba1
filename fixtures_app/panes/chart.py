"""A fixture's lane sizes over its versions: one small line for each lane."""

from typing import NamedTuple

from fixtures_app.summaries.versions import Version

_MOST_LANES = 12


class Point(NamedTuple):
    x: float
    y: float
    size: int
    version: Version


class Curve(NamedTuple):
    lane: str
    points: list[Point]

    @property
    def joined(self) -> list[Point]:
        """The points that the line connects. A version that never landed stands apart."""
        return [each for each in self.points if each.version.is_main_line]

    @property
    def sizes(self) -> list[int]:
        return [each.size for each in self.joined]


def lane_chart(versions: list[tuple[Version, dict[str, int]]]) -> list[Curve]:
    """Each line runs from its lane's smallest size to its largest."""
    if len(versions) < 2:
        return []
    newest_first = sorted(versions, key=lambda each: each[0].is_main_line)[::-1]
    names = list(dict.fromkeys(name for _, lanes in newest_first for name in lanes))
    lines = []
    for lane in names:
        sizes = [lanes.get(lane, 0) for _, lanes in versions]
        low, spread = min(sizes), max(sizes) - min(sizes)
        points = [
            Point(
                4 + 112 * n / (len(sizes) - 1),
                26 - 22 * ((size - low) / spread if spread else 0.5),
                size,
                versions[n][0],
            )
            for n, size in enumerate(sizes)
        ]
        lines.append(Curve(lane, points))
    # The lanes that changed come first, so that the limit does not cut them off.
    lines.sort(
        key=lambda line: (len(set(line.sizes)) < 2, len({at.size for at in line.points}) < 2)
    )
    return lines[:_MOST_LANES]
