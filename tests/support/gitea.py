"""A real Gitea on SQLite, with one user, `dev`."""

import getpass
import shutil
import socket
import subprocess
import uuid

import requests

from tests.support.programs import environment, run
from tests.support.server import PASSWORD, wait_for

PROGRAM = shutil.which("gitea")
_SETTINGS = """
RUN_USER = {user}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
MAX_RESPONSE_ITEMS = 2
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url, self._folder = f"http://127.0.0.1:{port}", folder
        (folder / "app.ini").write_text(_SETTINGS.format(user=getpass.getuser(), port=port))
        # Gitea writes to this file.
        self._variables = {"GIT_CONFIG_GLOBAL": str(folder / "gitconfig")}
        self._command = [PROGRAM, "--work-path", folder, "--config", folder / "app.ini"]

    def __enter__(self):
        with (self._folder / "log.txt").open("w") as log:
            self._process = subprocess.Popen(
                [*self._command, "web"], env=environment(self._variables), stdout=log, stderr=log
            )
        try:
            wait_for(self._is_up, seconds=120)
            account = ["--username=dev", f"--password={PASSWORD}", "--email=dev@example.com"]
            create = ["admin", "user", "create", "--must-change-password=false", *account]
            done = run([*self._command, *create], self._folder, self._variables)
            assert done.returncode == 0, done.stderr
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def _is_up(self):
        assert self._process.poll() is None, (self._folder / "log.txt").read_text()
        try:
            return requests.get(f"{self.url}/api/healthz").ok
        except requests.ConnectionError:
            return False

    def send(self, method, route, **fields):
        url = f"{self.url}/api/v1/{route}"
        return requests.request(method, url, json=fields or None, auth=("dev", PASSWORD))

    def call(self, method, route, **fields):
        response = self.send(method, route, **fields)
        assert response.ok, response.text
        return response.json()

    def token(self, *scopes):
        return self.call("POST", "users/dev/tokens", name=uuid.uuid4().hex, scopes=scopes)["sha1"]
