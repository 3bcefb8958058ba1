"""Whether deciding, and working out a gate, grow no faster than the project."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import Row
from benchmarks.site import Site, serving

_MOST = 12
_REPEATS = 7
_FIXTURES = 200
# Each review is a copy of the first, which decided on every fixture. One in ten is a rejection.
_COPY_REVIEWS = """
from fixtures_app.models import Decision, Review
from promptreview.hashing import fingerprint
review = Review.objects.get()
rows = list(review.decisions.values())
for n in range(1, {decisions} // len(rows)):
    key, rejects = fingerprint(n)[:20], n % 10 == 0
    copy = Review.objects.create(
        project=review.project, user=review.user, action="reject" if rejects else "approve",
        is_project_wide=rejects, rejected=[[key, key]] * rejects,
    )
    own = dict(id=None, review_id=copy.pk, edits={{key: key}}, compared_with=fingerprint(n - 1))
    Decision.objects.bulk_create(
        Decision(**row | own | dict(subject=fingerprint(n, row["path"]), content=fingerprint(n)))
        for row in rows
    )
"""


def run(folder: Path) -> Iterator[Row]:
    for work, against, sizes, measure in (
        ("approving a card of 5,000 fixtures", "500", (500, 5000), _approving),
        ("the gate of a run, among 100,000 decisions", "10,000", (10_000, 100_000), _gating),
    ):
        small, large = sizes
        with serving(folder / str(small)) as one, serving(folder / str(large)) as other:
            # They take turns, so that a noisy minute hits both.
            times = list(zip(measure(one, small), measure(other, large), strict=True))
        few, many = map(statistics.median, zip(*times, strict=True))
        yield Row(work, many, against, few, _MOST)


def _files(size: int, rule: str) -> dict[str, str]:
    return {f"{n}.txt": f"You help customer {n}.\n{rule} promise a date.\n" for n in range(size)}


def _start(site: Site, size: int) -> None:
    site.accept_baseline(site.post(_files(size, "Never"), commit="first", branch="main")["url"])
    site.read_accepted()


def _approving(site: Site, size: int) -> Iterator[float]:
    _start(site, size)
    for n in range(_REPEATS):
        run = site.post(_files(size, f"Rule{n}"), commit=f"c{n}", branch=f"b{n}")
        started = time.perf_counter()
        site.submit(f"{run['edits'][0]['url']}decide/", follow=False, action="approve")
        yield time.perf_counter() - started
        assert (
            site.post(_files(size, f"Rule{n}"), commit=f"c{n}", branch=f"b{n}")["gate"] == "passed"
        )


def _gating(site: Site, decisions: int) -> Iterator[float]:
    """The upload edits every fixture, so every decision of the project bears on it."""
    _start(site, _FIXTURES)
    site.manage("shell", "--command", _COPY_REVIEWS.format(decisions=decisions))
    for n in range(_REPEATS):
        started = time.perf_counter()
        run = site.post(_files(_FIXTURES, f"Rule{n}"), commit=f"c{n}", branch=f"b{n}")
        yield time.perf_counter() - started
        assert run["gate"] == "pending"
