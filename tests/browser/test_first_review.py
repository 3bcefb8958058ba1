"""From a repository with cassettes in an unusual folder to a review."""

import pytest
from playwright.sync_api import expect

from fixtures_app.models import Change
from tests.browser.helpers import wait_until_ready
from tests.support.builders import asking, chat
from tests.support.repository import Repository

pytestmark = pytest.mark.browser

CASSETTE = "tests/_vcr/test_refund.yaml"


def recorded(manner, path=CASSETTE):
    return {path: asking(chat(f"Answer {manner} about the broken kettle."))}


def demo_of(repository, server):
    return server.start("demo", "--repo", repository.root, "--data", server.folder)


def every_file(repository):
    files = (file for file in repository.root.rglob("*") if file.is_file())
    return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in files}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Repository(tmp_path_factory.mktemp("shop"))
    shop.commit(
        {"tests/test_refund.py": "", "shop.py": "MANNER = 'briefly'\n"} | recorded("briefly"),
        "Record a refund",
    )
    shop.commit(recorded("kindly") | {"shop.py": "MANNER = 'kindly'\n"}, "Be <b>kind</b>")
    shop.commit({"README.md": "A shop."}, "Add a README")
    shop.git("switch", "--quiet", "--create", "topic")
    shop.commit(recorded("slowly"), "Try something")
    shop.commit(recorded("firmly"), "Try again")
    shop.git("switch", "--quiet", "main")
    shop.git("merge", "--no-ff", "topic", "--message", "Be firm")
    shop.write(recorded("rudely"))
    return shop


@pytest.fixture(scope="module")
def server(browser, shop, server_maker):
    """Started before `init` has run."""
    before = every_file(shop)
    with server_maker() as made:
        demo_of(shop, made)
        assert every_file(shop) == before
        yield made


def open_commit(page, server, title):
    page.goto(server.url)
    page.get_by_role("link", name=f". {title}").click()
    page.get_by_role("link", name="Review 1 edit").click()


def test_init_diff_and_demo_lead_to_a_review(shop, open_page, server, new_server):
    assert "Found 1 cassette in tests/_vcr/" in shop.promptreview("init").stdout
    assert '"firmly" → "rudely"' in shop.promptreview("diff").stdout
    after_init = demo_of(shop, new_server())
    assert after_init.admin().get(after_init.url).text.count("1 run to review") == 3
    page = open_page()
    open_commit(page, server, "Be firm")
    expect(page.locator("main del")).to_have_text("kindly")
    expect(page.locator("main ins")).to_have_text("firmly")
    wait_until_ready(page)
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#gate")).to_contain_text("passed")


def test_each_commit_that_touched_fixtures_stands_beside_its_parent(page, server):
    page.goto(server.url)
    titles = ["1. Be firm", "2. Be <b>kind</b>", "3. Record a refund", "History of main"]
    expect(page.locator("main li a:not([href*=runs])")).to_have_text(titles)
    open_commit(page, server, "Be <b>kind</b>")
    expect(page.locator("main del")).to_have_text("briefly")
    expect(page.locator(".source")).to_have_text("From shop.py:1")
    expect(page.locator("main ins")).to_have_text("kindly")


def test_recordings_that_moved_out_of_a_folder_are_a_rename(repository, new_server):
    repository.commit(recorded("briefly", "tapes/a.yaml"))
    repository.git("mv", "tapes", "recorded")
    repository.commit()
    with demo_of(repository, new_server()).orm():
        assert Change.objects.exclude(old_path="").get().old_path == "tapes/a.yaml"


@pytest.mark.parametrize(("path", "cause"), [(".", "no commit in"), ("nowhere", "not a folder")])
def test_a_demo_with_nothing_to_show_says_why(repository, tmp_path, path, cause):
    repository.commit({"README.md": "A shop."})
    real = tmp_path / "real data"
    done = repository.promptreview(
        "demo", "--repo", path, "--port", "0", PROMPTREVIEW_DATA=str(real)
    )
    assert done.returncode == 2
    assert cause in done.stderr
    assert not real.exists()
