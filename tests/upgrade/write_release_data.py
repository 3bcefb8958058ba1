"""Runs the commit that is checked out, and keeps what it wrote for the upgrade test.

    DJANGO_SETTINGS_MODULE=tests.settings python manage.py shell \\
        --command "from tests.upgrade.write_release_data import main; main()"

The folder `releases/COMMIT/` gets the release's backup, the files that its recorder wrote, and
`state.json`: the links, the forge's issues, and the requests that its client sent next.
"""

import base64
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import requests

from fixtures_app.models import Delivery
from tests.support.builders import answer, answering
from tests.support.databases import Database
from tests.support.forges import TOKEN, GitHub
from tests.support.programs import run
from tests.support.repository import ROOT, Repository
from tests.support.server import PASSWORD, Server, Session, review_link, wait_for
from tests.support.standin import StandIn

RELEASES = Path(__file__).parent / "releases"
SERVER_VARIABLES = {
    "PROMPTREVIEW_SECRET_KEY": "the key of the upgrade test",
    "PROMPTREVIEW_OUTBOUND_ALLOW": "127.0.0.1",
}
PRODUCT = """\
import promptreview
from promptreview import given, lane


@promptreview.record
def build(question, memories=()):
    parts = [lane("base", "You are a support assistant.\\nBe brief.")]
    parts += given("orders", lambda: ["Ordered a kettle."])
    if memories:
        parts.append(lane("memory", "\\n".join(memories)))
    return {"system": "\\n\\n".join(parts), "user": question}


def run():
    build("Where is my order?")
    build("Où est ma bouilloire ?", ("Owns a kettle.",))
    calls = promptreview.Calls()
    calls.add("refund", {"amount": 40})
    calls.assert_matches("__snapshots__/refund.json")
"""
CAPTURED_TEST = """\
import httpx


def test_asks_the_model():
    client = httpx.Client(transport=httpx.MockTransport(lambda _: httpx.Response(200, json={})))
    body = {"model": "m", "messages": [{"role": "user", "content": "Où est ma bouilloire ?"}]}
    client.post("https://api.openai.com/v1/chat/completions", json=body)
"""
SETTINGS = 'builders = ["product"]\ncapture = true\n'
RULE = "You must {} confirm an order.\nSign as {}.\n"


def cassettes(night=None):
    """On a night, eleven cassettes lose a field and two more drift in ways of their own."""
    words = f"The answer of {night or 'the first day'}."
    tier = {} if night else {"tier": "standard"}
    responses = {f"shared-{n}": answer(words, **tier) for n in range(11)}
    responses["alone"] = answer(words, created="1" if night else 1)
    responses["rejected"] = answer(words, finish="paused" if night else "stop", **tier)
    return {f"cassettes/{name}.yaml": answering(each) for name, each in responses.items()}


class Wiretap(StandIn):
    """Stands between the client and the server, and keeps each request with its answer."""

    def __init__(self, server):
        super().__init__()
        self.server, self.exchanges = server, []

    def answer(self, request):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        response = requests.post(self.server.url + request.path, request.body, headers=headers)
        self.exchanges.append(
            {
                "path": request.path,
                "headers": headers,
                "body": base64.b64encode(request.body).decode(),
                "status": response.status_code,
                "fields": sorted(response.json()),
            }
        )
        return response.status_code, response.content


class Team:
    def __init__(self, server, repository):
        self.server, self.repository = server, repository
        repository.variables = server.create_project("shop") | {"CI": "true"}
        self.session = Session(server.url)
        self.session.get(server.admin_link)
        passwords = {"password1": PASSWORD, "password2": PASSWORD}
        self.session.submit("/accounts/signup/", username="admin", **passwords)

    def upload(self, *arguments, **variables):
        self.repository.promptreview("replay")
        self.repository.pytest("test_product.py")
        return review_link(self.repository.promptreview("upload", *arguments, **variables))

    def pull_request(self, number, files, deleted=()):
        self.repository.git("switch", "--quiet", "--create", f"topic-{number}", "main")
        for path in deleted:
            self.repository.git("rm", "--quiet", path)
        self.repository.commit(files)
        return self.upload("--pull-request", number)

    def rerecord(self, night, **variables):
        self.repository.git("switch", "--quiet", "main")
        script = f"for path, text in {cassettes(night)!r}.items(): open(path, 'w').write(text)"
        command = ("rerecord", "--", sys.executable, "-c", script)
        return review_link(self.repository.promptreview(*command, **variables))

    def change_link(self, run_link, name):
        page = self.session.get(f"{run_link}?tab=fixtures&q={name}").text
        return re.search(r'href="([^"]+/changes/\d+/)"', page)[1]


