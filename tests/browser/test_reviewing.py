import re

import pytest
from playwright.sync_api import expect

from tests.browser.helpers import EDITED, THREE, first_change, press
from tests.support.builders import asking, chat, prompt

pytestmark = pytest.mark.browser


def three_hundred(rule, forgets=None):
    def lanes(n):
        base = {"base": f"{'Hello. ' * (n % 9)}You must {rule} confirm order {n}."}
        return base if n == forgets else base | {"memory": f"Customer {n}"}

    return {f"turn-{n}.json": prompt(lanes(n), n) for n in range(300)}


def test_300_fixtures_with_one_odd_one_take_two_decisions_by_keyboard(page, webhook):
    run = webhook.change(three_hundred("always"), three_hundred("never", forgets=123))
    page.goto(run["url"])
    odd, shared = page.locator(".group").all()
    expect(odd).to_contain_text("turn-123.json")
    expect(odd).to_be_focused()
    expect(shared).to_contain_text('lane base: "always" → "never", 300 fixtures')
    page.keyboard.press("j")
    press(page, "a")
    expect(page.locator(".progress")).to_contain_text("299 of 300 decided")
    assert webhook.gate(run) == "pending"
    press(page, "r")
    page.keyboard.type("lost its memory")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".progress")).to_contain_text("300 of 300 decided")
    assert webhook.gate(run) == "failed"
    press(page, "u")
    expect(page.locator(".progress")).to_contain_text("299 of 300 decided")
    press(page, "a")
    expect(page.locator("#gate")).to_contain_text("passed")
    log = page.request.get(webhook.home + "audit.json?action=approve").json()
    assert len({each["path"] for each in log if each["via"] == "group"}) == 300
    page.goto(run["url"] + "?tab=lanes")
    expect(page.locator("td.removed")).to_have_count(1)


def test_a_decision_swaps_in_the_next_change_and_back_and_reload_keep_their_place(page, webhook):
    page.goto(first_change(webhook.change(THREE, EDITED)) + "?layout=unified")
    page.evaluate("window.sameDocument = true")
    press(page, "a")
    expect(page.locator("h1")).to_have_text("b.txt")
    assert page.evaluate("window.sameDocument")
    page.reload()
    expect(page.locator(".panes.unified")).to_contain_text("about b")
    page.go_back()
    expect(page.locator("#verdict")).to_contain_text("admin approved")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.press("/")
    page.keyboard.type("c.txt\n")
    expect(page.locator(".list > li")).to_have_count(1)
    assert "q=c.txt" in page.url
    assert (
        page.evaluate(
            "[...Object.keys(localStorage), ...Object.keys(sessionStorage)].filter(key => "
            "key.includes('cache'))"
        )
        == []
    )


def test_lanes_jump_folds_load_and_a_link_names_any_offset(page, webhook):
    filler = "".join(f"Line {n} says nothing new.\n" for n in range(1500))
    lanes = {
        "base": "one 😀 語 א\n" + filler,
        **{f"lane {n}": f"text {n}\n" * 9 for n in range(5)},
        "last": "end",
    }
    url = first_change(
        webhook.change(
            {"f.json": prompt(lanes)},
            {"f.json": prompt(lanes | {"base": "two" + lanes["base"][3:], "last": "End"})},
        )
    )
    page.goto(url)
    expect(page.locator(".panes")).not_to_contain_text("Line 50 says")
    page.locator(".lanes").get_by_role("link", name="last").click()
    expect(page.locator(".lane:target")).to_be_in_viewport()
    page.get_by_role("link", name="unchanged chars").click()
    expect(page.locator(".panes")).to_contain_text("Line 50 says")
    page.keyboard.press("n")
    expect(page.locator(".row:focus")).to_be_in_viewport()
    page.goto(f"{url}?at={lanes['base'].index('Line 1234') + 8}#at")
    expect(page.locator("#at .new")).to_contain_text("Line 1234")
    expect(page.locator("#at mark")).to_have_text("4")
    expect(page.locator("#at")).to_be_in_viewport()


