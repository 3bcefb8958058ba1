"""The real `promptreview serve`, in a process of its own, on the database that the suite uses."""

import os
import re
import subprocess
import sys
import time
import uuid
from urllib.parse import urlsplit

import requests

from tests.support.repository import promptreview

PASSWORD = "correct-horse-7"


class Server:
    def __init__(self, folder, command="serve", **variables):
        self.folder, self.command, self.port = folder, command, 0
        self.variables = {"PROMPTREVIEW_DATA": str(folder), **variables}
        self.database = None
        if (url := os.environ.get("DATABASE_URL")) and "DATABASE_URL" not in variables:
            self.database = f"server_{uuid.uuid4().hex}"
            self.sql(f"CREATE DATABASE {self.database}")
            self.variables["DATABASE_URL"] = (
                urlsplit(url)._replace(path=f"/{self.database}").geturl()
            )
        self.process = self.admin_link = None

    @staticmethod
    def sql(statement):
        import psycopg

        with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as connection:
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
                command, env=os.environ | self.variables, stdout=out, stderr=log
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
        session = Session(self.url)
        if self.admin_link:
            session.get(self.admin_link)
            session.submit(
                "/accounts/signup/", username="admin", password1=PASSWORD, password2=PASSWORD
            )
            self.admin_link = None
        else:
            session.get(f"{self.url}/accounts/login/")
            session.submit("/accounts/login/", login="admin", password=PASSWORD)
        assert "sessionid" in session.cookies
        return session


class Session(requests.Session):
    def __init__(self, site):
        super().__init__()
        self.site = site

    def submit(self, url, **fields):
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
