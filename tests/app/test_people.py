import csv
import io
import re

import pytest
from django.test import Client

from fixtures_app.models import Role, Token, User
from fixtures_app.review import decisions
from fixtures_app.review.decisions import RefusedError

SIGN_UP = {"username": "newcomer", "password1": "correct-horse-7", "password2": "correct-horse-7"}


def test_signing_up_needs_an_invitation_and_an_invitation_works_once(client, admin, project):
    Client().post("/accounts/signup/", SIGN_UP)
    assert not User.objects.filter(username="newcomer").exists()
    client.force_login(admin)
    link = re.search(
        r"/join/[\w-]+/", client.post("/p/shop/settings/members/", {"role": Role.VIEWER}).text
    )[0]
    first, second = Client(), Client()
    for invited in (first, second):
        invited.get(link)
    first.post("/accounts/signup/", SIGN_UP)
    second.post("/accounts/signup/", SIGN_UP | {"username": "second"})
    newcomer = User.objects.exclude(pk=admin.pk).get()
    assert newcomer.role_in(project) == Role.VIEWER
    assert not newcomer.is_superuser


def test_sign_in_is_rate_limited(client, reviewer):
    for _ in range(6):
        client.post("/accounts/login/", {"login": "reviewer", "password": "guess"})
    response = client.post("/accounts/login/", {"login": "reviewer", "password": "correct-horse-7"})
    assert "Too many failed login attempts" in response.text


def test_a_project_can_forbid_approving_what_one_pushed(ci, person):
    ci.baseline({"f": "one"})
    ci.project.forbid_self_approval = True
    ci.project.save()
    ci.reviewer.memberships.update(ci_name="Rev-On-GitHub")
    run = ci.propose({"f": "two"}, actor="rev-on-github")
    with pytest.raises(RefusedError, match="your own change"):
        ci.approve(run)
    with pytest.raises(RefusedError, match="your own change"):
        decisions.approve_card(ci.project, ci.reviewer, ci.row(run).own.cards.get().pk)
    ci.approve(run, person("colleague"))
    assert ci.gate(run) == "passed"


def test_a_token_is_shown_once_with_its_expiry_and_last_use(client, admin):
    client.force_login(admin)
    shown = client.post(
        "/p/shop/settings/tokens/", {"name": "nightly", "kind": "upload", "days": 30}
    ).text
    secret = re.search(r"prv_upload_[\w-]+", shown)[0]
    assert (
        Client()
        .get("/api/v1/candidates", headers={"Authorization": f"Bearer {secret}"})
        .status_code
        == 200
    )
    page = client.get("/p/shop/settings/tokens/").text
    assert secret not in page
    assert "Last used" in page
    assert f"expires {Token.objects.get().expires_at:%Y-%m-%d}" in page


def test_the_audit_log_filters_and_exports_with_formulas_kept_as_text(ci, client, admin):
    ci.baseline({"=cmd.txt": "one"})
    ci.reject(ci.propose({"=cmd.txt": "two"}), reason='+1, "no"\nsecond line')
    client.force_login(admin)
    client.post(
        "/p/shop/settings/",
        {"name": "Shop", "default_branch": "trunk", "long_lived_branches": "develop release/*"},
    )

    def exported(query):
        return list(
            csv.DictReader(
                io.StringIO(client.get(f"/p/shop/audit.csv?{query}").getvalue().decode("utf-8-sig"))
            )
        )

    assert [row["action"] for row in exported("")] == ["setting", "reject", "approve"]
    (rejection,) = exported("action=reject&user=reviewer&q=cmd&since=2001-01-01")
    assert rejection["path"] == "'=cmd.txt"
    assert rejection["detail"] == '\'+1, "no"\nsecond line'
    assert exported("until=2001-01-01") == []
    assert '"path": "=cmd.txt"' in client.get("/p/shop/audit.json").getvalue().decode()
    assert "'main' → 'trunk'" in client.get("/p/shop/audit/?action=setting").text
