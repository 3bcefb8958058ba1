"""The main job, in real Chromium against the real server and the real command."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.server import PASSWORD, review_link

pytestmark = pytest.mark.browser


@pytest.fixture
def server(new_server):
    """The story starts from an empty folder, as a new user does."""
    return new_server(copy_of=None).start(cold=True)


def test_only_an_approval_turns_the_gate_green(server, open_page, repository):
    page = open_page(signed_in=False)
    page.goto(server.admin_link)
    page.get_by_label("Username").fill("admin")
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.get_by_label("Name").fill("Story")
    page.get_by_role("button", name="Create project").click()
    expect(page.locator("pre").first).to_contain_text(f"PROMPTREVIEW_URL: {server.url}")
    assert "has been used" in page.request.get(server.admin_link).text()
    page.get_by_role("link", name="Create an upload token").click()
    page.get_by_label("Name").fill("CI")
    page.get_by_role("button", name="Create token").click()
    repository.copy_example().variables = {
        "PROMPTREVIEW_URL": server.url,
        "PROMPTREVIEW_TOKEN": page.inner_text("#secret"),
        "CI": "true",
    }

    def ci():
        repository.commit()
        repository.promptreview("replay")
        return repository.promptreview("upload")

    first = ci()
    assert first.returncode == 1
    page.goto(review_link(first))
    page.get_by_role("button", name="Accept as first baseline").click()
    expect(page.locator("#gate")).to_contain_text("passed")

    repository.git("switch", "--quiet", "--create", "topic")
    repository.edit("shopbot/skills/descale.md", "three times", "three timez")
    changed = ci()
    offset = re.search(r"at char (\d+) of 277 \(recorded 277\)", changed.stdout)
    assert changed.returncode == 1
    assert offset[1] == "243"
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(review_link(changed))
    page.get_by_role("link", name="Open side by side").click()
    expect(page.locator(".findings")).to_contain_text(offset[0])
    expect(page.locator(".lanes .changed")).to_contain_text("skill")
    for part in (".lanes .changed", ".panes ins", ".panes del"):
        expect(page.locator(part)).to_be_in_viewport()
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".gate")).to_contain_text("approved: run promptreview pull and commit")

    assert repository.promptreview("pull").returncode == 0
    assert ci().returncode == 0
    repository.git("switch", "--quiet", "main")
    repository.git("merge", "--squash", "topic")
    assert ci().returncode == 0
    repository.edit("shopbot/skills/descale.md", "three timez", "three timez!")
    repository.promptreview("replay", "--update")
    assert ci().returncode == 1
