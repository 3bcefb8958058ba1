"""Every page of the demo, through axe-core."""

from unittest import mock

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from fixtures_app.demo import loading
from fixtures_app.models import Project
from tests.browser.helpers import DESKTOP
from tests.support.programs import promptreview

pytestmark = pytest.mark.browser
RULES_ON_COLOUR = ["color-contrast", "link-in-text-block"]
PHONE = {"width": 390, "height": 900}
# axe's time grows with the page. Of rows that differ only in their words, three are enough.
DROP_REPEATED_ROWS = """() => {
  const shape = (node) => node.tagName
    ? [node.tagName, node.classList, node.getAttributeNames(), [...node.childNodes].map(shape), ";"]
    : Boolean(node.textContent.trim());
  for (const list of document.querySelectorAll("main :is(ul, ol, tbody, select)")) {
    const alike = Map.groupBy(list.children, (row) => String(shape(row)));
    for (const rows of alike.values()) rows.slice(3).forEach((row) => row.remove());
  }
}"""


@pytest.fixture(scope="module")
def server(browser, server_maker):
    """A smaller demo, with commands that start quickly. `.ci/check-install` serves the real one."""

    def run(repository, *arguments):
        done = promptreview(*arguments, cwd=repository._root, **repository._environment)
        assert done.returncode in (0, 1), done.stderr

    with server_maker() as made:
        made.create_project("empty")
        with (
            made.start().orm(),
            # Just enough for a second page of fixtures.
            mock.patch.object(loading, "_MORE_CUSTOMERS", 50),
            mock.patch.object(loading._Repository, "promptreview", run),
        ):
            loading.load(made.url)
        yield made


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
        "settings/owners/ settings/tokens/ settings/integrations/ settings/erase/ "
        "prompts/ prompts/?q=repairs prompts/changed/?since=2020-01-01"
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


def violations(page, rules=None, within="document"):
    options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
    found = page.evaluate(f"async (to) => (await axe.run({within}, to)).violations", options)
    for each in found:
        yield each["id"], [node["target"] for node in each["nodes"][:3]], page.viewport_size


def faults_of(page, url):
    """Light on a desktop, dark on a phone, and dark on a desktop for what a phone hides."""
    page.emulate_media(color_scheme="light")
    page.goto(url)
    for size in (PHONE, DESKTOP):
        page.set_viewport_size(size)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            yield "scrolls sideways", size
    page.evaluate(DROP_REPEATED_ROWS)
    yield from violations(page)
    page.evaluate("void (shown = [...document.all].filter((each) => each.checkVisibility()))")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    yield from violations(page)
    hides_some = page.evaluate("(shown = shown.filter((each) => !each.checkVisibility())).length")
    page.set_viewport_size(DESKTOP)
    if hides_some:
        yield from violations(page, RULES_ON_COLOUR, within="shown")


def test_no_page_has_a_violation_or_scrolls_sideways(open_page, server, addresses):
    found = []
    for signed_in, paths in ((True, addresses), (False, ["/accounts/login/", "/accounts/signup/"])):
        page = open_page(signed_in, reduced_motion="reduce")
        page.add_init_script(Axe().axe_script)
        found += [(path, *fault) for path in paths for fault in faults_of(page, server.url + path)]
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
