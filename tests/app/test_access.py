import re
from datetime import timedelta
from uuid import uuid4

import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from fixtures_app.models import AuditEvent, Invitation, Project, Role, Token

MEMBERS, TOKENS = "/p/shop/settings/members/", "/p/shop/settings/tokens/"


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def invite(user):
    return re.search(r"/join/[\w-]+/", signed_in(user).post(MEMBERS, {"role": Role.ADMIN}).text)[0]


def make_token(user, kind, name="laptop"):
    page = signed_in(user).post(TOKENS, {"name": name, "kind": kind}).text
    return re.search(r"prv_[\w-]+", page)[0]


def works(token):
    headers = {"Authorization": f"Bearer {token}"}
    return Client().get("/api/v1/candidates", headers=headers).status_code == 200


@pytest.fixture
def leaver(person):
    return person("leaver", Role.ADMIN)


@pytest.fixture
def edit(admin, leaver):
    url = f"{MEMBERS}{leaver.memberships.get().pk}/"
    return lambda **fields: signed_in(admin).post(url, fields, follow=True)


@pytest.mark.parametrize(
    ("change", "role"), [({"remove": 1}, None), ({"role": Role.VIEWER}, Role.VIEWER)]
)
def test_a_former_admin_cannot_return_by_their_own_link(project, admin, leaver, edit, change, role):
    link = invite(leaver)
    invite(admin)
    edit(**change)
    assert signed_in(leaver).post(link).status_code == 404
    assert leaver.role_in(project) == role
    assert Invitation.objects.get().created_by == admin


def test_a_link_that_was_opened_before_the_removal_creates_no_account(leaver, edit):
    stranger = Client()
    stranger.get(invite(leaver))
    edit(remove=1)
    assert "By invitation only" in stranger.get("/accounts/signup/").text


def test_a_disabled_accounts_link_stops_working(leaver):
    link = invite(leaver)
    leaver.is_active = False
    leaver.save()
    assert Client().get(link).status_code == 404


def test_a_personal_token_does_not_come_back_with_its_owner(admin, leaver, edit):
    token = make_token(leaver, "personal")
    assert works(token)
    edit(remove=1)
    assert signed_in(leaver).post(invite(admin)).status_code == 302
    assert not works(token)


def test_upload_tokens_are_shown_and_only_the_chosen_ones_end(project, admin, leaver, edit):
    kept, ended = (make_token(leaver, "upload", name) for name in ("kept", "ended"))
    make_token(admin, "upload", "unrelated")
    Token.issue(project, "unknown maker")
    question = signed_in(admin).get(f"{MEMBERS}{leaver.memberships.get().pk}/").text
    assert re.findall(r"Revoke <b>(.*?)</b>", question) == ["kept", "ended", "unknown maker"]
    answer = edit(remove=1, revoke=Token.objects.get(name="ended").pk)
    assert "still work: kept." in answer.text
    assert works(kept)
    assert not works(ended)
    assert signed_in(admin).get(TOKENS).text.count("no longer an admin") == 1


def test_sending_a_form_again_creates_nothing_even_after_the_first_was_used(admin):
    client = signed_in(admin)
    key = re.search(r'name="form_key" value="([\w-]+)"', client.get(MEMBERS).text)[1]
    form = {"role": Role.VIEWER, "form_key": key}
    secret = re.search(r"/join/([\w-]+)/", client.post(MEMBERS, form).text)[1]
    Invitation.objects.all().delete()
    assert "created already" in client.post(MEMBERS, form, follow=True).text
    assert not Invitation.objects.exists()
    assert secret not in str([each.get_decoded() for each in Session.objects.all()])


def test_a_double_click_makes_one_token_and_both_answers_show_it(admin):
    client, form = signed_in(admin), {"name": "CI", "kind": "upload", "form_key": uuid4()}
    first, second = (re.findall(r"prv_[\w-]+", client.post(TOKENS, form).text) for _ in range(2))
    assert first == second
    assert works(second[0])
    AuditEvent.objects.update(created_at=timezone.now() - timedelta(minutes=2))
    later = client.post(TOKENS, form).text
    assert "prv_" not in later
    assert "revoke it and create another" in later
    assert Token.objects.count() == 1


def test_a_stale_members_page_gives_no_role_back(leaver, edit, project):
    edit(role=Role.VIEWER)
    edit(role=Role.ADMIN, ci_name="lea", **{"initial-role": Role.ADMIN, "initial-ci_name": ""})
    membership = leaver.memberships.get()
    assert (membership.role, membership.ci_name) == (Role.VIEWER, "lea")


def test_a_stale_settings_page_changes_only_what_its_user_changed(admin, project):
    client, url = signed_in(admin), "/p/shop/settings/"
    inputs = re.findall(r'<input type="(?:hidden|text)"[^>]*>', client.get(url).text)
    shown = {
        re.search(r'name="(.*?)"', each)[1]: "".join(re.findall(r'value="(.*?)"', each))
        for each in inputs
    }
    Project.objects.update(forbid_self_approval=True)
    client.post(url, shown | {"name": "Renamed"})
    project.refresh_from_db()
    assert (project.name, project.forbid_self_approval) == ("Renamed", True)


def test_a_new_password_ends_a_lockout_whatever_the_names_case(admin, monkeypatch):
    def sign_in(password):
        return Client().post("/accounts/login/", {"login": admin.username, "password": password})

    pages = [sign_in("wrong").text for _ in range(6)]
    assert "Try again in 5 minutes" in pages[-1]
    assert "changepassword" in pages[-1]
    monkeypatch.setattr("getpass.getpass", lambda prompt: "a new and long one")
    call_command("changepassword", admin.username.upper())
    assert sign_in("a new and long one").status_code == 302
