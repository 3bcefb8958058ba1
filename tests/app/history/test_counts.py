"""The list of projects and the home count the same things, and no list ends in a false page."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from fixtures_app.models import Membership, Project, Role
from tests.support.builders import answer, cassette, chat, interaction
from tests.support.ci import CI

START = {"f.txt": "one\ntwo"}
HOME = "/p/shop/"


def edited(word):
    return {"f.txt": f"{word}\ntwo"}


def request(ci, tree, number, head, branch="topic"):
    facts = {"event": "pull_request", "pull_request": number, "head_commit": head}
    return ci.propose(tree, branch=branch, **facts)


@pytest.fixture
def counted(ci, read):
    """The number in the list of projects, the one on the home, and the home's rows."""
    ci.baseline(START)

    def numbers():
        said = [re.search(r"(\d+) runs? to review", read(url)) for url in ("/", HOME)]
        rows = len(re.findall(r"Review \d+ edit", read(HOME)))
        return {rows, *(int(each[1]) if each else 0 for each in said)}

    return numbers


@pytest.mark.parametrize("merged", ["pushed", "merged with main"])
def test_a_push_and_its_pull_request_count_once(ci, counted, merged):
    ci.propose(edited("pushed"), commit="t1")
    request(ci, edited(merged), 7, "t1")
    assert counted() == {1}


def test_the_run_that_is_not_listed_is_linked(ci, counted, browsing):
    push = ci.propose(edited("pushed"), commit="t1")
    request(ci, edited("merged"), 7, "t1")
    assert f'href="{ci.row(push).get_absolute_url()}"' in browsing.get(HOME).text


def test_they_count_once_while_one_is_a_commit_behind(ci, counted, read):
    ci.propose(edited("first"), commit="t1")
    request(ci, edited("first"), 7, "t1")
    ci.propose(edited("second"), commit="t2")
    assert counted() == {1}
    assert "second" in read(HOME)


def test_a_push_that_still_waits_is_listed_when_its_pull_request_is_decided(ci, counted):
    ci.propose(edited("pushed"), commit="t1")
    ci.approve(request(ci, edited("merged"), 7, "t1"))
    assert counted() == {1}


@pytest.mark.parametrize("branch", ["topic", "main"])
def test_forks_with_the_name_of_another_branch_count_apart(ci, counted, branch):
    if branch == "main":
        ci.land(edited("ours"))
    else:
        ci.propose(edited("ours"), commit="t1")
    request(ci, edited("theirs"), 7, "fork1", branch)
    request(ci, edited("others"), 8, "fork2", branch)
    assert counted() == {3}


def test_a_decided_push_and_its_pull_request_are_one_active_branch(ci, counted, read):
    ci.propose(START, commit="t1", title="Tidy up")
    request(ci, START, 7, "t1")
    assert read(HOME).partition("Other active branches")[2].count("at t1") == 1


def test_the_count_covers_every_page(ci, counted, read):
    for number in range(21):
        ci.propose(edited(number), branch=f"b{number}")
    assert "21 runs to review" in read(HOME, page=2)


def test_the_fixtures_page_says_why_it_has_fewer_than_the_default_branch(ci, counted, read):
    ci.land(START | {"new.txt": "new"})
    assert "2 fixtures" in read("/")
    assert "main has 2 fixtures" in read(HOME + "fixtures/")


def test_queries_grow_with_neither_projects_nor_branches_nor_unapproved_commits(
    ci, counted, browsing
):
    tree = dict(START)

    def queries(numbers):
        for n in numbers:
            other = Project.objects.create(name=f"p{n}", slug=f"p{n}", default_branch="main")
            Membership.objects.create(project=other, user=ci.reviewer, role=Role.REVIEWER)
            CI(other, ci.reviewer).land(START)
            tree[f"{n}.txt"] = f"file {n}"
            ci.land(tree)
            ci.propose(tree | edited(n), branch=f"b{n}", commit=f"t{n}")
            request(ci, tree | edited(-n), n, f"t{n}", f"b{n}")
        counts = []
        for url in ("/", HOME):
            with CaptureQueriesContext(connection) as captured:
                browsing.get(url)
            counts.append(len(captured))
        return counts

    assert queries([1, 2]) == queries(range(3, 9))


@pytest.mark.parametrize("page", [2, 10**14])
def test_a_page_past_the_end_of_any_list_is_its_last_page(ci, read, page):
    old = {"Date": ["Mon, 01 Jan 2001 00:00:00 GMT"]}
    tree = START | {"tape.yaml": cassette(interaction(chat("a"), answer(), headers=old))}
    ci.baseline(tree)
    ci.nightly(tree, {"tape.yaml": cassette(interaction(chat("a"), {"other": 1}))})
    run = ci.propose(tree | edited("new"))["url"]
    lists = [
        (HOME + name, {}) for name in ("", "runs/", "fixtures/", "drift/", "hygiene/", "audit/")
    ]
    lists += [(HOME + "drift/", {"by": "finding"})]
    lists += [(run, {"tab": tab}) for tab in ("edits", "fixtures", "lanes")]
    wrong = [
        each for each in lists if read(each[0], **each[1], page=page) != read(each[0], **each[1])
    ]
    assert wrong == []


def test_the_last_page_links_to_the_one_before_it(ci, browsing):
    ci.baseline({f"{n:03}.txt": "x" for n in range(201)})
    page = browsing.get(HOME + "fixtures/?page=9").text
    assert "200.txt" in page
    assert "?page=2" in page