def review(team, forge):
    """Leaves one review of each kind open, and returns their links."""
    session, repository = team.session, team.repository
    repository.write(
        {"product.py": PRODUCT, "test_product.py": CAPTURED_TEST, "promptreview.toml": SETTINGS}
    )
    recorded = repository.python(
        "-c", "import product; product.run()", PROMPTREVIEW_RECORD="1", CI=""
    )
    assert recorded.returncode == 0, recorded.stderr
    captured = repository.pytest("test_product.py", CI="")
    assert captured.returncode == 0, captured.stdout
    texts = {f"fixtures/{name}.txt": f"The {name} text." for name in ("edit", "old", "wrong")}
    cards = {f"fixtures/card-{name}.txt": RULE.format("always", name) for name in "abc"}
    repository.commit(texts | cards | cassettes())
    links = {"baseline": team.upload()}
    session.accept_baseline(links["baseline"])
    integration = {"url": forge.url + forge.api, "repository": "team/shop", "secret": TOKEN}
    session.submit("/p/shop/settings/integrations/", kind="github", **integration)

    edited = {"fixtures/edit.txt": "The edited text.", "fixtures/new.txt": "The old text."}
    links["approved"] = team.pull_request(1, edited, deleted=["fixtures/old.txt"])
    session.decide_all(links["approved"])
    session.submit(team.change_link(links["approved"], "edit") + "comment/", text="Reads well.")

    cards = {f"fixtures/card-{name}.txt": RULE.format("never", name) for name in "abc"}
    cards["fixtures/card-c.txt"] += "Say goodbye.\n"
    links["half_decided"] = team.pull_request(2, cards)
    page = session.get(links["half_decided"]).text
    shared_card = re.search(r'action="([^"]+/edits/\d+/decide/)"', page)[1]
    session.submit(shared_card, action="approve")

    links["night"] = team.rerecord("Monday")
    rejected_drift = team.change_link(links["night"], "rejected.yaml")
    session.submit(rejected_drift + "decide/", action="reject", reason="A passing fault.")
    links["rejected"] = team.pull_request(3, {"fixtures/wrong.txt": "The worse text."})
    with team.server.orm():
        wait_for(lambda: not Delivery.objects.exclude(due_at=None))

    # With the forge down, this rejection's status stays in the outbox.
    forge.stop()
    session.decide_all(links["rejected"], "reject")
    with team.server.orm():
        wait_for(lambda: Delivery.objects.exclude(error="").count() == 2)
    return {name: link.removeprefix(team.server.url) for name, link in links.items()}


def next_uploads(team):
    """What the released client sends after the backup was taken."""
    uploads = {}
    with Wiretap(team.server) as wiretap:
        team.rerecord("Tuesday", PROMPTREVIEW_URL=wiretap.url)
        uploads["night"], wiretap.exchanges = wiretap.exchanges, []
        team.repository.git("merge", "--squash", "topic-1")
        team.repository.commit()
        team.upload(PROMPTREVIEW_URL=wiretap.url)
        uploads["merge"] = wiretap.exchanges
    return uploads


def main():
    target = RELEASES / run(["git", "rev-parse", "--short=7", "HEAD"], ROOT, {}).stdout.strip()
    target.mkdir()
    with tempfile.TemporaryDirectory() as folder:
        scratch, forge = Path(folder), GitHub().start()
        server = Server(scratch / "data", Database(scratch / "data"), **SERVER_VARIABLES).start()
        try:
            team = Team(server, Repository(scratch / "product"))
            links = review(team, forge)
            server.manage("backup", target / "backup.jsonl.gz")
            state = {
                "token": team.repository.variables["PROMPTREVIEW_TOKEN"],
                "links": links,
                "issues": forge.issues,
                "comments": forge.comments,
                "uploads": next_uploads(team),
            }
        finally:
            server.kill()
        (target / "state.json").write_text(json.dumps(state, indent=1) + "\n")
        others = shutil.ignore_patterns(".git", ".promptreview", "cassettes", "*.txt")
        shutil.copytree(team.repository.root, target / "product", ignore=others)
