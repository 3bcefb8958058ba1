"""Flaws in a review: raised once, called meant, mended."""

import pytest

from fixtures_app.models import Review, Role
from promptreview.reporting.runs import comment_lines

GOOD = dict.fromkeys("ab", "Greet Ida by name. <script>x</script>")
BAD = {path: text.replace("Ida", "{{owner}}") for path, text in GOOD.items()}
MARK = "<mark>{{owner}}</mark>"


@pytest.fixture
def run(ci):
    ci.baseline(GOOD)
    return ci.propose(BAD)


def call_meant(client, page, **fields):
    (shown,) = client.get(page).context["flaws"]
    return client.post(f"/p/shop/flaws/{shown.flaw.id}/meant/", fields)


def test_a_flaw_leads_once_with_its_source_and_needs_no_approval_of_its_own(ci, run, browsing):
    source = {"id": run["questions"][0]["id"], "lines": [{"path": "app.py", "number": 4}]}
    run = ci.post({"sources": [source]}, f"runs/{run['id']}/sources").json()
    assert run["overview"][0][1].endswith("not filled in (in 2 fixtures; from app.py:4)")
    assert f"urgent  {run['overview'][0][1]}" in comment_lines(run)
    for url in (run["url"], run["changes"][0]["url"]):
        page = browsing.get(url).text
        assert page.count(MARK) == 1
        assert "<script>x" not in page
    assert run["edit_count"] == 1
    ci.approve(run)
    assert ci.gate(run) == "passed"


def test_a_flaw_that_is_meant_stays_quiet_until_that_is_withdrawn(ci, run, browsing):
    version = ci.row(run).version
    for _ in range(2):
        call_meant(browsing, run["url"], run=run["id"], reason="The mailer fills it")
    review = Review.objects.get(reason="The mailer fills it")
    assert ci.row(run).version != version
    assert ci.gate(run) == "pending"
    assert MARK not in browsing.get(run["url"]).text
    later = ci.propose(BAD | {"c": BAD["a"]}, branch="other")
    assert "not filled in" not in "".join(comment_lines(later))
    assert "that a flaw is meant" in browsing.get("/p/shop/audit/").text
    browsing.post(f"/p/shop/decisions/{review.batch}/withdraw/")
    assert "not filled in" in ci.again(later)["overview"][0][1]


def test_a_viewer_cannot_call_a_flaw_meant(run, client, person):
    client.force_login(person("viewer", Role.VIEWER))
    assert call_meant(client, run["url"], run=run["id"]).status_code == 403


def test_a_flaw_that_has_landed_is_on_the_hygiene_page_until_it_is_mended(ci, browsing):
    ci.baseline(BAD)
    assert browsing.get("/p/shop/hygiene/").text.count(MARK) == 1
    mended = ci.propose(GOOD)
    assert mended["overview"][-1][1].startswith("Flaw mended: ")
    assert "Before this change" in browsing.get(mended["url"]).text
    call_meant(browsing, "/p/shop/hygiene/")
    assert MARK not in browsing.get("/p/shop/hygiene/").text
