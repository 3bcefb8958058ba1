"""Against the real server: whatever was acknowledged is there, and nothing is half there."""

import json
import random
import resource
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from fixtures_app.models import Project
from fixtures_app.operations.verifying import faults_in
from tests.support.builders import EFFORT

FILES = 4


class Team:
    def __init__(self, server, slug):
        self.server, self.slug = server, slug
        self.headers = {
            "Authorization": f"Bearer {server.create_project(slug)['PROMPTREVIEW_TOKEN']}"
        }
        self.session = server.admin()
        self.session.accept_baseline(self.upload("base", branch="main").json()["url"])

    def payload(self, commit, padding="", **facts):
        fixtures = [
            {"path": f"f{n}", "committed": {"text": f"{commit}x{n}{padding}"}} for n in range(FILES)
        ]
        return {"commit": commit, "branch": commit, "fixtures": fixtures} | facts

    def upload(self, commit, **more):
        return requests.post(
            f"{self.server.url}/api/v1/runs",
            json=self.payload(commit, **more),
            headers=self.headers,
            timeout=120,
        )

    def stored(self):
        with self.server.orm():
            project = Project.objects.get(slug=self.slug)
            runs = project.runs.filter(landed=False)
            assert list(faults_in(project)) == []
            for run in runs:
                assert run.own.entries.count() == run.own.cards.count() == FILES
                assert run.parts.count() == 1
            decisions = list(
                project.decisions.filter(review__via="single").values_list(
                    "subject", "review__user"
                )
            )
            assert len(decisions) == len(set(decisions))
            return {"gates": {run.commit: run.gate for run in runs}, "decisions": decisions}


def test_twenty_uploaders_and_five_reviewers_at_once(server):
    team, rounds = Team(server, "busy"), min(EFFORT, 10)
    reviewers = [server.superuser(f"r{n}") for n in range(5)]
    statuses, shared = [], team.upload("shared").json()["changes"]

    def review(session, changes):
        for change in changes:
            statuses.append(session.submit(change["url"] + "decide/", action="approve").status_code)

    with ThreadPoolExecutor(20) as uploaders, ThreadPoolExecutor(5) as deciders:

        def upload(number):
            # Each upload twice, and each approval twice, as retries and double clicks would.
            response = team.upload(f"c{number // 2}")
            statuses.append(response.status_code)
            return deciders.submit(review, reviewers[number // 2 % 5], response.json()["changes"])

        together = [deciders.submit(review, session, shared) for session in reviewers]
        for done in (*uploaders.map(upload, range(20 * rounds)), *together):
            done.result()
    found = team.stored()
    assert set(statuses) == {200, 302}
    assert "locked" not in server.log
    assert list(found["gates"].values()) == ["passed"] * (10 * rounds + 1)
    assert len(found["decisions"]) == (10 * rounds + 5) * FILES


def test_the_server_is_killed_at_random_moments(server):
    team, chance = Team(server, "killed"), random.Random(7)
    steps, kills = (200, 40) if EFFORT > 1 else (40, 4)
    doomed = set(chance.sample(range(steps), kills))
    changes, interrupted = [], 0

    def attempt(number, action):
        nonlocal interrupted
        if number not in doomed:
            return action()
        killer = threading.Timer(chance.uniform(0, 0.04), server.kill)
        killer.start()
        try:
            response = action()
        except requests.RequestException:
            response = None
            interrupted += 1
        killer.join()
        server.start()
        team.stored()
        # What was acknowledged is never sent again, so the final count shows whether it was kept.
        return response or action()

    for number in range(steps):
        if changes:
            url = changes.pop()["url"] + "decide/"
            assert (
                attempt(
                    number, lambda url=url: team.session.submit(url, action="approve")
                ).status_code
                == 302
            )
        else:
            changes = attempt(number, lambda number=number: team.upload(f"c{number}")).json()[
                "changes"
            ]
    found = team.stored()
    assert interrupted > 0
    assert list(found["gates"].values()) == ["passed"] * (steps // (FILES + 1))
    assert len(found["decisions"]) == steps // (FILES + 1) * FILES


def test_a_connection_that_is_cut_midway_stores_nothing(server):
    team = Team(server, "cut")
    body = json.dumps(team.payload("c")).encode()
    head = (
        "POST /api/v1/runs HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: {team.headers['Authorization']}\r\nContent-Length: {len(body)}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(head.encode() + body[:-30])
        time.sleep(0.1)
    assert team.stored()["gates"] == {}
    assert team.upload("c").json()["gate"] == "pending"


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_is_refused_clearly_and_a_retry_succeeds(new_server):
    server = new_server().start()
    team, chance = Team(server, "full"), random.Random(1)
    paddings, answers = [chance.randbytes(40_000).hex() for _ in range(40)], []
    with server.disk_full():
        for number, padding in enumerate(paddings):
            answers.append(team.upload(f"c{number}", padding=padding))
            if not answers[-1].ok:
                break
    assert answers[-1].status_code == 503
    assert "nothing of this request was stored" in answers[-1].json()["detail"]
    assert len(team.stored()["gates"]) == len(answers) - 1
    assert team.upload(f"c{number}", padding=padding).ok
    assert len(team.stored()["gates"]) == len(answers)


def test_pages_answer_while_many_uploads_wait_for_the_lock(server):
    team = Team(server, "waiting")
    with ThreadPoolExecutor(30) as uploaders:
        with server.write_lock_held():
            uploads = [uploaders.submit(team.upload, f"c{number}") for number in range(30)]
            time.sleep(1)  # For them to arrive.
            assert requests.get(f"{server.url}/healthz", timeout=60).ok
            assert team.session.get(f"{server.url}/p/waiting/", timeout=60).ok
            assert not any(upload.done() for upload in uploads)
        assert all(upload.result().ok for upload in uploads)
