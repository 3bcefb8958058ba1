import html
import json
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given, settings
from hypothesis import strategies as st

from fixtures_app.panes.rows import rows_of
from fixtures_app.review import decisions
from promptreview.compare.text.lanes import block_of
from promptreview.hashing import sha256
from tests.support.builders import EFFORT, answer, answering, cassette, chat, interaction, prompt

TEXT = st.lists(
    st.sampled_from(["a ", "b ", "\n", "word " * 80, "line\n" * 70, "x" * 2000]), max_size=12
).map("".join)


@settings(max_examples=200 * EFFORT)
@given(TEXT, TEXT, st.booleans())
def test_the_rows_and_folds_of_a_pane_spell_its_whole_text_at_the_right_offsets(old, new, unfolded):
    rows = list(rows_of(block_of(None, old, new), unfolded=unfolded))
    for side, text in (("old", old), ("new", new)):
        spelled = ""
        for row in rows:
            assert getattr(row, f"{side}_at") == len(spelled)
            spelled += new[row.new_at : row.new_at + row.size] or "".join(
                piece.text for piece in getattr(row, side)
            )
        assert spelled == text


def test_an_approved_edit_never_sweeps_along_a_fixture_that_has_another(ci):
    ci.baseline({name: f"{name} is always fine. Tail {name}." for name in "abc"})
    run = ci.propose(
        {name: f"{name} is never fine. Tail {name}." + "!" * (name == "c") for name in "abc"}
    )
    shared, odd = ci.row(run).own.cards.order_by("position")
    for _ in range(2):
        step = decisions.approve_card(ci.project, ci.reviewer, shared.pk)
    assert [change.state for change in ci.changes(run)] == ["approved", "approved", "undecided"]
    decisions.undo(ci.project, ci.reviewer, step.batch)
    decisions.approve_card(ci.project, ci.reviewer, odd.pk)
    assert {change.state for change in ci.changes(run)} == {"undecided"}


def test_a_card_that_cannot_show_everything_offers_no_approval(ci, browsing):
    ci.baseline({"long": "a"})
    page = browsing.get(
        ci.propose({"long": "a" + " more" * 2000, "new": "unseen text"})["url"]
    ).text
    assert 'value="approve"' not in page
    assert "Read in full" in page
    assert "Read it and decide" in page


def test_a_huge_change_is_paged_and_nothing_is_left_out(ci, browsing):
    ci.baseline({"f": "start"})
    url = ci.propose({"f": "".join(f"row {n} of many\n" for n in range(15_000))})["changes"][0][
        "url"
    ]
    seen, query = set(), ""
    while query is not None:
        page = browsing.get(url + query).text
        assert len(page) < 150_000
        seen |= set(re.findall(r"row (\d+) of many", page))
        link = re.search(r'href="(\?start=[^"]+)" rel="next"', page)
        query = link and html.unescape(link[1])
    assert len(seen) == 15_000


def test_a_fixtures_page_has_its_history_its_chart_and_any_two_versions(ci, browsing):
    versions = [prompt({"base": "x" * size}) for size in (1, 20, 300)]
    ci.baseline({"f.json": versions[0]})
    for version in versions[1:]:
        ci.merge_approved({"f.json": version})
    page = browsing.get("/p/shop/fixture/?path=f.json").text
    assert page.count(">handled<") == 2
    assert 'aria-label="1, 20, 300"' in page
    first, last = sha256(versions[0].encode()), sha256(versions[2].encode())
    assert (
        "at char 1 of 300 (recorded 1)"
        in browsing.get(f"/p/shop/fixture/?path=f.json&old={first}&new={last}").text
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [("q=TAPE", ["tape.yaml"]), ("kind=prompt", ["a.json", "b.json"]), ("lane=memory", ["b.json"])],
)
def test_accepted_fixtures_are_filtered_by_path_kind_and_lane(ci, browsing, query, expected):
    ci.baseline(
        {
            "a.json": prompt({"base": "a"}),
            "b.json": prompt({"memory": "b"}),
            "tape.yaml": cassette(),
        }
    )
    assert (
        re.findall(r"data-open>([^<]+)", browsing.get(f"/p/shop/fixtures/?{query}").text)
        == expected
    )


