"""Nothing is approved by a slip of the hand, or because somebody else did something."""

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import EDITED, THREE, first_change, wait_until_ready

pytestmark = pytest.mark.browser


def approved(page, webhook):
    log = page.request.get(webhook.home + "audit.json?action=approve").json()
    return [each["path"] for each in log if each["via"] != "baseline"]


# Every pair of a gap, a device and a page.
@pytest.mark.parametrize(
    ("gap", "touch", "on_cards"),
    [
        (120, False, False),
        (120, True, True),
        (250, False, True),
        (250, True, False),
        (400, False, False),
        (400, True, True),
    ],
)
def test_a_double_click_or_tap_approves_one_change(open_page, webhook, gap, touch, on_cards):
    run = webhook.change(THREE, EDITED)
    page = open_page(has_touch=True) if touch else open_page()
    page.goto(run["url"] if on_cards else first_change(run))
    wait_until_ready(page)
    press = page.touchscreen.tap if touch else page.mouse.click
    for _ in range(2):
        # Aims at the next button wherever it is, which is worse than any real slip.
        box = page.evaluate("document.querySelector('[value=approve]').getBoundingClientRect()")
        press(box["x"] + 9, box["y"] + 9)
        page.wait_for_timeout(gap)
    wait_until_ready(page)
    assert approved(page, webhook) == ["a.txt"]


def test_a_held_key_approves_one_change(page, webhook):
    page.goto(first_change(webhook.change(THREE, EDITED)))
    wait_until_ready(page)
    for _ in range(40):
        page.keyboard.down("a")
        page.wait_for_timeout(50)
    page.keyboard.up("a")
    assert approved(page, webhook) == ["a.txt"]


def test_typing_goes_on_in_the_field_when_a_colleague_decides_that_card(page, server, webhook):
    run = webhook.change(THREE, EDITED)
    page.goto(run["url"])
    wait_until_ready(page)
    page.keyboard.type("rthis is ")
    server.admin().submit(first_change(run) + "decide/", action="approve")
    expect(page.locator(".progress")).to_contain_text("1 of 3 decided")
    page.keyboard.type("a bad answer\nagain")
    expect(page.locator("textarea").first).to_have_value("this is a bad answer\nagain")
    assert approved(page, webhook) == ["a.txt"]
    page.get_by_role("button", name="Reject").first.click()
    expect(page.locator("#gate")).to_contain_text("failed")


def test_the_selected_card_stays_selected_and_in_place(page, server, webhook):
    run = webhook.change(THREE, EDITED)
    page.set_viewport_size({"width": 1440, "height": 500})
    page.goto(run["url"])
    page.keyboard.press("j")
    second = page.locator(".group").nth(1)
    top = second.bounding_box()["y"]
    server.admin().submit(first_change(run) + "decide/", action="reject", reason="no\n" * 3)
    expect(page.locator(".progress")).to_contain_text("1 of 3 decided")
    expect(second).to_be_focused()
    assert second.bounding_box()["y"] == pytest.approx(top, abs=1)


def test_an_open_change_page_tells_of_a_newer_push_and_keeps_a_draft_comment(page, webhook):
    page.goto(first_change(webhook.change(THREE, EDITED)))
    draft = page.get_by_role("textbox", name="Comment")
    draft.fill("half a thought")
    newer = webhook.post(EDITED | {"a.txt": "again"})
    link = page.get_by_role("link", name="newest run")
    expect(link).to_be_visible()
    expect(draft).to_have_value("half a thought")
    expect(draft).to_be_focused()
    link.click()
    assert page.url.startswith(newer["url"])
