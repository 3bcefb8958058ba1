"""A run's tabs, and the filters that go from one to the next."""

import html
import re

import pytest


@pytest.fixture
def run(ci):
    ci.baseline({"oak": "Oak is kind.", "elm": "Elm has one rule."})
    return ci.propose({"oak": "Oak is rude.", "elm": "Elm has two rules."})


@pytest.fixture
def text_of(client, ci, run):
    client.force_login(ci.reviewer)
    return lambda query: html.unescape(client.get(run["url"] + query).text)


def test_a_tabs_link_keeps_only_the_filters_that_it_shows(text_of):
    page = text_of("?tab=fixtures&q=oak&state=approved&group=1&page=2&set=own")
    assert re.findall(r'href="(\?[^"]*)"[^>]*>(?:By edit|By fixture|Lanes)<', page) == [
        "?tab=edits&set=own",
        "?tab=fixtures&set=own&q=oak&state=approved&group=1",
        "?tab=lanes&set=own&q=oak",
    ]


def test_a_tab_ignores_a_filter_that_it_cannot_show(text_of):
    assert "No change matches" in text_of("?tab=fixtures&state=approved")
    assert "No change matches" not in text_of("?tab=lanes&state=approved&group=999999")
    assert 'value="oak"' not in text_of("?tab=edits&q=oak")


def test_the_fixtures_of_one_card_say_that_they_are_not_all(ci, run, text_of):
    card = ci.row(run).own.cards.first()
    assert "only the fixtures of one card" in text_of(f"?group={card.pk}")
    assert "only the fixtures of one card" not in text_of("?tab=fixtures")
