"""Tests that a changed prompt stops in another library."""

import json

from tests.support.model import captured
from tests.support.server import review_link

APP = """
import os, requests

RULES = "You are a shop's assistant. Never promise a date."

def ask(*questions):
    messages = [{"role": "system", "content": RULES}]
    for question in questions:
        messages.append({"role": "user", "content": question})
        try:
            url = os.environ["MODEL_URL"] + "/v1/chat/completions"
            requests.post(url, json={"model": "m", "messages": messages})
        except Exception:
            return "Sorry"
    return RULES
"""
WITH_CASSETTE = """
import app, pytest

@pytest.mark.vcr(match_on=["method", "body"])
def test_one():
    assert app.ask("When?", "Why?") != "Sorry"
"""
UNANSWERED = "the answer has yet to be recorded again"


def test_a_refused_request_is_reviewed_before_it_is_recorded_again(capturing, server, model):
    project = capturing
    project.variables |= server.create_project("refused")
    project.write({"app.py": APP, "test_app.py": WITH_CASSETTE})
    project.pytest("--record-mode=once")
    project.commit()
    server.admin().accept_baseline(review_link(project.promptreview("upload", "--event", "push")))
    project.git("switch", "--quiet", "--create", "topic")
    project.edit("app.py", "Never", "Always")
    project.commit()
    model.requests.clear()

    said = project.pytest().stdout
    assert "`pytest --record-mode=rewrite --promptreview-update test_app.py::test_one`" in said
    said = project.promptreview("diff").stdout
    assert '"Never" → "Always"' in said
    assert "removed" not in said
    assert UNANSWERED in said
    link = review_link(project.promptreview("upload", "--event", "push"))
    card = server.admin().get(link).text.partition('<article class="card')[2]
    assert UNANSWERED in card.partition("</article>")[0]

    assert "wrote the requests so far" in project.pytest("--promptreview-update").stdout
    first, second = map(json.dumps, captured(project)["test_one"])
    assert "Always" in first
    assert "Never" in second
    project.commit()
    assert UNANSWERED in project.promptreview("upload", "--event", "push").stdout
    assert model.requests == []

    assert project.pytest("--record-mode=rewrite", "--promptreview-update").returncode == 0
    assert "1 of 1 captured fixture matched" in project.pytest().stdout


def test_a_failed_snapshot_names_the_command_that_updates_it(capturing):
    tests = (
        "import app\n"
        "def test_one(snapshot): assert app.ask('When?') == snapshot\n"
        "def test_other(snapshot): assert 1 == snapshot and 'Never' in app.RULES\n"
    )
    capturing.write({"app.py": APP, "test_app.py": tests})
    capturing.pytest("--snapshot-update")
    capturing.commit()
    capturing.edit("app.py", "Never", "Always")
    said = capturing.pytest().stdout
    assert "`pytest --snapshot-update test_app.py::test_one`" in said
    assert "in 1 test, a snapshot of syrupy differs" in said
    said = capturing.promptreview("diff").stdout
    assert '"Never" → "Always"' in said
    assert "run `pytest --snapshot-update`" in said
