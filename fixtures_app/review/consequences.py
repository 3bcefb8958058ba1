"""What new decisions mean for the stored runs. The project must be locked."""

from collections.abc import Iterable

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from fixtures_app.integrations import outbox
from fixtures_app.models import Change, Decision, Event, Landing, Project, Review, Run
from fixtures_app.models.fields import batches
from fixtures_app.review import bases, owing, standing, states
from fixtures_app.review.evaluation import evaluate_with_dependents, landed_edits
from fixtures_app.review.flaws import refresh_sets_with_flaws
from fixtures_app.review.reports import load_report
from fixtures_app.review.source_changes import runs_that_follow_the_rules
from fixtures_app.rule import keys
from fixtures_app.rule.acceptance import State
from fixtures_app.rule.edits import from_rows
from fixtures_app.rule.verdicts import Rejections
from promptreview.paths import SETTINGS_PATH


def apply_review(review: Review, decisions: list[Decision]) -> None:
    project = review.project
    undone = {each.withdraws.review for each in decisions if each.withdraws}
    baseline_changed = any(each.via == Review.Via.BASELINE for each in (review, *undone))
    affected = states.open_at(project, {each.path for each in decisions})
    _judge_again(
        project, affected | _caught(project, [review, *undone]), baseline_changed=baseline_changed
    )
    for sets in batches(refresh_sets_with_flaws(project, decisions)):
        outbox.enqueue(project, Run.objects.with_gate().filter(own__in=sets))


def apply_owners(project: Project) -> None:
    """After a rule, or who can meet it, has changed. What has landed stays accepted."""
    outbox.enqueue(project, evaluate_with_dependents(project, runs_that_follow_the_rules(project)))
    _judge_again(project, set(project.changes.filter(final=False).values_list("pk", flat=True)))


def apply_landing(project: Project, run: Run) -> None:
    """After the default branch has moved on to this run."""
    if run.own and (new_fixtures := _owned_by_wording(project)):
        _judge_again(project, new_fixtures)
        run.refresh_from_db()


def _owned_by_wording(project: Project) -> set[int]:
    """The open new fixtures. Whether they need owners depends on the default branch's words."""
    if not project.owner_rules.exclude(lanes="").exists():
        return set()
    return set(project.changes.filter(final=False, old_content="").values_list("pk", flat=True))


def _judge_again(project: Project, affected: set[int], *, baseline_changed: bool = False) -> None:
    changed, set_ids = states.refresh(project, affected)
    on_head = _make_final(project, project.head)
    final = on_head | _make_final(project, project.baseline if baseline_changed else None)
    following = states.open_at(project, final) | (_owned_by_wording(project) if final else set())
    set_ids |= states.refresh(project, following)[1]
    runs = {
        run.pk: run
        for sets in batches(set_ids, 450)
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
        moved = {pk for pk, run in runs.items() if changed and (final or not run.landed)}
        outdated = (
            [run for run in _branches_in_use(project) if run.base_id in moved] if moved else []
        )
    outdated += _under_settings_taken_back(project, changed, runs.values())
    if baseline_changed:
        outdated += bases.use_new_baseline(project)
        runs |= {run.pk: run for run in project.runs.current().with_gate().filter(lacks_base=True)}
    runs |= {run.pk: run for run in evaluate_with_dependents(project, outdated)}
    outbox.enqueue(project, runs.values())


def apply_acceptances(runs: Iterable[Run], accepted: dict[str, int]) -> None:
    """After a reviewer accepted that these checks are not running, or took that back."""
    for run in runs:
        project, report = run.project, load_report(run.project, run.report)
        checks = report.checks
        checks = owing.with_acceptances(project, checks, {**checks.accepted, **accepted})
        owing.note(run, report, checks)
        run.save()
        built_on_it = evaluate_with_dependents(project, run.dependents.all())
        outbox.enqueue(project, [run, *built_on_it])


def has_landed(project: Project, approvals: list[Decision]) -> bool:
    """Did content land on the strength of one of these?"""
    keys = {key for each in approvals for key in each.edits}
    landings = Landing.objects.filter(run__project=project, approved=True)
    return bool(standing.final_subjects(project, {each.subject for each in approvals})) or any(
        not keys.isdisjoint(edits)
        for batch in batches({each.path_hash for each in approvals})
        for edits in landings.filter(path_hash__in=batch).values_list("edits", flat=True)
    )


def _caught(project: Project, reviews: list[Review]) -> set[int]:
    """The changes, in any fixture, that are caught by a rejection which these make or replace."""
    overruled = project.reviews.filter(pk__in={pk for each in reviews for pk, _ in each.overrules})
    rejected = {
        each.pk: from_rows(each.rejected) for each in (*reviews, *overruled) if each.rejected
    }
    return states.caught_by(project, Rejections(rejected)) if rejected else set()


def _under_settings_taken_back(
    project: Project, changed: set[int], runs: Iterable[Run]
) -> list[Run]:
    """Runs compared under settings that lost their approval, whose masks must stop hiding edits."""
    rows = project.changes.filter(path_hash=keys.path(SETTINGS_PATH)).values_list(
        "pk", "state", "new_content"
    )
    settings = {new for pk, state, new in rows if pk in changed and state != State.APPROVED}
    compared = Change.objects.filter(settings__in=settings)
    return [run for run in runs if settings and compared.filter(sets__in=run.set_ids).exists()]


def _branches_in_use(project: Project) -> QuerySet[Run]:
    """Current runs, and the earlier pushes that are still some run's base."""
    is_base = Exists(Run.objects.filter(base=OuterRef("pk")))
    in_use = Q(pk__in=project.runs.current().values("pk")) | Q(is_base)
    branches = project.runs.filter(in_use, landed=False).exclude(manifest=F("base__manifest"))
    return branches.only("project", "base")


def _make_final(project: Project, run: Run | None) -> set[str]:
    """What is approved while the default branch holds it has landed for good. Returns its paths."""
    if run is None or not run.set_ids:
        return set()
    changes = Change.objects.filter(
        sets__in=run.set_ids, state=State.APPROVED, candidate=False, final=False
    )
    edits = {
        subject: landed_edits(change) if subject == change.subject else []
        for change in changes.only(*standing.NEEDED, "spent").iterator(500)
        for subject in change.subject_keys
    }
    newest = {
        landing.subject: landing
        for batch in batches(edits)
        for landing in Landing.objects.filter(subject__in=batch, run__project=project).order_by(
            "pk"
        )
    }
    for landing in newest.values():
        landing.approved, landing.edits = True, edits[landing.subject]
    # An upsert, because `bulk_update` takes seconds for a large baseline.
    Landing.objects.bulk_create(
        newest.values(),
        batch_size=500,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["approved", "edits"],
    )
    return {landing.path for landing in newest.values()}


def _is_wholly_accepted(run: Run) -> bool:
    is_open = any(each.undecided or each.rejected for each in run.sets)
    return run.fixture_count > 0 and run.event != Event.SCHEDULE and not is_open
