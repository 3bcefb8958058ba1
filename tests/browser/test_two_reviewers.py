import pytest
from playwright.sync_api import expect

from tests.browser.helpers import wait_until_ready

pytestmark = pytest.mark.browser

OLD = {name: f"For {name}.\nRefund 40 euros.\nGreet first.\nBe brief.\n" for name in "ab"}


def ask_for_news(page):
    page.evaluate("htmx.ajax('GET', poll.getAttribute('hx-get'), {source: poll, swap: 'none'})")


def test_each_sees_what_the_other_decides_says_and_undoes(open_page, server, webhook):
    refund = {name: text.replace("40", "400") for name, text in OLD.items()}
    run = webhook.change(OLD, refund)
    first, second = open_page(), open_page(signed_in=False)
    cookies = server.superuser("colleague").cookies.items()
    second.context.add_cookies([{"name": k, "value": v, "url": server.url} for k, v in cookies])
    for page in (first, second):
        page.goto(run["url"])
        wait_until_ready(page)

    second.keyboard.press("c")
    second.keyboard.type("Is **400** meant?")
    second.get_by_role("button", name="Send").click()
    expect(second.locator(".comment strong")).to_have_text("400")
    first.get_by_role("button", name="Approve").click()
    expect(first.locator(".comment")).to_contain_text("Is 400 meant?")

    # This one comes by the page's own timer.
    expect(second.locator(".group")).to_contain_text("admin approved this edit")
    expect(second.get_by_role("button", name="Approve too")).to_be_visible()
    wait_until_ready(first)
    first.keyboard.press("u")
    expect(first.locator("#gate")).to_contain_text("pending")
    ask_for_news(second)
    expect(second.get_by_role("button", name="Approve", exact=True)).to_be_visible()

    wait_until_ready(second)
    second.get_by_role("button", name="Approve").click()
    expect(second.locator("#gate")).to_contain_text("passed")
    pushed = webhook.post({name: text.replace("brief", "kind") for name, text in refund.items()})
    first.goto(pushed["url"])
    expect(first.locator(".group ins:visible")).to_have_text(["kind"])
    expect(first.locator(".approved-edits summary")).to_have_text("1 edit approved by colleague")
    wait_until_ready(first)
    first.keyboard.press("a")
    expect(first.locator("#gate")).to_contain_text("passed")
