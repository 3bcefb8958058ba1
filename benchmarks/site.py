"""A real `promptreview serve` with one project and a signed-in admin."""

import os
import re
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import requests

from benchmarks.measuring import COMMAND, process

_WAIT_UNTIL_READ = """
import time
from fixtures_app.models import ChangeSet, Project
project = Project.objects.get(slug="benchmark")
unread = ChangeSet.objects.filter(has_unread=True)
wanted = project.baseline.fixture_count if project.baseline else 0
while unread.exists() or project.readings.count() < wanted:
    time.sleep(1)
"""
_LAY_OUT_PROMPTS = """
from fixtures_app.models import Project
from fixtures_app.prompts import indexing
indexing.build(Project.objects.get(slug="benchmark"))
"""


class Site:
    def __init__(self, data: Path, server: "subprocess.Popen[str]") -> None:
        assert server.stdout is not None
        link = next(line.strip() for line in server.stdout if "/join/" in line)
        self.url, self.data, self._pid = link.partition("/join/")[0], data, server.pid
        token = self.manage("createproject", "benchmark").split()[-1]
        self.variables = {"PROMPTREVIEW_URL": self.url, "PROMPTREVIEW_TOKEN": token, "CI": "true"}
        self.browser = requests.Session()
        self.browser.get(link)
        self.submit(
            f"{self.url}/accounts/signup/",
            username="admin",
            password1="correct-horse-7",
            password2="correct-horse-7",
        )

    def manage(self, *arguments: str) -> str:
        return process(
            [*COMMAND, "manage", *arguments], self.data, {"PROMPTREVIEW_DATA": str(self.data)}
        ).output

    @property
    def database(self) -> str:
        return "PostgreSQL" if os.environ.get("DATABASE_URL") else "SQLite"

    def submit(self, url: str, *, follow: bool = True, **fields: str) -> None:
        token = {"csrfmiddlewaretoken": self.browser.cookies["csrftoken"]}
        self.browser.post(url, fields | token, allow_redirects=follow).raise_for_status()

    def post(self, files: dict[str, str], **facts: Any) -> Any:
        """An upload of these texts, by their paths."""
        fixtures: Any = [
            {"path": path, "committed": {"text": text}} for path, text in files.items()
        ]
        answer = requests.post(
            f"{self.url}/api/v1/runs",
            json={"fixtures": fixtures, **facts},
            headers={"Authorization": f"Bearer {self.variables['PROMPTREVIEW_TOKEN']}"},
        )
        answer.raise_for_status()
        return answer.json()

    def wait_until_read(self) -> None:
        """After a first upload, the server reads its files in the background."""
        self.manage("shell", "--command", _WAIT_UNTIL_READ)

    def read_accepted(self) -> None:
        """What the server would start within a minute of a baseline."""
        self.manage("shell", "--command", _LAY_OUT_PROMPTS)

    def accept_baseline(self, run_url: str) -> None:
        self.wait_until_read()
        self.submit(
            f"{run_url}baseline/",
            manifest=re.findall(r'name="manifest" value="(\w+)"', self.browser.get(run_url).text)[
                0
            ],
        )

    def approve_edits(self, run_url: str) -> None:
        for form in set(
            re.findall(r'action="([^"]+/edits/\d+/decide/)"', self.browser.get(run_url).text)
        ):
            self.submit(self.url + form, action="approve")

    def rows(self) -> int:
        with closing(sqlite3.connect(self.data / "db.sqlite3")) as database:
            tables = database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE "
                "'fixtures_app%' AND name NOT LIKE '%reading'"
            )
            return sum(
                database.execute(f"SELECT count(*) FROM {name}").fetchone()[0]
                for (name,) in tables.fetchall()
            )

    def stored_megabytes(self) -> float:
        return sum(file.stat().st_size for file in self.data.glob("db.sqlite3*")) / 1e6

    def peak_megabytes(self) -> float:
        return (
            int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{self._pid}/status").read_text())[0])
            / 1024
        )

    def last_request_bytes(self) -> int:
        return int(
            re.findall(
                r"POST /api/v1/runs 200 \d+ ms (\d+) bytes", (self.data / "log").read_text()
            )[-1]
        )


@contextmanager
def serving(data: Path) -> Iterator[Site]:
    data.mkdir(parents=True)
    command = [*COMMAND, "serve", "--data", str(data), "--port", "0"]
    with (
        (data / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        try:
            yield Site(data, server)
        finally:
            server.terminate()
