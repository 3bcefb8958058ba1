"""What a token may not do, what is said about it, and what still gets through."""

import pytest

from fixtures_app.integrations.delivering import deliver_next
from fixtures_app.models import Delivery, Integration
from tests.support.forges import TOKEN
from tests.support.outbox import connect, deliver
from tests.support.standin import StandIn

A, B = {"f": "one"}, {"f": "two"}
SETTINGS = "/p/shop/settings/integrations/"
COMMENTS = ("issues", "pulls", "notes")


@pytest.fixture
def add(client, admin):
    client.force_login(admin)
    return lambda **fields: client.post(SETTINGS, {"secret": TOKEN} | fields, follow=True).text


def test_a_token_that_cannot_comment_still_takes_a_pass_away(ci, forge):
    ci.baseline(A)
    forge.connect()
    forge.forbidden = COMMENTS
    run = ci.propose(B, pull_request=7)
    ci.approve(run)
    deliver()
    ci.reject(run)
    deliver()
    assert forge.states == ["success", forge.failure]
    (failure,) = ci.again(run)["failing_integrations"]
    needed = {"github": "Pull requests: write", "gitlab": "api"}[forge.kind]
    assert failure["cause"] == f"the token lacks a permission ({needed})"


@pytest.mark.parametrize(
    "limit",
    [
        (403, {"message": "You have exceeded a secondary rate limit."}),
        (403, {}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 2**32}),
        (429, {}),
    ],
)
def test_a_limit_on_comments_holds_back_comments_and_no_status(ci, forge, limit):
    ci.baseline(A)
    forge.connect()
    forge.trouble += [None, limit]
    ci.propose(B, pull_request=7)
    deliver()
    ci.propose(B, pull_request=8, branch="other")
    deliver()
    assert forge.states == ["pending", "pending"]
    assert not forge.comments


def test_the_status_that_takes_a_pass_away_goes_first(ci, forge):
    ci.baseline(A)
    forge.connect()
    passed = ci.propose(B)
    ci.approve(passed)
    deliver()
    ci.propose({"f": "one", "g": "new"}, branch="other")
    ci.reject(passed)
    Delivery.objects.exclude(target=passed["commit"]).update(due_at="2001-01-01T00:00Z")
    deliver_next()
    assert forge.states == ["success", forge.failure]


@pytest.mark.parametrize(
    ("fields", "forbidden", "said", "is_added"),
    [
        ({}, (), "Added Git", True),
        ({}, COMMENTS, "its token still needs", True),
        ({}, ("statuses",), "may not post a status. It needs", False),
        ({"secret": "old"}, (), "wrong, or has expired", False),
        ({"repository": "team/shpo"}, (), "Check the address and the repository", False),
    ],
)
def test_a_forge_is_tried_when_it_is_added(forge, add, fields, forbidden, said, is_added):
    forge.forbidden = forbidden
    usual = {"kind": forge.kind, "repository": "team/shop", "url": forge.url + forge.api}
    assert said in add(**usual | fields)
    assert Integration.objects.exists() is is_added
    assert [*forge.statuses, *forge.comments, *forge.issues] == []


def test_a_gitea_token_is_never_sent_to_a_guessed_address(add):
    assert "https://HOST/api/v1" in add(kind="gitea", repository="team/shop")
    assert not Integration.objects.exists()


@pytest.mark.parametrize(
    ("kind", "status", "is_added"),
    [("slack", 400, True), ("slack", 404, False), ("webhook", 405, True), ("webhook", None, False)],
)
def test_a_webhooks_address_is_tried_when_it_is_added(add, kind, status, is_added):
    with StandIn() as receiver:
        receiver.answer = lambda request: status and (status, b"")
        assert ("That did not work" in add(kind=kind, url=receiver.url)) is not is_added
    assert Integration.objects.exists() is is_added


def test_webhooks_on_one_host_have_different_names(add):
    with StandIn() as receiver:
        for name in ("", "", "Deploys"):
            page = add(kind="webhook", url=receiver.url, name=name)
    for title in ("127.0.0.1<", "127.0.0.1 (2)<", "Deploys<"):
        assert f"<b>Webhook: {title}" in page


@pytest.mark.parametrize("order", [(None, 7), (7, None)])
def test_a_push_and_its_pull_request_send_one_notice(ci, order):
    ci.baseline(A)
    with StandIn() as receiver:
        connect(ci.project, "webhook", receiver.url)
        for commit, tree in (("t1", B), ("t2", B), ("t3", {"f": "three"})):
            for number in order:
                event = "pull_request" if number else "push"
                run = ci.propose(tree, commit=commit, pull_request=number, event=event)
                deliver()
        ci.approve(run)
        deliver()
    said = [(each.json["event"], each.json["run"]["commit"]) for each in receiver.requests]
    assert said == [("review_needed", "t1"), ("review_needed", "t3"), ("decided", "t3")]
