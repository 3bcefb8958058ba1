from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.app.test_people import IdentityProvider
from tests.support.certificates import Authority
from tests.support.server import Server, Session

ROUTES = ("github", "gitlab", "oidc/oidc")


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def provider(authority):
    standin = IdentityProvider()
    standin.tls = authority.server()
    with standin:
        yield standin


@pytest.fixture(scope="module")
def server(provider, authority, tmp_path_factory):
    variables = {
        f"PROMPTREVIEW_{name}_{key}": value
        for name in ("GITHUB", "GITLAB", "OIDC")
        for key, value in (("CLIENT_ID", "id"), ("CLIENT_SECRET", "s"), ("URL", provider.url))
    }
    variables["PROMPTREVIEW_CA_FILE"] = str(authority.file)
    with Server(tmp_path_factory.mktemp("data"), **variables) as running:
        yield running


def leave(server, route):
    session = Session(server.url)
    session.get(f"{server.url}/accounts/login/")
    return session, session.submit(f"/accounts/{route}/login/")


def come_back(session, left):
    asked = dict(parse_qsl(urlsplit(left.headers["Location"]).query))
    return session.get(asked["redirect_uri"], params={"code": "c", "state": asked["state"]})


@pytest.mark.parametrize("route", ROUTES)
def test_a_provider_with_a_private_authority_is_reached(server, route):
    assert "By invitation only" in come_back(*leave(server, route)).text


@pytest.mark.parametrize("answer", [None, (503, {}), (200, b"<html>"), (200, {}), (200, [])])
def test_a_provider_that_fails_at_either_step_gets_a_page(server, provider, monkeypatch, answer):
    on_their_way = [leave(server, route) for route in ROUTES]
    monkeypatch.setattr(provider, "answer", lambda _: answer)
    for response in (leave(server, "oidc/oidc")[1], *(come_back(*each) for each in on_their_way)):
        assert response.status_code == 502
        assert "The sign-in provider is not working" in response.text
    assert "Traceback" not in server.log


def test_a_providers_untrusted_certificate_is_named(server, provider, tmp_path):
    trusted = provider.tls
    for provider.tls in (Authority(tmp_path).server(), trusted):
        provider.stop()
        provider.start()
        refused = "its certificate was refused" in leave(server, "oidc/oidc")[1].text
        assert refused == (provider.tls is not trusted)
