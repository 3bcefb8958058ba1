"""The Prompts page, its search, and what has changed since a day."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest

from fixtures_app.models import Role, Run, Sentence, Wording
from fixtures_app.operations.pruning import prune
from fixtures_app.prompts import indexing
from fixtures_app.review import decisions
from tests.app.operations.test_erasing import CODE, erase, everything_stored
from tests.support.background import do_background_work
from tests.support.builders import SECRET, prompt

PAGE, CHANGED = "/p/shop/prompts/", "/p/shop/prompts/changed"
OLD, NEW = "Refund within 30 days.", "Refund within 14 days."


def tree(refunds=OLD, tone="Be dry.", names="ab"):
    lanes = {"refunds": f"Ask for the order. {refunds}", "tone": tone}
    return {f"{name}.json": prompt(lanes, turn) for turn, name in enumerate(names)}


def merge(ci, files, user=None, note="Agreed with Legal", number=12, **facts):
    for change in ci.changes(ci.propose(files, branch=f"b{number}", pull_request=number)):
        decisions.approve(ci.project, user or ci.reviewer, change.pk, note, where=f"#{number}")
    return ci.land(files, **facts)


def on(run, day):
    Run.objects.filter(pk=run["id"]).update(created_at=datetime(2020, 1, day, 12, tzinfo=UTC))


@pytest.fixture
def edited(ci, person):
    on(ci.baseline(tree()), 1)
    return merge(ci, tree(NEW), person("ann"), title="Shorter refunds", actor="dev")


def test_a_viewer_reads_each_section_once_with_its_origin(ci, edited, read, client, person):
    client.force_login(person("lawyer", Role.VIEWER))
    page = read(PAGE)
    assert "refunds 2 fixtures Ask for the order. Since 2020-01-01, came with the baseline" in page
    assert re.search(
        rf"{NEW} Since [\d-]+, #12 m2 Shorter refunds by dev Approved by ann: Agreed with Legal",
        page,
    )
    assert page.count("Be dry.") == 1
    assert OLD not in page


def test_each_sentence_names_only_those_who_approved_it(ci, person, read):
    ci.baseline(tree() | {"c.json": prompt({"tone": "Be dry."})})
    files = tree(NEW, "Be warm.") | {"c.json": prompt({"tone": "Be warm."})}
    for card in ci.row(ci.propose(files)).own.cards.all():
        decisions.approve_card(ci.project, person("tom" if card.size == 3 else "ann"), card.pk, "")
    ci.land(files)
    assert re.findall(r"Approved by (\w+)", read(PAGE, q="14 days")) == ["ann"]
    assert re.findall(r"Approved by (\w+)", read(PAGE, q="warm")) == ["tom"]


def test_wordings_stand_together_with_their_differences_marked(ci, browsing, read):
    ci.baseline(tree() | tree(NEW, names="c"))
    assert "refunds 2 wordings in 3 fixtures" in read(PAGE)
    assert "Refund within <del>30</del><ins>14</ins> days." in browsing.get(PAGE).text


def test_a_heading_is_not_said_twice(ci, read):
    ci.baseline({"a.txt": "# Refunds\nNever refund.\n\n# Tone\nBe dry."})
    assert "Refunds 1 fixture Never refund." in read(PAGE)


def test_an_owner_who_approves_only_after_the_landing_is_late(ci, person, read):
    ci.baseline(tree())
    ci.project.owner_rules.create(name="Legal", lanes="refunds").members.add(ann := person("ann"))
    ci.approve(merge(ci, tree(NEW)), ann)
    assert "was approved later Approved by reviewer" in read(PAGE, q="14")


def test_further_wordings_are_a_click_away_and_on_the_page_to_print(ci, browsing, read):
    ci.baseline({f"{n}.json": prompt({"memory": f"Customer{n}"}) for n in range(7)})
    assert read(PAGE).count("Customer") == indexing.WORDINGS_SHOWN
    section = re.search(r'\?section=(\w+)">All 7 wordings', browsing.get(PAGE).text)[1]
    assert read(PAGE, section=section).count("Customer") == 7
    assert read(PAGE, all=1).count("Customer") == 7


def test_the_origin_follows_a_rename_and_a_move(ci, edited, read):
    merge(ci, tree(NEW, names="xy"), number=13)
    moved = {
        f"{name}.json": prompt({"refunds": "Ask for the order.", "tone": f"Be dry. {NEW}"}, turn)
        for turn, name in enumerate("xy")
    }
    merge(ci, moved, number=14)
    page = read(PAGE, q="14 days")
    assert page.count("within 14 days") == 1
    assert re.search(r"tone 2 fixtures .* #12 m2 .* Moved here [\d-]+, #14 m4", page)


def test_search_finds_a_removed_sentence_with_when_and_by_whom(edited, read):
    page = read(PAGE, q="REFUND 30")
    assert f"removed Ask for the order. {OLD} Removed" in page
    assert "#12 m2 Shorter refunds by dev Approved by ann" in page


@pytest.mark.parametrize(
    ("query", "hits"),
    [
        ("ÜBER", 1),
        ("100%", 1),
        ("1%0", 0),
        ("_", 0),
        ('"nie über"', 1),
        ('"über nie"', 0),
    ],
)
def test_search_is_the_same_on_every_database(ci, browsing, query, hits):
    ci.baseline(tree("Nie über 100% \0 \ud800."))
    assert len(browsing.get(PAGE, {"q": query}).context["hits"]) == hits


def test_what_landed_without_approval_stands_beside_what_is_accepted(ci, read):
    ci.baseline(tree())
    run = ci.land(tree(NEW), title="Hotfix")
    page = read(PAGE)
    assert "accepted, but no longer in use In 2 fixtures Ask for the order. Since" in page
    assert re.search("in use without approval .* m2 Hotfix Landed without approval", page)
    ci.approve(run)
    assert "Landed without approval, and was approved later Approved by reviewer" in read(PAGE)
    assert "in use" not in read(PAGE)


def test_a_revert_removes_what_was_rejected(ci, read):
    ci.baseline(tree(names="a"))
    ci.reject(ci.land(tree(NEW, names="a")), reason="Too short")
    ci.land(tree(names="a"), title="Undo")
    assert "m2" not in read(PAGE)
    page = read(PAGE, q="14")
    assert "m3 Undo A revert to what was accepted" in page
    assert "Landed, but rejected Rejected by reviewer: Too short" in page


def test_owners_are_todays(ci, edited, read):
    assert "Owned" not in read(PAGE)
    ci.project.owner_rules.create(name="Legal", lanes="refund*")
    assert "Owned by Legal" in read(PAGE, q="14")
    assert "Owned" not in read(PAGE, q="dry")


def test_a_baseline_from_a_laptop_is_shown(ci, read):
    run = ci.row(ci.upload(tree(), branch="topic", event="local"))
    decisions.accept_baseline(ci.project, ci.reviewer, run.pk, run.manifest)
    assert "came with the baseline, accepted by reviewer" in read(PAGE)


def test_pruning_changes_no_origin(ci, edited, read):
    for _ in range(3):
        ci.land(tree(NEW))
    merge(ci, tree(NEW, "Be warm."), number=13)
    before = read(PAGE)
    assert prune(ci.project, timedelta(0), timedelta(0)).runs
    assert read(PAGE) == before


def test_the_worker_lays_it_out_and_only_a_landing_undoes_that(ci, edited):
    do_background_work()
    ci.approve(ci.propose(tree(tone="Be warm.")))
    ci.land(tree(NEW))
    ci.project.refresh_from_db()
    assert indexing.stored(ci.project)
    ci.land(tree())
    ci.project.refresh_from_db()
    assert not indexing.stored(ci.project)


def test_a_page_with_no_time_to_read_says_so(edited, read, monkeypatch):
    monkeypatch.setattr("fixtures_app.views.prompts._READING_SECONDS", 0)
    assert "still being read" in read(PAGE)


def test_erased_text_is_gone(ci, admin, client, read):
    ci.baseline(tree())
    merge(ci, tree(f"The code is {CODE}. Whisper it."))
    merge(ci, tree(NEW), number=13)
    assert CODE in read(PAGE, q="whisper")
    client.force_login(admin)
    erase(client)
    assert not [
        name for name, text in everything_stored(ci.project) if CODE.lower() in text.lower()
    ]
    assert "No sentence has" in read(PAGE, q="whisper")
    assert "or earlier" in read(PAGE, q="14")


def test_a_secret_is_starred_out(ci, read):
    ci.land(tree(f"Use {SECRET} to pay."))
    assert "to pay" in read(PAGE)
    assert SECRET not in repr([*Wording.objects.values(), *Sentence.objects.values()])


def test_changed_since_shows_the_net_edits_with_their_decisions(ci, edited, read, browsing):
    merge(ci, tree(NEW, "Be warm."), number=13)
    merge(ci, tree(NEW), number=14)
    page = read(CHANGED + "/", since="2020-01-02")
    assert "#12 m2 Shorter refunds by dev Approved by ann: Agreed with Legal" in page
    assert page.count("Approved by") == 1
    assert "warm" not in page
    assert "<del>30</del><ins>14</ins>" in browsing.get(CHANGED + "/?since=2020-01-02").text
    on(edited, 3)
    assert "Shorter refunds" in read(CHANGED + "/", since="2020-01-03")
    assert "Nothing has changed" in read(CHANGED + "/", since="2020-01-04")


@pytest.mark.parametrize("day", ["", "soon", "2020-13-01", "0001-01-01"])
@pytest.mark.parametrize("ending", ["/", ".csv"])
def test_a_day_that_is_none_is_refused(project, browsing, day, ending):
    assert browsing.get(CHANGED + ending, {"since": day}).status_code == 400


def test_an_empty_project_has_empty_pages(project, read):
    assert "Nothing that is accepted" in read(PAGE)
    assert "Nothing has changed" in read(CHANGED + "/", since="2020-01-01")


def test_peoples_text_stays_text(ci, browsing):
    ci.baseline(tree())
    markup = "<img src=x> ``` [a](b)"
    merge(ci, tree(f"Say {markup}."), note=f"=1+1\n```\n{markup}", title=markup, actor=markup)
    for url in (PAGE, f"{PAGE}?q=<img", f"{CHANGED}/?since=2020-01-01"):
        page = browsing.get(url).text
        assert "&lt;img" in page
        assert "<img src=x" not in page

    def export(suffix):
        return browsing.get(f"{CHANGED}.{suffix}?since=2020-01-01").getvalue().decode("utf-8-sig")

    row = next(csv.DictReader(io.StringIO(export("csv"))))
    assert row["note"].startswith("'=1+1")
    assert (row["user"], row["pull_request"], row["commit"]) == ("reviewer", "#12", "m2")
    assert row["fixtures"] == "a.json\nb.json"
    pieces = export("md").split("```")
    assert "<img" not in "".join(pieces[::2])
    assert "reviewer approved" in "".join(pieces[1::2])
