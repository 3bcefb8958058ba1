"""A scheduled run owes a good recording of each cassette."""

import pytest

from fixtures_app.models import CassetteCheck
from tests.app.review.test_drift import TREE, Pages, drifted, same_shape, to_pull

FAILED = {"suite": {"verdict": "error", "reason": "exit code 1"}}


@pytest.fixture
def pages(ci, browsing):
    ci.baseline(TREE)
    return Pages(browsing)


def test_a_night_whose_tests_all_fail_confirms_nothing_and_is_in_the_queue(ci, pages):
    night = ci.nightly(TREE, same_shape("abcde"), **FAILED)
    assert (night["gate"], night["summary"]) == ("pending", "5 cassettes not checked")
    assert not CassetteCheck.objects.exists()
    assert "1 run not fully checked" in pages.text("/")
    assert "5 cassettes not checked" in pages.queue
    assert "Nothing to review" not in pages.text("/p/shop/")


def test_a_cassette_whose_own_test_passed_counts_in_a_failed_suite(ci, pages):
    night = ci.nightly(TREE, same_shape("ab"), verdicts={"a.yaml": "matched"}, **FAILED)
    assert "1 cassette recorded again" in night["summary"]
    assert CassetteCheck.objects.count() == 1


def test_a_cut_recording_displaces_no_approved_drift_and_can_be_read(ci, pages):
    first = ci.nightly(TREE, drifted("a"))
    ci.approve(first)
    failure = {"a.yaml": {"verdict": "error", "reason": "test_a lost its connection"}}
    night = ci.nightly(TREE, {"a.yaml": "interactions: []\nversion: 1\n"}, verdicts=failure)
    assert ci.change(night) == ci.change(first)
    assert to_pull(ci) == ["a.yaml"]
    assert "test_a lost its connection" in pages.text(night["url"])
    assert "Recorded by a test that failed" in pages.text(f"{night['url']}recording/?path=a.yaml")


def test_a_cassette_that_earlier_nights_recorded_is_owed(ci, pages):
    assert ci.nightly(TREE, same_shape("ab"))["gate"] == "passed"
    assert "no longer recorded (b.yaml)" in ci.nightly(TREE, same_shape("a"))["reasons"][0]


def test_a_night_that_recorded_nothing_does_not_pass(ci, pages):
    assert ci.status(ci.nightly(TREE, {})) == "No fixture was checked"
