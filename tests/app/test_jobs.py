"""Several jobs of one pipeline that upload the same commit."""

import pytest

from fixtures_app.models import Part

A = {"f": "one"}
GITLAB = {"commit": "t", "pipeline_id": 77, "build_url": "https://git.test/a/b/-/pipelines/77"}


@pytest.fixture
def job(ci):
    ci.baseline(A)

    def upload(name, job_id, verdict, **facts):
        facts = GITLAB | ({"job": name} if name else {}) | facts
        return ci.propose(A, attempt=job_id, verdicts={"f": verdict}, **facts)["gate"]

    return upload


@pytest.mark.parametrize(("failing_id", "passing_id"), [(1, 2), (2, 1)])
def test_a_failure_counts_whichever_job_is_first(job, failing_id, passing_id):
    assert job("old", failing_id, "error") == "failed"
    assert job("new", passing_id, "matched") == "failed"
    assert job("new", passing_id, "matched", pipeline_id=78) == "passed"
    assert job("old", failing_id, "error", pipeline_id=78) == "failed"


def test_a_retry_replaces_its_own_attempt_and_no_other(job):
    job("a", 1, "error")
    job("b", 2, "error")
    assert job("a", 3, "matched") == "failed"
    assert job("b", 4, "matched") == "passed"
    assert job("b", 2, "error") == "passed"


def test_two_jobs_with_one_part_neither_erase_each_other_nor_fill_another_part(job):
    job("a", 1, "matched", part="1/2")
    assert job("b", 2, "matched", part="1/2") == "pending"
    job("c", 3, "error", part="2/2")
    assert job("d", 4, "matched", part="2/2") == "failed"


def test_jobs_that_disagree_on_the_total_all_count(job):
    job("whole", 1, "error")
    assert job("second", 3, "matched", part="2/2") == "failed"
    assert job("whole", 4, "matched") == "pending"
    assert job("first", 2, "matched", part="1/2") == "passed"


def test_an_unnamed_jobs_retry_of_a_part_replaces_it(job):
    job("", 1, "error", part="1/2")
    job("", 2, "matched", part="2/2")
    assert job("", 3, "matched", part="1/2") == "passed"


def test_on_github_legs_are_merged_and_a_rerun_replaces_them(job):
    github = {"build_url": "https://github.test/a/b/actions/runs/77"}
    job("", 1, "error", **github)
    assert job("", 1, "matched", **github) == "failed"
    assert job("", 2, "matched", **github) == "passed"


def test_posting_twice_stores_one_job(job):
    for _ in range(2):
        job("a", 1, "matched")
    assert len(Part.objects.get(pipeline_id=77).jobs) == 1
