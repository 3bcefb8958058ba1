"""A run that cannot see reverts and deletions does not pass."""

import pytest

ONE, TWO = {"a": "one", "b": "kept"}, {"a": "two", "b": "kept"}


class Branch:
    """A branch that leaves main now, and that pull requests are merged into."""

    def __init__(self, ci, name):
        self.ci, self.name, self.commits = ci, name, ci.main[::-1]

    def propose(self, tree, **facts):
        facts |= {"branch": "topic", "target_branch": self.name, "ancestors": self.commits}
        return self.ci.upload(tree, **facts)

    def merge(self, tree):
        ancestors, commit = self.commits, f"merge-{len(self.commits)}"
        self.commits = [commit, *ancestors]
        return self.ci.upload(tree, branch=self.name, commit=commit, ancestors=ancestors)


@pytest.fixture(params=["release/1.0", "develop", "any-target"])
def branch(ci, request):
    ci.baseline(ONE)
    branch = Branch(ci, request.param)
    ci.approve(branch.propose(TWO))
    assert branch.merge(TWO)["gate"] == "passed"
    return branch


def test_a_rejected_revert_stays_red_once_merged_into_a_long_lived_branch(ci, branch):
    ci.reject(branch.propose(ONE))
    assert branch.merge(ONE)["gate"] == "failed"


def test_deleting_a_file_that_only_a_long_lived_branch_has_needs_approval(ci, branch):
    ci.approve(branch.merge(TWO | {"c": "new"}))
    assert branch.merge(TWO)["gate"] == "pending"


def test_an_approved_edit_and_then_deletion_are_not_asked_about_again(ci, branch):
    ci.approve(branch.propose({"b": "kept"}))
    assert branch.merge({"b": "kept"})["gate"] == "passed"
    assert branch.propose({"b": "kept"}, pull_request=9)["gate"] == "passed"


def test_a_pull_request_into_a_long_lived_branch_with_no_upload_waits_for_one(ci):
    ci.baseline(ONE)
    branch = Branch(ci, "develop")
    run = ci.upload(ONE, branch="topic", target_branch="develop", ancestors=["d1", "m1"])
    assert run["gate"] == "pending"
    ci.upload(ONE, branch="develop", commit="d1", ancestors=branch.commits)
    assert ci.gate(run) == "passed"


def test_with_no_default_branch_known_each_push_is_compared_with_the_one_before(ci):
    ci.project.default_branch = ""
    ci.project.save()
    ci.approve(ci.upload(ONE, branch="develop", commit="d1", ancestors=[]))
    ci.approve(ci.upload(TWO, branch="develop", commit="d2", ancestors=["d2", "d1"]))
    run = ci.upload({"a": "one"}, branch="topic", commit="t", ancestors=["t", "d2", "d1"])
    assert [change.is_revert for change in ci.changes(run)] == [True, False]
    assert run["gate"] == "pending"


def test_a_branch_with_no_uploaded_ancestor_is_pending_with_the_remedy_until_one_is(ci):
    ci.baseline(ONE)
    ci.merge_approved(TWO)
    ancestors = [f"far{n}" for n in range(1000)]
    run = ci.upload({"a": "one"}, branch="topic", ancestors=ancestors)
    assert run["gate"] == "pending"
    assert "run `promptreview upload` on a push to main" in " ".join(run["reasons"])
    ci.upload(TWO, branch="main", commit="far0", ancestors=ancestors[1:])
    assert [change.is_revert for change in ci.changes(run)] == [True, False]


def test_the_branch_that_sets_promptreview_up_can_pass_before_main_has_an_upload(ci):
    facts = {"branch": "set-up", "ancestors": ["before"]}
    push, twin = ci.upload(ONE, **facts), ci.upload(ONE, pull_request=1, **facts)
    ci.approve(push)
    queued = ci.upload(ONE, branch="queue", event="merge_queue", ancestors=["before"])
    assert [ci.gate(run) for run in (push, twin, queued)] == ["passed"] * 3
    assert ci.upload(ONE, branch="other", ancestors=["before"])["gate"] == "pending"


def test_a_late_push_that_makes_its_branch_a_target_does_not_replace_a_newer_one(ci):
    ci.baseline(ONE)
    newer = ci.upload(TWO, branch="next", commit="n2", ancestors=["n1", "m1"])
    older = ci.upload(ONE, branch="next", target_branch="next", commit="n1", ancestors=["m1"])
    assert [ci.row(run).superseded for run in (newer, older)] == [False, True]
