"""Who agreed to what a step did. It is read from the decisions each time that it is shown."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fixtures_app.models import CardRow, Change, Project, Review, Run
from fixtures_app.models.fields import batches
from fixtures_app.prompts.timeline import Step
from promptreview.compare.findings import Edit
from promptreview.instructions import plain


class Origin(NamedTuple):
    run: Run
    # Oldest first. An approved step has approvals, and another may have rejections.
    reviews: tuple[Review, ...]
    is_approved: bool
    is_revert: bool
    is_unsure: bool

    @property
    def is_baseline(self) -> bool:
        return self.run.base_id is None or any(it.via == it.Via.BASELINE for it in self.reviews)

    @property
    def approvals(self) -> list[Review]:
        return [each for each in self.reviews if each.action == Review.Action.APPROVE]

    @property
    def state(self) -> str:
        """What is unusual about it."""
        if self.is_revert:
            return "a revert to what was accepted"
        if len(self.approvals) < len(self.reviews):
            return "landed, but rejected"
        if self.is_baseline and self.is_approved:
            return "came with the baseline"
        if not self.is_approved:
            return "landed without approval"
        if self.approvals and self.approvals[-1].created_at > self.run.created_at:
            return "landed without approval, and was approved later"
        return ""

    @property
    def pull_request(self) -> str:
        """A push names none, but the page on which it was approved does."""
        places = (self.run.where, *(each.where for each in self.reviews))
        return next((each for each in places if each.startswith("#")), "")

    @property
    def actor(self) -> str:
        return self.run.actor if self.run.is_one_commit and not self.is_baseline else ""


def distinct(reviews: Iterable[Review]) -> tuple[Review, ...]:
    """Oldest first. Somebody who says the same of fixture after fixture is named once."""
    first: dict[object, Review] = {}
    for each in sorted(reviews, key=lambda it: it.pk):
        first.setdefault((each.user_id, each.action, each.via, each.reason), each)
    return tuple(first.values())


class _Decided(NamedTuple):
    edit: Edit | None
    reviews: set[int]


class Origins:
    """Loads all that some steps need in a few queries."""

    def __init__(self, project: Project, steps: Iterable[Step]) -> None:
        wanted = set(steps)
        runs = project.runs.select_related("base").defer("description", "base__skipped_ancestors")
        self._runs = runs.in_bulk({each.run for each in wanted})
        self._has_landed = project.head_id is not None
        self._edits: dict[tuple[int, str], list[_Decided]] = defaultdict(list)
        self._whole: dict[str, set[int]] = defaultdict(set)
        for batch in batches({each.subject for each in wanted if each.subject}, 400):
            self._load_edits(batch)
            standing = project.decisions.standing().filter(subject__in=batch)
            for subject, review in standing.values_list("subject", "review"):
                self._whole[subject].add(review)
        if not self._has_landed:
            baselines = project.reviews.filter(via=Review.Via.BASELINE, action="approve")
            self._whole[""] = set(baselines.order_by("-pk").values_list("pk", flat=True)[:1])
        named = [*self._whole.values(), *(it.reviews for own in self._edits.values() for it in own)]
        reviews = project.reviews.select_related("user").defer("rejected", "overrules", "edits")
        self._reviews = reviews.in_bulk(set().union(*named))

    def _load_edits(self, subjects: list[str]) -> None:
        """The rule has worked out which reviews cover each edit, and the cards' rows hold that."""
        sets = {run.own_id for run in self._runs.values()}
        found = Change.objects.filter(subject__in=subjects) | Change.objects.filter(
            old_subject__in=subjects
        )
        changes = found.only(
            "subject", "old_subject", "edits", "edit_ids", "old_path", "old_content"
        )
        by_id = {each.pk: each for each in changes}
        covering: dict[tuple[int, int], dict[str, str]] = defaultdict(dict)
        for batch in batches(by_id):
            rows = CardRow.objects.filter(change__in=batch)
            for own, pk, key, reviews in rows.values_list(
                "card__change_set", "change", "key", "reviews"
            ):
                if own in sets:
                    covering[own, pk][key] = reviews
        for (own, pk), by_key in covering.items():
            change = by_id[pk]
            edits = dict(enumerate(change.edit_list))
            for subject in change.subject_keys:
                self._edits[own, subject] = [
                    _Decided(edits.get(it.position), set(map(int, by_key.get(it.key, "").split())))
                    for it in change.ids
                ]

    def of_sentence(self, step: Step, words: str, section: str, *, added: bool) -> Origin:
        return self._of(
            step,
            lambda edit: _touches(edit, words, added=added),
            lambda edit: section.rpartition(" › ")[2] in edit.title,
        )

    def of_edit(self, step: Step, net: Edit, *, exactly: bool) -> Origin | None:
        """None if `exactly` is asked for, and the step made no part of the edit."""
        sides = [(net.added, True), (net.removed, False)]
        said = [(plain(net.before + text + net.after), added) for text, added in sides]

        def is_part(edit: Edit) -> bool:
            return edit.key == net.key or any(_touches(edit, it, added=side) for it, side in said)

        if exactly and not any(it.edit and is_part(it.edit) for it in self._decided(step)):
            return None
        return self._of(step, is_part)

    def _decided(self, step: Step) -> list[_Decided]:
        return self._edits.get((self._runs[step.run].own_id or 0, step.subject), [])

    def _of(self, step: Step, *tests: Callable[[Edit], bool]) -> Origin:
        """The reviews of the edits that pass the first test which any passes, or of all."""
        every = self._decided(step)
        passing = ([it for it in every if it.edit and test(it.edit)] for test in tests)
        own = next(filter(None, passing), every)
        named = {pk for each in own for pk in each.reviews}
        if step.approved and not named:
            named = self._whole.get(step.subject, set())
        reviews = [self._reviews[pk] for pk in named]
        return Origin(
            self._runs[step.run],
            distinct(it for it in reviews if not step.approved or it.action == it.Action.APPROVE),
            step.approved,
            is_revert=self._has_landed and not step.subject,
            is_unsure=step.is_unsure,
        )


def _touches(edit: Edit, words: str, *, added: bool) -> bool:
    changed = edit.added if added else edit.removed
    if not words or not (changed or edit.before or edit.after):
        return False
    stretch = plain(edit.before + changed + edit.after)
    return bool(stretch) and (words in stretch or stretch in words)
