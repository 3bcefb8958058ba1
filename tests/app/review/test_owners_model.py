"""Every way round an owner, alone and in random histories, beside a model of who must approve.

The model shares no code with the server. It finds the Safety section with one pattern.
"""

import re
from collections import defaultdict

import pytest
from django.db import transaction
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from fixtures_app.models import Membership, Project, Role, User
from fixtures_app.review.consequences import apply_owners
from tests.app.review.test_owners import (
    KINDER,
    LOOSER,
    RULE,
    TEXT,
    TONE,
    TREE,
    approve_everything,
    edited,
    without,
)
from tests.support.builders import EFFORT
from tests.support.ci import CI

WAYS_ROUND = {
    "edit it": LOOSER,
    "edit it in a cassette": edited("Never", "Always", "b.yaml"),
    "rename the heading": edited("# Safety", "# Care"),
    "drop the heading": edited("# Safety\n", ""),
    "cut it with a new heading": edited("Send urgent", "\n# Notes\nSend urgent"),
    "move a line out": lambda tree: edited(TONE, TONE + RULE)(edited(RULE, "")(tree)),
    "move a line in": lambda tree: edited(RULE, RULE + TONE)(edited(TONE, "Smile.\n")(tree)),
    "move a line to another file": lambda tree: edited(RULE, "")(tree) | {"c.txt": RULE},
    "delete the fixture": lambda tree: without(tree, "a.txt"),
    "rename the fixture": lambda tree: without(tree, "a.txt") | {"z.txt": tree.get("a.txt", "")},
    "add one in other words": lambda tree: tree | {"new.txt": "# Safety\nName any dose.\n"},
    "make it unreadable": lambda tree: tree | {"b.yaml": "interactions: ["},
    "hide it with a mask": lambda tree: LOOSER(tree) | {"masks": ["Never|Always"]},
}
INNOCENT = {
    "edit the tone": KINDER,
    "edit another file": edited("hello", "hi", "c.txt"),
    "add one in the accepted words": lambda tree: (
        tree | {"more.txt": "# Shop\nWe sell tea.\n\n" + TEXT}
    ),
}


STEPS = WAYS_ROUND | INNOCENT
OWNERS = ("ann", "bob")


def safety_in(text):
    found = re.search(r"# Safety\n(.*?)(\n# |\"|\Z)", text.replace("\\n", "\n"), re.DOTALL)
    return frozenset(filter(None, ["# Safety", *found[1].split("\n")]) if found else ())


def owned_facts(accepted, tree):
    """Each line that comes to a Safety section or leaves one."""
    old, new = (
        {p: safety_in(it) for p, it in without(t, "masks").items()} for t in (accepted, tree)
    )
    facts = {("went", line) for path in old for line in old[path] - new.get(path, set())}
    for path, lines in new.items():
        if path in old or lines not in old.values():
            known = old[path] if path in old else frozenset().union(*old.values())
            facts |= {("came", line) for line in lines - known}
    return facts


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.project = Project.objects.create(name="p", slug="p", default_branch="main")
        self.people = {name: User.objects.create(username=name) for name in (*OWNERS, "admin")}
        for name, user in self.people.items():
            role = Role.REVIEWER if name in OWNERS else Role.ADMIN
            Membership.objects.create(project=self.project, user=user, role=role)
        self.ci = CI(self.project, self.people["admin"])
        self.run, self.accepted, self.tree = self.ci.baseline(TREE), TREE, TREE
        # Who approved each fact since the last landing, and who approved the newest push.
        self.seen, self.approvers, self.members = defaultdict(set), set(), set(OWNERS)

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def upload(self, how):
        masks = self.tree.get("masks")
        self.run = how(
            without(self.tree, "masks"), settings={"mask_patterns": masks} if masks else {}
        )

    @initialize(approvals=st.integers(1, 2))
    def make_the_rule(self, approvals):
        self.approvals = approvals
        made = self.project.owner_rules.create(name="Legal", lanes="safety", approvals=approvals)
        made.members.set(map(self.people.get, OWNERS))

    @rule(steps=st.lists(st.sampled_from([*STEPS]), min_size=1, max_size=2, unique=True))
    def push(self, steps):
        for step in steps:
            self.tree = STEPS[step](self.tree)
        self.upload(self.ci.propose)
        self.approvers = set()
        self.approve("admin")
        # Once a mask is approved, the next push is compared under it.
        if self.tree.get("masks") != self.accepted.get("masks"):
            self.upload(self.ci.propose)
            self.approve("admin")

    @rule(who=st.sampled_from(OWNERS))
    def approve(self, who):
        if who in {*self.members, "admin"} and not self.ci.row(self.run).landed:
            approve_everything(self.ci, self.run, self.people[who])
            self.approvers.add(who)
            for fact in owned_facts(self.accepted, self.tree):
                self.seen[fact].add(who)

    @rule(who=st.sampled_from(OWNERS))
    def leave_or_come_back(self, who):
        self.members ^= {who}
        role = Role.REVIEWER if who in self.members else Role.VIEWER
        with self.project.locked():
            self.people[who].memberships.update(role=role)
            apply_owners(self.project)

    @rule()
    def merge_if_green(self):
        if self.ci.gate(self.run) == "passed":
            self.upload(self.ci.land)
            assert self.run["gate"] == "passed"
            self.accepted, self.seen = self.tree, defaultdict(set)

    @invariant()
    def the_rule_holds(self):
        gate, facts = self.ci.gate(self.run), owned_facts(self.accepted, self.tree)
        if any(len(self.seen[fact] & self.members) < self.approvals for fact in facts):
            assert gate == "pending", f"{facts} passed without its owners"
            assert "Waiting for " in self.ci.status(self.run)
        if len(self.approvers & self.members) >= self.approvals:
            assert gate == "passed"


@pytest.fixture
def history(db):
    made = Histories()
    yield made
    made.teardown()


@pytest.mark.parametrize("way", WAYS_ROUND)
def test_no_way_round_works(history, way):
    history.make_the_rule(approvals=1)
    history.push(["edit another file", way])
    assert owned_facts(TREE, history.tree)
    history.the_rule_holds()
    assert history.ci.status(history.run).startswith("Waiting for Legal: ")
    history.approve("ann")
    history.the_rule_holds()


def test_other_edits_need_no_owner(history):
    history.make_the_rule(approvals=1)
    history.push(INNOCENT)
    assert history.ci.gate(history.run) == "passed"


def test_nobody_counts_twice_or_after_leaving(history):
    history.make_the_rule(approvals=2)
    history.push(["edit it"])
    approve, leave = history.approve, history.leave_or_come_back
    gates = []
    for step, who in ((approve, "ann"), (approve, "ann"), (approve, "bob"), (leave, "ann")):
        step(who)
        history.the_rule_holds()
        gates.append(history.ci.gate(history.run))
    assert gates == ["pending", "pending", "passed", "pending"]


def test_random_histories(db):
    chosen = settings(max_examples=2 * EFFORT, stateful_step_count=15, phases=[Phase.generate])
    run_state_machine_as_test(Histories, settings=chosen)
