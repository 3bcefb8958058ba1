"""Which run a run is compared with, and the history behind that one."""

from collections import defaultdict
from collections.abc import Collection

from django.db.models import Q

from fixtures_app import store
from fixtures_app.acceptance import Held, State
from fixtures_app.models import Change, Event, Landing, Project, Run
from fixtures_app.models.fields import batches
from promptreview import limits


def choose_base(project: Project, run: Run, ancestors: list[str] | None) -> None:
    """Sets the run's `base`, `base_guessed` and `awaited`."""
    run.base, run.base_guessed, run.awaited = None, False, ""
    if ancestors is None:
        run.base = project.head or (None if run.landed else project.baseline)
        run.base_guessed = run.base is not None
        return
    if run.event == Event.PUSH and run.branch == run.target_branch:
        ancestors = [commit for commit in ancestors if commit != run.commit]
    ancestors = ancestors[: limits.ANCESTORS]
    eligible = (
        Q(landed=True)
        if run.landed
        else Q(landed=True) | Q(event=Event.PUSH, branch=run.target_branch)
    )
    # The nearest is nearly always among the first few.
    for nearest in filter(None, (ancestors[:20], ancestors[20:])):
        found = project.runs.filter(eligible, commit__in=nearest).order_by("landed", "pk")
        by_commit = dict(found.values_list("commit", "pk"))
        if commit := next((commit for commit in nearest if commit in by_commit), None):
            run.base = project.runs.get(pk=by_commit[commit])
            run.awaited = spell_commits(ancestors[: ancestors.index(commit)])
            return
    run.awaited = spell_commits(ancestors)
    if run.landed and not is_late(project, run):
        # History was rewritten. With no base at all, its deletions would go unseen.
        run.base, run.base_guessed = project.head, project.head is not None
    elif not run.landed and (baseline := project.baseline):
        related = baseline.commit in ancestors or baseline.line == run.line
        run.base = baseline if related or project.head is None else None


def unlanded_baseline(project: Project, run: Run) -> Run | None:
    """The default branch's first run has no base, and must still honour a baseline that was
    accepted on the pull request that set promptreview up."""
    baseline = project.baseline if run.landed and run.base_id is None else None
    return (
        baseline
        if baseline and not baseline.landed and baseline.created_at < run.created_at
        else None
    )


def is_late(project: Project, run: Run) -> bool:
    """Is a descendant of this default-branch commit known already?"""
    others = project.runs.filter(landed=True).exclude(pk=run.pk)
    if (
        project.head
        and project.head.commit != run.commit
        and others.filter(commit=run.commit).exists()
    ):
        return True
    return others.filter(awaited__gt="", awaited__contains=spell_commits([run.commit])).exists()


def adopt_waiting_runs(project: Project, arrival: Run) -> list[Run]:
    """Make a late run the base of those that had to do without it, and return them."""
    if arrival.event != Event.PUSH:
        return []
    marker = spell_commits([arrival.commit])
    waiting = project.runs.filter(awaited__gt="", awaited__contains=marker)
    if not arrival.landed:
        waiting = waiting.filter(landed=False, target_branch=arrival.branch)
    adopted = list(waiting)
    if adopted:
        # Ancestors that a client made up must not bend the history into a circle.
        behind = set(lineage(project, arrival))
        adopted = [run for run in adopted if run.pk not in behind]
    for run in adopted:
        nearer = run.awaited.partition(marker)[0].split()
        run.base, run.base_guessed, run.awaited = arrival, False, spell_commits(nearer)
        run.save(update_fields=["base", "base_guessed", "awaited"])
    return adopted


def spell_commits(commits: list[str]) -> str:
    return f" {' '.join(commits)} " if commits else ""


def lineage(project: Project, run: Run) -> list[int]:
    """The ids of a run and of all its bases, oldest first."""
    bases = dict(project.runs.filter(landed=True).values_list("pk", "base_id"))
    line, step = [run.pk], run.base_id
    while step is not None:
        line.append(step)
        step = bases[step] if step in bases else project.runs.get(pk=step).base_id
    return line[::-1]


def history(project: Project, base: Run | None, paths: Collection[str]) -> dict[str, list[Held]]:
    """For each path, what it has held up to and including the base, oldest first."""
    held: dict[str, list[Held]] = defaultdict(list)
    if base is None or not paths:
        return held
    order = {pk: position for position, pk in enumerate(lineage(project, base))}
    landings = [
        landing
        for batch in batches(map(store.path_hash, paths))
        for landing in Landing.objects.filter(path_hash__in=batch)
        if landing.run_id in order
    ]
    for landing in sorted(landings, key=lambda each: order[each.run_id]):
        held[landing.path].append(Held(landing.need, landing.settled, landed=True))
    branches: list[Run] = []
    step: Run | None = base
    while step and not step.landed:
        branches.insert(0, step)
        step = step.base
    for run in branches:
        for change in Change.objects.filter(sets=run.own_id, candidate=False) if run.own_id else ():
            for need in change.needs:
                held[need.subject.path].append(
                    Held(need, change.state == State.APPROVED, landed=False)
                )
    return held
