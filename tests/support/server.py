"""The real `promptreview serve`, in a process of its own, on the database that the suite uses."""

import os
import re
import resource
import sqlite3
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import requests

from tests.support.programs import promptreview

PASSWORD = "correct-horse-7"
# In the middle of storing a run, after its changes and before its cards.
_REFUSE_GROWTH = """
CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
CREATE TRIGGER full_disk BEFORE INSERT ON fixtures_app_card EXECUTE FUNCTION full_disk()
"""


class Server:
    def __init__(self, folder, command="serve", *flags, **variables):
        self.folder, self.command, self.port = folder, command, 0
        self.flags = flags
        self.variables = {"PROMPTREVIEW_DATA": str(folder), **variables}
        self.database = None
        if (url := os.environ.get("DATABASE_URL")) and "DATABASE_URL" not in variables:
            self.database = f"server_{uuid.uuid4().hex}"
            self.sql(f"CREATE DATABASE {self.database}")
            self.variables["DATABASE_URL"] = (
                urlsplit(url)._replace(path=f"/{self.database}").geturl()
            )
        self.process = self.admin_link = None
        self._sessions = {}

    @staticmethod
    def sql(statement, url=None):
        import psycopg

        with psycopg.connect(url or os.environ["DATABASE_URL"], autocommit=True) as connection:
            connection.execute(statement)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self):
        self.folder.mkdir(exist_ok=True)
        command = [sys.executable, "-m", "promptreview", self.command, "--port", str(self.port)]
        with (self.folder / "log").open("a") as log, (self.folder / "out").open("w") as out:
            self.process = subprocess.Popen(
                [*command, *self.flags], env=os.environ | self.variables, stdout=out, stderr=log
            )
        said = wait_for(self._welcome, seconds=180)
        self.port = int(re.search(r"serving at http://127.0.0.1:(\d+)", said)[1])
        self.admin_link = next(iter(re.findall(r"http\S+/join/\S+", said)), None)
        return self

    def _welcome(self):
        assert self.process.poll() is None, self.log
        said = (self.folder / "out").read_text()
        return "serving at" in said and said

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        if self.process:
            self.kill()
        if self.database:
            self.sql(f"DROP DATABASE {self.database} WITH (FORCE)")

    def manage(self, *arguments, check=True):
        done = promptreview("manage", *arguments, **self.variables)
        assert not check or done.returncode == 0, done.stderr
        return done

    def shell(self, code):
        return self.manage(
            "shell", "--verbosity=0", "--command", f"from fixtures_app.models import *\n{code}"
        ).stdout.strip()

    def create_project(self, name):
        """The variables that CI would get."""
        token = self.manage("createproject", name).stdout.splitlines()[-1]
        return {"PROMPTREVIEW_URL": self.url, "PROMPTREVIEW_TOKEN": token}

    def admin(self):
        """A signed-in session. The first call uses the one-time link."""
        if not self.admin_link:
            return self.sign_in("admin")
        session, link, self.admin_link = Session(self.url), self.admin_link, None
        session.get(link)
        session.submit(
            "/accounts/signup/", username="admin", password1=PASSWORD, password2=PASSWORD
        )
        return session

    def sign_in(self, name):
        # Kept, because signing in again and again would meet the rate limit.
        if name not in self._sessions:
            session = self._sessions[name] = Session(self.url)
            session.get(f"{self.url}/accounts/login/")
            session.submit("/accounts/login/", login=name, password=PASSWORD)
            assert "sessionid" in session.cookies
        return self._sessions[name]

    @contextmanager
    def write_lock_held(self):
        if self.database:
            import psycopg

            connection = psycopg.connect(self.variables["DATABASE_URL"])
            statement = "SELECT 1 FROM fixtures_app_project FOR NO KEY UPDATE"
        else:
            connection, statement = sqlite3.connect(self.folder / "db.sqlite3"), "BEGIN IMMEDIATE"
        with closing(connection):
            connection.execute(statement)
            yield

    @contextmanager
    def disk_full(self):
        """SQLite's files cannot grow. PostgreSQL is made to raise the error of a full disk."""
        if self.database:
            self.sql(_REFUSE_GROWTH, self.variables["DATABASE_URL"])
            yield
            self.sql("DROP FUNCTION full_disk CASCADE", self.variables["DATABASE_URL"])
        else:
            size = max(file.stat().st_size for file in self.folder.glob("db.*")) + 500_000
            before = resource.prlimit(
                self.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
            )
            yield
            resource.prlimit(self.process.pid, resource.RLIMIT_FSIZE, before)


class Session(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.site = site

    def submit(self, url, /, **fields):
        url = url if url.startswith("http") else self.site + url
        return self.post(
            url,
            fields | {"csrfmiddlewaretoken": self.cookies["csrftoken"]},
            allow_redirects=False,
            timeout=120,
        )

    def accept_baseline(self, run_url):
        manifest = re.search(r'name="manifest" value="(\w+)"', self.get(run_url).text)[1]
        assert self.submit(f"{run_url}baseline/", manifest=manifest).status_code == 302

    def decide_all(self, run_url, action="approve"):
        for link in set(
            re.findall(r'href="([^"]+/changes/\d+/)"', self.get(f"{run_url}?tab=fixtures").text)
        ):
            assert self.submit(f"{link}decide/", action=action, reason="because").status_code == 302


def review_link(done):
    found = re.search(r"Review: (\S+)", done.stdout)
    assert found, done.stdout + done.stderr
    return found[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result
