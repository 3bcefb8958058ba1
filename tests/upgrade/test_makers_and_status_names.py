"""What an upgrade works out about rows that the release stored with less."""

import json
from contextlib import ExitStack

import pytest

from tests.support.server import Server

AS_RELEASED = """
from datetime import timedelta
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from fixtures_app.integrations.encryption import encrypt

state = MigrationExecutor(connection).migrate([("fixtures_app", "0005_named_edits_and_renames")])
def make(model, **facts):
    return state.apps.get_model("fixtures_app", model).objects.create(**facts)

for slug, label, stored in [
    ("first", "team/shop", encrypt("https://git.test", "t")),
    ("second", "Team/Shop", encrypt("https://git.test", "t")),
    ("elsewhere", "team/shop", encrypt("https://other.test", "t")),
    ("unreadable", "team/shop", "under another key"),
]:
    project = make("Project", slug=slug)
    integration = make("Integration", project=project, kind="github", label=label, encrypted=stored)
    make("Run", project=project, head_commit="head")
    make("Delivery", integration=integration, topic="status", target="head")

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
"""
READ = """
import json
print(json.dumps({
    "names": dict(Integration.objects.values_list("project__slug", "status_name")),
    "due": [each.integration.project.slug for each in Delivery.objects.exclude(due_at=None)],
    "invitations": dict(Invitation.objects.values_list("digest", "created_by__username")),
    "makers": dict(Token.objects.filter(owner=None).values_list("digest", "created_by__username")),
    "revoked": [each.owner.username for each in Token.objects.exclude(revoked_at=None)],
}))
"""


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    with ExitStack() as cleanup:
        site = cleanup.push(Server(tmp_path_factory.mktemp("data")))
        site.shell(AS_RELEASED)
        site.manage("migrate")
        return json.loads(site.shell(READ))


def test_projects_that_shared_a_status_get_their_own_and_send_it_again(upgraded):
    assert upgraded["names"] == {
        "first": "promptreview/approval",
        "second": "promptreview/approval/second",
        "elsewhere": "promptreview/approval",
        "unreadable": "promptreview/approval/unreadable",
    }
    assert {"first", "second"} <= set(upgraded["due"])


def test_only_the_invitations_of_someone_who_is_still_an_admin_stay(upgraded):
    assert upgraded["invitations"] == {"stays": "stays"}


def test_the_log_says_who_made_each_upload_token(upgraded):
    known = {name: name for name in ("stays", "demoted", "removed")}
    assert upgraded["makers"] == known | {"unlogged": None}


def test_a_removed_members_personal_token_is_revoked(upgraded):
    assert upgraded["revoked"] == ["removed"]
