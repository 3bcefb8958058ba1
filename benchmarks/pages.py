"""The pages of a project with 14,000 fixtures, 10,000 runs and a run of 5,000 changes."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import requests

from benchmarks.measuring import Row, medians
from benchmarks.site import Site, serving
from promptreview.hashing import sha256

_FIXTURES, _RUNS, _CHANGES = 14_000, 10_000, 5_000
# Posting 10,000 manifests would take an hour, so runs that change nothing are copies of one.
_COPY_RUNS = f"""
from fixtures_app.models import Run
run = Run.objects.latest("pk")
values = {{field.attname: getattr(run, field.attname) for field in Run._meta.concrete_fields}}
copies = (
    dict(id=None, key=str(n), commit=f"c{{n}}")
    | dict(branch=f"branch-{{n % 25}}", series=str(n % 50), landed=False, superseded=n >= 50)
    | dict(event="pull_request" if n % 2 else "push", head_commit=f"c{{n % 25}}-{{n // 50}}")
    for n in range({_RUNS})
)
Run.objects.bulk_create((Run(**values | copy) for copy in copies), batch_size=500)
"""
_COUNT_QUERIES = """
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from fixtures_app.models import User
client = Client(headers=dict(host="localhost"))
client.force_login(User.objects.get())
counts = []
for url in {urls!r}:
    with CaptureQueriesContext(connection) as queries:
        client.get(url)
    counts.append(len(queries))
print("queries", *counts)
"""


def run(folder: Path) -> Iterator[Row]:
    with serving(folder / "small") as site:
        few = _queries(site, _fill(site, fixtures=20, changes=10))
    with serving(folder / "large") as site:
        urls = _fill(site, _FIXTURES, _CHANGES, more_runs=True)
        stranger = requests.Session()
        sign_in, *times = medians(
            partial(stranger.get, f"{site.url}/accounts/login/"),
            *(partial(site.browser.get, url) for url in urls.values()),
            repeats=41,
        )
        for (name, url), seconds, queries, baseline in zip(
            urls.items(), times, _queries(site, urls), few, strict=True
        ):
            page = site.browser.get(url)
            page.raise_for_status()
            yield Row(f"{name}: time", seconds, "the sign-in page", sign_in, 10)
            yield Row(f"{name}: queries", queries, "with 10 changes", baseline, unit="queries")
            yield Row(f"{name}: HTML", len(page.content) / 1000, "the limit", 150, unit="KB")


def _fixture(number: int, changed: bool) -> dict[str, Any]:
    # Half of the changes share an edit, and half have one of their own.
    word = "always" if not changed else "never" if number % 2 else f"at most {number} times"
    base = "Answer briefly, and say when you do not know.\n" * 100 + f"You must {word} confirm."
    pieces = [
        {"lane": "base", "text": base},
        "\n",
        {"lane": "memory", "text": f"Customer {number}"},
    ]
    text = json.dumps(
        {"promptreview": 1, "input": number, "outputs": {"system": {"$text": pieces}}}
    )
    return {"text": text}


def _fill(site: Site, fixtures: int, changes: int, *, more_runs: bool = False) -> dict[str, str]:
    headers = {"Authorization": f"Bearer {site.variables['PROMPTREVIEW_TOKEN']}"}

    def post(commit: str, branch: str, changed: int) -> Any:
        blobs = [_fixture(number, number < changed) for number in range(fixtures)]
        for start in range(0, fixtures, 1000):
            requests.post(
                f"{site.url}/api/v1/blobs",
                json={"blobs": blobs[start : start + 1000]},
                headers=headers,
            ).raise_for_status()
        listed: Any = [
            {
                "path": f"fixtures/turn-{n}.json",
                "committed": {"sha256": sha256(blob["text"].encode())},
            }
            for n, blob in enumerate(blobs)
        ]
        return requests.post(
            f"{site.url}/api/v1/runs",
            json={"commit": commit, "branch": branch, "fixtures": listed},
            headers=headers,
        ).json()

    site.accept_baseline(post("first", "main", 0)["url"])
    post("second", "main", 0)
    site.read_accepted()
    if more_runs:
        site.manage("shell", "--command", _COPY_RUNS)
    answer = post("large", "topic", changes)
    return {
        "list of projects": f"{site.url}/",
        "queue page": f"{site.url}/p/benchmark/",
        "run page": answer["url"],
        "run page, by fixture": answer["url"] + "?tab=fixtures",
        "change page": answer["changes"][0]["url"],
        "Prompts page": f"{site.url}/p/benchmark/prompts/",
        "Prompts page, a search with one hit": f"{site.url}/p/benchmark/prompts/?q=confirm",
        "Prompts page, a search that all match": f"{site.url}/p/benchmark/prompts/?q=customer",
    }


def _queries(site: Site, urls: dict[str, str]) -> list[int]:
    output = site.manage("shell", "--command", _COUNT_QUERIES.format(urls=list(urls.values())))
    return [int(count) for count in output.rpartition("queries")[2].splitlines()[0].split()]
