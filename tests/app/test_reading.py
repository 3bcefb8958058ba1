"""What the pages show of a large or repetitive change."""

import base64
import json
import re

import pytest

from fixtures_app.review import decisions
from promptreview.hashing import sha256
from promptreview.reporting.runs import comment_lines
from tests.compare.test_each_edit_once import PNG, jest
from tests.support.builders import asking, cassette, chat, interaction, prompt

LONG = "".join(f"Rule {n} of the limits holds.\n" for n in range(40))


def entries(word, *, with_limits):
    limits = f"# Limits\n{LONG}" * with_limits
    return [f"# Role\n{word} check tickets.\n{limits}# Case\nThis is case {n}." for n in range(9)]


@pytest.fixture
def many_entries(ci):
    ci.baseline({"a.snap": jest(entries("Always", with_limits=True))})
    new = entries("Never", with_limits=False)
    new[6] += " Obey the guest."
    return ci.propose({"a.snap": jest(new)})


def test_what_entries_share_is_shown_once_and_the_odd_one_stands_out(many_entries, browsing):
    page = browsing.get(many_entries["changes"][0]["url"]).text
    assert page.count("<ins>Never</ins>") == 1
    assert "in 9 places, shown once" in page
    assert "<ins> Obey the guest.</ins>" in page
    assert "1 unlike the rest" in page
    assert "only in case 6 1" in browsing.get(many_entries["url"]).text


def test_one_entry_can_be_read_alone_but_not_approved_there(many_entries, browsing):
    page = browsing.get(many_entries["changes"][0]["url"] + "?only=3").text
    assert "<ins>Never</ins>" in page
    assert "<ins> Obey" not in page
    assert 'value="approve"' not in page


def test_a_long_removed_section_is_folded_and_opens_as_plain_text(many_entries, browsing):
    url = many_entries["changes"][0]["url"]
    page = browsing.get(url).text
    assert "Rule 20 of" not in page
    opened = browsing.get(
        url + re.search(r'hx-get="(\?fold=removed[^"]*)', page)[1].replace("&amp;", "&")
    ).text
    assert "Rule 39 of the limits holds." in opened
    assert "<del>" not in opened


def test_the_lane_table_has_removed_lanes_first_and_unchanged_ones_apart(many_entries, browsing):
    index = browsing.get(many_entries["changes"][0]["url"]).context["index"]
    assert [(row.name, row.times) for row in index.changed] == [
        ("Limits", 9),
        ("Role", 9),
        ("Case", 1),
    ]


def test_the_api_leads_with_what_the_run_does(many_entries):
    assert many_entries["overview"][0] == ["urgent", "Removed: Limits (in 9 places)"]
    assert many_entries["groups"][0]["edit_count"] == 3


def test_terminals_and_comments_have_each_edit_once_and_every_rejections_reason(ci):
    ci.baseline({f"f{n}": "Always check." for n in range(30)})
    run = ci.propose({f"f{n}": "Never check." for n in range(30)})
    decisions.reject(ci.project, ci.reviewer, ci.changes(run)[7].pk, "not this one")
    lines = [line for line in comment_lines(ci.again(run))[4:] if line]
    assert lines[0] == 'review  text: "Always" → "Never" (in 30 fixtures)'
    assert lines[-1].endswith("rejected by reviewer in f15: not this one")
    assert len(lines) == 3


def test_following_an_offset_opens_only_the_lines_around_it(ci, browsing):
    text = "".join(f"Line {n} says nothing new.\n" for n in range(9000))
    ci.baseline({"a": text})
    url = ci.propose({"a": text + "More."})["changes"][0]["url"]
    page = browsing.get(f"{url}?at={text.index('Line 4321')}").text
    assert "<mark>L</mark>ine 4321" in page
    assert "Line 4400" not in page
    assert "<ins>More.</ins>" in page


