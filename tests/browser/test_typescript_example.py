import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.support.programs import run
from tests.support.repository import ROOT
from tests.support.server import review_link

pytestmark = pytest.mark.browser


@pytest.mark.skipif(not shutil.which("npm"), reason="Node.js is not installed")
def test_the_typescript_example_feeds_the_same_dashboard(server, page, repository):
    shutil.copytree(
        ROOT / "examples/typescript",
        repository.root,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("node_modules"),
    )
    repository.write({".gitignore": "node_modules\ndist"})
    variables = server.create_project("typescript") | {"CI": "true"}
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"]
    assert run(install, repository.root, {}).returncode == 0

    def check():
        repository.commit()
        return run(["npm", "run", "--silent", "check"], repository.root, variables)

    server.admin().accept_baseline(review_link(check()))
    assert check().returncode == 0
    repository.edit("prompt.ts", "Answer briefly", "Answer kindly")
    changed = check()
    assert changed.returncode == 1
    page.goto(review_link(changed))
    page.get_by_role("link", name="Open side by side").click()
    base = json.loads(repository.read("fixtures/returning-customer.json"))["outputs"]["system"][
        "$text"
    ][0]["text"]
    expect(page.locator(".findings")).to_contain_text(f"at char {base.index('briefly')} of")
    expect(page.locator(".lanes .changed")).to_contain_text("base prompt")
