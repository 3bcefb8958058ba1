import os
import shutil
import uuid
from collections import defaultdict
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from tests.browser.helpers import DESKTOP

expect.set_options(timeout=20_000)
# Work that no test needs: an emulated graphics card, hidden pages for the address bar, a spare
# process, and a new frame for every page. The list of features replaces Playwright's own.
FLAGS = (
    "--disable-background-networking",
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "RenderDocument,PaintHolding,HttpsUpgrades,MediaRouter,OptimizationHints,"
    "NetworkTimeServiceQuerying,PreconnectToSearch,AimEnabled",
)


def find_chromium(playwright):
    # The first is the same browser without its windows, and takes a fifth less time.
    names = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    names.append(playwright.chromium.executable_path)
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        if not (path := find_chromium(playwright)):
            pytest.skip("Chromium is not installed; name it in CHROMIUM")
        launched = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture(scope="package")
def spare_pages(browser):
    """By their options. A new window costs Chromium half a second, so tests hand theirs on."""
    return defaultdict(list)


def wipe(page):
    page.context.set_offline(False)
    if page.url.startswith("http"):
        page.evaluate("localStorage.clear(), sessionStorage.clear()")
    page.goto("about:blank")
    page.context.clear_cookies()
    page.set_viewport_size(DESKTOP)
    page.mouse.move(0, 0)


@pytest.fixture
def open_page(browser, spare_pages, server):
    """A script error, a policy violation or a foreign request fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(str(error)),
        "console": lambda said: "Content Security Policy" in said.text and faults.append(said.text),
        "request": lambda sent: (
            sent.url.startswith((server.url, "data:")) or faults.append(sent.url)
        ),
    }

    def hand_on(page, spare):
        if not page.is_closed():
            wipe(page)
            for event, listener in listeners.items():
                page.remove_listener(event, listener)
            spare.append(page)

    def opened(signed_in=True, **options):
        spare = spare_pages[frozenset(options.items())]
        page = spare.pop() if spare else browser.new_page(viewport=DESKTOP, **options)
        cleanup.callback(hand_on, page, spare)
        for event, listener in listeners.items():
            page.on(event, listener)
        if signed_in:
            page.context.add_cookies(
                [
                    {"name": name, "value": value, "url": server.url}
                    for name, value in server.admin().cookies.items()
                ]
            )
        return page

    with ExitStack() as cleanup:
        yield opened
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
