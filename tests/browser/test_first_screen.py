"""Finding the way through a large change."""

import base64

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import first_change
from tests.compare.test_each_edit_once import jest
from tests.support.builders import answer, asking, cassette, chat, interaction
from tests.support.server import PASSWORD

pytestmark = pytest.mark.browser
PIXEL = base64.b64encode(b"GIF89a\x01\0\x01\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x01\0\0;").decode()


def sectioned(is_new):
    def section(n):
        lines = "".join(f"Topic {n} has rule {n * 50 + at} to keep.\n" for at in range(12))
        return f"## A rather long heading on topic {n}\n{lines}" + f"Also {n}.\n" * (
            is_new and n > 25
        )

    topics = [n for n in range(60) if not is_new or n % 20 != 19]
    return jest(["# Rules\n" + "".join(map(section, topics)) + f"Case {n}" for n in range(12)])


def conversation(is_new):
    tools = [
        {
            "name": f"tool_{n}",
            "description": "Line.\n" * 15,
            "parameters": {"properties": {f"p{is_new}": {}}},
        }
        for n in range(20)
    ]
    more = {f"option_{n}": is_new for n in range(9)}
    said = answer(**{f"field_{is_new}_{n}": n for n in range(30)})
    return cassette(
        *(interaction(chat(*"abcde"[:n], tools=tools, **more), said) for n in (1, 3, 5))
    )


@pytest.mark.parametrize("make", [sectioned, conversation])
def test_the_first_edit_and_the_changed_lanes_are_on_the_first_screen(page, webhook, make):
    page.goto(first_change(webhook.change({"f": make(False)}, {"f": make(True)})))
    covered_from = page.locator("#verdict").bounding_box()["y"]
    for selector in (".panes :is(ins, del, .gone)", ".lanes :is(.changed, .removed)"):
        assert page.locator(selector).first.bounding_box()["y"] + 20 < covered_from
    for removed in page.locator(".lanes .removed").all():
        expect(removed).to_be_in_viewport()


def test_n_and_p_go_from_edit_to_edit_across_pages(page, webhook):
    def text(word):
        return "".join(
            f"Edit {n} is {word}.\n" + "It stays as it is, really.\n" * 4 for n in range(90)
        )

    page.goto(first_change(webhook.change({"f": text("old")}, {"f": text("new")})))
    on_page = page.locator("[data-difference]").count()
    assert on_page < 90
    for _ in range(on_page + 1):
        page.keyboard.press("n")
    expect(page.locator(".row:focus")).to_contain_text(f"Edit {on_page} is")
    page.keyboard.press("p")
    expect(page.locator(".row:focus")).to_contain_text(f"Edit {on_page - 1} is")


def test_an_address_with_an_offset_opens_at_the_mark_after_signing_in_and_in_any_layout(
    open_page, server, webhook
):
    def text(word):
        return "".join(f"Line {n} is {word}.\nIt stays as it is.\n" for n in range(60))

    url = first_change(webhook.change({"f": text("old")}, {"f": text("new")}))
    page = open_page(signed_in=False)
    page.goto(f"{url}?at={text('new').index('Line 55')}")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#at mark")).to_be_in_viewport()
    page.get_by_role("link", name="Unified").click()
    expect(page.locator(".unified #at mark")).to_be_in_viewport()


def test_both_images_are_shown(page, webhook):
    def showing(data):
        return {"f": asking(chat([{"image_url": {"url": f"data:image/gif;base64,{data}"}}]))}

    other = base64.b64encode(base64.b64decode(PIXEL) + b"\0").decode()
    page.goto(first_change(webhook.change(showing(PIXEL), showing(other))))
    widths = page.locator(".attachments img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert widths == [1, 1]


@pytest.mark.parametrize("make", [sectioned, conversation])
def test_a_phone_shows_the_first_edit_at_once_and_approve_only_after_it(page, webhook, make):
    title = "Reword the rules on refunds, and drop the three topics that nobody asks about"
    run = webhook.change(
        {"f": make(False)}, {"f": make(True)}, title=title, description="Why. " * 80
    )
    page.set_viewport_size({"width": 390, "height": 720})
    for url, selector in ((run["url"], ".edits li"), (first_change(run), "[data-difference]")):
        page.goto(url)
        top = page.locator(selector).first.bounding_box()["y"]
        assert top + 40 < 720
        assert page.locator("[data-decide=approve]").first.bounding_box()["y"] > top
        expect(page.locator(".overview")).to_be_hidden()
        page.get_by_text("In short").click()
        expect(page.locator(".overview")).to_be_visible()
    expect(page.locator("#verdict")).not_to_be_in_viewport()


def test_j_and_k_go_from_card_to_card_across_pages(page, webhook):
    before = {f"f{n}": f"Rule {n} is {'kind' * n}.\n" for n in range(1, 13)}
    after = {path: f"{text}Ask about {path}{'x' * len(text)}.\n" for path, text in before.items()}
    page.goto(webhook.change(before, after)["url"])
    cards = page.locator("[data-item]")
    expect(cards).to_have_count(10)
    for _ in range(10):
        page.keyboard.press("j")
    expect(cards).to_have_count(2)
    expect(cards.first).to_be_focused()
    page.keyboard.press("k")
    expect(cards.nth(9)).to_be_focused()
