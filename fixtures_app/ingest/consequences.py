"""What new decisions mean for the stored runs. The project must be locked."""

from django.db.models import F, Q

from fixtures_app import states
from fixtures_app.acceptance import State
from fixtures_app.ingest.evaluation import evaluate_with_successors
from fixtures_app.integrations import outbox
from fixtures_app.models import Change, Decision, Landing, Project, Run
from fixtures_app.models.fields import batches


def spread(project: Project, decisions: list[Decision]) -> None:
    subjects = {decision.subject for decision in decisions}
    baseline = {each.subject for each in decisions if each.via == Decision.Via.BASELINE}
    on_head = subjects & _open_on_head(project)
    settled = _settle(project, on_head | baseline)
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
    if project.baseline and settled - on_head:
        # The default branch has moved on since the baseline's run, and must answer to it now.
        outdated = list(project.baseline.successors.all())
    else:
        # What a base has accepted decides whether a branch built on it deletes or reverts.
        bases = {pk for pk, run in runs.items() if settled or not run.landed}
        branches = project.runs.current().filter(landed=False).exclude(manifest=F("base__manifest"))
        outdated = [run for run in branches if run.base_id in bases]
    runs |= {run.pk: run for run in evaluate_with_successors(project, outdated)}
    outbox.enqueue(project, runs.values())


def _open_on_head(project: Project) -> set[str]:
    held = Change.objects.filter(
        sets__in=project.head.set_ids if project.head else [], candidate=False, final=False
    )
    return {key for keys in held.values_list("subject", "old_subject") for key in keys}


def _settle(project: Project, subjects: set[str]) -> set[str]:
    """Content that is approved while the default branch holds it has landed for good."""
    approved = [
        key
        for key, state in states.of_subjects(project, subjects).items()
        if state == State.APPROVED
    ]
    settled: set[str] = set()
    for batch in batches(approved):
        landings = Landing.objects.filter(subject__in=batch, run__project=project).order_by("pk")
        newest = dict(landings.values_list("subject", "pk"))
        Landing.objects.filter(pk__in=newest.values()).update(settled=True)
        settled |= newest.keys()
    return settled


def _is_wholly_accepted(run: Run) -> bool:
    evidence = run.evidence
    return run.fixture_count > 0 and not (
        evidence.scheduled or evidence.undecided or evidence.rejected
    )
