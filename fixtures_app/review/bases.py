"""Which run a run is compared with."""

from django.db.models import QuerySet

from fixtures_app.content import store
from fixtures_app.models import Event, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.summaries.landings import base_chain
from promptreview import limits

_BASE_FIELDS = ["base", "base_guessed", "lacks_base", "merge_base", "skipped_ancestors"]
_FIRST_FEW = 20


def choose_base(project: Project, run: Run, ancestors: list[str] | None) -> None:
    """Sets the run's `_BASE_FIELDS`. `ancestors` is None if the upload named none."""
    # A push sends its branch's own commits, and then as many from the merge base backwards.
    listed = (ancestors or [])[: 2 * limits.ANCESTORS]
    is_own_line = has_own_history(project, run)
    if is_own_line:
        listed = [commit for commit in listed if commit != run.commit]
    on_default = project.runs.filter(landed=True)
    branch = run.branch if is_own_line else run.target_branch
    on_branch = on_default if run.landed else _pushes_to(project, branch)

    base, guess = _nearest(on_branch, listed), None
    if base is None and (ancestors is None or (is_own_line and not is_late(project, run))):
        # Its history is unknown or was rewritten. With no base, its deletions would go unseen.
        guess = on_branch.filter(superseded=False).last()
    if not (base or guess or run.landed):
        base = _nearest(_pushes_to(project, project.default_branch), listed)
        guess = project.head if ancestors is None else None
    run.base_guessed = base is None and guess is not None
    _set_base(project, run, base or guess or _baseline_for(project, run, listed), listed)


def has_own_history(project: Project, run: Run) -> bool:
    """Is it a push to a branch that work is merged into? Each such push follows the one before."""
    return run.landed or (
        run.event == Event.PUSH
        and (
            not project.default_branch
            or project.is_long_lived(run.branch)
            or project.runs.filter(target_branch=run.branch).exists()
        )
    )


def _pushes_to(project: Project, branch: str) -> QuerySet[Run]:
    """If no branch is known, any may be the one."""
    if branch and branch == project.default_branch:
        return project.runs.filter(landed=True)
    pushes = project.runs.filter(event=Event.PUSH)
    return pushes.filter(branch=branch) if branch else pushes


def _nearest(runs: QuerySet[Run], ancestors: list[str]) -> Run | None:
    # It is nearly always among the first few.
    for commits in filter(None, (ancestors[:_FIRST_FEW], *batches(ancestors[_FIRST_FEW:]))):
        found = dict(runs.filter(commit__in=commits).order_by("pk").values_list("commit", "pk"))
        if commit := next((commit for commit in commits if commit in found), None):
            return runs.get(pk=found[commit])
    return None


def _baseline_for(project: Project, run: Run, ancestors: list[str]) -> Run | None:
    """The baseline, for a run that has no other base and can trust it."""
    baseline = project.baseline
    if baseline is None or run.landed:
        return None
    if run.event == Event.LOCAL:
        fits = project.head is None or baseline.commit in ancestors or baseline.series == run.series
    else:
        # A baseline lacks later merges, so only the branch that it came from may use it.
        is_queued = run.event == Event.MERGE_QUEUE and run.manifest == baseline.manifest
        fits = not baseline.landed and (run.branch == baseline.branch or is_queued)
    return baseline if fits and run.pk not in base_chain(project, baseline) else None


def _set_base(project: Project, run: Run, base: Run | None, ancestors: list[str]) -> None:
    if base and base.commit in ancestors:
        ancestors = ancestors[: ancestors.index(base.commit)]
    run.base, run.skipped_ancestors = base, join_commits(ancestors)
    if base is None:
        run.lacks_base = not run.landed
    else:
        # What was merged into its target after the fork from the default branch is unknown.
        is_from_elsewhere = base.landed and project.is_long_lived(run.target_branch)
        is_blind = (is_from_elsewhere and bool(ancestors)) or _misses_a_merge(project, run, base)
        run.lacks_base = is_blind and run.event != Event.LOCAL
        if not run.lacks_base:
            run.merge_base = {}


def _misses_a_merge(project: Project, run: Run, base: Run) -> bool:
    """May its target have changed a fixture after `base`, unseen, which this run changes back?"""
    commit, changed = run.merge_base.get("commit"), run.merge_base.get("changed")
    is_skipped = commit in run.skipped_ancestors.split()
    if not is_skipped or base.branch != run.target_branch or has_own_history(project, run):
        return False
    if changed is None:
        return True
    known = store.get_json(project, base.manifest)
    contents = store.by_git_oid(project, set(filter(None, changed.values())))
    return any(known.get(path) != (oid and contents.get(oid, oid)) for path, oid in changed.items())


def baseline_from_branch(project: Project, run: Run) -> Run | None:
    """The default branch's first run has no base, and must still honour a baseline that was
    accepted on the pull request that set promptreview up."""
    baseline = project.baseline if run.landed and run.base_id is None else None
    is_earlier = baseline and not baseline.landed and baseline.created_at < run.created_at
    return baseline if is_earlier else None


def is_late(project: Project, run: Run) -> bool:
    """For a run with its own history: is a later push to its branch known already?"""
    line = (
        project.runs.filter(landed=True) if run.landed else project.runs.filter(series=run.series)
    )
    others = line.exclude(pk=run.pk)
    if others.filter(commit=run.commit).exists():
        return not others.filter(commit=run.commit, superseded=False).exists()
    return _skipping(others, run.commit).exists()


def _skipping(runs: QuerySet[Run], commit: str) -> QuerySet[Run]:
    # The first condition lets the database use its index.
    return runs.filter(skipped_ancestors__gt="", skipped_ancestors__contains=join_commits([commit]))


def become_base_of_later_runs(project: Project, arrival: Run) -> list[Run]:
    """Make a late run the base of those that had to do without it, and return them."""
    if arrival.event != Event.PUSH:
        return []
    later = [
        run
        for run in _skipping(project.runs.all(), arrival.commit)
        if _would_choose(project, run, arrival)
    ]
    if later:
        # Ancestors that a client made up must not make a run its own ancestor.
        behind = set(base_chain(project, arrival))
        later = [run for run in later if run.pk not in behind]
    for run in later:
        run.base_guessed = False
        _set_base(project, run, arrival, run.skipped_ancestors.split())
        run.save(update_fields=_BASE_FIELDS)
    return later


def _would_choose(project: Project, run: Run, arrival: Run) -> bool:
    """As `choose_base` does, it prefers its own or its target's branch to the default one."""
    if run.landed:
        return arrival.landed
    branch = run.branch if has_own_history(project, run) else run.target_branch
    if arrival.landed and branch != arrival.branch:
        return not (run.base and run.base.event == Event.PUSH and run.base.branch == branch)
    return branch in ("", arrival.branch)


def use_new_baseline(project: Project) -> list[Run]:
    """Gives the baseline to the runs that arrived before it was accepted, and returns them."""
    changed = []
    for run in project.runs.current().filter(base=None, landed=False).exclude(event=Event.SCHEDULE):
        ancestors = run.skipped_ancestors.split()
        if baseline := _baseline_for(project, run, ancestors):
            _set_base(project, run, baseline, ancestors)
            run.save(update_fields=_BASE_FIELDS)
            changed.append(run)
    return changed


def join_commits(commits: list[str]) -> str:
    return f" {' '.join(commits)} " if commits else ""
