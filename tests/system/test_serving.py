"""The real server as an operator meets it."""

import gzip
import itertools
import os
import socket
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
from django.core.management import CommandError

from fixtures_app.models import Project
from fixtures_app.people.invitations import invite
from tests.support.forges import GitHub
from tests.support.outbox import connect
from tests.support.programs import promptreview
from tests.support.server import wait_for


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
    variables = server.create_project("logs")
    with server.orm():
        link = invite(None)
    requests.get(server.url + link)
    run = upload(variables, "confidential prompt")
    assert server.admin().get(run["url"] + "?q=confidential").ok
    assert requests.get(f"{server.url}/static/promptreview.css").ok
    assert requests.get(f"{server.url}/healthz", headers={"Host": "any.probe"}).text == "ok\n"
    assert "DEBUG" not in requests.get(f"{server.url}/nowhere").text
    assert stat.S_IMODE((server.folder / "secret-key").stat().st_mode) == 0o600
    assert "POST /api/v1/runs 200" in server.log
    assert "GET /join/" in server.log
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


def test_behind_a_tls_proxy_links_are_public_and_plain_http_is_redirected(new_server):
    server = new_server(PROMPTREVIEW_PUBLIC_URL="https://review.test").start()
    url, host = f"{server.url}/accounts/login/", {"Host": "review.test"}
    assert server.admin_link.startswith("https://review.test/join/")
    assert requests.get(url, headers=host, allow_redirects=False).status_code == 301
    assert (
        "Secure"
        in requests.get(
            url, headers=host | {"X-Forwarded-Proto": "https"}, allow_redirects=False
        ).headers["Set-Cookie"]
    )


def test_two_servers_share_everything_through_the_database(server, new_server):
    key = (server.folder / "secret-key").read_text()
    variables, session = server.create_project("shared"), server.admin()
    second = new_server(copy_of=None, DATABASE_URL=server.database.url, PROMPTREVIEW_SECRET_KEY=key)
    second.start()
    session.accept_baseline(upload(variables | {"PROMPTREVIEW_URL": second.url}, "one")["url"])
    assert upload(variables, "one")["gate"] == "passed"
    assert {path.name for path in second.folder.iterdir()} == {"log", "out"}


def test_a_backup_taken_while_serving_restores_whole(new_server, tmp_path):
    server = new_server().start()
    created = promptreview("manage", "createproject", "kept", **server.variables)
    token = created.stdout.splitlines()[-1]
    variables = {"PROMPTREVIEW_URL": server.url, "PROMPTREVIEW_TOKEN": token}
    server.admin().accept_baseline(upload(variables, "one \0 語")["url"])
    file = tmp_path / "backup.gz"
    with ThreadPoolExecutor(1) as pool:
        backup = pool.submit(promptreview, "manage", "backup", file, **server.variables)
        for number in itertools.takewhile(lambda _: not backup.done(), itertools.count()):
            uploaded = upload(variables, f"text {number}", commit=f"t{number}", branch="topic")
            assert uploaded["gate"] == "pending"
            time.sleep(0.05)
    assert backup.result().returncode == 0
    with pytest.raises(CommandError, match="in use"):
        server.manage("restore", file)

    whole = gzip.decompress(file.read_bytes())
    (tmp_path / "cut.gz").write_bytes(gzip.compress(whole[:-20].rpartition(b"\n")[0]))
    copy = new_server()
    with copy.orm():
        invite(None)  # As in a folder that was served once.
    with pytest.raises(CommandError, match="cut off"):
        copy.manage("restore", tmp_path / "cut.gz")
    copy.manage("restore", file)
    copy.manage("backup", tmp_path / "again.gz")
    assert gzip.decompress((tmp_path / "again.gz").read_bytes()) == whole
    assert "intact" in copy.manage("verify")
    variables["PROMPTREVIEW_URL"] = copy.start().url
    assert upload(variables, "one \0 語", commit="next")["gate"] == "passed"
    assert "first baseline" not in copy.admin().get(f"{copy.url}/p/kept/").text


def test_the_worker_sends_statuses_beside_another_wsgi_server(new_server, settings):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]
    site, port = new_server(PROMPTREVIEW_OUTBOUND_ALLOW="127.0.0.1"), free_port()
    variables = site.create_project("shop") | {"PROMPTREVIEW_URL": f"http://127.0.0.1:{port}"}
    wsgi = ("waitress", f"--listen=127.0.0.1:{port}", "promptreview.site.wsgi:application")
    environment = (
        os.environ | site.variables | {"DJANGO_SETTINGS_MODULE": "promptreview.site.settings"}
    )
    with ExitStack() as running:
        forge = running.enter_context(GitHub())
        with site.orm():
            connect(Project.objects.get(), "github", forge.url + forge.api)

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
