"""Which standing decisions cover an edit.

A change is accepted when every edit in it is approved and none is rejected. An approval covers an
edit in the fixtures where it was shown. A rejection covers it anywhere in the project.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import EditId
from fixtures_app.rule.owners import Need, Wait

# A review's id, and the key or identity that it names.
Claim = tuple[int, str]
# A path and a content. "" is no file.
Version = tuple[str, str]


class Pair(NamedTuple):
    """The two contents that a change or a decision is about."""

    subject: str
    old: Version
    new: Version
    # The settings that they were compared under. "" hides nothing.
    settings: str


class Decided(NamedTuple):
    """What one review said about one fixture."""

    review: int
    approves: bool
    pair: Pair
    # From the key of each edit to its spot. An approval also has the pair's own key.
    edits: Mapping[str, str]
    # The keys of the pair's other edits, as they were then.
    others: Sequence[str]
    user: int = 0
    # An admin's, in place of the owners'.
    overrides: bool = False


class Verdict(NamedTuple):
    state: State
    approvals: frozenset[int]
    rejections: frozenset[Claim]
    # Reviews of another wording at the same spot.
    earlier: frozenset[int]
    # The owners that it still waits for.
    waits: Sequence[Wait] = ()

    @property
    def reviews(self) -> set[int]:
        return {*self.approvals, *(review for review, _ in self.rejections)}


class Rejections:
    """All of a project's. `overruled` is what people have replaced by a later decision."""

    def __init__(
        self, rejected: Mapping[int, Sequence[EditId]], overruled: Collection[Claim] = ()
    ) -> None:
        self.overruled = overruled
        self._identities: dict[str, set[int]] = defaultdict(set)
        self._sentences: dict[str, list[tuple[Claim, str]]] = defaultdict(list)
        self._files: list[tuple[Claim, set[str]]] = []
        for review, edits in rejected.items():
            for edit in edits:
                self._identities[edit.identity].add(review)
                claim = review, edit.identity
                if not edit.is_new_file:
                    for sentence, lead in edit.sentences_and_leads:
                        self._sentences[sentence].append((claim, lead))
                elif edit.sentences:
                    self._files.append(
                        (claim, {sentence for sentence, _ in edit.sentences_and_leads})
                    )

    def of(self, edit: EditId) -> set[Claim]:
        return {claim for claim in self._catching(edit) if claim not in self.overruled}

    def name_one_of(self, review: int, edits: Iterable[EditId]) -> bool:
        return any(review in self._identities.get(edit.identity, ()) for edit in edits)

    def _catching(self, edit: EditId) -> Iterator[Claim]:
        yield from ((review, edit.identity) for review in self._identities.get(edit.identity, ()))
        for sentence, lead in edit.sentences_and_leads if self._sentences else ():
            for claim, rejected_lead in self._sentences.get(sentence, ()):
                # Rejected under "You may:", it is another sentence under "You must never:".
                if lead == rejected_lead or not (lead and rejected_lead):
                    yield claim
        # Most of a rejected new file is innocent, so only a file that has all of it is caught.
        if edit.is_new_file and self._files:
            held = {sentence for sentence, _ in edit.sentences_and_leads}
            yield from (claim for claim, sentences in self._files if sentences <= held)


@dataclass(frozen=True)
class Fixture:
    """The standing decisions on one fixture, under any path that it has had."""

    decided: Sequence[Decided]
    rejections: Rejections
    # The subjects that have landed with approval.
    landed: Collection[str]

    def verdicts(
        self,
        pair: Pair,
        pair_key: str,
        edits: Sequence[EditId],
        *,
        has_landed: bool = False,
        needs: Mapping[str, Sequence[Need]] | None = None,
    ) -> list[Verdict]:
        """`needs` has the owners of each edit, by its key."""
        approved: dict[str, set[int]] = defaultdict(set)
        at_spot: dict[str, list[Decided]] = defaultdict(list)
        for each in self.decided:
            for key, spot in each.edits.items():
                if (each.review, key) not in self.rejections.overruled:
                    at_spot[spot].append(each)
                    if each.approves:
                        approved[key].add(each.review)
        of_all = self._approvals_of_all(pair, pair_key, approved)
        of_bytes = self._rejections_of_bytes(pair, edits)
        verdicts = []
        for edit in edits:
            approvals = approved.get(edit.key) or approved.get(edit.words) or of_all
            rejections = set() if has_landed else self.rejections.of(edit) | of_bytes
            waits: list[Wait] = []
            if needs and needs.get(edit.key) and not has_landed:
                approvals, waits = self._of_owners(
                    edit, pair_key, approved, of_all, needs[edit.key]
                )
            state = State.APPROVED if (approvals and not waits) or has_landed else State.UNDECIDED
            state = State.REJECTED if rejections else state
            others = at_spot.get(edit.spot, ()) if edit.spot and state == State.UNDECIDED else ()
            earlier = {each.review for each in others if not (each.approves and edit.is_addition)}
            verdicts.append(
                Verdict(
                    state, frozenset(approvals), frozenset(rejections), frozenset(earlier), waits
                )
            )
        return verdicts

    def _of_owners(
        self,
        edit: EditId,
        pair_key: str,
        approved: Mapping[str, set[int]],
        of_all: set[int],
        needs: Sequence[Need],
    ) -> tuple[set[int], list[Wait]]:
        """Only a review that was shown this very edit counts, and each person counts once."""
        whole = {it.review for it in self.decided if pair_key in it.edits and not it.others}
        approvals = {*approved.get(edit.key, ()), *approved.get(edit.words, ()), *(whole & of_all)}
        own = [each for each in self.decided if each.review in approvals]
        if any(each.overrides for each in own):
            return approvals, []
        people = {each.user for each in own}
        return approvals, [wait for need in needs if (wait := need.left_after(people))]

    def _approvals_of_all(
        self, pair: Pair, pair_key: str, approved: Mapping[str, set[int]]
    ) -> set[int]:
        """Reviews that accepted these very contents, whatever edits a differ finds in them now.

        That may have taken several steps, as when a branch is stacked on another.
        """
        complete = [
            each
            for each in self.decided
            if each.approves
            and each.edits
            and each.pair.settings in ("", pair.settings)
            and all(each.review in approved.get(key, ()) for key in each.edits)
            # By then, and not later: since then a differ may have found more.
            and all(min(approved.get(key, [inf])) < each.review for key in each.others)
        ]
        if at_once := {each.review for each in complete if pair_key in each.edits}:
            return at_once
        steps = [each for each in complete if each.pair.subject not in self.landed]
        reached: dict[Version, set[int]] = {pair.old: set()}
        waiting = [pair.old]
        for version in waiting:
            for step in (each for each in steps if each.pair.old == version):
                reviews = reached[version] | {step.review}
                if step.pair.subject == pair.subject and version != pair.old:
                    return reviews
                if step.pair.new not in reached:
                    reached[step.pair.new] = reviews
                    waiting.append(step.pair.new)
        return set()

    def _rejections_of_bytes(self, pair: Pair, edits: Sequence[EditId]) -> set[Claim]:
        """For rejected content in which today's differ does not find the rejected edit."""
        return {
            (each.review, pair.subject)
            for each in self.decided
            if not each.approves
            and each.pair.subject == pair.subject
            and (each.review, pair.subject) not in self.rejections.overruled
            and not self.rejections.name_one_of(each.review, edits)
        }
