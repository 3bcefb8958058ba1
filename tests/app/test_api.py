import base64
import gzip
import json

import pytest
from django.test import Client
from django.utils import timezone

from fixtures_app.api import answers
from fixtures_app.models import Project, Run, Token
from promptreview import limits
from promptreview.formats.compression import zstd
from promptreview.hashing import git_oid, sha256
from tests.support.ci import CI

A = {"f.txt": "alpha"}


def upload(**content):
    return {
        "commit": "c",
        "branch": "main",
        "fixtures": [{"path": "f.txt", "committed": content or {"text": "x"}}],
    }


@pytest.mark.parametrize(
    ("form", "name"), [("sha256", sha256(b"\xff")), ("git_oid", git_oid(b"\xff"))]
)
def test_the_server_asks_for_what_it_lacks_and_shows_nothing_until_it_has_it(ci, form, name):
    asked = ci.post(upload(**{form: name}))
    assert asked.status_code == 409
    assert asked.json()["missing"] == [name]
    assert Run.objects.count() == 0
    batch = gzip.compress(
        json.dumps({"blobs": [{"base64": base64.b64encode(b"\xff").decode()}]}).encode()
    )
    assert ci.post(batch, "blobs").status_code == 200
    assert ci.post(upload(**{form: name})).json()["gate"] == "pending"
    assert ci.client.get("/api/v1/blobs/" + sha256(b"\xff")).content == b"\xff"


def test_the_short_form_of_a_fixture_says_the_same(ci, monkeypatch):
    short = upload() | {"fixtures": [], "git_oids": {"f.txt": git_oid(b"x")}}
    assert ci.post(short).json()["missing"] == [git_oid(b"x")]
    assert ci.post(upload()).json() == ci.post(short).json()
    monkeypatch.setattr(limits, "FIXTURES_IN_RUN", 1)
    assert "1 fixtures in all" in ci.post(upload() | {"git_oids": {"g": git_oid(b"x")}}).text


def test_posting_the_same_upload_twice_is_one_run(ci):
    assert ci.post(upload()).json() == ci.post(upload()).json()
    assert Run.objects.count() == 1


def test_a_body_larger_than_djangos_default_limit_is_taken(ci):
    assert ci.post(upload(text="word " * 1_000_000)).status_code == 200


@pytest.mark.parametrize(
    ("change", "field", "cause"),
    [
        ({"commit": ""}, "commit", "pattern"),
        ({"approved": True}, "approved", "not permitted"),
        ({"part": "3/2"}, "part", "no part 3 of 2"),
        ({"commit_url": "javascript:alert(1)"}, "commit_url", "pattern"),
        ({"settings": {"mask_paths": ["$.["]}}, "settings", "not a JSONPath"),
        ({"fixtures": [{"path": "../x", "committed": {"text": ""}}]}, "fixtures[0].path", "'..'"),
        ({"fixtures": [{"path": "x", "committed": {}}]}, "fixtures[0].committed", "exactly one of"),
        (
            {"fixtures": [{"path": "x", "committed": {"base64": "@"}}]},
            "fixtures[0].committed",
            "base64",
        ),
        (
            {"fixtures": [{"path": "x", "committed": {"text": ""}, "replay": {"verdict": "ok"}}]},
            "fixtures[0].replay.verdict",
            "matched",
        ),
        ({"fixtures": upload()["fixtures"] * 2}, "fixtures", "listed 2 times"),
        ({"git_oids": {"f.txt": "0" * 40}}, "git_oids", "in `fixtures` too"),
        ({"git_oids": {"../x": "0" * 40}}, "git_oids.../x.[key]", "'..'"),
    ],
)
def test_an_error_names_the_field(ci, change, field, cause):
    response = ci.post(upload() | change)
    (error,) = response.json()["errors"]
    assert response.status_code == 422
    assert error["field"] == field
    assert cause in error["message"]


def test_broken_json_is_answered_with_its_line(ci):
    response = ci.post('{\n"commit": }')
    assert response.status_code == 400
    assert response.json()["detail"][:26] == "the body: line 2: not JSON"


def test_the_newest_attempt_of_each_part_wins_and_the_gate_waits_for_all_parts(ci):
    ci.baseline(A)

    def part(name, verdict, attempt):
        return ci.propose(A, commit="t", part=name, attempt=attempt, verdicts={"f.txt": verdict})[
            "gate"
        ]

    assert [
        part("1/2", "matched", 1),
        part("2/2", "error", 1),
        part("2/2", "matched", 2),
        part("2/2", "error", 1),
    ] == ["pending", "failed", "passed", "passed"]


def test_a_test_suite_counts_as_one_verdict(ci):
    ci.baseline(A, suite={"verdict": "matched"})
    assert [
        ci.propose(A, **facts)["gate"] for facts in ({"suite": {"verdict": "differed"}}, {})
    ] == ["failed", "pending"]


