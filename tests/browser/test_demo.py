"""Every page of the demo, through axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from fixtures_app.models import Project

pytestmark = pytest.mark.browser
RULES_ON_COLOUR = ["color-contrast", "link-in-text-block"]


@pytest.fixture(scope="module")
def server(browser, server_maker):
    with server_maker() as made:
        made.create_project("empty")
        yield made.start("demo")


def pages_of(project):
    for run in project.runs.filter(landed=False):
        yield f"runs/{run.pk}/"
        change = run.own.entries.order_by("position")[0].change
        yield f"runs/{run.pk}/changes/{change.pk}/?hidden=1&ws=1"
    run = project.runs.get(pull_request=43)
    yield from (f"runs/{run.pk}/?tab=fixtures", f"runs/{run.pk}/?tab=lanes")
    yield f"runs/{run.pk}/edits/{run.own.cards.first().pk}/"
    yield f"fixture/?path={run.own.entries.get(position=0).change.path}"
    run = project.runs.get(pull_request=45)
    yield f"runs/{run.pk}/edits/{run.own.cards.first().pk}/?answers=1"
    yield f"runs/{project.head_id}/coverage/"


@pytest.fixture(scope="module")
def addresses(server):
    fixed = (
        "runs/ fixtures/ drift/ drift/?by=finding hygiene/ audit/ settings/ settings/members/ "
        "settings/tokens/ settings/integrations/ settings/erase/"
    )
    with server.orm():
        pages = ["", *fixed.split(), *pages_of(Project.objects.get(slug="shopbot"))]
    of_project = [f"/p/shopbot/{each}" for each in pages]
    return [
        "/",
        "/p/empty/",
        "/nowhere",
        "/join/used/",
        "/accounts/password/change/",
        "/accounts/providers/",
        "/accounts/logout/",
        "/api/v1/docs",
        *of_project,
    ]


def faults_of(page, rules=None):
    options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
    found = page.evaluate("async (options) => (await axe.run(options)).violations", options)
    faults = [(each["id"], [node["target"] for node in each["nodes"][:3]]) for each in found]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append(("scrolls sideways",))
    return [(page.url, page.viewport_size, *each) for each in faults]


def test_no_page_has_a_violation_or_scrolls_sideways(open_page, server, addresses):
    """Light on a desktop, then dark, then dark on a phone."""
    found = []
    for signed_in, paths in ((True, addresses), (False, ["/accounts/login/", "/accounts/signup/"])):
        page = open_page(signed_in, reduced_motion="reduce")
        page.add_init_script(Axe().axe_script)
        for path in paths:
            page.emulate_media(color_scheme="light")
            page.set_viewport_size({"width": 1440, "height": 900})
            page.goto(server.url + path)
            found += faults_of(page)
            page.emulate_media(color_scheme="dark")
            found += faults_of(page, RULES_ON_COLOUR)
            page.set_viewport_size({"width": 390, "height": 900})
            found += faults_of(page)
        page.close()  # No other test wants axe in its page.
    assert found == []


def test_the_demo_shows_each_kind_of_change(page, server):
    page.goto(f"{server.url}/p/shopbot/")
    for text in (
        "Review 2 edits",
        "Removed: lane memory",
        "Removed: Spending limits",
        "amount: 40 → 45",
        "Offer a replacement first",
        "Gone from responses: usage.total_tokens",
        "3 of 3 exits recorded",
        "of 3 cassettes stale",
    ):
        expect(page.locator("main")).to_contain_text(text)


def test_a_prompt_edit_is_one_click_from_its_effect_on_the_answer(page, server):
    page.goto(f"{server.url}/p/shopbot/")
    page.get_by_role("link", name="Offer a replacement before a refund").first.click()
    expect(page.locator(".overview")).to_contain_text("input 290 → 303 (+4%), output 26 → 37")
    page.get_by_role("link", name="Show what the model answered").click()
    expect(page.locator(".answer .old")).to_contain_text("I will refund it")
    expect(page.locator(".answer .new")).to_contain_text("I will send you a new one")
    page.get_by_role("link", name="Open side by side").click()
    expect(page.locator("details.answers .new p")).to_be_in_viewport()
