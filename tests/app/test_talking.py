"""Comments, the author's description, and what a page offers for approval."""

import html
import re

import pytest

from fixtures_app.models import Role
from fixtures_app.panes import markdown
from fixtures_app.review import decisions
from promptreview.reporting.runs import run_lines
from tests.app.review.test_cards import card_url, cards
from tests.support.forges import GitHub
from tests.support.outbox import connect, deliver
from tests.support.standin import StandIn

OLD, NEW = {"a": "Refund 40 euros.\nBe brief.\n"}, {"a": "Refund 400 euros.\nBe brief.\n"}


@pytest.fixture
def run(ci):
    ci.baseline(OLD)
    return ci.propose(NEW, pull_request=7)


@pytest.fixture
def say(ci, run, browsing):
    return lambda text: browsing.post(card_url(run, *cards(ci, run)) + "comment/", {"text": text})


def test_a_thread_stays_with_its_edit_and_on_its_branch_with_the_rewording(ci, say, browsing):
    say("Is **400** meant?")
    other_branch = ci.propose({"a": NEW["a"] + "Be kind.\n"}, branch="other")
    reworded = ci.propose({"a": "Refund 90 euros.\nBe brief.\n"})
    unrelated = ci.propose({"a": "Refund 90 euros.\nBe brief.\n"}, branch="third")
    shown = [
        "Is <strong>400</strong> meant?" in browsing.get(each["url"]).text
        for each in (other_branch, reworded, unrelated)
    ]
    assert shown == [True, True, False]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[click](javascript:alert(1))",
        "![pixel](https://elsewhere.test/p.png)",
        '<img src=x onerror="alert(1)">',
        "| a |\n|:-:|\n| b |",
    ],
)
def test_markdown_runs_nothing_and_fetches_nothing(text):
    assert not re.search(r'<(script|img)|href="javascript|style=', markdown.render(text))


def test_a_program_and_a_terminal_get_the_decision_and_the_comments(ci, run, say):
    say("Is this meant?\nAsk finance.")
    decisions.reject_card(ci.project, ci.reviewer, cards(ci, run)[0].pk, "Too much.", where="#7")
    answer = ci.again(run)
    assert answer["edits"][0]["comments"][0]["text"] == "Is this meant?\nAsk finance."
    lines = [line.text.strip() for line in run_lines(answer)]
    start = lines.index('rejected   text: "40" → "400" in "Refund … euros.", in a')
    assert lines[start + 1 : start + 4] == [
        "rejected by reviewer in #7, a: Too much.",
        "reviewer wrote: Is this meant?",
        "Ask finance.",
    ]


def test_a_comment_reaches_the_forge_slack_and_the_member_whom_it_names(
    ci, say, person, client, settings
):
    settings.OUTBOUND_ALLOW = ["127.0.0.1"]
    robin = person("Robin", Role.VIEWER)
    robin.memberships.update(ci_name="robin-gh")
    with GitHub() as forge, StandIn() as slack:
        connect(ci.project, "github", forge.url + forge.api)
        connect(ci.project, "slack", slack.url)
        say("@robin and @stranger, is this meant?")
        deliver()
    (comment,) = forge.comments.values()
    _, inside, after = comment["body"].split("```")
    assert "reviewer wrote: @robin and @stranger, is this meant?" in inside
    assert re.findall(r"@[\w-]+", after) == ["@robin-gh"]
    told = [each.json["blocks"][0]["text"]["text"] for each in slack.requests]
    assert sum("is this meant?\nFor Robin." in each for each in told) == 1

    client.force_login(robin)
    (dismiss,) = re.findall(r'action="([^"]+/dismiss/)"', client.get("/").text)
    client.post(dismiss)
    assert "Asked for you" not in client.get("/p/shop/").text


def test_the_run_shows_what_its_author_says(ci, browsing):
    run = ci.propose(OLD, description="| eval | score |\r\n|---|---|\r\n| refunds | <b>0.9</b> |\0")
    assert "<td>&lt;b&gt;0.9&lt;/b&gt;</td>" in browsing.get(run["url"]).text


def test_an_open_page_is_told_when_a_rerun_has_replaced_it(ci, browsing):
    ci.baseline(OLD)
    first = ci.propose(OLD, commit="t", candidates=NEW)
    urls = card_url(first, *cards(ci, first)), first["changes"][0]["url"]
    ci.propose(OLD, commit="t", candidates={"a": "Other."}, attempt=2)
    for url in urls:
        assert "A re-run has replaced" in browsing.get(url, headers={"HX-Request": "true"}).text


@pytest.fixture
def long_change(ci, monkeypatch):
    monkeypatch.setattr("fixtures_app.panes.layout._PAGE_WEIGHT", 5500)

    def text(word):
        return "".join(f"Line {n} is {word}.\nIt stays as it is.\n" for n in range(70))

    ci.baseline({"a": text("old")})
    return ci.propose({"a": text("new")})["changes"][0]["url"]


def read_to_the_end(client, url):
    """Follows the button until it is Approve. Returns the addresses."""
    visited = [url]
    while 'value="approve"' not in (page := client.get(visited[-1]).text):
        link = re.search(r'href="([^"]+)" data-open data-decide="approve"', page)[1]
        visited.append(html.unescape(link))
    return visited


@pytest.mark.parametrize("query", ["?at=2500", "?layout=recorded", "?layout=now", "?start=9999"])
def test_approve_is_offered_only_after_every_page_of_both_sides(browsing, long_change, query):
    from_the_start = read_to_the_end(browsing, long_change)
    assert len(from_the_start) > 1
    assert read_to_the_end(browsing, long_change + query)[2:] == from_the_start[1:]


def test_a_link_to_the_last_page_proves_nothing_for_a_colleague(browsing, long_change, person):
    last = read_to_the_end(browsing, long_change)[-1]
    browsing.force_login(person("colleague"))
    assert 'value="approve"' not in browsing.get(last).text