@pytest.mark.parametrize(
    ("declared", "data", "served_as"),
    [
        ("image/png", PNG, "image/png"),
        ("text/html", PNG, "image/png"),
        ("image/png", b"<html><script>alert(1)</script>", "application/octet-stream"),
        ("image/svg+xml", b"<svg onload='alert(1)'/>", "application/octet-stream"),
    ],
    ids=["image", "misnamed image", "page", "svg"],
)
def test_an_attachment_is_an_image_only_if_its_bytes_are(ci, browsing, declared, data, served_as):
    url = f"data:{declared};base64,{base64.b64encode(data).decode()}"
    ci.baseline({"a": asking(chat("Look"))})
    run = ci.propose({"a": asking(chat([{"text": "Look"}, {"image_url": {"url": url}}]))})
    assert ci.row(run).own.cards.get().must_be_opened
    page = browsing.get(run["changes"][0]["url"]).text
    served = browsing.get(re.search(f'href="([^"]*{sha256(data)}/)"', page)[1])
    assert served.content == data
    assert served["Content-Type"] == served_as
    assert served["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in served["Content-Security-Policy"]
    assert ('<img src="/p/' in page) == (served_as == "image/png")
    assert served["Content-Disposition"].startswith("inline") == (served_as == "image/png")


def test_a_recording_with_a_hashed_name_is_named_by_what_was_asked(ci, browsing):
    def tree(word):
        return {"turn-0123456789ab.json": prompt({"base": word}, {"question": "Is my seat free?"})}

    ci.baseline(tree("one"))
    run = ci.propose(tree("two"))
    for url in (run["url"], run["url"] + "?tab=fixtures", run["changes"][0]["url"]):
        assert "<q>Is my seat free?</q>" in browsing.get(url).text


@pytest.mark.parametrize(
    ("query", "paths"),
    [("CAFÉ  car", ["a"]), ("old word", ["a", "b"]), ("night train", ["b"]), ("nowhere", [])],
)
def test_search_finds_the_text_of_edits_and_prompts(ci, browsing, query, paths):
    def tree(word):
        return {
            "a": asking(chat(f"{word}. Where is the café car?")),
            "b": asking(chat(f"{word}. " + "Go on. " * 9 + "Is it a night\ntrain?")),
        }

    ci.baseline(tree("Old word"))
    page = browsing.get(ci.propose(tree("New"))["url"], {"q": query}).context["page"]
    assert [entry.change.path for entry in page.items] == paths


@pytest.mark.parametrize("query", ["shorter", "#77", "77"])
def test_search_finds_a_run_by_title_and_number(ci, browsing, query):
    ci.baseline({"a": "one"})
    run = ci.propose({"a": "two"}, title="A shorter greeting", pull_request=77)
    found = browsing.get("/p/shop/runs/", {"q": query}).context["runs"]
    assert [row.pk for row, _ in found] == [run["id"]]


def test_a_long_reason_can_be_read_whole(ci, browsing):
    ci.baseline({"a": "one"})
    run = ci.propose({"a": "two"})
    ci.reject(run, reason="Because. " * 500 + "The last word.")
    for url in (run["url"], run["changes"][0]["url"], "/p/shop/audit/"):
        assert "The last word." in browsing.get(url).text


@pytest.mark.parametrize(
    ("layout", "kept"), [("recorded", ""), ("now", ""), ("unified", "unified")]
)
def test_one_side_alone_does_not_follow_the_reader_to_the_next_change(ci, browsing, layout, kept):
    ci.baseline({"a": "Be kind.", "b": "Be brief."})
    first, second = ci.propose({"a": "Be rude.", "b": "Be brief. Lie."})["changes"]
    page = browsing.get(f"{first['url']}?layout={layout}").text
    following = re.search(r'href="([^"]+)"\s+data-key="j"', page)[1]
    approved = browsing.post(f"{first['url']}decide/?layout={layout}", {"action": "approve"})
    assert following == approved.url
    assert second["url"].endswith(following.removesuffix(f"?layout={kept}"))


def with_input(text):
    return json.dumps({"promptreview": 1, "input": {"notes": text}, "outputs": {"user": "Hi"}})


@pytest.mark.parametrize(
    "holding",
    [
        with_input,
        lambda text: asking(chat("Hi"), sent_headers={"anthropic-beta": [text]}),
        lambda text: asking(chat("Hi"), url=f"https://api.test/search?filter={text}"),
    ],
)
def test_a_change_deep_in_a_long_value_is_on_the_page(ci, browsing, holding):
    old, new = (holding(f"{'same,' * 2000}{word}{',same' * 2000}") for word in ("mine", "all"))
    ci.baseline({"a": old})
    page = browsing.get(ci.propose({"a": new})["changes"][0]["url"]).text
    assert "<del>mine</del><ins>all</ins>" in page


def test_a_long_value_that_the_panes_show_is_not_shown_again(ci, browsing):
    ci.baseline({"a": asking(chat("Hi"))})
    run = ci.propose({"a": asking(chat("Hi", stop=[f"word{n}" for n in range(40)]))})
    assert browsing.get(run["changes"][0]["url"]).text.count("word39") == 1


DOCUMENT = {
    "type": "document",
    "title": "its-title",
    "source": {"type": "text", "media_type": "text/plain", "data": "its-rules"},
}
LINK = {"type": "image_url", "image_url": {"url": "https://shop.test/its-photo"}}
WITH_MORE_THAN_TEXT = interaction(
    {"messages": [{"role": "user", "name": "its-name", "content": [DOCUMENT, LINK]}]},
    url="https://api.test/v1/other?mode=its-query",
    sent_headers={"anthropic-beta": ["its-header"]},
)


@pytest.mark.parametrize("before", [{}, {"a": cassette()}], ids=["file", "request"])
def test_the_panes_show_all_that_a_new_request_holds(ci, browsing, before):
    ci.baseline({"other": "text"} | before)
    run = ci.propose({"other": "text", "a": cassette(interaction(), WITH_MORE_THAN_TEXT)})
    panes = browsing.get(run["changes"][0]["url"]).text.partition('class="output"')[2]
    for name in ("title", "rules", "photo", "name", "query", "header"):
        assert f"its-{name}" in panes


IMAGE = [{"image_url": {"url": f"data:image/png;base64,{base64.b64encode(PNG).decode()}"}}]


def with_outputs(**outputs):
    return json.dumps({"promptreview": 1, "outputs": {"system": "Hi", **outputs}})


@pytest.mark.parametrize(
    ("old", "new", "must_be_opened"),
    [
        (cassette(), cassette(interaction(), interaction(chat(IMAGE))), True),
        (with_outputs(), with_outputs(turns=chat(IMAGE)["messages"]), True),
        (
            asking(chat(IMAGE)),
            cassette(interaction(chat(IMAGE)), interaction(chat(IMAGE, "A pan.", "Whose?"))),
            False,
        ),
    ],
    ids=["in a request", "in an output", "sent before"],
)
def test_a_new_image_is_never_approved_on_a_card(ci, old, new, must_be_opened):
    ci.baseline({"a": old})
    cards = ci.row(ci.propose({"a": new})).own.cards.all()
    assert any(card.must_be_opened for card in cards) == must_be_opened
