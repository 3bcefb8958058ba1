"""Random histories, on the server and on a model of the rule."""

from contextlib import suppress
from datetime import timedelta
from itertools import count

import pytest
from django.db import transaction
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from fixtures_app.models import Membership, Project, Role, Run, User
from fixtures_app.operations.pruning import prune
from fixtures_app.operations.verifying import faults_in
from fixtures_app.review import decisions, planning
from fixtures_app.review.decisions import RefusedError
from promptreview.hashing import sha256
from tests.support.acceptance_model import PATHS, Click, Commit, Model, Version
from tests.support.builders import EFFORT
from tests.support.ci import CI

TEXTS = ("one", "two", "three")
TARGETS = {"x": "main", "y": "main", "z": "develop"}
TEXT_OF = {sha256(text.encode()): text for text in TEXTS}
paths, texts, branches = (
    st.sampled_from(PATHS),
    st.sampled_from(TEXTS),
    st.sampled_from(list(TARGETS)),
)
picks = st.integers(0, 20)


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.project = Project.objects.create(name="p", slug="p", default_branch="main")
        self.people = [User.objects.create(username=name) for name in ("first", "second")]
        for user in self.people:
            Membership.objects.create(project=self.project, user=user, role=Role.REVIEWER)
        self.ci, self.model = CI(self.project, self.people[0]), Model()
        # Each open branch's edits and newest commit, and the commits of main not yet uploaded.
        self.branches, self.late, self.by_run = {}, [], {}
        self.numbers, self.develop = count(), None

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def upload(self, commit):
        run = self.ci.upload(
            commit.tree,
            commit=commit.name,
            branch=commit.branch,
            target_branch=commit.target,
            ancestors=[each.name for each in commit.ancestors],
        )
        commit.run, self.by_run[run["id"]] = run["id"], commit
        self.read_renames()
        return commit

    def read_renames(self):
        for run in self.runs():
            changes = self.ci.changes({"id": run.pk})
            self.by_run[run.pk].renames = {each.old_path: each.path for each in changes}

    def commit(self, parent, edits, branch, target="main"):
        tree = {path: text for path, text in (parent.tree | edits).items() if text}
        return Commit(f"c{next(self.numbers)}", parent, tree, branch, target)

    def tip(self, branch):
        return (branch == "develop" and self.develop) or self.model.main[-1]

    def push(self, branch, fork, edits, target):
        self.branches[branch] = (edits, self.upload(self.commit(fork, edits, branch, target)))

    def land(self, commit, late=False):
        self.model.main.append(commit)
        if late:
            self.late.append(commit)
        else:
            self.model.uploaded(self.upload(commit))

    def runs(self):
        return list(Run.objects.filter(pk__in=self.by_run).order_by("-pk"))

    def click(self, change, user, action):
        try:
            step = getattr(decisions, action)(self.project, user, change.pk, "because")
        except RefusedError:
            assert change.final
            return
        self.record(step)

    def record(self, step):
        for each in step.decisions:
            text = TEXT_OF[each.content]
            version = Version(each.path, text, each.deleted, each.times_replaced, each.renamed_to)
            if each.withdraws:
                for click in self.model.clicks:
                    click.standing &= (click.batch, click.version) != (
                        each.withdraws.batch,
                        version,
                    )
            else:
                self.model.clicks.append(Click(each.user, each.action, version, step.batch))
        self.read_renames()
        self.model.decided()

    def take_back(self, click):
        with suppress(RefusedError):
            self.record(decisions.undo(self.project, click.user, click.batch))

    @initialize(text=texts, accept=st.booleans())
    def first_upload(self, text, accept):
        self.land(first := Commit("first", None, {"a": text}, "main"))
        if accept:
            self.click(self.ci.change({"id": first.run}), self.people[0], "approve")

    @rule(branch=branches, path=paths, text=st.none() | texts, approve=st.booleans())
    def rerecord_revert_or_delete(self, branch, path, text, approve):
        target = TARGETS[branch]
        edits, last = self.branches.get(branch, ({}, None))
        self.push(branch, last.parent if last else self.tip(target), edits | {path: text}, target)
        for change in self.ci.changes({"id": self.branches[branch][1].run}) if approve else ():
            self.click(change, self.people[0], "approve")

    @precondition(lambda self: self.branches)
    @rule(pick=picks)
    def rebase(self, pick):
        branch = sorted(self.branches)[pick % len(self.branches)]
        self.push(branch, self.tip(TARGETS[branch]), self.branches[branch][0], TARGETS[branch])

    @precondition(lambda self: self.branches)
    @rule(pick=picks, late=st.sampled_from([False] * 3 + [True]))
    def merge(self, pick, late):
        edits, last = self.branches.pop(sorted(self.branches)[pick % len(self.branches)])
        merged = self.commit(self.tip(last.target), edits, last.target)
        if last.target == "main":
            self.land(merged, late)
        else:
            self.develop = self.upload(merged)

    @precondition(lambda self: self.develop)
    @rule()
    def merge_develop_into_main(self):
        edits = {path: self.develop.tree.get(path) for path in PATHS}
        self.land(self.commit(self.tip("main"), edits, "main"))

    @precondition(lambda self: self.late)
    @rule(pick=picks)
    def late_upload_arrives(self, pick):
        self.model.uploaded(self.upload(self.late.pop(pick % len(self.late))))

    @rule(pick=picks)
    def upload_again(self, pick):
        runs = self.runs()
        run = runs[pick % len(runs)]
        assert self.upload(self.by_run[run.pk]).run == run.pk

    @rule(
        pick=picks, who=st.integers(0, 1), action=st.sampled_from(["approve", "approve", "reject"])
    )
    def decide(self, pick, who, action):
        changes = [change for run in self.runs()[:3] for change in self.ci.changes({"id": run.pk})]
        if changes:
            self.click(changes[pick % len(changes)], self.people[who], action)

    @precondition(lambda self: self.model.clicks)
    @rule(pick=picks)
    def withdraw(self, pick):
        self.take_back(self.model.clicks[-1 - pick % len(self.model.clicks)])

    @rule()
    def prune_all_that_may_go(self):
        prune(self.project, timedelta(0), grace=timedelta(0))
        assert list(faults_in(self.project)) == []

    @rule(pick=picks)
    def there_is_always_a_way_to_green(self, pick):
        runs = self.runs()
        run = {"id": runs[pick % len(runs)].pk}
        for click in self.model.clicks:
            if click.standing and click.action == "reject":
                self.take_back(click)
        # Twice: approving what landed can turn this run's undo into a revert.
        for _ in range(2):
            for change in self.ci.changes(run):
                self.click(change, self.people[0], "approve")
        assert self.ci.gate(run) == "passed"

    @invariant()
    def the_gate_never_passes_on_bytes_that_no_person_approved(self):
        for run in self.runs():
            if run.gate == "passed":
                tree = self.by_run[run.pk].tree
                assert all(self.model.approved_by_a_person(*each) for each in tree.items())

    @invariant()
    def the_gate_is_exactly_the_models(self):
        head = [each for each in self.model.main if each.run][-1]
        newest = [head, self.develop, *(commit for _, commit in self.branches.values())]
        for run in self.runs():
            if (commit := self.by_run[run.pk]) in newest:
                assert run.gate == self.model.gate(commit), commit.name


@pytest.mark.parametrize("large_plan", [planning.LARGE_PLAN, 0])
def test_random_histories(db, caplog, monkeypatch, large_plan):
    monkeypatch.setattr(planning, "LARGE_PLAN", large_plan)
    # Shrinking takes many minutes here, and thirty steps can be read as they are.
    chosen = settings(max_examples=8 * EFFORT, stateful_step_count=30, phases=[Phase.generate])
    caplog.set_level("WARNING", "fixtures_app")
    run_state_machine_as_test(Histories, settings=chosen)
