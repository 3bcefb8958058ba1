"""Random histories, on the server and on a model of the rule."""

from contextlib import contextmanager, nullcontext
from datetime import timedelta
from itertools import count

from django.db import transaction
from hypothesis import Phase, note, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from fixtures_app.models import Card, Membership, Project, Role, Run, User
from fixtures_app.operations.pruning import prune
from fixtures_app.operations.verifying import faults_in
from fixtures_app.review import decisions, planning
from fixtures_app.review.decisions import LANDED, RefusedError
from promptreview.hashing import sha256
from tests.support.acceptance_facts import (
    ABSENT,
    NAME,
    PATHS,
    SLOTS,
    Click,
    Commit,
    Shown,
    merged,
    text_of,
)
from tests.support.acceptance_model import Model
from tests.support.builders import EFFORT
from tests.support.ci import CI

TARGETS = {"x": "main", "y": "main", "z": "develop"}
LEADS = {2: "You may:", 3: "You must never:"}
branches, picks, people = st.sampled_from(list(TARGETS)), st.integers(0, 23), st.integers(0, 1)
# Mostly the same few slots, so that edits meet, repeat and undo each other.
slots = st.sampled_from([0, 0, 1, 2, 2, 3])
fixtures = st.tuples(*map(st.sampled_from, SLOTS))
reactions = st.sampled_from(["approve", "approve", "approve a card", "reject", None])


def one_of(items, pick):
    return list(items)[pick % len(items)]


@contextmanager
def unless_it_has_landed():
    try:
        yield
    except RefusedError as refusal:
        if str(refusal) != LANDED:
            raise