def test_a_project_can_require_that_exit_coverage_does_not_fall(ci):
    def facts(*recorded):
        exits = [{"line": line, "recorded": each} for line, each in enumerate(recorded, 1)]
        return {
            "settings": {"require_exit_coverage": True},
            "coverage": {"builders": [{"name": "b", "file": "b.py", "exits": exits}]},
        }

    ci.baseline(A, **facts(True, True))
    fell = ci.propose(A, **facts(True, True, False))
    assert fell["gate"] == "failed"
    assert fell["reasons"][0][:43] == "Exit coverage fell from 2 of 2 to 2 of 3: r"
    assert ci.propose(A, **facts(True, True, True))["gate"] == "passed"


def test_a_token_is_stored_as_a_hash_and_stops_working_when_revoked_or_expired(ci):
    assert ci.token not in repr(list(Token.objects.values()))
    for column, word in (("expires_at", "expired"), ("revoked_at", "revoked")):
        Token.objects.update(**{column: timezone.now()})
        response = ci.post(upload())
        assert response.status_code == 401
        assert word in response.json()["detail"]


def test_a_personal_token_reads_and_only_while_its_owner_is_a_member(ci, reviewer):
    run = ci.land(A)
    laptop = Client(
        headers={"Authorization": f"Bearer {Token.issue(ci.project, 'laptop', reviewer)}"}
    )
    assert laptop.get(f"/api/v1/runs/{run['id']}").status_code == 200
    assert laptop.post("/api/v1/runs", upload(), content_type="application/json").status_code == 403
    reviewer.memberships.all().delete()
    assert laptop.get(f"/api/v1/runs/{run['id']}").status_code == 401


def test_projects_share_no_run_no_content_and_no_approval(ci, reviewer):
    run = ci.baseline(A)
    other = CI(Project.objects.create(name="Other", slug="other"), reviewer)
    assert other.client.get(f"/api/v1/runs/{run['id']}").status_code == 404
    assert other.client.get(f"/api/v1/blobs/{sha256(b'alpha')}").status_code == 404
    assert other.post(upload(sha256=sha256(b"alpha"))).status_code == 409
    assert other.land(A)["gate"] == "pending"


def test_null_characters_and_lone_surrogates_in_a_fixture_survive_storage_and_pages(ci, browsing):
    ci.baseline({"f.json": '{"a": "x"}'})
    run = ci.propose({"f.json": r'{"a": "x\u0000\ud83d"}'})
    assert run["changes"][0]["findings"][0]["now"] == "\0\ud83d"
    for url in (run["url"], run["url"] + "?tab=lanes", run["changes"][0]["url"], "/p/shop/"):
        assert browsing.get(url).status_code == 200


def test_two_jobs_that_forgot_their_part_cannot_erase_each_others_failure(ci):
    ci.baseline(A)
    gates = [
        ci.propose(A, commit="t", pipeline_id=5, verdicts={"f.txt": each})["gate"]
        for each in ("differed", "matched")
    ]
    assert gates == ["failed", "failed"]


@pytest.mark.parametrize("news", [{"later": 1}, {"settings": {"later": 1}}, {"event": "later"}])
def test_a_newer_clients_field_is_refused_with_the_advice_to_upgrade_the_server(ci, news):
    assert "upgrade the server" in ci.post(upload() | news).json()["detail"]


def test_a_plain_mistake_gets_no_advice_to_upgrade(ci):
    assert ci.post(upload() | {"part": "3/2"}).json()["detail"] == "part: there is no part 3 of 2"


def post_frames(ci, body):
    return ci.client.post("/api/v1/frames", body, content_type="application/zstd")


def test_each_frame_is_stored_under_the_hash_of_what_it_unpacks_to(ci):
    contents = [b"one", b"", bytes(range(256))]
    assert post_frames(ci, b"".join(map(zstd.compress, contents))).json() == {"stored": 3}
    for content in contents:
        assert ci.client.get(f"/api/v1/blobs/{sha256(content)}").content == content


@pytest.mark.parametrize(
    ("make_rest", "status", "cause"),
    [
        (lambda: b"plain", 400, "no zstd frame at byte 12"),
        (lambda: zstd.compress(b"two")[:-1], 400, "no zstd frame at byte 12"),
        (lambda: zstd.compress(bytes(limits.FILE_BYTES + 1)), 413, "more than 32 MB"),
        (lambda: zstd.compress(bytes(limits.FILE_BYTES)) * 2, 413, "or 64 MB"),
    ],
)
def test_bad_frames_are_refused_whole(ci, make_rest, status, cause):
    response = post_frames(ci, zstd.compress(b"one") + make_rest())
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert not ci.project.blobs.exists()


def test_the_description_names_every_field_of_an_answer(ci):
    ci.baseline(A)
    run = ci.propose({"f.txt": "beta"})
    refusal = ci.post(upload() | {"misspelt": 1}).json()
    assert run.keys() == answers.Uploaded.model_fields.keys()
    assert run["changes"][0].keys() == answers.ChangeOut.model_fields.keys()
    assert run["groups"][0].keys() == answers.GroupOut.model_fields.keys()
    assert refusal.keys() == answers.Invalid.model_fields.keys()
