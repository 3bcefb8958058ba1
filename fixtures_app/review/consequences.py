"""What new decisions mean for the stored runs. The project must be locked."""

from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from fixtures_app.integrations import outbox
from fixtures_app.models import Change, Decision, Entry, Event, Landing, Project, Run
from fixtures_app.models.fields import batches
from fixtures_app.review import bases, states
from fixtures_app.review.evaluation import evaluate_with_dependents
from fixtures_app.rule.acceptance import State
from promptreview.paths import SETTINGS_PATH


def apply_decisions(project: Project, decisions: list[Decision], *, baseline_changed: bool) -> None:
    subjects = {decision.subject for decision in decisions}
    baseline = {each.subject for each in decisions if each.via == Decision.Via.BASELINE}
    on_head = subjects & _open_on_head(project, subjects)
    final = _make_final(project, on_head | baseline)
    runs = {
        run.pk: run
        for sets in batches(states.refresh(project, subjects), 450)
        for run in Run.objects.with_gate().filter(Q(own__in=sets) | Q(inherited__in=sets))
    }
    if not project.has_baseline and (
        accepted := next(filter(_is_wholly_accepted, runs.values()), None)
    ):
        # Approving a whole manifest one by one makes a baseline too.
        project.baseline, project.has_baseline = accepted, True
        project.save()
        baseline_changed = True
    if project.baseline and final - on_head:
        # The default branch has moved on since the baseline's run, so compare later runs anew.
        outdated = list(project.baseline.dependents.all())
    else:
        # What a base has accepted decides whether a branch built on it deletes or reverts.
        changed = {pk for pk, run in runs.items() if final or not run.landed}
        outdated = [run for run in _branches_in_use(project) if run.base_id in changed]
    outdated += _under_settings_taken_back(decisions, runs.values())
    if baseline_changed:
        outdated += bases.use_new_baseline(project)
        runs |= {run.pk: run for run in project.runs.current().with_gate().filter(lacks_base=True)}
    runs |= {run.pk: run for run in evaluate_with_dependents(project, outdated)}
    outbox.enqueue(project, runs.values())


def _under_settings_taken_back(decisions: list[Decision], runs: Iterable[Run]) -> list[Run]:
    """Runs compared under settings that lost their approval, whose masks must stop hiding edits."""
    settings = {
        each.content
        for each in decisions
        if each.path == SETTINGS_PATH and each.action != Decision.Action.APPROVE
    }
    compared = Change.objects.filter(settings__in=settings)
    return [run for run in runs if settings and compared.filter(sets__in=run.set_ids).exists()]


def _branches_in_use(project: Project) -> QuerySet[Run]:
    """Current runs, and the earlier pushes that are still some run's base."""
    is_base = Exists(Run.objects.filter(base=OuterRef("pk")))
    in_use = Q(pk__in=project.runs.current().values("pk")) | Q(is_base)
    branches = project.runs.filter(in_use, landed=False).exclude(manifest=F("base__manifest"))
    return branches.only("project", "base")


def _open_on_head(project: Project, subjects: set[str]) -> set[str]:
    head = project.head.set_ids if project.head else []
    on_head = Exists(Entry.objects.filter(change=OuterRef("pk"), change_set__in=head))
    changes = Change.objects.filter(on_head, candidate=False, final=False)
    return {
        key
        for batch in batches(subjects, 450)
        for pair in changes.filter(Q(subject__in=batch) | Q(old_subject__in=batch)).values_list(
            "subject", "old_subject"
        )
        for key in pair
    }


def _make_final(project: Project, subjects: set[str]) -> set[str]:
    """Content that is approved while the default branch holds it has landed for good."""
    approved = [
        key
        for key, state in states.of_subjects(project, subjects).items()
        if state == State.APPROVED
    ]
    final: set[str] = set()
    for batch in batches(approved):
        landings = Landing.objects.filter(subject__in=batch, run__project=project).order_by("pk")
        newest = dict(landings.values_list("subject", "pk"))
        Landing.objects.filter(pk__in=newest.values()).update(approved=True)
        final |= newest.keys()
    return final


def _is_wholly_accepted(run: Run) -> bool:
    is_open = run.counts.undecided or run.counts.rejected
    return run.fixture_count > 0 and run.event != Event.SCHEDULE and not is_open