def shows(on_card, edit):
    """Whether someone who reads these words on a card has seen this edit."""
    if edit.slot == NAME or edit.new is None:
        return on_card.kind == ("fixture_renamed" if edit.slot == NAME else "fixture_removed")
    old, new = (on_card.before + each + on_card.after for each in (on_card.removed, on_card.added))
    return (
        on_card.lead == LEADS.get(edit.slot, on_card.lead)
        and (edit.old or "").removeprefix("- ") in old
        and edit.new.removeprefix("- ") in new
    )


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.project = Project.objects.create(name="p", slug="p", default_branch="main")
        roles = {"first": Role.REVIEWER, "second": Role.REVIEWER, "admin": Role.ADMIN}
        *self.people, self.admin = users = [User.objects.create(username=name) for name in roles]
        for user, role in zip(users, roles.values(), strict=True):
            Membership.objects.create(project=self.project, user=user, role=role)
        self.ci, self.model = CI(self.project, self.people[0]), Model()
        # Each open branch's newest commit, and the commits of main that are not yet uploaded.
        self.branches, self.late, self.by_run = {}, [], {}
        self.numbers, self.develop, self.by_hash = count(), None, {"": ABSENT}

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    # Git and CI

    def upload(self, commit):
        texts = {path: text_of(fixture) for path, fixture in commit.tree.items()}
        self.by_hash |= {sha256(text.encode()): commit.tree[path] for path, text in texts.items()}
        run = self.ci.upload(
            texts,
            commit=commit.name,
            branch=commit.branch,
            target_branch=commit.target,
            ancestors=[each.name for each in commit.ancestors],
        )
        if commit.run is None:
            note(
                f"  {commit.name} on {commit.branch}, parent {commit.parent and commit.parent.name}"
            )
            note(f"    {commit.tree}")
            commit.run, self.by_run[run["id"]] = run["id"], commit
            self.model.uploaded(commit)
        assert run["id"] == commit.run
        return commit

    def commit(self, parent, tree, branch, target="main"):
        return Commit(f"c{next(self.numbers)}", parent, tree, branch, target)

    def tip(self, branch):
        # Work for develop that starts from an unknown commit has no base, and never passes.
        return (self.develop or self.head()) if branch == "develop" else self.model.main[-1]

    def head(self):
        return [each for each in self.model.main if each.run][-1]

    def tree(self, branch):
        return (self.branches.get(branch) or self.tip(TARGETS[branch])).tree

    def push(self, branch, tree, reaction=None, who=0, fork=None):
        last, target = self.branches.get(branch), TARGETS[branch]
        fork = fork or (last.parent if last else self.tip(target))
        commit = self.branches[branch] = self.upload(self.commit(fork, tree, branch, target))
        changes = self.changes(commit)
        if reaction == "approve a card":
            self.click_card(commit, who, self.people[who], approves=True)
        elif reaction:
            for change in changes if reaction == "approve" else changes[:1]:
                self.click(commit, change, self.people[who], approves=reaction == "approve")

    def land(self, tree, target="main", *, late=False):
        commit = self.commit(self.tip(target), tree, target)
        if target == "develop":
            self.develop = self.upload(commit)
            return
        self.model.main.append(commit)
        if late:
            self.late.append(commit)
        else:
            self.upload(commit)

    def gates(self):
        runs = Run.objects.with_gate().filter(pk__in=self.by_run).order_by("-pk")
        return {self.by_run[run.pk]: run.gate for run in runs}

    def newest(self):
        kept, tips = self.gates(), (*self.branches.values(), self.head(), self.develop)
        return [each for each in tips if each in kept]

    # Clicks

    def changes(self, commit):
        return self.ci.changes({"id": commit.run})

    def shown(self, change, on_card=None):
        panes = (self.by_hash[each] for each in (change.old_content, change.new_content))
        whole = Shown(change.old_path or change.path, change.path, *panes, frozenset())
        edits = whole.all_edits
        if on_card is not None:
            edits = {edit for edit in edits if any(shows(each, edit) for each in on_card)}
        return whole._replace(edits=frozenset(edits))

    def record(self, commit, user, approves, shown, step):
        note(f"  {user} {'approves' if approves else 'rejects'} in {commit.name}: {shown}")
        # A second click that changes nothing gives the first one's batch.
        if step.fixtures:
            self.model.clicked(Click(user, approves, commit, shown, step.batch))

    def click(self, commit, change, user, *, approves):
        decide = decisions.approve if approves else decisions.reject
        with unless_it_has_landed():
            step = decide(self.project, user, change.pk, f"reason {next(self.numbers)}")
            self.record(commit, user, approves, [self.shown(change)], step)

    def click_card(self, commit, pick, user, *, approves, only=None):
        sets = self.ci.row({"id": commit.run}).set_ids
        cards = Card.objects.filter(change_set__in=sets, must_be_opened=False).order_by("pk")
        if not cards:
            return
        card, reason = one_of(cards, pick), f"reason {next(self.numbers)}"
        positions = range(card.edit_count) if only is None else [only % card.edit_count]
        words = [each for at in positions for each in card.shared_edits[at].variants]
        shown = [self.shown(change, words) for change in card.changes.filter(final=False)]
        with unless_it_has_landed():
            if approves:
                step = decisions.approve_card(self.project, user, card.pk, reason, shown=positions)
            else:
                picked = None if only is None else positions
                step = decisions.reject_card(self.project, user, card.pk, reason, only=picked)
            self.record(commit, user, approves, shown, step)

    def take_back(self, click, user):
        with unless_it_has_landed() if click.approves else nullcontext():
            decisions.undo(self.project, user, click.batch)
            note(f"  {user} takes back click {self.model.clicks.index(click)}")
            self.model.taken_back(click, user)

    def standing(self):
        return [click for click in self.model.clicks if click.state == "standing"]

    # Steps

    @initialize(
        one=fixtures, other=st.none() | fixtures, accept=st.integers(0, 7), large=st.booleans()
    )
    def first_upload(self, one, other, accept, large):
        planning.LARGE_PLAN = 0 if large else 500
        self.model.main.append(first := self.commit(None, {"a": one, "b": other or one}, "main"))
        self.upload(first)
        for change in self.changes(first) if accept != 7 else ():
            self.click(first, change, self.people[0], approves=True)

    @rule(
        branch=branches,
        edits=st.lists(st.tuples(slots, st.integers(1, 2)), min_size=1, max_size=2),
        paths=st.sampled_from(["a", "ac", "abc", "b"]),
        reaction=reactions,
        who=people,
    )
    def edit(self, branch, edits, paths, reaction, who):
        tree = dict(self.tree(branch))
        for path in tree.keys() & set(paths):
            lines = list(tree[path])
            for slot, step in edits:
                lines[slot] = one_of(SLOTS[slot], SLOTS[slot].index(lines[slot]) + step)
            tree[path] = tuple(lines)
        self.push(branch, tree, reaction, who)

    @rule(
        branch=branches,
        pick=picks,
        how=st.sampled_from(["rename", "rename", "copy", "delete"]),
        reaction=reactions,
        who=people,
    )
    def rename_copy_or_delete(self, branch, pick, how, reaction, who):
        tree = dict(self.tree(branch))
        path, free = one_of(tree, pick), [each for each in PATHS if each not in tree]
        if free and how != "delete":
            tree[free[0]] = tree[path]
        if len(tree) > 1 and (how != "copy" or not free):
            del tree[path]
        self.push(branch, tree, reaction, who)

    @precondition(lambda self: len(self.model.main) > 1)
    @rule(branch=branches, pick=picks, reaction=reactions, who=people)
    def go_back_to_an_earlier_tree(self, branch, pick, reaction, who):
        tree = one_of(self.model.main[-2::-1], pick).tree
        self.push(branch, tree, reaction, who, fork=self.tip(TARGETS[branch]))

    @precondition(lambda self: self.branches)
    @rule(pick=picks, who=people)
    def land_revert_and_try_again(self, pick, who):
        last = self.branches[branch := one_of(self.branches, pick)]
        before = self.tip(last.target).tree
        after = self.three_way(last)
        for tree in (after, before):
            self.push(branch, tree, "approve", who, fork=self.tip(last.target))
            self.land(tree, last.target)
            self.the_rule_holds()
        self.push(branch, after, fork=self.tip(last.target))

    def three_way(self, commit):
        return merged(commit.parent.tree, self.tip(commit.target).tree, commit.tree) or commit.tree

    @precondition(lambda self: self.branches)
    @rule(pick=picks, keeps_own_files=st.booleans())
    def rebase(self, pick, keeps_own_files):
        last = one_of(self.branches.values(), pick)
        tree = last.tree if keeps_own_files else self.three_way(last)
        self.push(last.branch, tree, fork=self.tip(last.target))

    @precondition(lambda self: self.branches)
    @rule(pick=picks, late=st.sampled_from([False] * 3 + [True]))
    def merge(self, pick, late):
        last = self.branches.pop(one_of(self.branches, pick))
        self.land(self.three_way(last), last.target, late=late)

    @precondition(lambda self: len(self.branches) > 1)
    @rule(pick=picks)
    def merge_one_branch_into_another(self, pick):
        ours, theirs = (one_of(self.branches.values(), pick + n) for n in (0, 1))
        self.push(ours.branch, merged(theirs.parent.tree, ours.tree, theirs.tree) or ours.tree)

    @precondition(lambda self: self.develop)
    @rule()
    def merge_develop_into_main(self):
        fork = next(each for each in self.develop.ancestors if each.branch == "main")
        self.land(merged(fork.tree, self.tip("main").tree, self.develop.tree) or self.develop.tree)

    @precondition(lambda self: self.late)
    @rule(pick=picks)
    def late_upload_arrives(self, pick):
        self.upload(self.late.pop(pick % len(self.late)))

    @rule(pick=picks)
    def upload_again(self, pick):
        self.upload(one_of(self.gates(), pick))

    @rule(run=picks, pick=picks, who=people, approves=st.booleans())
    def decide_on_a_fixture(self, run, pick, who, approves):
        commit = one_of(self.newest(), run)
        if changes := self.changes(commit):
            self.click(commit, one_of(changes, pick), self.people[who], approves=approves)

    @rule(run=picks, pick=picks, who=people, approves=st.booleans(), only=st.none() | picks)
    def decide_on_a_card(self, run, pick, who, approves, only):
        commit = one_of(self.newest(), run)
        self.click_card(commit, pick, self.people[who], approves=approves, only=only)

    @precondition(standing)
    @rule(pick=picks, as_admin=st.booleans())
    def withdraw(self, pick, as_admin):
        click = one_of(self.standing()[:-4:-1], pick)
        self.take_back(click, self.admin if as_admin else click.user)

    @rule()
    def prune_all_that_may_go(self):
        prune(self.project, timedelta(0), grace=timedelta(0))
        assert list(faults_in(self.project)) == []

    @rule(pick=picks)
    def there_is_always_a_way_to_green(self, pick):
        commit = one_of(self.gates(), pick)
        for click in self.standing():
            if not click.approves:
                self.take_back(click, click.user)
        # Twice: approving what landed can turn this run's undo into a revert.
        for _ in range(2):
            for change in self.changes(commit):
                self.click(commit, change, self.people[0], approves=True)
        assert self.ci.gate({"id": commit.run}) == "passed"

    @invariant()
    def the_rule_holds(self):
        gates = self.gates()
        for commit in self.newest():
            gate = gates[commit]
            if gate == "passed":
                assert self.model.may_pass(commit), f"{commit.name} passed with an unseen edit"
            if self.model.must_fail(commit):
                assert gate == "failed", f"{commit.name} holds a rejected edit"
            if self.model.must_pass(commit):
                assert gate == "passed", f"{commit.name} holds only approved edits"


def test_random_histories(db, caplog, monkeypatch):
    monkeypatch.setattr(planning, "LARGE_PLAN", planning.LARGE_PLAN)
    # Shrinking takes many minutes here, and these steps can be read as they are.
    chosen = settings(max_examples=3 * EFFORT, stateful_step_count=25, phases=[Phase.generate])
    caplog.set_level("WARNING", "fixtures_app")
    run_state_machine_as_test(Histories, settings=chosen)
