"""Every route, as each kind of caller. A route that is not listed here fails the test."""

from base64 import b64encode

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from fixtures_app.models import (
    AuditEvent,
    Decision,
    Integration,
    Invitation,
    Membership,
    Role,
    Token,
)
from fixtures_app.people.invitations import invite
from promptreview.hashing import sha256
from tests.support.builders import asking, chat

VIEW, ADMIN = Role.VIEWER, Role.ADMIN
# For each route of a project: the role that reads it, and the role that posts to it.
PROJECT_ROUTES = {
    **dict.fromkeys(
        ("project", "runs", "run", "coverage", "change", "card", "item", "download", "attachment"),
        (VIEW, None),
    ),
    **dict.fromkeys(
        ("fixtures", "fixture", "drift", "recording", "hygiene", "audit", "audit_export"),
        (VIEW, None),
    ),
    **dict.fromkeys(
        ("decide", "decide_card", "baseline", "untested", "withdraw", "meant"),
        (None, Role.REVIEWER),
    ),
    **dict.fromkeys(("settings", "members", "integrations", "erase", "owners"), (ADMIN, ADMIN)),
    **dict.fromkeys(
        ("edit_member", "revoke_invitation", "edit_integration", "edit_owners"), (ADMIN, ADMIN)
    ),
    **dict.fromkeys(("comment", "comment_on_card", "dismiss"), (None, VIEW)),
    **dict.fromkeys(("prompts", "changed", "changed_export"), (VIEW, None)),
    "tokens": (VIEW, VIEW),
    "revoke_token": (VIEW, VIEW),
}
API_ROUTES = {
    "upload_run",
    "find_runs",
    "get_run",
    "upload_blobs",
    "upload_frames",
    "upload_sources",
    "get_blob",
    "approved_candidates",
}
SIGNED_IN_ROUTES = {
    "projects",
    "openapi-json",
    "openapi-view",
    "account_change_password",
    "account_set_password",
    "socialaccount_connections",
}
OPEN_ROUTES = {
    "join",
    "api-root",
    "account_login",
    "account_logout",
    "account_signup",
    "account_inactive",
    "socialaccount_signup",
    "socialaccount_login_cancelled",
    "socialaccount_login_error",
}
PRIVATE = "private words"


def routes(resolver=None, arguments=(), prefix=""):
    for each in (resolver or get_resolver()).url_patterns:
        names = (*arguments, *each.pattern.regex.groupindex)
        if isinstance(each, URLResolver):
            yield from routes(each, names, f"{each.namespace}:" if each.namespace else prefix)
        else:
            yield each.name, prefix, names


def test_every_route_is_known():
    assert {name for name, _, _ in routes()} == {
        *PROJECT_ROUTES,
        *API_ROUTES,
        *SIGNED_IN_ROUTES,
        *OPEN_ROUTES,
    }


@pytest.fixture
def urls(ci, person):
    image = {"image_url": {"url": "data:image/png;base64," + b64encode(b"image").decode()}}
    ci.baseline({"f": asking(chat([{"text": "one"}, image]))})
    run = ci.row(ci.propose({"f": asking(chat([{"text": PRIVATE}, image]))}))
    change, viewer = run.own.changes.get(), person("viewer", VIEW)
    invite(ci.project)
    Token.issue(ci.project, "own", viewer)
    values = {
        "slug": "shop",
        "run_id": run.pk,
        "change_id": change.pk,
        "card_id": run.own.cards.get().pk,
        "content": change.new_content,
        "sha256": change.new_content,
        "file_hash": sha256(b"image"),
        "suffix": "csv",
        "secret": "unknown",
        "batch": Decision.objects.get().review.batch,
        "comment_id": 1,
        "rule_id": ci.project.owner_rules.create(name="Legal", lanes="Safety").pk,
        "flaw_id": "0123456789ab",
        "membership_id": Membership.objects.get(user=viewer).pk,
        "invitation_id": Invitation.objects.get().pk,
        "token_id": Token.objects.get(owner=viewer).pk,
        "integration_id": Integration.objects.create(project=ci.project, kind="slack").pk,
    }
    night = ci.upload(
        {"f": PRIVATE},
        branch="main",
        event="schedule",
        candidates={"f": "cut"},
        verdicts={"f": "error"},
    )
    own = {"recording": values | {"run_id": night["id"]}}
    return {
        name: reverse(prefix + name, kwargs={key: own.get(name, values)[key] for key in names})
        + "?path=f&commit=c&since=2020-01-01"
        for name, prefix, names in routes()
    }


def statuses(client, url):
    responses = (
        client.get(url),
        client.post(url, {"action": "approve", "reason": "x", "role": 3, "remove": 1}),
    )
    return [response.status_code for response in responses]


def written():
    return [
        model.objects.count()
        for model in (Decision, AuditEvent, Membership, Integration, Invitation)
    ]


def test_to_an_outsider_the_project_does_not_exist(urls, client, person):
    client.force_login(person("outsider", None))
    before = written()
    assert {name: statuses(client, urls[name]) for name in PROJECT_ROUTES} == {
        name: [404, 404] for name in PROJECT_ROUTES
    }
    assert all(401 in statuses(client, urls[name]) for name in API_ROUTES)
    assert not any(
        word in client.get(url).text for url in urls.values() for word in ("Shop", PRIVATE)
    )
    assert written() == before


def test_neither_a_stranger_nor_an_upload_token_gets_a_page_or_makes_a_decision(urls, ci):
    before = written()
    for client in (Client(), ci.client):
        assert {name: statuses(client, urls[name]) for name in PROJECT_ROUTES} == {
            name: [302, 401] for name in PROJECT_ROUTES
        }
        assert all(
            client.get(urls[name])["Location"].startswith("/accounts/login/")
            for name in SIGNED_IN_ROUTES
        )
    assert all(401 in statuses(Client(), urls[name]) for name in API_ROUTES)
    assert all(statuses(ci.client, urls[name])[0] in (200, 405) for name in API_ROUTES)
    assert written() == before


def test_a_viewer_reads_and_changes_nothing_that_matters(urls, client):
    client.force_login(Membership.objects.get(role=VIEW).user)
    for name, (reader, writer) in PROJECT_ROUTES.items():
        read, posted = statuses(client, urls[name])
        assert (read in (200, 302)) == (reader == VIEW), name
        assert (posted in (403, 405)) == (writer != VIEW), name
    assert Decision.objects.count() == 1
    client.post(urls["tokens"], {"name": "x", "kind": "upload"})
    assert not Token.objects.filter(name="x").exists()


def test_a_decision_needs_the_csrf_token_and_gives_back_what_was_typed(urls, reviewer):
    client = Client(enforce_csrf_checks=True)
    client.force_login(reviewer)
    response = client.post(urls["decide"], {"action": "reject", "reason": "my <long> reason"})
    assert response.status_code == 403
    assert "my &lt;long&gt; reason" in response.text
    assert Decision.objects.count() == 1
    assert "script-src 'self';" in response["Content-Security-Policy"]
