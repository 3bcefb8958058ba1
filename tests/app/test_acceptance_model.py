"""Random histories against a model that shares no code with the server.

The model knows only git's trees and the clicks that people made. It tells a revert by the
clock ("decisions made since"), where the server counts epochs.
"""

from dataclasses import dataclass
from datetime import timedelta
from itertools import count, pairwise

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

from fixtures_app import decisions
from fixtures_app.decisions import RefusedError
from fixtures_app.models import Membership, Project, Role, Run, User
from fixtures_app.operations.pruning import prune
from fixtures_app.operations.verifying import faults_in
from promptreview.hashing import sha256
from tests.support.builders import EFFORT
from tests.support.ci import CI

PATHS, TEXTS = ("a", "b"), ("one", "two", "three")
TEXT_OF = {sha256(text.encode()): text for text in TEXTS}
paths, texts, branches = st.sampled_from(PATHS), st.sampled_from(TEXTS), st.sampled_from("xy")
picks = st.integers(0, 20)


@dataclass
class Click:
    time: int
    user: User
    action: str
    path: str
    # The text, and whether its deletion is meant.
    version: tuple[str, bool]
    batch: object
    standing: bool = True


class Model:
    def __init__(self):
        self.clock, self.clicks, self.main = count(), [], []
        # For each path: at which commit of main, and when, each version became accepted.
        self.accepted = {path: [] for path in PATHS}

    def wanted(self, path, text, base):
        """The version that needs approval, and since when decisions count. None if nothing does."""
        past = [step for step in self.accepted[path] if step[0] <= base]
        held = past[-1][1][0] if past and not past[-1][1][1] else None
        if text == held:
            return None
        version = (text or held, text is None)
        return version, max(
            (after[2] for before, after in pairwise(past) if before[1] == version),
            default=-1,
        )

    def state(self, path, text, base):
        if (wanted := self.wanted(path, text, base)) is None:
            return "approved"
        version, since = wanted
        if any(index > base and each == version for index, each, _ in self.accepted[path]):
            return "approved"
        actions = {
            c.action
            for c in self.clicks
            if c.standing and c.time > since and (c.path, c.version) == (path, version)
        }
        return "rejected" if "reject" in actions else "approved" if actions else "undecided"

    def gate(self, tree, base):
        states = {self.state(path, tree.get(path), base) for path in PATHS}
        return (
            "failed" if "rejected" in states else "pending" if "undecided" in states else "passed"
        )

    def settle(self):
        head = len(self.main) - 1
        for path in PATHS:
            text = self.main[head].get(path)
            if (wanted := self.wanted(path, text, head)) and self.state(
                path, text, head
            ) == "approved":
                arrived = head
                while arrived and self.main[arrived - 1].get(path) == text:
                    arrived -= 1
                self.accepted[path].append((arrived, wanted[0], next(self.clock)))

    def approved_by_a_person(self, path, version):
        return any(
            c.standing and (c.action, c.path, c.version) == ("approve", path, version)
            for c in self.clicks
        )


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
        # Each branch's fork point, edits and newest run; every run's upload; uploads held back.
        self.branches, self.uploads, self.late = {}, {}, []
        self.commits, self.head_run, self.is_exact = count(), None, True

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def upload(self, tree, base, **facts):
        run = self.ci.upload(
            tree, ancestors=[f"m{index}" for index in range(base, -1, -1)], **facts
        )
        self.uploads[run["id"]] = (tree, base, facts)
        # The model does not pair renames. The other checks go on.
        self.is_exact &= not any(change.old_path for change in self.ci.changes(run))
        return run

    def tree_of(self, fork, edits):
        return {path: text for path, text in (self.model.main[fork] | edits).items() if text}

    def push(self, branch, fork, edits):
        run = self.upload(
            self.tree_of(fork, edits), fork, branch=branch, commit=f"t{next(self.commits)}"
        )
        self.branches[branch] = (fork, edits, run)

    def land(self, tree, late=False):
        self.model.main.append(tree)
        index = len(self.model.main) - 1
        if late:
            self.late.append(index)
            self.is_exact = False
        else:
            self.head_run = self.upload(tree, index - 1, branch="main", commit=f"m{index}")
            self.model.settle()

    def runs(self):
        return list(Run.objects.filter(pk__in=self.uploads).order_by("-pk"))

    def click(self, change, user, action):
        try:
            step = getattr(decisions, action)(self.project, user, change.pk, "because")
        except RefusedError:
            assert change.final
            return
        for each in step.decisions:
            if each.action == "withdraw":
                self.forget(each.withdraws)
            else:
                self.model.clicks.append(
                    Click(
                        next(self.model.clock),
                        user,
                        action,
                        each.path,
                        (TEXT_OF[each.content], each.deleted),
                        step.batch,
                    )
                )
        self.model.settle()

    def forget(self, decision):
        for click in self.model.clicks:
            click.standing &= (click.batch, click.path) != (decision.batch, decision.path)

    def take_back(self, click):
        try:
            step = decisions.undo(self.project, click.user, click.batch)
        except RefusedError:
            return
        for each in step.decisions:
            self.forget(each.withdraws)
        self.model.settle()

    @initialize(text=texts, accept=st.booleans())
    def first_upload(self, text, accept):
        self.land({"a": text})
        if accept:
            self.click(self.ci.change(self.head_run), self.people[0], "approve")

    @rule(branch=branches, path=paths, text=st.none() | texts, approve=st.booleans())
    def rerecord_revert_or_delete(self, branch, path, text, approve):
        fork, edits, _ = self.branches.get(branch, (len(self.model.main) - 1, {}, None))
        self.push(branch, fork, edits | {path: text})
        for change in self.ci.changes(self.branches[branch][2]) if approve else ():
            self.click(change, self.people[0], "approve")

    @precondition(lambda self: self.branches)
    @rule(pick=picks)
    def rebase(self, pick):
        branch = sorted(self.branches)[pick % len(self.branches)]
        self.push(branch, len(self.model.main) - 1, self.branches[branch][1])

    @precondition(lambda self: self.branches)
    @rule(pick=picks, late=st.sampled_from([False] * 5 + [True]))
    def merge(self, pick, late):
        _, edits, _ = self.branches.pop(sorted(self.branches)[pick % len(self.branches)])
        self.land(self.tree_of(-1, edits), late)

    @precondition(lambda self: self.late)
    @rule(pick=picks)
    def late_upload_arrives(self, pick):
        index = self.late.pop(pick % len(self.late))
        self.upload(self.model.main[index], index - 1, branch="main", commit=f"m{index}")

    @rule(pick=picks)
    def upload_again(self, pick):
        runs = self.runs()
        run = runs[pick % len(runs)]
        tree, base, facts = self.uploads[run.pk]
        assert self.upload(tree, base, **facts)["id"] == run.pk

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
                tree = self.uploads[run.pk][0]
                assert all(
                    self.model.approved_by_a_person(path, (text, False))
                    for path, text in tree.items()
                )

    @invariant()
    def without_renames_and_late_uploads_the_gate_is_exactly_the_models(self):
        if not self.is_exact:
            return
        alive = {run.pk: run for run in self.runs()}
        for run in (self.head_run, *(run for _, _, run in self.branches.values())):
            if run["id"] in alive:
                tree, base, _ = self.uploads[run["id"]]
                assert alive[run["id"]].gate == self.model.gate(tree, base)


def test_random_histories(db, caplog):
    # Shrinking takes many minutes here, and thirty steps can be read as they are.
    chosen = settings(max_examples=20 * EFFORT, stateful_step_count=30, phases=[Phase.generate])
    caplog.set_level("WARNING", "fixtures_app")
    run_state_machine_as_test(Histories, settings=chosen)
