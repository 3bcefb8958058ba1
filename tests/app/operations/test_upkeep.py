from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command

from fixtures_app.content import store
from fixtures_app.models import Blob, Run
from fixtures_app.operations.pruning import prune
from fixtures_app.review.planning import Planner
from promptreview.formats.compression import zstd
from promptreview.hashing import sha256

A, B = {"f": "one"}, {"f": "two"}
NOW = timedelta(0)


def held(project, *texts):
    return [store.get(project, sha256(text.encode())) is not None for text in texts]


def test_prune_spares_decisions_open_items_and_the_base_of_a_live_branch(ci):
    ci.baseline(A)
    for _ in range(3):
        ci.land(A)
    ci.reject(ci.propose({"f": "rejected"}, fork="m3"))
    ci.propose({"f": "superseded"}, fork="m3")
    waiting = ci.propose({"f": "waiting"}, fork="m3")
    assert prune(ci.project, timedelta(days=1)) == (0, 0)
    prune(ci.project, NOW, grace=NOW)
    assert sorted(Run.objects.values_list("commit", flat=True)) == [
        waiting["commit"],
        "m1",
        "m3",
        "m4",
    ]
    assert held(ci.project, "one", "rejected", "waiting", "superseded") == [True, True, True, False]
    ci.upload(A, commit="m2", branch="main", ancestors=["m1"])
    ci.project.refresh_from_db()
    assert ci.project.head.commit == "m4"
    call_command("verify")


def test_a_prune_in_the_middle_of_an_upload_makes_it_ask_again(ci, monkeypatch):
    ci.post({"blobs": [{"text": "sent earlier"}]}, "blobs")
    plan = Planner.plan

    def plan_while_pruning(*arguments):
        monkeypatch.undo()
        prune(type(ci.project).objects.get(), NOW, grace=NOW)
        return plan(*arguments)

    monkeypatch.setattr(Planner, "plan", plan_while_pruning)
    response = ci.post(
        {
            "commit": "c",
            "branch": "main",
            "fixtures": [{"path": "f", "committed": {"sha256": sha256(b"sent earlier")}}],
        }
    )
    assert response.status_code == 409
    assert Run.objects.count() == 0


def test_verify_finds_damaged_and_missing_content(ci):
    ci.baseline(A)
    blob = Blob.objects.filter(sha256=sha256(b"one"))
    blob.update(packed=zstd.compress(b"eno"))
    with pytest.raises(CommandError, match="is damaged"):
        call_command("verify")
    blob.delete()
    with pytest.raises(CommandError, match="is missing"):
        call_command("verify")


def test_the_models_and_the_migrations_agree(db):
    call_command("makemigrations", "--check", "--dry-run")
