"""Whether ten times the work takes ten times as long."""

import json
import random
import time
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.corpus import prose
from benchmarks.measuring import Row, medians
from benchmarks.site import Site, serving
from promptreview.compare.fixtures import compare
from promptreview.hashing import fingerprint

_MOST = 12


def run(folder: Path) -> Iterator[Row]:
    for name, size, work in (
        ("added interactions in one cassette", 200, added_interactions),
        ("renamed lanes in one prompt", 200, renamed_lanes),
    ):
        # timeit pauses the garbage collector, whose rare full runs cost what the whole heap does.
        timed = (partial(timeit.timeit, work(each), number=1) for each in (size, 10 * size))
        few, many = medians(*timed, repeats=9, clock=time.process_time)
        yield Row(f"{10 * size:,} {name}", many, f"{size:,}", few, _MOST)
    with serving(folder / "few") as small, serving(folder / "many") as large:
        few, many = medians(_renames(small, 200), _renames(large, 2000), repeats=5)
    yield Row("upload of 2,000 renames with edits", many, "200", few, _MOST)


def added_interactions(size: int) -> Callable[[], object]:
    chance = random.Random(1)
    interactions = [_interaction(chance, number) for number in range(size + 5)]
    old, new = (
        json.dumps({"interactions": each, "version": 1}).encode()
        for each in (interactions[:5], interactions)
    )
    return partial(compare, "cassette.json", old, new)


def _interaction(chance: random.Random, number: int) -> dict[str, Any]:
    question = {"model": "m", "messages": [{"role": "user", "content": prose(chance, 200)}]}
    message = {"role": "assistant", "content": prose(chance, 200)}
    answer = {"id": f"chatcmpl-{number}", "choices": [{"message": message}]}
    return {
        "request": {
            "method": "POST",
            "uri": "https://api.test/v1/chat/completions",
            "body": json.dumps(question),
        },
        "response": {"status": {"code": 200}, "body": {"string": json.dumps(answer)}},
    }


def renamed_lanes(size: int) -> Callable[[], object]:
    chance = random.Random(1)
    texts = [prose(chance, 200) for _ in range(size)]
    old, new = (
        _prompt({f"{name} {n}": text for n, text in enumerate(texts)}).encode()
        for name in ("rule", "policy")
    )
    return partial(compare, "prompt.json", old, new)


def _prompt(lanes: dict[str, str]) -> str:
    spans = [span for name, text in lanes.items() for span in ({"lane": name, "text": text}, "\n")]
    return json.dumps({"promptreview": 1, "outputs": {"system": {"$text": spans}}})


def renamed_files(size: int) -> list[dict[str, str]]:
    """Before and after. Each file moves, and has one edit that all share and one of its own."""
    chance = random.Random(1)
    base = prose(chance, 1000)
    texts = [prose(chance, 300) for _ in range(size)]
    return [
        {
            f"{folder}/{fingerprint(folder, n)[:12]}.txt": f"{base}\n{rule.format(n)}\n{text}"
            for n, text in enumerate(texts)
        }
        for folder, rule in (("old", "Be brief.\nOffer it."), ("new", "Be kind.\nOffer plan{0}."))
    ]


def _renames(site: Site, size: int) -> Callable[[], object]:
    old, new = renamed_files(size)
    site.accept_baseline(site.post(old, commit="a" * 40, branch="main")["url"])
    site.read_accepted()
    numbers = count(1)

    def upload() -> None:
        # Other bytes each time, since a change that the server knows is not compared again.
        n = next(numbers)
        files = {path: f"{text}\nVersion {n}." for path, text in new.items()}
        site.post(files, commit=f"{n:040}", branch=f"b{n}", ancestors=["a" * 40])

    return upload
