"""When each sentence came and went, from the landings in their order.

A sentence belongs to its section and to no file, so renaming a fixture does nothing to it.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fixtures_app.prompts.sentences import Said


class Step(NamedTuple):
    """What one run did to one path."""

    run: int
    path: str
    # Of its landing. A revert has none.
    subject: str
    approved: bool
    # It follows a version that cannot be read, which may have done this already.
    is_unsure: bool = False


class Life(NamedTuple):
    came: Step
    # If it came without approval: the first approved landing that had it.
    accepted: Step | None = None
    # When it last went into another section.
    moved: Step | None = None
    gone: Step | None = None
    # If it went without approval: the next approved landing of that path.
    gone_accepted: Step | None = None

    def to_stored(self) -> tuple[Step | None, ...]:
        """Without the paths, which no page shows and which would be half of the table."""
        return tuple(each and each._replace(path="") for each in self)

    @classmethod
    def from_stored(cls, steps: Sequence[Sequence[object] | None]) -> "Life":
        return cls(*(each and Step(*each) for each in steps))  # type: ignore[arg-type]


class Timeline:
    def __init__(self, sentences: Mapping[str, Sequence[Said]]) -> None:
        """`sentences` are by the key of their wording."""
        self._sentences = sentences
        self.lives: dict[str, Life] = {}
        # For each sentence, the last wording that had it.
        self.last_in: dict[str, str] = {}
        self._held: dict[str, Sequence[str]] = {}
        self._unreadable: set[str] = set()
        # How many paths hold each wording, and how many wordings in use hold each sentence.
        self._paths: Counter[str] = Counter()
        self._wordings: Counter[str] = Counter()
        self._unapproved: set[str] = set()
        self._gone_unapproved: dict[str, list[str]] = defaultdict(list)

    def advance(self, steps: Sequence[tuple[Step, Sequence[str] | None]]) -> None:
        """One run: each step with the wordings that it leaves, or None if they cannot be read."""
        gained: dict[str, Step] = {}
        lost: dict[str, Step] = {}
        accepted: dict[str, Step] = {}
        before: dict[str, int] = {}
        # A run's approved steps come first, so that a sentence is laid at one of them.
        for given, now in sorted(steps, key=lambda each: not each[0].approved):
            if now is None:
                self._unreadable.add(given.path)
                continue
            step = given._replace(is_unsure=given.path in self._unreadable)
            self._unreadable.discard(step.path)
            was, self._held[step.path] = self._held.get(step.path, ()), now
            for keys, others, into, sign in ((now, was, gained, 1), (was, now, lost, -1)):
                for key in sorted(set(keys) - set(others)):
                    into.setdefault(key, step)
                    before.setdefault(key, self._paths[key])
                    self._paths[key] += sign
            if step.approved and step.subject:
                for key in now if self._unapproved else ():
                    accepted.setdefault(key, step)
                self._accept_removals(step)
        came = self._count({k: s for k, s in gained.items() if not before[k]}, 1)
        gone = self._count({k: s for k, s in lost.items() if not self._paths[k]}, -1)
        left = {said.words: said.key for key in lost for said in self._sentences[key] if came}
        kept = {said.key for key in gained for said in self._sentences[key] if came}
        self._arrive(came, {words: key for words, key in left.items() if key not in kept}, gone)
        for key, step in accepted.items():
            for own in self._unapproved.intersection(each.key for each in self._sentences[key]):
                self._unapproved.remove(own)
                self.lives[own] = self.lives[own]._replace(accepted=step)

    def _count(self, wordings: Mapping[str, Step], sign: int) -> dict[str, tuple[str, Step]]:
        """The sentences that thereby get their first wording, or lose their last."""
        found = {}
        for wording, step in wordings.items():
            for key, words in {it.key: it.words for it in self._sentences[wording]}.items():
                self._wordings[key] += sign
                if self._wordings[key] == max(sign, 0):
                    found[key], self.last_in[key] = (words, step), wording
        return found

    def _arrive(
        self,
        came: Mapping[str, tuple[str, Step]],
        left: Mapping[str, str],
        gone: Mapping[str, tuple[str, Step]],
    ) -> None:
        """`left` has, by their words, the sentences that some fixture's section has lost."""
        moved_away = set()
        for key, (words, step) in came.items():
            earlier, source = self.lives.get(key), left.get(words)
            if source:
                moved_away.add(source)
            if earlier and not step.subject:
                life = earlier._replace(gone=None, gone_accepted=None)
            elif source:
                life = self.lives[source]._replace(moved=step)
            else:
                life = Life(step)
            self.lives[key] = life
            if not (life.came.approved or life.accepted):
                self._unapproved.add(key)
        for key, (_, step) in gone.items():
            self._unapproved.discard(key)
            # An unapproved move leaves the accepted section as it was, and may be reverted.
            if key in moved_away and step.approved:
                del self.lives[key]
                continue
            self.lives[key] = self.lives[key]._replace(gone=step)
            if not step.approved:
                self._gone_unapproved[step.path].append(key)

    def _accept_removals(self, step: Step) -> None:
        for key in self._gone_unapproved.pop(step.path, ()):
            if key in self.lives and self.lives[key].gone:
                self.lives[key] = self.lives[key]._replace(gone_accepted=step)
