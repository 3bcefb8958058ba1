"""What an upgrade works out about rows that the release stored with less."""

from datetime import timedelta

import pytest
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from fixtures_app.integrations.encryption import encrypt
from fixtures_app.models import Delivery, Integration, Invitation, Token


def store_as_released(connection):
    state = MigrationExecutor(connection).migrate(
        [("fixtures_app", "0005_named_edits_and_renames")]
    )

    def make(model, **facts):
        return state.apps.get_model("fixtures_app", model).objects.create(**facts)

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
            store_as_released(connection)
        site.manage("migrate")
        yield site


@pytest.fixture(autouse=True)
def _upgraded(site):
    with site.orm():
        yield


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
