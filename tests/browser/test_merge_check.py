import pytest
from playwright.sync_api import expect

from tests.support.forges import TOKEN, GitHub
from tests.support.server import wait_for

pytestmark = pytest.mark.browser


def test_an_approval_reaches_the_forge_though_it_was_down_and_the_server_was_killed(
    page, server, webhook
):
    def states():
        return [each["state"] for each in forge.statuses if each["commit"] == "head"]

    with GitHub() as forge:
        page.goto(webhook.home + "settings/integrations/")
        page.get_by_label("Repository").fill("team/shop")
        page.get_by_label("Address").fill(forge.url + forge.api)
        page.get_by_label("Token or signing secret").fill(TOKEN)
        page.get_by_role("button", name="Add").click()
        run = webhook.change({"f": "one"}, {"f": "two"}, head_commit="head", pull_request=7)
        wait_for(lambda: states() == ["pending"])

        forge.stop()
        page.goto(run["url"])
        page.get_by_role("button", name="Approve").click()
        expect(page.locator("#gate")).to_contain_text("passed")
        wait_for(
            lambda: (
                "cannot connect" in page.request.get(webhook.home + "settings/integrations/").text()
            )
        )
        page.close()
        server.kill()

        forge.start()
        server.start()
        wait_for(lambda: states() == ["pending", "success"], seconds=90)
        wait_for(
            lambda: (
                ["promptreview: passed" in each["body"] for each in forge.comments.values()]
                == [True]
            ),
            seconds=90,
        )
    assert TOKEN not in server.log
