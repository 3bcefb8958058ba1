"""What people wait for while 20,000 fixtures and eight small uploads arrive."""

import json
import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import requests

from benchmarks.measuring import COMMAND, Finished, Row, process
from benchmarks.site import Site, serving

_FIXTURES = 20_000
_SMALL_UPLOADS = 8
_TO_APPROVE = 45


def run(folder: Path) -> Iterator[Row]:
    root = folder / "repository"
    (root / "fixtures").mkdir(parents=True)
    process(["git", "init", "--quiet", "--initial-branch=main"], root)
    with serving(folder / "data") as site:
        other = _OtherProject(site)
        for name, rule in (("new", "Never"), ("edited", "Always")):
            _commit(root, rule)
            done, waits = _during_upload(root, site, other)
            for work, seconds in waits.items():
                goal = 0.1 if work == "an approval" else 0.05
                work_during = f"{work}, at worst, during {_FIXTURES:,} {name} fixtures"
                yield Row(
                    f"{work_during} ({site.database})", seconds, "the upload", done.seconds, goal
                )
            if name == "new":
                site.accept_baseline(re.findall(r"Review: (\S+)", done.output)[0])
                site.read_accepted()
                process(["git", "switch", "--quiet", "--create", "topic"], root)


def _commit(root: Path, rule: str) -> None:
    for number in range(_FIXTURES):
        system = f"You help a shop. {rule} promise a date."
        messages = [
            {"role": "system", "content": system},
            {"role": "user", "content": f"{number}?"},
        ]
        (root / f"fixtures/{number}.json").write_text(json.dumps({"messages": messages}))
    process(["git", "add", "--all"], root)
    process(["git", "-c", "gc.auto=0", "commit", "--quiet", "--message", rule], root)


class _OtherProject:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.token = site.manage("createproject", "other").split()[-1]
        site.accept_baseline(self.upload(1, branch="main")["url"])

    def upload(self, size: int, branch: str = "") -> dict[str, Any]:
        name = f"c{time.monotonic_ns()}"
        fixtures: list[Any] = [
            {"path": f"{n}.txt", "committed": {"text": f"{name} {n}"}} for n in range(size)
        ]
        response = requests.post(
            f"{self.site.url}/api/v1/runs",
            json={"commit": name, "branch": branch or name, "fixtures": fixtures},
            headers={"Authorization": f"Bearer {self.token}"},
        )
        response.raise_for_status()
        return dict(response.json())


def _during_upload(
    root: Path, site: Site, other: _OtherProject
) -> tuple[Finished, dict[str, float]]:
    changes = [each for _ in range(4) for each in other.upload(_TO_APPROVE)["changes"]]
    # Each with the pause before it is done again.
    works: dict[str, tuple[Callable[[], object], float]] = {
        "`/healthz`": (lambda: requests.get(f"{site.url}/healthz").raise_for_status(), 0.2),
        "another project's page": (
            lambda: site.browser.get(f"{site.url}/p/other/").raise_for_status(),
            0.5,
        ),
        "an approval": (
            lambda: site.submit(f"{changes.pop()['url']}decide/", follow=False, action="approve"),
            1,
        ),
    }
    with ThreadPoolExecutor(1 + len(works) + _SMALL_UPLOADS) as pool:
        upload = pool.submit(process, [*COMMAND, "upload"], root, site.variables, (0, 1))
        small = [
            pool.submit(_longest, lambda: other.upload(3), 10, upload)
            for _ in range(_SMALL_UPLOADS)
        ]
        waits = {name: pool.submit(_longest, *work, upload) for name, work in works.items()}
        for each in small:
            each.result()
        return upload.result(), {name: each.result() for name, each in waits.items()}


def _longest(work: Callable[[], object], pause: float, until: Future[Finished]) -> float:
    longest = 0.0
    while not until.done():
        started = time.perf_counter()
        work()
        longest = max(longest, time.perf_counter() - started)
        wait([until], pause)
    return longest
