import pytest

from fixtures_app.background import new_files
from fixtures_app.background.upgrading import refresh_project
from fixtures_app.content import comparisons
from fixtures_app.ingest import schema
from fixtures_app.models import Change, ChangeSet, Project, Run
from fixtures_app.operations.erasing import erase
from fixtures_app.operations.secret_search import Search
from fixtures_app.operations.secret_text import Secret
from promptreview.compare import patterns
from tests.support.builders import SLOW_PATTERN, SLOW_TEXT

SLOW = {"mask_patterns": [SLOW_PATTERN]}
OLD = {f"{name}.txt": f"{SLOW_TEXT} Be brief, {name}." for name in "abc"}
NEW = {path: text.replace("brief", "kind") for path, text in OLD.items()}
SHOWN = ["text_changed", "masks_skipped"]


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(patterns, "BUDGET_SECONDS", 0.05)


@pytest.fixture
def removal(ci):
    ci.baseline(OLD, settings=SLOW)
    return ci.propose(NEW)


def kinds(run, path="c.txt"):
    (change,) = (each for each in run["changes"] if each["path"] == path)
    return [finding["kind"] for finding in change["findings"]]


def test_an_upload_with_a_slow_approved_pattern_is_refused_and_leaves_no_run(ci):
    ci.baseline(OLD, settings=SLOW)
    changes = Change.objects.count()
    fixtures = [{"path": path, "committed": {"text": text}} for path, text in NEW.items()]
    facts = {"commit": "t", "branch": "topic", "ancestors": ci.main, "settings": SLOW}
    response = ci.post(facts | {"fixtures": fixtures})
    assert response.status_code == 422
    assert f"'{SLOW_PATTERN}' is too slow" in response.json()["detail"]
    assert Run.objects.count() == 1
    assert Change.objects.count() == changes


def test_the_commit_that_removes_it_is_taken_and_can_be_approved(ci, removal):
    assert kinds(removal) == SHOWN
    ci.approve(removal)
    assert ci.gate(removal) == "passed"


def test_the_page_of_a_change_names_the_pattern(ci, removal, client):
    comparisons._compare_and_weigh.cache_clear()
    client.force_login(ci.reviewer)
    url = f"{ci.row(removal).get_absolute_url()}changes/{ci.changes(removal)[-1].pk}/"
    assert SLOW_PATTERN in client.get(url).text


def test_an_upgrade_derives_the_findings_again(ci, removal):
    for model in (Project, ChangeSet, Change):
        model.objects.update(comparison_version="older")
    Change.objects.update(findings=[])
    refresh_project(Project.objects.get())
    assert kinds(ci.again(removal)) == SHOWN


def test_erasing_finishes(ci, removal, admin):
    secret = Secret("Be kind, a.")
    erase(ci.project, admin, secret, Search(ci.project, secret).run().key, (), "leaked")
    assert kinds(ci.again(removal), "a.txt") == ["secret"]


def test_new_files_that_were_left_for_later_are_read(ci, monkeypatch):
    ci.baseline(OLD, settings=SLOW)
    monkeypatch.setattr("fixtures_app.review.analysis._NEW_FILES_AT_ONCE", 0)
    ci.propose(OLD | {"new.txt": SLOW_TEXT}, settings=SLOW)
    assert [new_files.read_some(ci.project.pk) for _ in range(3)] == [True, True, False]


def test_a_large_pattern_that_an_older_release_took_can_be_removed(ci, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(schema, "check_masks", lambda _: None)
        ci.baseline(OLD, settings={"mask_patterns": ["(a{1000}){1000}"]})
    assert kinds(ci.propose(NEW)) == SHOWN
