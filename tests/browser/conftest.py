import os
import shutil
import uuid
from types import SimpleNamespace

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


def find_chromium(playwright):
    names = ("chromium", "chromium-browser", "google-chrome", playwright.chromium.executable_path)
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        if not (path := find_chromium(playwright)):
            pytest.skip("Chromium is not installed; name it in CHROMIUM")
        launched = playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser, server):
    """A script error, a policy violation or a foreign request fails the test."""
    contexts, faults = [], []

    def opened(signed_in=True, **options):
        context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        contexts.append(context)
        if signed_in:
            context.add_cookies(
                [
                    {"name": name, "value": value, "url": server.url}
                    for name, value in server.admin().cookies.items()
                ]
            )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "console",
            lambda said: "Content Security Policy" in said.text and faults.append(said.text),
        )
        page.on(
            "request",
            lambda sent: sent.url.startswith((server.url, "data:")) or faults.append(sent.url),
        )
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def webhook(server):
    """Posts to a new project, whose first upload becomes its baseline."""
    slug = uuid.uuid4().hex
    token = server.create_project(slug)["PROMPTREVIEW_TOKEN"]
    headers = {"Authorization": f"Bearer {token}"}

    def post(tree, **facts):
        fixtures = [{"path": path, "committed": {"text": text}} for path, text in tree.items()]
        payload = {"commit": uuid.uuid4().hex, "branch": "topic", "fixtures": fixtures} | facts
        response = requests.post(f"{server.url}/api/v1/runs", json=payload, headers=headers)
        assert response.ok, response.text
        return response.json()

    def change(before, after, **facts):
        server.admin().accept_baseline(post(before, branch="main")["url"])
        return post(after, **facts)

    def gate(run):
        return requests.get(f"{server.url}/api/v1/runs/{run['id']}", headers=headers).json()["gate"]

    return SimpleNamespace(post=post, change=change, gate=gate, home=f"{server.url}/p/{slug}/")
