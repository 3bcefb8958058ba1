"""The acceptance rule once more, in memory, sharing no code with the server.

It knows git's commits, which of them CI has uploaded, and the clicks that people made. Which
files are a rename is a guess, so it takes that from what the server shows.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

PATHS = ("a", "b")


class Version(NamedTuple):
    path: str
    text: str
    deleted: bool
    times_replaced: int
    renamed_to: str


@dataclass(eq=False)
class Commit:
    name: str
    parent: "Commit | None"
    tree: dict
    branch: str
    target: str = "main"
    run: int | None = None
    renames: dict = field(default_factory=dict)
    # On main: the versions that arrived here and were approved while they were there.
    accepted: dict = field(default_factory=dict)

    @property
    def ancestors(self):
        return [self.parent, *self.parent.ancestors] if self.parent else []

    @property
    def known_history(self):
        return [each for each in reversed(self.ancestors) if each.run]


@dataclass
class Click:
    user: object
    action: str
    version: Version
    batch: object
    standing: bool = True


class Model:
    def __init__(self):
        self.clicks, self.main = [], []

    def state(self, version):
        if any(commit.accepted.get(version.path) == version for commit in self.main):
            return "approved"
        actions = {c.action for c in self.clicks if c.standing and c.version == version}
        return "rejected" if "reject" in actions else "approved" if actions else "undecided"

    def wanted(self, commit, path):
        """The version that this commit needs approved. None if it holds the accepted one."""
        current, replaced = None, Counter()
        for step in (*commit.known_history, commit):
            held = current.text if current and not current.deleted else None
            text, wanted = step.tree.get(path), None
            if text != held:
                named, deleted = text or held, text is None
                moved = step.renames.get(path, "") if deleted else ""
                wanted = Version(path, named, deleted, replaced[named, deleted], moved)
            if step is commit:
                break
            if step.branch == "main":
                wanted = step.accepted.get(path)
            if wanted and self.state(wanted) == "approved":
                if current:
                    replaced[current.text, current.deleted] = current.times_replaced + 1
                current = wanted
        return wanted

    def gate(self, commit):
        wanted = filter(None, (self.wanted(commit, path) for path in PATHS))
        states = set(map(self.state, wanted))
        return (
            "failed" if "rejected" in states else "pending" if "undecided" in states else "passed"
        )

    def accept_what_is_approved(self, commit):
        for path in PATHS:
            if (version := self.wanted(commit, path)) and self.state(version) == "approved":
                arrival = commit
                for earlier in reversed(commit.known_history):
                    if earlier.tree.get(path) != commit.tree.get(path):
                        break
                    arrival = earlier
                arrival.accepted[path] = version

    def uploaded(self, commit):
        """A late commit changes the history of all that came after it."""
        for each in self.main[self.main.index(commit) :]:
            if each.run:
                each.accepted = {}
                self.accept_what_is_approved(each)

    def decided(self):
        self.accept_what_is_approved([each for each in self.main if each.run][-1])

    def approved_by_a_person(self, path, text):
        return any(
            c.standing and c.action == "approve" and c.version[:3] == (path, text, False)
            for c in self.clicks
        )
