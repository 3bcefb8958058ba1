"""A commit edits one sentence, and drops a section through a changed condition."""

import pytest
from playwright.sync_api import expect

from tests.support.server import review_link

pytestmark = pytest.mark.browser

BUILDER = """\
import promptreview

RULES = "# Rules\\nYou help a shop. Never promise a delivery date. Be brief.\\n"
REFUNDS = "\\n# Refunds\\nRefunds take five days and go back to the card that paid.\\n"


@promptreview.record
def build(customer, orders):
    prompt = RULES
    if orders > 0:
        prompt += REFUNDS
    return prompt + f"\\n# Customer\\n{customer}\\n"
"""
RECORD = "import shop\nfor orders in range(3):\n    shop.build(f'number {orders}', orders)\n"


def test_the_side_effect_is_marked_and_comes_first(server, page, repository):
    repository.variables = server.create_project("why") | {"CI": "true"}
    repository.write({"shop.py": BUILDER, "promptreview.toml": 'builders = ["shop"]\n'})
    assert repository.python("-c", RECORD, PROMPTREVIEW_RECORD="1").returncode == 0
    repository.commit()
    server.admin().accept_baseline(review_link(repository.promptreview("upload")))
    repository.git("switch", "--quiet", "--create", "topic")
    repository.edit("shop.py", "Never promise a delivery date", "Always promise next-day delivery")
    repository.edit("shop.py", "orders > 0", "orders > 1")
    repository.commit()
    repository.promptreview("replay")

    done = repository.promptreview("upload")

    assert done.stdout.index("unexplained: no changed") < done.stdout.index("from shop.py:3")
    repository.promptreview("replay", "--update")
    said = repository.promptreview("diff", "--base", "main").stdout
    assert said.index("unexplained: no changed") < said.index("from shop.py:3")
    page.goto(review_link(done))
    dropped, edited = page.locator("article.group").all()
    expect(dropped).to_contain_text("Refunds")
    expect(dropped.locator(".source")).to_contain_text("Unexplained")
    expect(edited).to_contain_text("Always")
    expect(edited.locator(".source")).to_have_text("From shop.py:3")
