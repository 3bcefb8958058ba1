"""The tile, the queue, the Drift page, the run and `pull` say the same about drift."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from fixtures_app.models import Run
from fixtures_app.review import decisions
from tests.support.builders import answer, answering


def tapes(names, **fields):
    return {f"{name}.yaml": answering(answer(name, **fields)) for name in names}


TREE = tapes("abcde", tier="x")


def drifted(names, night="Monday"):
    return {f"{name}.yaml": answering(answer(f"{name} on {night}")) for name in names}


def same_shape(names):
    return {f"{name}.yaml": answering(answer(f"{name} again", tier="x")) for name in names}


def refused(names):
    return {f"{name}.yaml": answering({"error": {}}, status=401) for name in names}


def without(tree, *paths):
    return {path: text for path, text in tree.items() if path not in paths}


class Pages:
    def __init__(self, client):
        self.client = client

    def text(self, url, within=r"<main.*</main>"):
        found = re.search(within, self.client.get(url).text, re.DOTALL)
        return " ".join(strip_tags(found[0]).split()) if found else ""

    @property
    def tile(self):
        return self.text("/p/shop/", r'<div class="tiles">.*?</section>')

    @property
    def queue(self):
        return self.text("/p/shop/", r'<ul class="list card queue">.*<div class="tiles">')

    @property
    def drift(self):
        return self.text("/p/shop/drift/")


@pytest.fixture
def pages(ci, browsing):
    ci.baseline(TREE)
    return Pages(browsing)


def to_pull(ci):
    answer = ci.client.get("/api/v1/candidates?branch=main").json()
    return sorted(each["path"] for each in answer["candidates"])


def let_a_month_pass():
    Run.objects.update(updated_at=timezone.now() - timedelta(days=30))


def test_the_tile_follows_decisions(ci, pages):
    own_way = tapes("b", tier=1)
    first, second, _ = ci.changes(ci.nightly(TREE, drifted("ac") | own_way | same_shape("de")))
    assert pages.tile.startswith("Drift 3 to review")
    decisions.approve(ci.project, ci.reviewer, first.pk, "handled")
    decisions.reject(ci.project, ci.reviewer, second.pk, "a passing fault")
    said = "3 of 5 cassettes drifted: 1 to review, 1 approved, 1 rejected"
    assert pages.tile.startswith(f"Drift 1 to review {said}")
    assert said in pages.drift


def test_drift_of_earlier_nights_is_not_counted_against_tonights_cassettes(ci, pages):
    ci.nightly(TREE, drifted("abcde"))
    night = ci.nightly(TREE, drifted("a", "Tuesday"))
    assert "5 of 5 cassettes drifted" in pages.tile
    assert night["summary"] == (
        "1 cassette recorded again; 1 drifted; 4 cassettes not checked; 4 drifted on earlier nights"
    )


@pytest.mark.parametrize(
    "tree", [without(TREE, "a.yaml"), TREE | same_shape("a")], ids=["deleted", "recorded again"]
)
def test_drift_ends_everywhere_when_its_cassette_is_no_longer_committed(ci, pages, tree):
    night = ci.nightly(TREE, drifted("ab"))
    ci.merge_approved(tree)
    assert "Review 1 edit" in pages.queue
    assert "a.yaml" not in pages.queue
    assert "a.yaml" not in pages.drift
    assert "Drift 1 to review" in pages.tile
    assert [each["path"] for each in ci.again(night)["changes"]] == ["b.yaml"]


def test_a_night_whose_drift_has_all_ended_passes_and_says_why(ci, pages):
    night = ci.nightly(TREE, drifted("a"))
    link = night["changes"][0]["url"]
    ci.merge_approved(TREE | same_shape("a"))
    assert ci.gate(night) == "passed"
    assert ci.again(night)["summary"].endswith("0 drifted; the drift of 1 has ended since")
    assert pages.queue == ""
    assert "Nothing to review" in pages.text("/")
    assert pages.client.get(link, follow=True).status_code == 200


def test_a_night_that_a_push_overtook_reports_no_drift_of_the_older_cassette(ci, pages):
    ci.merge_approved(TREE | same_shape("a"))
    night = ci.nightly(TREE, drifted("a"), commit="m1", ancestors=["m1"])
    assert night["changes"] == []


def test_a_night_that_is_ahead_of_the_last_upload_keeps_its_drift(ci, pages):
    ci.nightly(TREE | same_shape("a"), drifted("a"), commit="not-uploaded")
    assert "a.yaml" in pages.drift


def test_the_drift_of_a_dead_branch_counts_nowhere(ci, pages):
    night = ci.nightly(TREE, drifted("ab"), branch="old")
    decisions.approve(ci.project, ci.reviewer, ci.changes(night)[0].pk, "handled")
    let_a_month_pass()
    assert pages.queue == ""
    assert ".yaml" not in pages.drift
    assert "drifted" not in pages.tile
    assert to_pull(ci) == []
    assert "no longer counts" in ci.again(night)["reasons"][-1]


def test_the_drift_of_the_default_branch_and_of_a_branch_in_use_does_not_age(ci, pages):
    ci.nightly(TREE, drifted("a"))
    ci.nightly(TREE, drifted("b"), branch="release/1")
    let_a_month_pass()
    ci.propose(TREE, branch="release/1")
    assert "2 of 2 cassettes drifted" in pages.tile


def test_a_branchs_drift_ends_when_that_branch_commits_the_cassette_anew(ci, pages):
    night = ci.nightly(TREE, drifted("a"), branch="topic")
    ci.propose(TREE | same_shape("a"))
    assert ci.changes(night) == []


@pytest.mark.parametrize(("branch", "left"), [("topic", 0), ("release/1", 1)])
def test_the_default_branch_records_again_for_a_topic_but_not_for_a_release(
    ci, pages, branch, left
):
    night = ci.nightly(TREE, drifted("a"), branch=branch)
    ci.land(TREE | same_shape("a"))
    assert len(ci.changes(night)) == left


@pytest.mark.parametrize("seen_on", ["main", "topic"])
def test_pull_is_not_offered_drift_that_the_provider_took_back(ci, pages, seen_on):
    ci.approve(ci.nightly(TREE, drifted("ab"), branch=seen_on))
    assert to_pull(ci) == ["a.yaml", "b.yaml"]
    ci.nightly(TREE, same_shape("a") | drifted("b", "Tuesday"))
    assert to_pull(ci) == ["b.yaml"]


def test_pull_is_not_offered_a_shape_that_the_provider_has_changed_again(ci, pages):
    ci.approve(ci.nightly(TREE, drifted("a")))
    ci.nightly(TREE, tapes("a", region="eu"))
    assert to_pull(ci) == []


def test_a_replaced_night_does_not_advise_pulling_what_the_provider_took_back(ci, pages):
    night = ci.nightly(TREE, drifted("a"))
    ci.approve(night)
    assert "promptreview pull" in pages.text(night["changes"][0]["url"])
    ci.nightly(TREE, same_shape("a"))
    assert "promptreview pull" not in str(ci.again(night))
    assert "promptreview pull" not in pages.text(night["changes"][0]["url"])


def test_drift_that_comes_back_has_its_decision(ci, pages):
    ci.approve(ci.nightly(TREE, drifted("a")))
    ci.nightly(TREE, same_shape("a"))
    ci.nightly(TREE, drifted("a", "Wednesday"))
    assert to_pull(ci) == ["a.yaml"]


def test_rejected_drift_that_continues_is_still_drift_and_asks_nobody_again(ci, pages):
    ci.reject(ci.nightly(TREE, drifted("a")))
    night = ci.nightly(TREE, drifted("a", "Tuesday"))
    assert "No drift" not in pages.drift
    assert "a.yaml" in pages.drift
    assert "1 of 1 cassette drifted: 1 rejected" in pages.tile
    assert night["summary"] == "1 cassette recorded again; 1 drifted"
    assert "1 drifted cassette rejected" in night["reasons"][0]
    assert night["gate"] == "passed"
    assert pages.queue == ""


def test_a_night_of_refusals_is_not_a_night_without_drift(ci, pages):
    night = ci.nightly(TREE, refused("abcde"))
    assert night["summary"] == "5 cassettes not checked"
    assert night["not_checked"] == 5
    assert "5 cassettes not checked" in pages.tile
    assert "drifted" not in pages.tile
    assert "5 cassettes not checked" in pages.drift
    assert "No drift" not in pages.drift
    assert "has drifted" not in pages.text(night["url"])


def test_a_cassette_that_the_suite_deleted_is_not_checked_and_keeps_its_drift(ci, pages):
    ci.nightly(TREE, drifted("a"))
    night = ci.nightly(TREE, dict.fromkeys(["a.yaml", "b.yaml"]) | same_shape("c"))
    assert night["not_checked"] == 2
    assert [each["path"] for each in night["changes"]] == ["a.yaml"]
    assert "2 cassettes not checked" in pages.queue
    assert ci.client.get("/api/v1/candidates").json()["not_checked"] == 2


def test_a_recording_that_was_withheld_is_not_checked(ci, pages):
    fixtures = [{"path": path, "committed": {"text": text}} for path, text in TREE.items()]
    fixtures[0]["candidate"] = {"sha256": "0" * 64, "withheld": ["it holds a key"]}
    night = ci.nightly({}, {}, fixtures=fixtures)
    assert night["summary"] == "1 cassette not checked"


@pytest.mark.parametrize("pipelines", [(None, None), (7, 8)])
def test_an_unchecked_night_stays_in_the_list_of_runs(ci, pages, pipelines):
    failed = ci.nightly(TREE, refused("abcde"), pipeline_id=pipelines[0])
    ci.nightly(TREE, same_shape("abcde"), pipeline_id=pipelines[1])
    assert ci.gate(failed) == "pending"
    assert "5 cassettes not checked" in pages.text("/p/shop/runs/")
    assert "not checked" not in pages.tile


@pytest.mark.parametrize("pipeline", [None, 7])
def test_the_parts_of_a_night_and_a_repeated_upload_are_one_run(ci, pages, pipeline):
    uploads = [("1/2", "a"), ("1/2", "a"), ("2/2", "b")]
    nights = [
        ci.nightly(TREE, drifted(name), part=part, pipeline_id=pipeline) for part, name in uploads
    ]
    assert len({night["id"] for night in nights}) == 1
    assert nights[-1]["summary"] == "2 cassettes recorded again; 2 drifted"
