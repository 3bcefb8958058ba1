"""Timing, and the table that the figures are printed in."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

COMMAND = (sys.executable, "-m", "promptreview")


@dataclass(frozen=True)
class Row:
    """The goal holds if `figure` is at most `most` times `baseline`."""

    HEADER: ClassVar[str] = (
        "| work | figure | baseline | ratio | goal | holds |\n|---|---|---|---|---|---|"
    )

    work: str
    figure: float
    against: str
    baseline: float
    most: float = 1
    unit: str = "s"

    def __str__(self) -> str:
        ratio = self.figure / self.baseline
        cells = [
            self.work,
            self._spell(self.figure),
            f"{self.against}: {self._spell(self.baseline)}",
            f"{ratio:.3g}",
            f"≤ {self.most:.3g}",
            "yes" if ratio <= self.most else "**no**",
        ]
        return f"| {' | '.join(cells)} |"

    def _spell(self, value: float) -> str:
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        if value < 1e-4:
            return f"{value * 1e9:,.0f} ns"
        return f"{value * 1000:.1f} ms" if value < 1 else f"{value:.2f} s"


def medians(
    *works: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """The works take turns, so that a noisy moment hits all of them."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, own in zip(works, times, strict=True):
            started = clock()
            work()
            own.append(clock() - started)
    return [statistics.median(own) for own in times]


class Finished(NamedTuple):
    seconds: float
    # Of the largest single process, workers and git included.
    megabytes: float
    output: str


def process(
    command: Sequence[str | Path],
    cwd: Path,
    variables: Mapping[str, str] | None = None,
    allowed: tuple[int, ...] = (0,),
) -> Finished:
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("CI", "GIT", "DJANGO"))
    }
    identity = {
        f"GIT_{who}_{what}": "benchmark"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    started = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=cwd,
        env={**inherited, **identity, **(variables or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as running:
        assert running.stdout is not None
        output = running.stdout.read()
        _, status, usage = os.wait4(running.pid, 0)
    if os.waitstatus_to_exitcode(status) not in allowed:
        raise RuntimeError(f"{command} failed: {output[-2000:]}")
    return Finished(time.perf_counter() - started, usage.ru_maxrss / 1024, output)
