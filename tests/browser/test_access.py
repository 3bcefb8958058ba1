import pytest
from playwright.sync_api import expect

from tests.support.forges import TOKEN, GitHub
from tests.support.server import PASSWORD

pytestmark = pytest.mark.browser


@pytest.fixture
def plain(open_page):
    return open_page(java_script_enabled=False)


def invite(page, webhook, role="Reviewer"):
    page.goto(webhook.home + "settings/members/")
    page.get_by_label("For whom").fill("Robin")
    page.get_by_label("Role", exact=True).select_option(label=role)
    page.get_by_role("button", name="Create invitation link").click()
    return page.locator("#secret").inner_text()


def make_token(page, webhook, name):
    page.goto(webhook.home + "settings/tokens/")
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create token").click()
    expect(page.locator("#secret")).to_be_visible()


def connect(page, webhook, address):
    page.goto(webhook.home + "settings/integrations/")
    page.get_by_label("Repository").fill("team/shop")
    page.get_by_label("Address").fill(address)
    page.get_by_label("Token or signing secret").fill(TOKEN)
    page.get_by_role("button", name="Add").click()


def rows(page, text):
    return page.locator(".list > li").filter(has_text=text)


def cancel_and_then_confirm(page, text, action):
    rows(page, text).get_by_role("link", name=action).click()
    page.get_by_role("link", name="Cancel").click()
    rows(page, text).get_by_role("link", name=action).click()
    expect(page.locator("main")).to_contain_text(text)
    page.get_by_role("button", name=action).click()
    expect(page.get_by_role("status")).to_be_visible()
    expect(rows(page, text)).to_have_count(0)


def test_a_reload_makes_no_second_token_and_revoking_asks_first(plain, webhook):
    make_token(plain, webhook, "nightly")
    plain.reload()
    expect(plain.get_by_role("status")).to_contain_text("created already")
    expect(rows(plain, "nightly")).to_have_count(1)
    cancel_and_then_confirm(plain, "nightly", "Revoke")


def test_the_page_that_shows_a_token_can_make_another(page, webhook):
    make_token(page, webhook, "nightly")
    page.get_by_label("Name").fill("nightly")
    page.get_by_role("button", name="Create token").click()
    expect(rows(page, "nightly")).to_have_count(2)


def test_a_reload_makes_no_second_invitation_and_revoking_asks_first(plain, webhook):
    invite(plain, webhook)
    plain.reload()
    expect(rows(plain, "Robin")).to_have_count(1)
    cancel_and_then_confirm(plain, "Robin", "Revoke")


def test_an_admin_is_invited_and_then_removed_with_their_own_link(plain, open_page, webhook):
    robin = open_page(signed_in=False)
    robin.goto(invite(plain, webhook, "Admin"))
    expect(robin.locator("#invitation")).to_contain_text(
        f"to {webhook.home.split('/')[-2]} as admin"
    )
    robin.locator("[name=username]").fill("robin")
    for field in ("password1", "password2"):
        robin.locator(f"[name={field}]").fill(PASSWORD)
    robin.get_by_role("button", name="Create account").click()
    own_link = invite(robin, webhook, "Admin")
    make_token(robin, webhook, "deploy")

    plain.goto(webhook.home + "settings/members/")
    plain.get_by_role("link", name="Remove").click()
    expect(plain.locator("main")).to_contain_text("1 open invitation")
    expect(rows(plain, "deploy")).to_contain_text("made by robin")
    plain.get_by_role("button", name="Remove").click()
    expect(plain.get_by_role("status")).to_contain_text("still work: deploy")
    assert robin.goto(own_link).status == 404


def test_an_open_run_shows_a_failing_integration_and_removing_it_asks_first(page, plain, webhook):
    page.goto(webhook.change({"f": "one"}, {"f": "two"})["url"])
    failing = page.get_by_role("region", name="Failing integrations")
    with GitHub() as forge:
        connect(plain, webhook, forge.url + forge.api)
        expect(rows(plain, "promptreview/approval")).to_have_count(1)
        forge.token = "renewed"
        webhook.post({"f": "three"}, branch="other")
        expect(failing).to_contain_text("GitHub: team/shop is failing: it answered 401")
        cancel_and_then_confirm(plain, "promptreview/approval", "Remove")
    expect(failing).to_have_count(0)