def test_the_hygiene_page_shows_stale_unplayed_and_chronic_cassettes(ci, browsing):
    tape = cassette(
        interaction(chat("a"), headers={"Date": "Mon, 01 Jan 2001 00:00:00 GMT"}),
        interaction(chat("b")),
    )
    tree = {"tape.yaml": tape, "moving.yaml": answering(answer())}
    ci.baseline(tree)
    fixtures = [
        {"path": path, "committed": {"text": text}, "unplayed": [1]} for path, text in tree.items()
    ]
    ci.post({"commit": "m1", "branch": "main", "fixtures": fixtures})
    for field in "xyz":
        ci.nightly(tree, {"moving.yaml": answering(answer(**{field: 1}))})
    tabs = re.findall(r">([\w ]+ \(\d\))</a>", browsing.get("/p/shop/hygiene/").text)
    assert tabs == ["Stale (1)", "Never played (2)", "Chronic (1)"]


def test_a_live_value_is_new_only_if_no_cassette_of_the_tree_holds_it(ci, browsing):
    tree = {
        name: answering(answer(finish=finish))
        for name, finish in (("a", "stop"), ("b", "stop"), ("c", "length"))
    }
    ci.baseline(tree)
    (change,) = ci.nightly(
        tree, {"a": answering(answer(finish="length")), "b": answering(answer(finish="paused"))}
    )["changes"]
    assert change["path"] == "b"
    assert "no committed cassette has held" in browsing.get(change["url"]).text


def test_a_skip_shows_on_the_dashboard_with_its_reason(ci, browsing):
    run = ci.baseline({"f": "x"}, verdicts={"f": {"verdict": "skipped", "reason": "no index here"}})
    assert all(
        "no index here" in browsing.get(run["url"] + page).text for page in ("", "coverage/")
    )


def test_the_number_of_queries_does_not_grow_with_changes_or_runs(ci, browsing):
    def queries(size):
        for branch in range(size // 10):
            run = ci.propose(
                {str(n): f"{n} {size} {n}x" for n in range(60)}
                | {str(n): "" for n in range(size, 60)},
                branch=f"{size}-{branch}",
            )
        counts = []
        for url in (
            "/p/shop/",
            "/p/shop/runs/",
            run["url"],
            run["url"] + "?tab=fixtures",
            run["changes"][0]["url"],
        ):
            with CaptureQueriesContext(connection) as captured:
                assert browsing.get(url).status_code == 200
            counts.append(len(captured))
        return counts

    ci.baseline({str(n): "" for n in range(60)})
    assert queries(10) == queries(60)


def test_the_change_page_shows_given_values_apart_from_the_state(ci, browsing):
    raised = {"$raised": "shop.models:Order.DoesNotExist", "args": [], "fields": {}}
    state = {"TONE": "dry", "given(orders)": [["<b>kettle"]], "given(last)": [raised]}
    fixture = {"promptreview": 1, "builder": "app:build", "state": state}
    old, new = (json.dumps(fixture | {"outputs": {"text": text}}) for text in "ab")
    ci.baseline({"turn.json": old})
    run = ci.propose({"turn.json": new})
    page = browsing.get(f"{run['url']}changes/{ci.change(run).pk}/").text
    at_entry, given = page.split("State at entry")[1].split("Given during the call")
    assert "dry" in at_entry
    assert "kettle" not in at_entry
    assert "&lt;b&gt;kettle" in given
    assert "raised Order.DoesNotExist" in given


def test_a_change_page_says_how_the_tokens_change(ci, browsing):
    ci.baseline({"f": "Be brief."})
    url = ci.propose({"f": "Be brief, and say when you do not know."})["changes"][0]["url"]
    assert "<p>Prompt tokens, estimated from length: " in browsing.get(url).text
