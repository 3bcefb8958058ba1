"""The real server as an operator meets it."""

import gzip
import os
import re
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import requests

from tests.support.forges import TOKEN, GitHub
from tests.support.programs import promptreview
from tests.support.repository import ROOT
from tests.support.server import Server, wait_for

CONNECT = """
from fixtures_app.views.forms import IntegrationForm
form = IntegrationForm(dict(kind="github", url="{url}", repository="team/shop", secret="{token}"))
assert form.is_valid()
form.save(Project.objects.get(), "https://review.test")
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def upload(variables, text, **facts):
    payload = {
        "commit": "c",
        "branch": "main",
        "fixtures": [{"path": "f", "committed": {"text": text}}],
    } | facts
    headers = {"Authorization": f"Bearer {variables['PROMPTREVIEW_TOKEN']}"}
    return requests.post(
        f"{variables['PROMPTREVIEW_URL']}/api/v1/runs", json=payload, headers=headers
    ).json()


def test_it_serves_static_files_keeps_its_key_private_and_logs_no_secret(server):
    variables, link = server.create_project("logs"), server.admin_link
    run = upload(variables, "confidential prompt")
    assert server.admin().get(run["url"] + "?q=confidential").ok
    assert requests.get(f"{server.url}/static/promptreview.css").ok
    assert requests.get(f"{server.url}/healthz", headers={"Host": "any.probe"}).text == "ok\n"
    assert "DEBUG" not in requests.get(f"{server.url}/nowhere").text
    assert stat.S_IMODE((server.folder / "secret-key").stat().st_mode) == 0o600
    assert "POST /api/v1/runs 200" in server.log
    assert not any(
        secret in server.log
        for secret in ("confidential", variables["PROMPTREVIEW_TOKEN"], link.split("/")[-2])
    )


def test_the_deployment_check_is_clean_behind_a_tls_proxy(tmp_path):
    done = promptreview(
        "manage",
        "check",
        "--deploy",
        "--fail-level=WARNING",
        PROMPTREVIEW_DATA=str(tmp_path),
        PROMPTREVIEW_PUBLIC_URL="https://review.test",
    )
    assert done.returncode == 0, done.stderr


def test_behind_a_tls_proxy_links_are_public_and_plain_http_is_redirected(tmp_path):
    with Server(tmp_path, PROMPTREVIEW_PUBLIC_URL="https://review.test") as server:
        url, host = f"{server.url}/accounts/login/", {"Host": "review.test"}
        assert server.admin_link.startswith("https://review.test/join/")
        assert requests.get(url, headers=host, allow_redirects=False).status_code == 301
        assert (
            "Secure"
            in requests.get(
                url, headers=host | {"X-Forwarded-Proto": "https"}, allow_redirects=False
            ).headers["Set-Cookie"]
        )


def test_two_servers_share_everything_through_the_database(server, tmp_path):
    database = server.variables.get("DATABASE_URL", f"sqlite:///{server.folder}/db.sqlite3")
    key = (server.folder / "secret-key").read_text()
    variables, session = server.create_project("shared"), server.admin()
    with Server(tmp_path, DATABASE_URL=database, PROMPTREVIEW_SECRET_KEY=key) as second:
        session.accept_baseline(upload(variables | {"PROMPTREVIEW_URL": second.url}, "one")["url"])
    assert upload(variables, "one")["gate"] == "passed"
    assert {path.name for path in tmp_path.iterdir()} == {"log", "out"}


def test_a_backup_taken_while_serving_restores_whole(server, tmp_path):
    variables, session = server.create_project("kept"), server.admin()
    session.accept_baseline(upload(variables, "one \0 語")["url"])
    file = tmp_path / "backup.gz"
    with ThreadPoolExecutor(1) as pool:
        backup, uploads = pool.submit(server.manage, "backup", file), 0
        while not backup.done():
            uploads += (
                upload(variables, f"text {uploads}", commit=f"t{uploads}", branch="topic")["gate"]
                == "pending"
            )
    backup.result()
    assert "in use" in server.manage("restore", file, check=False).stderr
    (tmp_path / "cut.gz").write_bytes(
        gzip.compress(gzip.decompress(file.read_bytes())[:-20].rpartition(b"\n")[0])
    )
    copy = Server(tmp_path / "restored")
    assert "cut off" in copy.manage("restore", tmp_path / "cut.gz", check=False).stderr
    copy.manage("restore", file)
    copy.manage("backup", tmp_path / "again.gz")
    assert gzip.decompress((tmp_path / "again.gz").read_bytes()) == gzip.decompress(
        file.read_bytes()
    )
    with copy:
        assert "intact" in copy.manage("verify").stdout
        assert (
            upload(variables | {"PROMPTREVIEW_URL": copy.url}, "one \0 語", commit="next")["gate"]
            == "passed"
        )
        assert "first baseline" not in copy.admin().get(f"{copy.url}/p/kept/").text


def test_the_first_releases_backup_still_opens_whole(tmp_path):
    restored = Server(tmp_path)
    restored.manage("restore", ROOT / "tests/system/first-release-backup.jsonl.gz")
    with restored:
        assert "intact" in restored.manage("verify").stdout
        session = restored.admin()
        gates = [
            re.search(
                r'id="gate"><span class="badge (\w+)',
                session.get(f"{restored.url}/p/shop/runs/{n}/").text,
            )[1]
            for n in (1, 2, 3)
        ]
        assert gates == ["passed", "failed", "pending"]
        assert (
            "differs at char 0 of 5 (recorded 3)"
            in session.get(f"{restored.url}/p/shop/changes/3/").text
        )


def test_the_worker_sends_statuses_beside_another_wsgi_server(tmp_path):
    site, port = Server(tmp_path, PROMPTREVIEW_OUTBOUND_ALLOW="127.0.0.1"), free_port()
    variables = site.create_project("shop") | {"PROMPTREVIEW_URL": f"http://127.0.0.1:{port}"}
    wsgi = ("waitress", f"--listen=127.0.0.1:{port}", "promptreview.site.wsgi:application")
    environment = (
        os.environ | site.variables | {"DJANGO_SETTINGS_MODULE": "promptreview.site.settings"}
    )
    with ExitStack() as running:
        running.push(site)
        forge = running.enter_context(GitHub())
        site.shell(CONNECT.format(url=forge.url + forge.api, token=TOKEN))

        def start(*command):
            process = subprocess.Popen([sys.executable, "-m", *command], env=environment)
            running.enter_context(process)
            running.callback(process.terminate)

        start(*wsgi)
        wait_for(lambda: is_listening(port))
        assert upload(variables, "one")["gate"] == "pending"
        start("promptreview", "worker")
        wait_for(lambda: forge.states)
    assert forge.states == ["pending"]
