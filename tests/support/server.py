"""The real `promptreview serve`, in a process of its own. Tests reach its data through the ORM."""

import io
import os
import re
import resource
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from functools import cache
from unittest import mock

import requests
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import transaction
from django.test import Client, override_settings

from fixtures_app.models import Project, Token, User
from promptreview.compare.version import COMPARISON_VERSION
from promptreview.site.environment import secret_key
from tests.support.databases import POSTGRES
from tests.support.programs import Fork
from tests.support.repository import ROOT

PASSWORD = "correct-horse-7"
# In the middle of storing a run, after its changes and before its cards.
_REFUSE_GROWTH = """
CREATE FUNCTION full_disk() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END $$;
CREATE TRIGGER full_disk BEFORE INSERT ON fixtures_app_card EXECUTE FUNCTION full_disk()
"""


@cache
def _password_hash():
    return PBKDF2PasswordHasher().encode(PASSWORD, "salt that is long enough", iterations=1000)


class Server:
    """`variables` are the operator's. `allow_orm` lifts pytest-django's ban on databases."""

    def __init__(self, folder, database, allow_orm=nullcontext, **variables):
        self.folder, self.database, self._allow_orm = folder, database, allow_orm
        self.variables = {"PROMPTREVIEW_DATA": str(folder), **variables}
        if POSTGRES:
            self.variables.setdefault("DATABASE_URL", database.url)
        self.port, self.process, self.admin_link = 0, None, None
        self._admin = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def start(self, command="serve", *flags, cold=False):
        """`cold` starts it exactly as a user does, which takes longer than a fork."""
        arguments = [command, "--port", str(self.port), *flags]
        with (self.folder / "log").open("a") as log, (self.folder / "out").open("w") as out:
            if cold:
                command = [sys.executable, "-m", "promptreview", *arguments]
                self.process = subprocess.Popen(
                    command, env=os.environ | self.variables, stdout=out, stderr=log
                )
            else:
                arguments = ["-m", "tests.support.quick_server", *arguments]
                self.process = Fork(arguments, ROOT, self.variables, [out.name, log.name])
        said = wait_for(self._welcome, seconds=400)
        self.port = int(re.search(r"serving at http://127.0.0.1:(\d+)", said)[1])
        self.admin_link = next(iter(re.findall(r"http\S+/join/\S+", said)), None)
        return self

    def _welcome(self):
        assert self.process.poll() is None, self.log
        said = (self.folder / "out").read_text()
        return "serving at" in said and said

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    @contextmanager
    def orm(self):
        """Inside, models and management commands work on this server's data, with its key."""
        key = self.variables.get("PROMPTREVIEW_SECRET_KEY") or secret_key(self.folder)
        ContentType.objects.clear_cache()
        with (
            # Playwright keeps an event loop in this thread, which Django takes for async code.
            mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="true"),
            override_settings(SECRET_KEY=key),
            self._allow_orm(),
            self.database.as_default() as connection,
        ):
            yield connection

    def manage(self, *arguments):
        """What the command printed. If it refuses, this raises its CommandError."""
        with self.orm():
            call_command(*map(str, arguments), stdout=(said := io.StringIO()))
        return said.getvalue()

    def create_project(self, slug):
        """The variables that CI would get."""
        with self.orm():
            current = {"comparison_version": COMPARISON_VERSION}
            token = Token.issue(Project.objects.create(name=slug, slug=slug, **current), "CI")
        return {"PROMPTREVIEW_URL": self.url, "PROMPTREVIEW_TOKEN": token}

    def admin(self):
        self._admin = self._admin or self.superuser("admin")
        return self._admin

    def superuser(self, name):
        """A session that is signed in, without going through the form."""
        client, session = Client(), Session(self.url)
        with self.orm():
            user, _ = User.objects.get_or_create(
                username=name, is_superuser=True, defaults={"password": _password_hash()}
            )
            client.force_login(user)
        session.cookies.set("sessionid", client.cookies["sessionid"].value, domain="127.0.0.1")
        session.cookies.set("csrftoken", "c" * 32, domain="127.0.0.1")
        return session

    def sign_in(self, name):
        session = Session(self.url)
        session.get(f"{self.url}/accounts/login/")
        session.submit("/accounts/login/", login=name, password=PASSWORD)
        assert "sessionid" in session.cookies
        return session

    @contextmanager
    def write_lock_held(self):
        with self.orm(), transaction.atomic():
            list(Project.objects.select_for_update(no_key=True))
            yield

    @contextmanager
    def disk_full(self):
        """SQLite's files cannot grow. PostgreSQL is made to raise the error of a full disk."""
        if POSTGRES:
            with self.orm() as connection:
                connection.cursor().execute(_REFUSE_GROWTH)
                yield
                connection.cursor().execute("DROP FUNCTION full_disk CASCADE")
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
