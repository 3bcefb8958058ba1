"""A fixture's page, and the list of fixtures."""

import re

import pytest

from fixtures_app.review import decisions
from promptreview.hashing import sha256
from tests.support.builders import prompt

PAGE, LIST = "/p/shop/fixture/", "/p/shop/fixtures/"
ONE, TWO, THREE = ("Answer briefly, and say when you do not know." + "!" * n for n in (1, 2, 3))


def sized(size):
    return prompt({"base": "x" * size})


def short(text):
    return sha256(text.encode())[:8]


@pytest.fixture
def picker(browsing):
    def options(path):
        select = browsing.get(PAGE, {"path": path}).text.partition('name="new"')[2]
        found = re.findall(r'<option value="(\w{8})[^>]*>([^<]*)', select.partition("</select>")[0])
        return {name: words.split(",", 2)[-1].strip() for name, words in found}

    return options


@pytest.fixture
def renamed_twice(ci):
    ci.baseline({"first.txt": ONE})
    for tree in ({"first.txt": TWO}, {"second.txt": TWO}, {"third.txt": TWO}, {"third.txt": THREE}):
        ci.merge_approved(tree)


def test_history_follows_renames(renamed_twice, picker, read):
    assert list(picker("third.txt")) == [short(THREE), short(TWO), short(ONE)]
    assert "as the first baseline" in read(PAGE, path="third.txt")
    assert "Earlier at second.txt, first.txt" in read(PAGE, path="third.txt")


def test_versions_from_before_a_rename_can_be_compared(renamed_twice, read):
    old, new = (sha256(each.encode()) for each in (ONE, THREE))
    assert "Two versions" in read(PAGE, path="third.txt", old=old, new=new)


def test_an_old_path_leads_to_the_new_one(renamed_twice, read):
    assert "Renamed to second.txt" in read(PAGE, path="first.txt")


def test_search_finds_a_fixture_by_an_old_path(renamed_twice, read):
    assert "third.txt was first.txt" in read(LIST, q="FIRST")


def test_search_finds_a_deleted_path(ci, read):
    ci.baseline({"gone.txt": ONE, "kept.txt": "x"})
    ci.merge_approved({"kept.txt": "x"})
    assert "Deleted gone.txt" in read(LIST, q="gone")


def test_a_new_file_at_an_old_path_is_no_part_of_the_history(ci, renamed_twice, picker):
    ci.merge_approved({"third.txt": THREE, "first.txt": "Another matter."})
    assert short("Another matter.") not in picker("third.txt")


def test_a_rename_and_back_ends(ci, picker):
    ci.baseline({"a.txt": ONE})
    for tree in ({"b.txt": ONE}, {"b.txt": TWO}, {"a.txt": TWO}):
        ci.merge_approved(tree)
    assert list(picker("a.txt")) == [short(TWO), short(ONE)]


def test_a_rename_that_never_landed_adds_nothing_to_another_file_of_that_name(ci, read):
    ci.baseline({"a.txt": ONE})
    ci.approve(ci.propose({"b.txt": ONE}, branch="dropped"))
    assert "Earlier at a.txt" in read(PAGE, path="b.txt")
    ci.merge_approved({"a.txt": ONE, "b.txt": "Another matter."})
    assert "Earlier at" not in read(PAGE, path="b.txt")
    assert "b.txt" not in read(LIST, q="a.txt")


@pytest.fixture
def mixed(ci):
    ci.baseline({"f.txt": sized(1)})
    ci.merge_approved({"f.txt": sized(2)})
    ci.reject(ci.propose({"f.txt": sized(3)}, branch="bad"))
    ci.approve(ci.propose({"f.txt": sized(4)}, branch="unmerged"))
    (step,) = ci.approve(ci.propose({"f.txt": sized(5)}, branch="doubtful"))
    decisions.undo(ci.project, ci.reviewer, step.batch)


def test_the_picker_says_what_became_of_each_version(ci, mixed, picker):
    ci.land({"f.txt": sized(6)})
    assert picker("f.txt") == {
        short(sized(1)): "landed",
        short(sized(2)): "landed",
        short(sized(3)): "rejected",
        short(sized(4)): "approved, not landed",
        short(sized(5)): "withdrawn",
        short(sized(6)): "landed without approval",
    }


def test_the_picker_starts_at_the_last_two_landed_versions(mixed, browsing):
    page = browsing.get(PAGE, {"path": "f.txt"}).text
    chosen = re.findall(r'value="(\w{8})\w+"\s+selected', page)
    assert chosen == [short(sized(1)), short(sized(2))]


def test_the_charts_line_joins_only_what_landed(mixed, browsing):
    page = browsing.get(PAGE, {"path": "f.txt"}).text
    page = page.partition('class="chart"')[2].partition("</table>")[0]
    assert len(re.search(r'<polyline points="([^"]*)', page)[1].split()) == 2
    assert re.findall(r"<td>(\d+)</td>", page) == ["1", "2"]
    assert "<title>3: rejected</title>" in page
    assert "<title>4: approved, not landed</title>" in page


def test_the_chart_starts_with_a_lane_that_changed_however_many_there_are(ci, read):
    lanes = {f"lane{n}": f"text {n}" for n in range(20)}
    ci.baseline({"f.json": prompt(lanes | {"rules": "gone"})})
    ci.merge_approved({"f.json": prompt(lanes)})
    assert "First Last rules" in read(PAGE, path="f.json")


@pytest.fixture
def from_a_laptop(ci):
    ci.project.default_branch = ""
    ci.project.save()
    run = ci.row(ci.upload({"f.txt": ONE}, branch="main", event="local"))
    decisions.accept_baseline(ci.project, ci.reviewer, run.pk, run.manifest)
    ci.approve(ci.upload({"f.txt": TWO}, branch="main", event="local"))


def test_without_ci_the_first_baseline_is_not_called_accepted_now(from_a_laptop, read, picker):
    assert "ccepted now" not in read(PAGE, path="f.txt")
    assert picker("f.txt") == {short(TWO): "approved, not landed", short(ONE): "first baseline"}


@pytest.mark.parametrize("page", ["", "fixtures/", "fixture/", "hygiene/"])
def test_without_ci_the_pages_say_what_is_missing_until_it_comes(ci, from_a_laptop, read, page):
    missing = "CI has uploaded no push to the default branch"
    assert missing in read("/p/shop/" + page, path="f.txt")
    ci.land({"f.txt": TWO})
    assert "CI has uploaded no push" not in read("/p/shop/" + page, path="f.txt")
