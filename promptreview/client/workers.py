"""Parsing on several cores, which threads would not give."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from promptreview import limits

Job = TypeVar("Job")
Result = TypeVar("Result")

_WORTH_A_POOL = 4 * limits.MEGABYTE
_MOST_WORKERS = 4


def parallel_map(work: Callable[[Job], Result], jobs: Sequence[Job], size: int) -> Iterator[Result]:
    """`map`, in other processes if the jobs hold enough bytes to pay for starting them."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS, len(jobs))
    if workers < 2 or size < _WORTH_A_POOL:
        yield from map(work, jobs)
        return
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers)
    try:
        yield from pool.map(work, jobs, chunksize=1 + len(jobs) // 200)
    finally:
        pool.shutdown(cancel_futures=True)
