"""Fixtures, commits and clicks for `acceptance_model.py`.

A fixture is a template with one choice of sentence for each of its slots. Fixed sentences keep the
slots apart, so the edits between two fixtures are known without a differ.
"""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

TEMPLATE = """\
# Role

You are the assistant of a small bank.
{}Greet each customer by name.
{}Sign off with the branch's address.

# Rules

You may:
- Explain our fees.
{}- Book an appointment.

You must never:
- Reveal a password.
{}- Mock a competitor.
"""
# An empty slot has no line. The two lists can hold the same item.
SLOTS = (
    ("", "Keep answers under fifty words.", "Keep answers under ninety words."),
    ("", "Write in plain English.", "Ask one question at a time."),
    ("", "- Give investment advice.", "- Quote exchange rates."),
    ("", "- Give investment advice.", "- Promise a refund."),
)
PATHS = ("a", "b", "c")
ABSENT = (None,) * len(SLOTS)
NAME = "name"


def text_of(fixture):
    return TEMPLATE.format(*(line and f"{line}\n" for line in fixture))


class Edit(NamedTuple):
    """A rename has the slot NAME. In a file that does not exist, every slot holds None."""

    slot: int | str
    old: str | None
    new: str | None

    @property
    def within_a_file(self):
        return self.slot != NAME and None not in self


def edits_between(old, new):
    pairs = enumerate(zip(old, new, strict=True))
    return {Edit(slot, *pair) for slot, pair in pairs if pair[0] != pair[1]}


def merged(base, ours, theirs):
    """A three-way merge of trees, in which `theirs` wins each conflict."""
    tree = {}
    for path in PATHS:
        was, one, other = (each.get(path, ABSENT) for each in (base, ours, theirs))
        if ABSENT in (was, one, other):
            tree[path] = one if other == was else other
        else:
            tree[path] = tuple(o if t == w else t for w, o, t in zip(was, one, other, strict=True))
    return {path: fixture for path, fixture in tree.items() if fixture != ABSENT}


def landings(trail, edit):
    """How often a trail, which lists the contents accepted at one path, has made this edit."""
    return sum(edit in edits_between(*pair) for pair in pairwise(trail))


def departures(trail, edit):
    """How often a trail has given up the sentence that this edit brings."""
    return sum(old[edit.slot] == edit.new != new[edit.slot] for old, new in pairwise(trail))


@dataclass(eq=False)
class Commit:
    name: str
    parent: "Commit | None"
    tree: dict
    branch: str
    target: str = "main"
    run: int | None = None
    # On main, acceptance is final. These hold each (path, trail) that it was settled from.
    may_have_landed: set = field(default_factory=set)
    has_landed: set = field(default_factory=set)

    @property
    def ancestors(self):
        return [self.parent, *self.parent.ancestors] if self.parent else []

    def at(self, path):
        return self.tree.get(path, ABSENT)


class Shown(NamedTuple):
    """One fixture under a click: its two panes, and those of its edits that the click was on."""

    old_path: str
    path: str
    old: tuple
    new: tuple
    edits: frozenset

    def __repr__(self):
        return f"{self.old_path}→{self.path} {sorted(map(tuple, self.edits), key=str)}"

    @property
    def all_edits(self):
        renamed = {Edit(NAME, self.old_path, self.path)} if self.old_path != self.path else set()
        return edits_between(self.old, self.new) | renamed


@dataclass(eq=False)
class Click:
    user: object
    approves: bool
    commit: Commit
    shown: list
    batch: object
    # "standing", "undone" by its author, or "withdrawn" by an admin.
    state: str = "standing"
    trails: dict = field(default_factory=dict)
    # Of a rejection: the edits that it is sure to be about.
    aimed_at: set = field(default_factory=set)
    # Of an approval that was taken back: each (path, edit) that may have landed before that.
    too_late: set = field(default_factory=set)

    @property
    def edits(self):
        return {edit for each in self.shown for edit in each.edits}
