import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.certificates import Authority
from tests.support.server import Session
from tests.support.standin import StandIn

ROUTES = ("github", "gitlab", "gitea", "oidc/oidc")


class IdentityProvider(StandIn):
    """Answers as GitHub Enterprise, GitLab, Gitea and an OpenID Connect server do."""

    def answer(self, request):
        if "well-known" in request.path:
            endpoints = {
                f"{name}_endpoint": f"{self.url}/{name}"
                for name in ("authorization", "token", "userinfo")
            }
            return 200, endpoints | {"issuer": self.url}
        if request.path.endswith("token"):
            return 200, {"access_token": "t", "token_type": "Bearer"}
        if request.path.endswith("emails"):
            return 200, []
        return 200, {
            "id": 5,
            "sub": "5",
            "login": "by-gitea" if "/v1/" in request.path else "by-github",
            "username": "by-gitlab",
            "preferred_username": "by-oidc",
        }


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
def server(provider, authority, server_maker):
    variables = {
        f"PROMPTREVIEW_{name}_{key}": value
        for name in ("GITHUB", "GITLAB", "GITEA", "OIDC")
        for key, value in (("CLIENT_ID", "id"), ("CLIENT_SECRET", "s"), ("URL", provider.url))
    }
    variables["PROMPTREVIEW_CA_FILE"] = str(authority.file)
    with server_maker(**variables) as made:
        yield made.start()


def leave(server, route, invitation=None):
    session = Session(server.url)
    if invitation:
        session.get(invitation)
    assert f'action="/accounts/{route}/login/' in session.get(f"{server.url}/accounts/login/").text
    return session, session.submit(f"/accounts/{route}/login/")


def come_back(session, left):
    asked = dict(parse_qsl(urlsplit(left.headers["Location"]).query))
    return session.get(asked["redirect_uri"], params={"code": "c", "state": asked["state"]})


@pytest.mark.parametrize("route", ROUTES)
def test_each_provider_signs_in_an_invited_person_and_nobody_else(server, provider, route):
    """The provider's certificate is from a private authority."""
    slug = route.split("/")[0]
    server.create_project(slug)
    session, left = leave(server, route)
    assert left.headers["Location"].startswith(provider.url)
    assert "By invitation only" in come_back(session, left).text
    assert session.get(f"{server.url}/p/{slug}/", allow_redirects=False).status_code == 302

    invited = server.admin().submit(f"/p/{slug}/settings/members/", role=1)
    for invitation in (re.search(r"http\S+/join/[\w-]+/", invited.text)[0], None):
        session, left = leave(server, route, invitation)
        come_back(session, left)
        assert session.get(f"{server.url}/p/{slug}/", allow_redirects=False).status_code == 200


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