def test_invisible_characters_are_drawn_and_json_in_a_string_unfolds(page, webhook):
    page.goto(
        first_change(
            webhook.change(
                *({"t.yaml": asking(chat(f'a{space}b {{"k": [1, 2]}}'))} for space in " \u00a0")
            )
        )
    )
    expect(page.locator(".panes ins")).to_have_text("NBSP")
    expect(page.locator(".notes")).to_contain_text("no-break space")
    page.get_by_role("link", name="Unfold JSON").click()
    expect(page.locator(".panes .new p").filter(has_text=re.compile(r"^\s+1,\s*$"))).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the new file").click()
    assert download.value.suggested_filename == "t.yaml"


def test_someone_elses_decision_and_a_late_part_appear_in_place_and_typed_text_stays(
    page, server, webhook
):
    run = webhook.change(THREE, EDITED, commit="t", part="1/2")
    page.goto(run["url"])
    page.get_by_label("Reason or note").last.fill("half a thought")
    server.admin().submit(first_change(run) + "decide/", action="approve")
    expect(page.locator(".progress")).to_contain_text("1 of 3 decided")
    webhook.post(EDITED, commit="t", part="2/2")
    expect(page.locator(".gate")).not_to_contain_text("still to arrive")
    expect(page.get_by_label("Reason or note").last).to_have_value("half a thought")
    expect(page.get_by_label("Reason or note").last).to_be_focused()


def test_a_refusal_a_lost_connection_and_an_expired_sign_in_say_so_and_lose_no_text(
    page, server, webhook
):
    run = webhook.change(THREE, EDITED)
    page.goto(first_change(run))
    reject, reason = page.get_by_role("button", name="Reject"), page.get_by_label("Reason or note")
    reject.click()
    expect(page.get_by_role("alert")).to_contain_text("Say why")
    reason.fill("a long explanation")
    page.context.set_offline(True)
    reject.click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.context.clear_cookies(name="sessionid")
    reject.click()
    expect(page.get_by_role("alert")).to_contain_text("sign-in has expired")
    expect(reason).to_have_value("a long explanation")
    page.context.add_cookies(
        [
            {"name": name, "value": value, "url": server.url}
            for name, value in server.admin().cookies.items()
        ]
    )
    reject.click()
    expect(page.locator("h1")).to_have_text("b.txt")
    assert webhook.gate(run) == "failed"


def test_deciding_works_without_javascript(open_page, webhook):
    run, page = webhook.change(THREE, EDITED), open_page(java_script_enabled=False)
    page.goto(first_change(run))
    for _ in THREE:
        page.get_by_role("button", name="Approve").click()
    expect(page.locator("#gate")).to_contain_text("passed")
    page.get_by_role("button", name="Undo").click()
    assert webhook.gate(run) == "pending"


def test_markup_shows_as_text_everywhere_and_a_comment_outlives_a_rebase(page, webhook):
    markup = '<img src=x id=planted onerror="alert(1)">'
    before, after = ({f"{markup}.json": prompt({markup: text}, markup)} for text in ("a", markup))
    page.goto(
        first_change(webhook.change(before, after, branch=markup, title=markup, actor=markup))
    )
    page.get_by_role("textbox", name="Comment").fill(markup)
    page.get_by_role("button", name="Comment").click()
    expect(page.locator(".comment")).to_contain_text(markup)
    rebased = webhook.post(after, branch=markup)
    page.goto(first_change(rebased))
    expect(page.locator(".comment")).to_contain_text(markup)
    page.get_by_label("Reason or note").fill(markup)
    page.get_by_role("button", name="Reject").click()
    expect(page.locator(".notice")).to_contain_text(markup)
    history = f"{webhook.home}fixture/?path={markup}.json"
    for url in (
        first_change(rebased),
        history,
        *(rebased["url"] + f"?tab={tab}" for tab in ("edits", "fixtures", "lanes")),
        *(webhook.home + each for each in ("", "runs/", "fixtures/", "audit/")),
    ):
        page.goto(url)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("#planted")).to_have_count(0)
