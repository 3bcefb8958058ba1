"""Which push brought the default branch what is undecided or rejected there."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q

from fixtures_app.models import Change, Event, Landing, Project, Run
from fixtures_app.rule.acceptance import State
from promptreview.wording import shorten

_NAMED_PUSHES = 5
_NAMED_FILES = 3


def base_chain(project: Project, run: Run) -> list[int]:
    """The ids of a run and of all its bases, oldest first."""
    can_be_base = Q(event=Event.PUSH) | Q(pk=project.baseline_id or 0)
    bases = dict(project.runs.filter(can_be_base).values_list("pk", "base_id"))
    chain, step = [run.pk], run.base_id
    while step is not None:
        chain.append(step)
        step = bases[step] if step in bases else project.runs.get(pk=step).base_id
    return chain[::-1]


class Arrival(NamedTuple):
    """The rejected changes of one push to the default branch, or its undecided ones."""

    run: Run
    rejected: bool
    size: int
    # The first few, urgent ones first.
    changes: list[Change]

    @property
    def more(self) -> int:
        return self.size - len(self.changes)

    @property
    def where(self) -> str:
        """Such as `in 1a2b3c4d "Be brief" (a.txt and 2 more)`."""
        run = self.run
        title = f' "{shorten(run.title, 72)}"' if run.title and run.is_one_commit else ""
        files = ", ".join(map(str, self.changes)) + f" and {self.more:,} more" * bool(self.more)
        return f"in {run.commits}{title} ({files})"


class _Landed(NamedTuple):
    run_id: int
    rejected: bool
    # Its run's place in the history.
    position: int
    inherited: bool


@dataclass(frozen=True)
class Unapproved:
    """Those of a run's changes that have landed and are not approved, by their ids."""

    landed: dict[int, _Landed]

    @classmethod
    def of(cls, run: Run) -> "Unapproved":
        sets = run.sets if run.landed else filter(None, [run.inherited])
        open_sets = [each.pk for each in sets if each.undecided or each.rejected]
        if not open_sets:
            return cls({})
        changes = Change.objects.filter(
            entries__change_set__in=open_sets, candidate=False, unavailable=False
        ).exclude(state=State.APPROVED)
        # The same content may have landed several times, also after this run.
        chain = base_chain(run.project, run) if run.inherited_id in open_sets else [run.pk]
        order = {pk: position for position, pk in enumerate(chain)}
        newest: dict[str, int] = {}
        landings = Landing.objects.filter(subject__in=changes.values("subject"))
        for subject, run_id in landings.values_list("subject", "run"):
            if run_id in order:
                newest[subject] = max(order[run_id], newest.get(subject, 0))
        landed = {}
        rows = changes.values_list("pk", "subject", "state").order_by("entries__position")
        for pk, subject, state in rows:
            if (position := newest.get(subject)) is None:
                continue
            rejected, inherited = state == State.REJECTED, chain[position] != run.pk
            # The files of the very first upload were there before, so that push is not to blame.
            is_first = position == 0 and (inherited or run.base_id is None)
            if rejected or (run.project.has_baseline and not is_first):
                landed[pk] = _Landed(chain[position], rejected, position, inherited)
        return cls(landed)

    @property
    def rejected(self) -> int:
        return sum(each.rejected for each in self.landed.values())

    def undecided(self, *, inherited: bool) -> int:
        return sum(
            not each.rejected and each.inherited == inherited for each in self.landed.values()
        )

    def arrivals(self) -> list[Arrival]:
        """The first few: rejected content, and then the newest."""
        groups: dict[_Landed, list[int]] = defaultdict(list)
        for pk, each in self.landed.items():
            groups[each].append(pk)
        named = sorted(groups, key=lambda each: (not each.rejected, -each.position))[:_NAMED_PUSHES]
        runs = Run.objects.select_related("project", "base")
        by_id = runs.in_bulk([each.run_id for each in named])
        changes = Change.objects.only("path", "headline", "asked", "severity").in_bulk(
            [pk for each in named for pk in groups[each][:_NAMED_FILES]]
        )
        return [
            Arrival(
                by_id[each.run_id],
                each.rejected,
                len(groups[each]),
                [changes[pk] for pk in groups[each][:_NAMED_FILES]],
            )
            for each in named
        ]

    def brought_by(self, change: Change) -> Run | None:
        found = self.landed.get(change.pk)
        return Run.objects.get(pk=found.run_id) if found else None
