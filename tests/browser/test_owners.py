"""From making a rule to an owner's approval on a phone."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser
PROMPT = "# Tone\nBe brief.\n\n# Safety\nAsk for an order number. Never give legal advice.\n"


def test_a_rule_is_made_and_its_owner_decides_on_a_phone(page, server, webhook):
    before = {"prompts/support.md": PROMPT}
    run = webhook.change(before, {"prompts/support.md": PROMPT.replace("Never", "Rarely")})
    page.goto(f"{webhook.home}settings/owners/")
    page.get_by_label("Name").fill("Legal")
    page.get_by_label("Lanes").fill("saftey")
    expect(page.locator("#matches")).to_contain_text("nothing")
    page.get_by_label("Lanes").fill("safety")
    expect(page.locator("#matches")).to_contain_text("Safety")
    page.get_by_label("admin", exact=True).check()
    page.get_by_role("button", name="Add rule").click()
    expect(page.locator(".list")).to_contain_text("Needs 1 approval from admin")

    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(run["url"])
    expect(page.locator("main")).to_contain_text("Waiting for Legal: Safety")
    expect(page.get_by_text("Ask for an order number.").first).to_be_in_viewport()
    page.get_by_role("button", name="Approve").first.click()
    expect(page.locator("main")).not_to_contain_text("Waiting for Legal")
    assert webhook.gate(run) == "passed"
