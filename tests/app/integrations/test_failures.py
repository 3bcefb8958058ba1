import pytest
from django.db import connection

from fixtures_app.integrations import health, outbound
from fixtures_app.integrations.connecting import address_of
from fixtures_app.models import Delivery, Integration
from tests.support.certificates import Authority
from tests.support.forges import TOKEN
from tests.support.outbox import connect, deliver, later
from tests.support.standin import StandIn

A, B = {"f": "one"}, {"f": "two"}
SETTINGS = "/p/shop/settings/integrations/"
ENTERPRISE = "https://git.test/api/v3"


@pytest.fixture
def add(client, admin, monkeypatch):
    """It calls nobody, since the addresses here are not ours."""
    monkeypatch.setattr("fixtures_app.integrations.connecting.try_out", lambda *_: [])
    client.force_login(admin)
    usual = {"kind": "github", "repository": "team/shop", "secret": TOKEN}
    return lambda **fields: client.post(SETTINGS, usual | fields)


@pytest.fixture
def rate_limited(ci, forge):
    ci.baseline(A)
    integration = forge.connect()
    forge.trouble.append((429, {}, {"Retry-After": 3000}))
    ci.propose(B, commit="t")
    deliver()
    assert forge.states == []
    return integration


@pytest.mark.parametrize("trouble", [[], [(429, {}, {"Retry-After": 3000})]])
def test_a_status_is_always_queued_or_sent_and_delivering_holds_no_lock(ci, forge, trouble):
    """A transaction over a delivery and its integration can deadlock with an admin's form."""
    ci.baseline(A)
    forge.connect()
    ci.propose(B, commit="t")
    forge.trouble += trouble
    depth, seen = len(connection.atomic_blocks), set()

    def watch(execute, statement, *rest):
        result = execute(statement, *rest)
        if statement.startswith("UPDATE"):
            lost = Delivery.objects.filter(topic="status", due_at=None, sent_at=None)
            seen.add((lost.exists(), len(connection.atomic_blocks) - depth))
        return result

    with connection.execute_wrapper(watch):
        deliver()
    assert seen == {(False, 0)}


def test_try_again_sends_now_even_after_a_rate_limit(rate_limited, forge, client, admin):
    client.force_login(admin)
    assert "paused until" in client.get(SETTINGS).text
    client.post(f"{SETTINGS}{rate_limited.pk}/")
    deliver()
    assert forge.states == ["pending"]


def test_a_new_token_sends_now_even_after_a_rate_limit(rate_limited, forge, add):
    add(kind=forge.kind, url=forge.url + forge.api)
    deliver()
    assert "t" in [each["commit"] for each in forge.statuses]


def test_a_run_that_waits_behind_a_rate_limit_says_so(rate_limited, ci):
    (failure,) = ci.propose(B, branch="other")["failing_integrations"]
    assert failure["cause"] == "it answered 429 Too Many Requests"


def test_an_old_failure_does_not_show_on_runs_that_get_through(ci, forge):
    ci.baseline(A)
    forge.connect()
    forge.trouble.append((422, {}))
    old = ci.propose(B)
    deliver()
    new = ci.propose(B, branch="other")
    deliver()
    assert ci.again(old)["failing_integrations"]
    assert not ci.again(new)["failing_integrations"]
    later()
    assert not ci.again(old)["failing_integrations"]


def test_a_failure_is_shown_to_members_without_what_the_other_side_said(ci, browsing):
    ci.baseline(A)
    with StandIn() as slack:
        slack.answer = lambda request: (404, f"Cannot POST {request.path}".encode())
        connect(ci.project, "slack", f"{slack.url}/very-secret")
        run = ci.propose(B)
        deliver()
    for shown in (str(ci.again(run)), browsing.get(run["url"]).text):
        assert "404 Not Found" in shown
        assert "very-secret" not in shown


def test_health_takes_two_queries_however_many_integrations_fail(ci, django_assert_num_queries):
    for number in range(5):
        connect(ci.project, "github", ENTERPRISE, f"team/shop{number}")
    run = ci.row(ci.land(A))
    Delivery.objects.update(error="down", cause="down")
    with django_assert_num_queries(2):
        assert len(health.of_run(run).failing_integrations) == 5


@pytest.mark.parametrize("repository", ["team/shop", "Team/Shop"])
def test_a_new_token_with_no_address_keeps_the_stored_one(add, repository):
    add(url=ENTERPRISE)
    add(repository=repository, secret="new")
    assert address_of(Integration.objects.get()) == ENTERPRISE


def test_a_mistyped_repository_does_not_send_an_enterprise_token_to_the_public_api(add):
    add(url=ENTERPRISE)
    assert "may not be the public one" in add(repository="team/shpo").text
    assert Integration.objects.count() == 1


def test_an_address_that_cannot_be_decrypted_is_asked_for_again(add):
    add(url=ENTERPRISE)
    Integration.objects.update(encrypted="under another key")
    assert "may not be the public one" in add().text


def test_the_first_repository_with_no_address_is_on_the_public_api(add):
    add()
    assert address_of(Integration.objects.get()) == "https://api.github.com"


def test_at_a_new_address_the_old_comments_id_is_not_used(ci, forge, add):
    ci.baseline(A)
    forge.connect()
    ci.propose(B, pull_request=7)
    deliver()
    with type(forge)() as moved:
        moved.comments = {n: {"id": n, "on": "7", "body": "talk"} for n in forge.comments}
        moved.ids = iter([50])
        add(kind=forge.kind, url=moved.url + moved.api)
        deliver()
    theirs, ours = (each["body"] for each in moved.comments.values())
    assert theirs == "talk"
    assert "promptreview: pending" in ours


def post_over_tls(certificate):
    standin = StandIn()
    standin.tls = certificate
    with standin:
        return outbound.send("POST", standin.url, {}, b"{}")


def test_a_private_authority_is_named_as_the_cause_and_can_be_trusted(tmp_path, settings):
    authority = Authority(tmp_path)
    with pytest.raises(outbound.DeliveryError, match=r"local issuer.*PROMPTREVIEW_CA_FILE"):
        post_over_tls(authority.server())
    settings.CA_FILE = str(authority.file)
    assert post_over_tls(authority.server()).status == 200


@pytest.mark.parametrize(
    ("fault", "cause"), [({"days": -1}, "has expired"), ({"address": "127.0.0.9"}, "mismatch")]
)
def test_a_trusted_authoritys_bad_certificate_is_refused(tmp_path, settings, fault, cause):
    authority = Authority(tmp_path)
    settings.CA_FILE = str(authority.file)
    with pytest.raises(outbound.DeliveryError, match=cause):
        post_over_tls(authority.server(**fault))


def test_a_missing_authority_file_is_named(tmp_path, settings):
    settings.CA_FILE = str(tmp_path / "typo.pem")
    with pytest.raises(outbound.DeliveryError, match="load PROMPTREVIEW_CA_FILE: No such file"):
        post_over_tls(Authority(tmp_path).server())


def test_https_to_a_plain_port_is_named():
    with StandIn() as plain, pytest.raises(outbound.DeliveryError, match=r"TLS failed: \[SSL"):
        outbound.send("POST", plain.url.replace("http:", "https:"), {}, b"{}")
