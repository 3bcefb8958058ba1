"""What an upgrade works out about rows that the release stored with less."""

from datetime import timedelta

import pytest
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from fixtures_app.integrations.encryption import encrypt
from fixtures_app.models import Delivery, Integration, Invitation, Run, Token

# What the release counted, and the gate that it gave a push and a night.
# fmt: off
STORED = [
    ({}, "passed", "passed"),
    ({"matched": 2, "skipped": 1}, "passed", "passed"),
    ({"no_replay": "docs only"}, "passed", "passed"),
    ({"rerecorded": 2, "carried": 1, "ended": 1}, "passed", "passed"),
    ({"matched": 2, "missing": 1}, "pending", "pending"),
    ({"parts_missing": 1}, "pending", "pending"),
    ({"of_a_later_version": 1}, "pending", "pending"),
    ({"differed": 1, "problems": [["a.txt", "differed", "at 3"]]}, "failed", "pending"),
    ({"error": 1}, "failed", "pending"),
    ({"withheld": 1}, "failed", "pending"),
    ({"coverage_fell": 1, "exits": [1, 2], "base_exits": [2, 2]}, "failed", "pending"),
    ({"rerecorded": 2, "failed_recordings": 1}, None, "pending"),
    ({"not_recorded": 1}, None, "pending"),
]
# fmt: on
CASES = [
    (tally, event, gate)
    for tally, *gates in STORED
    for event, gate in zip(("push", "schedule"), gates, strict=True)
    if gate
]


def maker_at(migration, connection):
    apps = MigrationExecutor(connection).migrate([("fixtures_app", migration)]).apps
    return lambda model, **facts: apps.get_model("fixtures_app", model).objects.create(**facts)


def store_tallies(make):
    project = make("Project", slug="tallies")
    for key, (tally, event, _) in enumerate(CASES):
        make("Run", project=project, key=key, event=event, stored_tally=tally)


def store_forges_and_people(make):
    for slug, label, stored in [
        ("first", "team/shop", encrypt("https://git.test", "t")),
        ("second", "Team/Shop", encrypt("https://git.test", "t")),
        ("elsewhere", "team/shop", encrypt("https://other.test", "t")),
        ("unreadable", "team/shop", "under another key"),
    ]:
        project = make("Project", slug=slug)
        forge = make("Integration", project=project, kind="github", label=label, encrypted=stored)
        make("Run", project=project, head_commit="head")
        make("Delivery", integration=forge, topic="status", target="head")

    for name, role in [("stays", 3), ("demoted", 1), ("removed", None), ("unlogged", 3)]:
        user = make("User", username=name)
        if role:
            make("Membership", project=project, user=user, role=role)
        in_a_week = timezone.now() + timedelta(days=7)
        make("Invitation", project=project, digest=name, role=3, expires_at=in_a_week)
        make("Token", project=project, digest=name, name="CI")
        make("Token", project=project, digest=name + "2", name="own", owner=user)
        if name != "unlogged":
            for detail in ("invited someone as admin", "created the upload token CI"):
                make("AuditEvent", project=project, user=user, detail=detail)


@pytest.fixture(scope="module")
def site(server_maker):
    with server_maker(copy_of=None) as site:
        with site.orm() as connection:
            store_forges_and_people(maker_at("0005_named_edits_and_renames", connection))
            store_tallies(maker_at("0010_sources_and_runs_as_data", connection))
        site.manage("migrate")
        yield site


@pytest.fixture(autouse=True)
def _upgraded(site):
    with site.orm():
        yield


def test_each_run_keeps_its_gate():
    runs = Run.objects.filter(project__slug="tallies").order_by("pk")
    assert [run.gate for run in runs] == [gate for _, _, gate in CASES]


def test_projects_that_shared_a_status_get_their_own_and_send_it_again():
    assert dict(Integration.objects.values_list("project__slug", "status_name")) == {
        "first": "promptreview/approval",
        "second": "promptreview/approval/second",
        "elsewhere": "promptreview/approval",
        "unreadable": "promptreview/approval/unreadable",
    }
    due = Delivery.objects.exclude(due_at=None)
    assert {"first", "second"} <= {each.integration.project.slug for each in due}


def test_only_the_invitations_of_someone_who_is_still_an_admin_stay():
    makers = Invitation.objects.values_list("digest", "created_by__username")
    assert dict(makers) == {"stays": "stays"}


def test_the_log_says_who_made_each_upload_token():
    known = {name: name for name in ("stays", "demoted", "removed")}
    makers = Token.objects.filter(owner=None).values_list("digest", "created_by__username")
    assert dict(makers) == known | {"unlogged": None}


def test_a_removed_members_personal_token_is_revoked():
    assert [each.owner.username for each in Token.objects.exclude(revoked_at=None)] == ["removed"]
